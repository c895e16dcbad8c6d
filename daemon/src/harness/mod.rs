//! The agents: their wire formats, registrations and logs. No other module knows their field names.

mod agents;
pub mod claude;
mod codex;
mod content;
mod cursor;
pub mod disk;
pub mod event;
mod grok;
mod hook;
mod hook_call;
mod hook_reply;
pub mod hook_table;
pub mod host;
mod interface;
pub mod lenient;
mod log_reading;
pub mod logs;
pub mod managed;
mod opencode;
mod other_hooks;
mod patch;
mod setup;
mod subagents;
#[cfg(test)]
mod testing;

use crate::text::json::string;
pub use hook::{Decoded, Hook, decode};
pub use setup::{Agent, Registration, Setup, all_files, inspect};

pub const HOOKED_AGENTS: [&str; 4] = ["claude", "codex", "opencode", "grok"];
/// Agents set these for the commands that they run.
const AGENT_SHELL_VARIABLES: [&str; 11] = [
    "CLAUDECODE",
    "CLAUDE_CODE_SESSION_ID",
    "CODEX_SESSION_ID",
    "CODEX_THREAD_ID",
    "CODEX_SANDBOX",
    "OPENCODE",
    "GROK_SESSION_ID",
    "CURSOR_AGENT",
    "GEMINI_CLI",
    "AI_AGENT",
    "AGENT",
];

/// The session whose shell or MCP client started this process, where its agent says so.
pub fn calling_session() -> Option<String> {
    ["CLAUDE_CODE_SESSION_ID", "CODEX_SESSION_ID", "GROK_SESSION_ID"]
        .iter()
        .find_map(|name| std::env::var(name).ok())
}

pub fn is_agent_shell() -> bool {
    AGENT_SHELL_VARIABLES
        .iter()
        .any(|name| std::env::var_os(name).is_some())
}
