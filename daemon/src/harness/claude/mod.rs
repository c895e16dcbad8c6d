//! Claude Code.

pub mod folders;
pub mod registration;
mod rivals;
mod wire;

use crate::hooks::event::Abilities;
use crate::memory::instructions::Layout;

pub struct Claude;

static ABILITIES: Abilities = Abilities {
    replaces_output: true,
    reports_batches: true,
    instructions: Layout { nested: &["CLAUDE.md"], scoped_folder: Some(".claude/rules"), kept_at_compaction: 5 },
    ..Abilities::bare("claude")
};
