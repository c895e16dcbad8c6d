//! How long this thread has had a processor.

use std::time::Duration;

#[cfg(unix)]
pub fn worked() -> Option<Duration> {
    let time = rustix::time::clock_gettime(rustix::time::ClockId::ThreadCPUTime);
    time.try_into().ok()
}

/// It is not asked for on Windows, where callers go by the wall clock.
#[cfg(windows)]
pub fn worked() -> Option<Duration> {
    None
}
