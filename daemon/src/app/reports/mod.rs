//! What the ways in share: the requests that the daemon takes, and the reports built from its state.
//!
//! Reports read SQLite directly, after a [`Request::Sync`] where the daemon can be reached. So they
//! work the same inside a sandbox, and never hold up a hook.

pub mod activity;
pub mod code;
pub mod explain;
pub mod fixes;
pub mod governor;
pub mod jobs;
pub mod journal;
pub mod packets;
pub mod projects;
pub mod report;
pub mod rules;
pub mod sessions;
pub mod status;
pub mod usage;

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use wolf_protocol::Home;

use crate::app::Letter;
use crate::app::jobs::Job;
use crate::receipts::Receipt;

#[derive(Debug, Serialize, Deserialize)]
#[serde(tag = "request", rename_all = "snake_case")]
pub enum Request {
    /// Replay the spill and commit everything that has arrived.
    Sync,
    /// Bring the index of the caller's worktree up to date.
    Refresh,
    /// What only the daemon knows to be wrong in the caller's worktree.
    Inspect,
    RunJob {
        job: Job,
    },
    Take(Box<Letter>),
    /// wolfctl completed an operation by itself.
    Done {
        receipt: Receipt,
    },
    /// Serve the dashboard, and say on which port.
    Dashboard,
    /// Take in what OpenWolf recorded in the caller's worktree.
    Inherit,
    /// Forget what is past its limit now, and not at the end of the day.
    Tidy,
    CancelHandovers,
    Stop,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize, ts_rs::TS)]
pub struct DaemonInfo {
    pub running: bool,
    pub pid: Option<u32>,
    pub version: Option<String>,
    #[serde(default, skip_serializing_if = "Vec::is_empty")]
    pub problems: Vec<String>,
}

impl DaemonInfo {
    /// For the daemon to say of itself.
    pub fn own(problems: Vec<String>) -> Self {
        let version = wolf_protocol::Release::current().to_string();
        Self {
            running: true,
            pid: Some(std::process::id()),
            version: Some(version),
            problems,
        }
    }
}

pub fn log_dir(home: &Home) -> PathBuf {
    home.dir().join("logs")
}
