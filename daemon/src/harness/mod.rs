//! The agents: their payloads, replies, registrations and logs. No other module knows their names or their fields.
//!
//! Each agent's folder implements the trait in `interface.rs`, and `agents.rs` lists them.

// One folder for each agent.
mod antigravity;
mod claude;
mod codex;
mod copilot;
mod cursor;
mod gemini;
mod grok;
mod opencode;

// What is asked of all agents.
mod agents;
pub mod global;
mod hook;
pub mod logs;
pub mod prompts;

// What an agent implements, and the neutral types that it speaks in.
pub mod event;
pub mod host;
mod interface;
pub mod logged_calls;
pub mod openwolf;
pub mod profile;
mod setup;

// What the agents' folders share.
mod content;
pub mod disk;
mod hook_call;
mod hook_commands;
mod hook_reply;
pub mod hook_table;
pub mod lenient;
mod log_follower;
mod log_reading;
pub mod managed;
pub mod notebook;
mod other_hooks;
pub mod patch;
mod subagents;
#[cfg(test)]
pub mod testing;
mod todo_lists;

pub use agents::*;
pub use hook::*;
pub use interface::Agent;
pub use setup::{Registration, Scope, Setup};
