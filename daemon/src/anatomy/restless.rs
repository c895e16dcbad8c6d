//! Changes that are not worth a scan of their own, such as those of a log that grows all day. They are held
//! for the next scan or query, or until their file has calmed down.

use std::collections::HashMap;
use std::time::{Duration, Instant};

/// A file that goes unchanged for this long starts afresh.
const CALM: Duration = Duration::from_secs(60);
/// The scans in a row that one file may start.
const MOST_SCANS: u32 = 3;
const MOST_PATHS: usize = 1000;

#[derive(Default)]
pub struct Restless {
    streaks: HashMap<String, Streak>,
    /// Each path with the time at which it needs a scan after all, if it ever does.
    held: HashMap<String, Option<Instant>>,
}

/// One file's changes, with no calm between them.
struct Streak {
    latest: Instant,
    /// The number of the scan that came before the latest change.
    after_scan: u64,
    scans: u32,
}

impl Restless {
    /// Notes a change, and says whether it is held. `scans_started` counts all of the worktree's scans.
    pub fn holds(&mut self, path: &str, scans_started: u64, now: Instant) -> bool {
        let scans = match self.streaks.get(path) {
            Some(streak) if now < streak.latest + CALM => streak.scans + u32::from(streak.after_scan != scans_started),
            _ => 1,
        };
        if scans == 1 && self.streaks.len() == MOST_PATHS {
            self.streaks.clear();
        }
        let streak = Streak {
            latest: now,
            after_scan: scans_started,
            scans,
        };
        self.streaks.insert(path.to_owned(), streak);
        scans > MOST_SCANS && self.hold(path, Some(now + CALM))
    }

    /// False if there is no room.
    pub fn hold(&mut self, path: &str, until: Option<Instant>) -> bool {
        let has_room = self.held.len() < MOST_PATHS;
        if has_room {
            self.held.insert(path.to_owned(), until);
        }
        has_room
    }

    pub fn holds_any(&self) -> bool {
        !self.held.is_empty()
    }

    /// When the first held file will have calmed down.
    pub fn due(&self) -> Option<Instant> {
        self.held.values().flatten().min().copied()
    }

    pub fn release(&mut self) -> Vec<String> {
        self.held.drain().map(|(path, _)| path).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_file_starts_three_scans_in_a_row_and_more_only_after_a_calm() {
        let (mut restless, start) = (Restless::default(), Instant::now());
        let at = |second| start + Duration::from_secs(second);
        let held = [0, 0, 1, 2, 3, 4].map(|scan| restless.holds("log", scan, at(scan)));
        assert_eq!(held, [false, false, false, false, true, true]);
        assert!(!restless.holds("source", 4, at(4)));
        assert_eq!(restless.due(), Some(at(64)));
        assert_eq!(restless.release(), ["log"]);
        assert!(!restless.holds("log", 5, at(64)));
    }
}
