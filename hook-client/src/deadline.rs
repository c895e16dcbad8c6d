//! One deadline for the whole run: stdin, connect, write, reply and stdout.

use std::io::{self, ErrorKind, Read, Write};
use std::time::{Duration, Instant};

use crate::platform;

pub struct Deadline {
    started: Instant,
    allowed: Duration,
    overridden: bool,
}

impl Deadline {
    pub fn start(default: Duration) -> Self {
        let chosen = std::env::var("WOLF_DEADLINE_MS")
            .ok()
            .and_then(|text| text.trim().parse::<u32>().ok());
        let allowed = chosen.map_or(default, |millis| Duration::from_millis(millis.into()));
        platform::prepare();
        platform::interrupt_after(allowed);
        Self {
            started: Instant::now(),
            allowed,
            overridden: chosen.is_some(),
        }
    }

    /// Allows `total` since the start, now that the kind of event is known.
    pub fn extend(&mut self, total: Duration) {
        if !self.overridden && total > self.allowed {
            self.allowed = total;
            platform::interrupt_after(total.saturating_sub(self.started.elapsed()));
        }
    }

    pub fn has_passed(&self) -> bool {
        self.started.elapsed() >= self.allowed
    }

    pub fn bound<T>(&self, inner: T) -> Bounded<'_, T> {
        Bounded { inner, deadline: self }
    }

    /// What has already arrived is read even past the deadline, so that a busy machine costs no event.
    pub fn bound_waiting<T: Read>(&self, inner: T) -> impl Read + use<'_, T> {
        BoundedWait { inner, deadline: self }
    }
}

struct BoundedWait<'a, T> {
    inner: T,
    deadline: &'a Deadline,
}

impl<T: Read> Read for BoundedWait<'_, T> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.inner.read(buffer).map_err(|error| {
            if self.deadline.has_passed() {
                ErrorKind::TimedOut.into()
            } else {
                error
            }
        })
    }
}

/// The platform interrupts a call that blocks past the deadline; this makes the retry fail.
pub struct Bounded<'a, T> {
    inner: T,
    deadline: &'a Deadline,
}

impl<T> Bounded<'_, T> {
    pub fn into_inner(self) -> T {
        self.inner
    }

    fn in_time(&mut self) -> io::Result<&mut T> {
        if self.deadline.has_passed() {
            Err(ErrorKind::TimedOut.into())
        } else {
            Ok(&mut self.inner)
        }
    }
}

impl<T: Read> Read for Bounded<'_, T> {
    fn read(&mut self, buffer: &mut [u8]) -> io::Result<usize> {
        self.in_time()?.read(buffer)
    }
}

impl<T: Write> Write for Bounded<'_, T> {
    fn write(&mut self, bytes: &[u8]) -> io::Result<usize> {
        self.in_time()?.write(bytes)
    }

    fn flush(&mut self) -> io::Result<()> {
        self.inner.flush()
    }
}
