//! Copilot CLI's logs, `session-state/SESSION/events.jsonl`. A subagent's rows are in its session's log.

use std::path::{Path, PathBuf};

use serde::Deserialize;

use crate::harness::disk;
use crate::harness::log_follower::Loss;
use crate::harness::log_reading::{self, Variables};

pub const FILE: &str = "events.jsonl";

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Row<'a, Data> {
    #[serde(rename = "type")]
    pub kind: &'a str,
    /// A fork's copy has the same.
    pub id: &'a str,
    pub timestamp: &'a str,
    /// Empty in the main conversation.
    pub agent_id: &'a str,
    pub data: Data,
}

/// The data of a log's first row.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct SessionStart<'a> {
    pub session_id: &'a str,
    pub copilot_version: &'a str,
    pub start_time: &'a str,
    pub context: Context<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Context<'a> {
    pub cwd: &'a str,
}

/// The folder of the user's settings and sessions.
pub fn home(variables: Variables) -> PathBuf {
    log_reading::chosen_folder(variables("COPILOT_HOME"), ".copilot")
}

pub fn place(variables: Variables) -> PathBuf {
    home(variables).join("session-state")
}

pub fn files(place: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    disk::children(place).into_iter().map(|session| session.join(FILE))
}

/// A compaction is not among them. Its hook comes as it begins, and it keeps whatever follows that.
pub fn loss_in_row(row: &[u8]) -> Option<Loss> {
    let openings: [&[u8]; 2] = [
        br#"{"type":"session.truncation""#,
        br#"{"type":"session.context_cleared""#,
    ];
    let is_loss = openings.iter().any(|opening| row.starts_with(opening));
    is_loss.then_some(Loss::Results("the agent cleared old results"))
}
