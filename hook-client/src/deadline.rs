//! A time limit on calls that may block. Only one runs at a time, since the process has one timer.

use std::io::{self, ErrorKind, Read, Write};
use std::time::{Duration, Instant};

use crate::platform;

pub struct Deadline {
    due: Instant,
}

impl Deadline {
    pub fn after(allowed: Duration) -> Self {
        platform::interrupt_after(allowed);
        Self {
            due: Instant::now() + allowed,
        }
    }

    pub fn has_passed(&self) -> bool {
        Instant::now() >= self.due
    }

    /// Nothing more is read or written once the deadline has passed.
    pub fn bound<T>(&self, inner: T) -> Bounded<'_, T> {
        Bounded {
            inner,
            deadline: self,
            is_free: false,
        }
    }

    /// The first call is made however late it is, so that a client that had to wait for a processor loses nothing.
    pub fn bound_after_first<T>(&self, inner: T) -> Bounded<'_, T> {
        Bounded {
            is_free: true,
            ..self.bound(inner)
        }
    }
}

/// The platform interrupts a call that blocks past the deadline; this makes the retry fail.
pub struct Bounded<'a, T> {
    inner: T,
    deadline: &'a Deadline,
    is_free: bool,
}

impl<T> Bounded<'_, T> {
    fn in_time(&mut self) -> io::Result<&mut T> {
        let is_free = std::mem::take(&mut self.is_free);
        if !is_free && self.deadline.has_passed() {
            return Err(ErrorKind::TimedOut.into());
        }
        Ok(&mut self.inner)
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
