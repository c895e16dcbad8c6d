//! What GitHub Copilot CLI is called, how it is recognised, and what it lets a hook do.

use crate::harness::event::Abilities;
use crate::harness::profile::{Detection, Hooks, Profile};

pub const NAME: &str = "copilot";

pub static ABILITIES: Abilities = Abilities {
    replaces_output: true,
    // A rewind fires no hook, and writes no row.
    drops_results_between_prompts: true,
    keeps_start_note_on_resume: false,
    ..Abilities::bare(NAME)
};

pub static PROFILE: Profile = Profile {
    abilities: &ABILITIES,
    hooks: Hooks::Own,
    detection: Detection::Installed {
        program: "copilot",
        settings: ".copilot/config.json",
    },
    shell_variables: &["COPILOT_CLI", "COPILOT_AGENT_SESSION_ID"],
    session_variable: Some("COPILOT_AGENT_SESSION_ID"),
};
