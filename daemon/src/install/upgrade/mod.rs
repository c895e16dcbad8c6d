//! Newer releases: verifying one, installing one from an archive, and what became of the latest.

pub mod archive;
pub mod candidate;

use std::path::PathBuf;

use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use wolf_protocol::{Home, Release};

use crate::project::files;
use crate::project::settings::UpdateMode;

pub const PROGRAMS: [&str; 3] = ["wolfd", "wolfctl", "wolf-hook"];

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize, ts_rs::TS)]
#[serde(rename_all = "lowercase")]
pub enum Stage {
    /// Verified, but `updates.mode` leaves the switch to the person.
    Available,
    Ready,
    Failed,
}

#[derive(Clone, Serialize, Deserialize, ts_rs::TS)]
pub struct Update {
    /// Empty if the candidate could not even say.
    pub release: String,
    pub stage: Stage,
    pub detail: String,
    #[ts(as = "String")]
    pub at: Timestamp,
}

fn file(home: &Home) -> PathBuf {
    home.dir().join("update.json")
}

pub fn is_automatic(mode: UpdateMode, release: Release) -> bool {
    mode == UpdateMode::All || mode == UpdateMode::Compatible && release.0 == Release::current().0
}

impl Update {
    pub fn known(home: &Home) -> Option<Self> {
        serde_json::from_str(&files::read(&file(home)).ok()??).ok()
    }

    pub fn record(home: &Home, release: Option<Release>, stage: Stage, detail: String) {
        let release = release.map(|release| release.to_string()).unwrap_or_default();
        let update = serde_json::json!(Self {
            release,
            stage,
            detail,
            at: Timestamp::now()
        });
        let _ = files::replace(&file(home), &update.to_string());
    }

    /// For a daemon that has started: what it has caught up with is no longer news.
    pub fn settle(home: &Home) {
        if Self::known(home).is_some_and(|update| update.release.parse().ok() <= Some(Release::current())) {
            let _ = std::fs::remove_file(file(home));
        }
    }

    pub fn has_failed(&self) -> bool {
        self.stage == Stage::Failed
    }

    pub fn text(&self) -> String {
        let (name, detail) = (
            if self.release.is_empty() {
                "A new release"
            } else {
                &self.release
            },
            &self.detail,
        );
        match self.stage {
            Stage::Available => format!("{name} is installed and verified. {detail}"),
            Stage::Ready => format!("{name} is verified, and takes over at the next quiet moment."),
            Stage::Failed => format!("{name} failed its self-test, so nothing was changed: {detail}"),
        }
    }
}
