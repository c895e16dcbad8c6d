//! What Claude Code is called, how it is recognised, and what it lets a hook do.

use crate::harness::event::{Abilities, Notices};
use crate::harness::profile::{Detection, Hooks, Profile};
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

pub static PROFILE: Profile = Profile {
    abilities: &ABILITIES,
    hooks: Hooks::Own,
    detection: Detection::Always,
    shell_variables: &["CLAUDECODE", "CLAUDE_CODE_SESSION_ID"],
    session_variable: Some("CLAUDE_CODE_SESSION_ID"),
};
