//! Telling a child that crashed from one that failed or was stopped.

use std::process::ExitStatus;

#[cfg(unix)]
pub fn is_crash(status: ExitStatus) -> bool {
    use std::os::unix::process::ExitStatusExt;
    matches!(
        status.signal(),
        Some(libc::SIGSEGV | libc::SIGABRT | libc::SIGBUS | libc::SIGILL | libc::SIGFPE)
    )
}

/// An unhandled exception gives an exit code with the top bit set.
#[cfg(windows)]
pub fn is_crash(status: ExitStatus) -> bool {
    status.code().is_some_and(i32::is_negative)
}
