//! Waiting a limited time for something that can only be asked about, and not waited on.

use std::time::{Duration, Instant};

const FIRST_PAUSE: Duration = Duration::from_micros(50);
const LONGEST_PAUSE: Duration = Duration::from_millis(2);

pub struct Patience {
    deadline: Instant,
    next_pause: Duration,
}

impl Patience {
    pub fn of(limit: Duration) -> Self {
        Self {
            deadline: Instant::now() + limit,
            next_pause: FIRST_PAUSE,
        }
    }

    pub fn time_left(&self) -> Duration {
        self.deadline.saturating_duration_since(Instant::now())
    }

    /// Sleeps, a little longer each time. False once the time is up.
    pub fn pause(&mut self) -> bool {
        if self.time_left().is_zero() {
            return false;
        }
        std::thread::sleep(self.next_pause);
        self.next_pause = LONGEST_PAUSE.min(self.next_pause * 2);
        true
    }
}
