//! The thread that runs jobs when they are due.

use std::sync::Arc;
use std::time::Duration;

use jiff::Timestamp;

use super::Daemon;
use super::dispatch::shielded;
use crate::app::jobs;

const TICK: Duration = Duration::from_secs(5);
const TICKS_PER_LOOK: u64 = 12;

pub fn start(daemon: Arc<Daemon>) {
    std::thread::spawn(move || {
        let (mut looked_at, mut tidied_on) = (0, None);
        for tick in 0u64.. {
            let today = Timestamp::now().as_second() / 86_400;
            if tidied_on.replace(today) != Some(today) {
                super::retention::apply(&daemon, Timestamp::now());
            }
            std::thread::sleep(TICK);
            if daemon
                .engine
                .has_new_usage
                .swap(false, std::sync::atomic::Ordering::Relaxed)
            {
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
