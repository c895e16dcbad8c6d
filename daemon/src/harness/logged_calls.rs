//! The tool calls in an agent's log, each with its result, as the governor would have met them.

use std::path::PathBuf;

use super::event::{Outcome, Tool};

#[derive(Debug)]
pub enum LoggedStep {
    Call(Box<LoggedCall>),
    /// Of this subagent, or of the main conversation if that is empty.
    Compaction(String),
}

#[derive(Debug)]
pub struct LoggedCall {
    pub id: String,
    /// Empty in the log's own conversation.
    pub subagent: String,
    pub cwd: PathBuf,
    /// Of the result, in microseconds since the Unix epoch.
    pub at: i64,
    pub tool: Tool,
    /// The tool's name and its main argument, not masked.
    pub description: String,
    pub outcome: Outcome,
    /// Of the result as the model got it.
    pub characters: usize,
}

/// It is given the lines of one log in order, and passes over those that it does not understand.
pub trait CallReader {
    fn steps_in(&mut self, line: &[u8]) -> Vec<LoggedStep>;
}
