//! The reports that every way in shares, built from the stored state.
//!
//! Reports read SQLite directly, after a `Sync` request where the daemon can be reached. So they
//! work the same inside a sandbox, and never hold up a hook.

pub mod activity;
pub mod avoidable;
pub mod blocks;
pub mod code;
pub mod days;
pub mod experiment;
pub mod explain;
pub mod fixes;
pub mod governor;
pub mod intervals;
pub mod jobs;
pub mod journal;
pub mod packets;
mod price_notes;
pub mod projects;
pub mod report;
pub mod rule_reach;
pub mod rule_trial;
pub mod rules;
pub mod session_usage;
pub mod sessions;
pub mod spending;
pub mod status;
pub mod usage;

use std::path::PathBuf;

use serde::{Deserialize, Serialize};
use wolf_protocol::Home;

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
