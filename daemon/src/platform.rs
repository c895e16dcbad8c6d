//! What differs between operating systems, other than the socket loop and the service manager.

/// For long work that nobody's tool call should wait behind. Threads that start later inherit it.
pub fn lower_priority() {
    #[cfg(unix)]
    let _ = rustix::process::nice(10);
}
