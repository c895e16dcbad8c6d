//! Reading the agents' logs in the background, so that the ledger is up to date before anyone asks.

use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use anyhow::Result;
use parking_lot::{Condvar, Mutex};
use wolf_protocol::Home;

pub use super::import_process::{end_imports, import_usage};

/// An agent writes its log a moment after its turn has ended.
const AFTER_A_TURN: Duration = Duration::from_millis(500);
/// The event that started the daemon goes first.
const AFTER_THE_START: Duration = Duration::from_secs(2);
const SHORTEST_PAUSE: Duration = Duration::from_secs(5);
/// A turn may take an hour, and a budget should not wait for its end.
const WHILE_AGENTS_WORK: Duration = Duration::from_secs(60);
/// For sessions in folders that are not enrolled.
const AT_REST: Duration = Duration::from_secs(600);

pub struct Importing {
    times: Mutex<Times>,
    changed: Condvar,
    /// An agent has worked since the last import began.
    has_seen_work: AtomicBool,
}

struct Times {
    due: Instant,
    /// The end of the last import.
    last: Option<Instant>,
}

impl Default for Importing {
    fn default() -> Self {
        let times = Times {
            due: Instant::now() + AFTER_THE_START,
            last: None,
        };
        Self {
            times: Mutex::new(times),
            changed: Condvar::new(),
            has_seen_work: AtomicBool::new(false),
        }
    }
}

impl Importing {
    pub fn at_once(&self) {
        self.no_later_than(Instant::now());
    }

    pub fn after_a_turn(&self) {
        let after_a_pause = self.times.lock().last.map(|last| last + SHORTEST_PAUSE);
        let soon = Instant::now() + AFTER_A_TURN;
        self.no_later_than(after_a_pause.map_or(soon, |after_a_pause| after_a_pause.max(soon)));
    }

    /// It is called for every tool's result, so it takes no lock unless that is news.
    pub fn note_work(&self) {
        if !self.has_seen_work.swap(true, Ordering::Relaxed) {
            self.no_later_than(Instant::now() + WHILE_AGENTS_WORK);
        }
    }

    fn no_later_than(&self, time: Instant) {
        let mut times = self.times.lock();
        times.due = times.due.min(time);
        self.changed.notify_all();
    }

    /// Waits until an import is due, and runs it.
    pub fn run_next(&self, home: &Home) -> Result<()> {
        let mut times = self.times.lock();
        while Instant::now() < times.due {
            let due = times.due;
            self.changed.wait_until(&mut times, due);
        }
        times.due = Instant::now() + AT_REST;
        drop(times);
        self.has_seen_work.store(false, Ordering::Relaxed);
        let outcome = import_usage(home);
        self.times.lock().last = Some(Instant::now());
        outcome
    }
}
