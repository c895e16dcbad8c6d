//! What Codex is called, and what it lets a hook do.

use crate::harness::event::{Abilities, Notices};

pub const NAME: &str = "codex";

pub static ABILITIES: Abilities = Abilities {
    restarts_after_compaction: true,
    has_read_tool: false,
    notices: Notices::Messages,
    ..Abilities::bare(NAME)
};
