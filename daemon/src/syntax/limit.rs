//! A bound on the time that one parse may take.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

/// It passes only once this thread has really worked that long, so a busy machine costs no file its symbols.
#[derive(Clone, Copy)]
pub struct TimeLimit {
    wall: Instant,
    work: Duration,
}

impl TimeLimit {
    pub fn of(duration: Duration) -> Self {
        Self {
            wall: Instant::now() + duration,
            work: thread_time().unwrap_or_default() + duration,
        }
    }

    pub fn check(&self) -> ControlFlow<()> {
        let has_passed = Instant::now() >= self.wall && thread_time().is_none_or(|worked| worked >= self.work);
        if has_passed {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    }
}

#[cfg(unix)]
fn thread_time() -> Option<Duration> {
    rustix::time::clock_gettime(rustix::time::ClockId::ThreadCPUTime)
        .try_into()
        .ok()
}

#[cfg(windows)]
fn thread_time() -> Option<Duration> {
    None
}
