//! What Claude Code is called, and what it lets a hook do.

use crate::harness::event::{Abilities, Notices};
use crate::memory::instructions::Layout;

pub const NAME: &str = "claude";

pub static ABILITIES: Abilities = Abilities {
    replaces_output: true,
    reports_batches: true,
    restarts_after_compaction: true,
    notices: Notices::Messages,
    instructions: Layout {
        nested: &["CLAUDE.md"],
        scoped_folder: Some(".claude/rules"),
        kept_at_compaction: 5,
    },
    ..Abilities::bare(NAME)
};
