//! What Grok is called, and what it lets a hook do.

use crate::harness::event::Abilities;

pub const NAME: &str = "grok";

pub static ABILITIES: Abilities = Abilities {
    replaces_output: true,
    drops_results_between_prompts: true,
    ..Abilities::bare(NAME)
};
