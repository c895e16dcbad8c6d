//! The one list of agents.

use super::interface::Agent;

/// In the order in which they are shown and set up. An agent comes after any whose hooks it runs.
pub static AGENTS: &[Agent] = &[
    &super::claude::Claude,
    &super::codex::Codex,
    &super::opencode::OpenCode,
    &super::grok::Grok,
    &super::cursor::Cursor,
];
