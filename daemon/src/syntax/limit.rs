//! A bound on the time that one parse may take.

use std::ops::ControlFlow;
use std::time::{Duration, Instant};

use crate::platform::thread_time;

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
            work: thread_time::worked().unwrap_or(Duration::ZERO) + duration,
        }
    }

    pub fn check(&self) -> ControlFlow<()> {
        // The wall clock is the cheaper one to read.
        let has_passed = Instant::now() >= self.wall && thread_time::worked().is_none_or(|worked| worked >= self.work);
        if has_passed {
            ControlFlow::Break(())
        } else {
            ControlFlow::Continue(())
        }
    }
}
