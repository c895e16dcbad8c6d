//! Claude Code.

pub mod folders;
mod history;
mod host;
pub mod profile;
pub mod registration;
pub mod rivals;
pub mod sessions;
pub mod status_line;
pub mod usage;
mod wire;

use crate::harness::event::{Abilities, Notices};
use crate::memory::instructions::Layout;

pub struct Claude;

static ABILITIES: Abilities = Abilities {
    replaces_output: true,
    reports_batches: true,
    restarts_after_compaction: true,
    notices: Notices::Messages,
    instructions: Layout {
        nested: &["CLAUDE.md"],
        scoped_folder: Some(".claude/rules"),
        kept_at_compaction: 5,
    },
    ..Abilities::bare("claude")
};
