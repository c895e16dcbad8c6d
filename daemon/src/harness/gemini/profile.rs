//! What Gemini CLI is called, how it is recognised, and what it lets a hook do.

use crate::harness::event::{Abilities, Notices};
use crate::harness::profile::{Detection, Hooks, Profile};
use crate::memory::instructions::Layout;

pub const NAME: &str = "gemini";

pub static ABILITIES: Abilities = Abilities {
    replaces_output: true,
    instructions: Layout {
        nested: &["GEMINI.md"],
        scoped_folder: None,
        kept_at_compaction: 0,
    },
    announces_subagents: false,
    notices: Notices::Messages,
    ..Abilities::bare(NAME)
};

pub static PROFILE: Profile = Profile {
    abilities: &ABILITIES,
    hooks: Hooks::Own,
    detection: Detection::Installed {
        program: "gemini",
        settings: ".gemini/settings.json",
    },
    shell_variables: &["GEMINI_CLI"],
    session_variable: None,
};
