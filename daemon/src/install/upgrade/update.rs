//! What became of the latest newer release, and whether the daemon switches to it by itself.

use std::path::PathBuf;

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use wolf_protocol::{Home, Release};

use crate::error::OrWarn;
use crate::harness::disk;
use crate::project::files;
use crate::project::settings::UpdateMode;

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
    let Release(major, ..) = release;
    let Release(running_major, ..) = Release::current();
    mode == UpdateMode::All || (mode == UpdateMode::Compatible && major == running_major)
}

impl Update {
    pub fn known(home: &Home) -> Option<Self> {
        serde_json::from_str(&disk::text(&file(home))?).or_warn("the record of the latest update is damaged")
    }

    pub fn record(home: &Home, release: Option<Release>, stage: Stage, detail: String) {
        let update = Self {
            release: release.map(|release| release.to_string()).unwrap_or_default(),
            stage,
            detail,
            at: Timestamp::now(),
        };
        update.save(home).or_warn("the latest update was not recorded");
    }

    fn save(&self, home: &Home) -> Result<()> {
        Ok(files::replace(&file(home), &serde_json::to_string(self)?)?)
    }

    /// For a daemon that has started: what it has caught up with is no longer news.
    pub fn settle(home: &Home) {
        if Self::known(home).is_some_and(|update| !update.is_newer()) {
            std::fs::remove_file(file(home)).or_warn("the record of an earlier update cannot be removed");
        }
    }

    fn is_newer(&self) -> bool {
        self.release
            .parse()
            .is_ok_and(|release: Release| release > Release::current())
    }

    pub fn has_failed(&self) -> bool {
        self.stage == Stage::Failed
    }

    pub fn text(&self) -> String {
        let name = match self.release.as_str() {
            "" => "A new release",
            release => release,
        };
        let detail = &self.detail;
        match self.stage {
            Stage::Available => format!("{name} is installed and verified. {detail}"),
            Stage::Ready => format!("{name} is verified, and takes over at the next quiet moment."),
            Stage::Failed => format!("{name} failed its self-test, so nothing was changed: {detail}"),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_new_major_release_takes_over_by_itself_only_if_all_may() {
        let Release(major, minor, _) = Release::current();
        assert!(is_automatic(UpdateMode::Compatible, Release(major, minor + 1, 0)));
        assert!(!is_automatic(UpdateMode::Compatible, Release(major + 1, 0, 0)));
        assert!(is_automatic(UpdateMode::All, Release(major + 1, 0, 0)));
    }

    #[test]
    fn only_a_newer_release_is_still_news_to_a_daemon_that_starts() {
        let folder = tempfile::tempdir().unwrap();
        let home = Home::at(folder.path());
        let is_still_news = |release| {
            Update::record(&home, release, Stage::Failed, String::new());
            Update::settle(&home);
            Update::known(&home).is_some()
        };
        let releases = [Some(Release(u16::MAX, 0, 0)), Some(Release::current()), None];
        assert_eq!(releases.map(is_still_news), [true, false, false]);
    }
}
