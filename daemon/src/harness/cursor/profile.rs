//! What Cursor is called, and how it is recognised.

use crate::harness::event::Abilities;
use crate::harness::profile::{Detection, Hooks, Profile};

static ABILITIES: Abilities = Abilities::bare("cursor");

pub static PROFILE: Profile = Profile {
    abilities: &ABILITIES,
    hooks: Hooks::None,
    detection: Detection::Installed {
        program: "cursor-agent",
        settings: ".cursor",
    },
    shell_variables: &["CURSOR_AGENT"],
    session_variable: None,
};
