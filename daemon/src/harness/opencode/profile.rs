//! What OpenCode is called, how it is recognised, and what it lets a hook do.

use crate::harness::event::{Abilities, Notices};
use crate::harness::profile::{Detection, Hooks, Profile};
use crate::memory::instructions::Layout;

pub const NAME: &str = "opencode";

pub static ABILITIES: Abilities = Abilities {
    replaces_output: true,
    drops_results_between_prompts: true,
    instructions: Layout {
        nested: &["AGENTS.md"],
        scoped_folder: None,
        kept_at_compaction: 0,
    },
    notices: Notices::Toasts,
    ..Abilities::bare(NAME)
};

pub static PROFILE: Profile = Profile {
    abilities: &ABILITIES,
    hooks: Hooks::Own,
    detection: Detection::Installed {
        program: "opencode",
        settings: ".config/opencode",
    },
    shell_variables: &["OPENCODE"],
    session_variable: None,
};
