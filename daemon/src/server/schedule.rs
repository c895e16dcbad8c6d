//! The thread that runs jobs when they are due.

use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;

use super::Daemon;
use super::dispatch::shielded;
use crate::jobs;

const TICK: Duration = Duration::from_secs(5);
const TICKS_PER_LOOK: u64 = 12;
const TICKS_PER_PRUNE: u64 = 24 * 720;

pub fn start(daemon: Arc<Daemon>) {
    std::thread::spawn(move || {
        let mut looked_at = 0;
        for tick in 0u64.. {
            if tick % TICKS_PER_PRUNE == 0 {
                super::retention::apply(&daemon, Timestamp::now());
            }
            std::thread::sleep(TICK);
            if daemon.engine.has_new_usage.swap(false, std::sync::atomic::Ordering::Relaxed) {
                jobs::import_usage(&daemon.home).unwrap_or_else(|error| tracing::warn!("{error:#}"));
            }
            let worktrees = daemon.engine.worktrees();
            if std::mem::replace(&mut looked_at, worktrees.len()) != worktrees.len() || tick % TICKS_PER_LOOK == 0 {
                for worktree in worktrees {
                    let outcome = shielded(|| {
                        jobs::run_due(&daemon.engine, &worktree, Timestamp::now()).map_err(|error| format!("{error:#}"))
                    });
                    outcome.flatten().unwrap_or_else(|error| tracing::warn!(error));
                }
            }
        }
    });
}
