//! The scans that a worktree's index is waiting for, and what the last one came to.

use std::collections::HashSet;
use std::sync::Arc;
use std::time::{Duration, Instant};

use super::restless::Restless;
use super::scan::Cancellation;
use crate::project::watched::Stamp;

const MOST_NAMED_CHANGES: usize = 2000;

#[derive(Default)]
pub struct Agenda {
    pub pending: Option<PendingScan>,
    pub restless: Restless,
    /// When to do the linking that the latest scan has left, unless another scan is pending.
    pub linking_due: Option<Instant>,
    /// While that runs. It gives way to a query, and is not counted as a scan.
    pub linking: Option<Arc<Cancellation>>,
    /// Counts of scans, by which a waiter knows that its own has run.
    pub started: u64,
    pub finished: u64,
    pub has_thread: bool,
    /// Empty until the first sweep is scheduled.
    pub surroundings: Vec<Option<Stamp>>,
    /// Of the index's folders, when they were last given to the watcher.
    pub watched_version: Option<String>,
    pub scan_problem: Option<String>,
    pub kept: Option<String>,
}

pub struct PendingScan {
    /// `None` is the whole tree.
    pub paths: Option<HashSet<String>>,
    pub export_for: Vec<String>,
    pub must_link: bool,
    pub since: Instant,
    pub due: Instant,
}

impl Agenda {
    pub fn next_due(&self) -> Option<Instant> {
        let pending = self.pending.as_ref().map(|pending| pending.due);
        pending
            .or(self.linking_due)
            .into_iter()
            .chain(self.restless.due())
            .min()
    }

    pub fn take_linking_if_due(&mut self, now: Instant) -> bool {
        self.pending.is_none() && self.linking_due.take_if(|due| *due <= now).is_some()
    }

    /// Held changes go along with any scan.
    pub fn take_scan(&mut self) -> PendingScan {
        let mut pending = self
            .pending
            .take()
            .unwrap_or_else(|| PendingScan::after(Duration::ZERO));
        for path in self.restless.release() {
            pending.add(path);
        }
        pending
    }

    pub fn has_a_scan(&self) -> bool {
        self.pending.is_some() || self.finished < self.started
    }
}

impl PendingScan {
    pub fn after(delay: Duration) -> Self {
        let now = Instant::now();
        Self {
            paths: Some(HashSet::new()),
            export_for: Vec::new(),
            must_link: false,
            since: now,
            due: now + delay,
        }
    }

    pub fn add(&mut self, path: String) {
        match &mut self.paths {
            Some(paths) if paths.len() < MOST_NAMED_CHANGES => _ = paths.insert(path),
            _ => self.paths = None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn linking_waits_for_its_time_and_for_any_pending_scan() {
        let now = Instant::now();
        let later = now + Duration::from_secs(1);
        let mut agenda = Agenda {
            linking_due: Some(later),
            ..Agenda::default()
        };
        assert_eq!(agenda.next_due(), Some(later));
        assert!(!agenda.take_linking_if_due(now));

        agenda.pending = Some(PendingScan::after(Duration::from_secs(60)));
        assert!(agenda.next_due() > Some(later) && !agenda.take_linking_if_due(later));
        agenda.take_scan();
        assert!(agenda.take_linking_if_due(later));
        assert_eq!(agenda.next_due(), None);
    }
}
