//! Everything in this crate that differs between operating systems.

mod real_path;
#[cfg(unix)]
mod unix;
#[cfg(windows)]
mod windows;

use std::fs::OpenOptions;
use std::io;

pub use real_path::real_path;
#[cfg(unix)]
pub use unix::*;
#[cfg(windows)]
pub use windows::*;

/// A private file that is created if need be, never emptied, and can be locked.
/// Windows refuses to lock a file that is open only for appending.
pub fn lockable_file() -> OpenOptions {
    let mut options = private_file();
    options.read(cfg!(windows)).append(true).create(true);
    options
}

fn of_another_user() -> io::Error {
    io::Error::new(io::ErrorKind::PermissionDenied, "the socket belongs to another user")
}
