//! What Gemini CLI is called, and how it is recognised.

use crate::harness::event::Abilities;
use crate::harness::profile::{Detection, Hooks, Profile};

static ABILITIES: Abilities = Abilities::bare("gemini");

pub static PROFILE: Profile = Profile {
    abilities: &ABILITIES,
    hooks: Hooks::None,
    detection: Detection::Installed {
        program: "gemini",
        settings: ".gemini/settings.json",
    },
    shell_variables: &["GEMINI_CLI"],
    session_variable: None,
};
