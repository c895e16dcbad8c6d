//! What Codex is called, how it is recognised, and what it lets a hook do.

use crate::harness::event::{Abilities, Notices};
use crate::harness::profile::{Detection, Hooks, Profile};

pub const NAME: &str = "codex";

pub static ABILITIES: Abilities = Abilities {
    restarts_after_compaction: true,
    has_read_tool: false,
    notices: Notices::Messages,
    ..Abilities::bare(NAME)
};

pub static PROFILE: Profile = Profile {
    abilities: &ABILITIES,
    hooks: Hooks::Own,
    detection: Detection::Installed {
        program: "codex",
        settings: ".codex",
    },
    shell_variables: &["CODEX_SESSION_ID", "CODEX_THREAD_ID", "CODEX_SANDBOX"],
    session_variable: Some("CODEX_SESSION_ID"),
};
