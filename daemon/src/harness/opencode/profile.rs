//! What OpenCode is called, and what it lets a hook do.

use crate::harness::event::{Abilities, Notices};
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
