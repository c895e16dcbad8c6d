//! What Antigravity is called, and how it is recognised.

use crate::harness::event::Abilities;
use crate::harness::profile::{Detection, Hooks, Profile};

static ABILITIES: Abilities = Abilities::bare("antigravity");

pub static PROFILE: Profile = Profile {
    abilities: &ABILITIES,
    hooks: Hooks::None,
    detection: Detection::Installed {
        program: "antigravity",
        settings: ".gemini/antigravity",
    },
    shell_variables: &[],
    session_variable: None,
};
