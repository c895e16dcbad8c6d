//! What Grok is called, how it is recognised, and what it lets a hook do.

use crate::harness::claude;
use crate::harness::event::Abilities;
use crate::harness::profile::{Detection, Hooks, Profile};

pub const NAME: &str = "grok";

pub static ABILITIES: Abilities = Abilities {
    replaces_output: true,
    drops_results_between_prompts: true,
    ..Abilities::bare(NAME)
};

pub static PROFILE: Profile = Profile {
    abilities: &ABILITIES,
    hooks: Hooks::RegisteredFor(claude::profile::NAME),
    detection: Detection::Installed {
        program: "grok",
        settings: ".grok",
    },
    shell_variables: &["GROK_SESSION_ID"],
    session_variable: Some("GROK_SESSION_ID"),
};
