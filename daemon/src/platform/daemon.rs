//! What a long-running process needs from the system: its folder, signals and memory.

use std::io;

use wolf_protocol::Home;

/// As much as a main thread has: parsers recurse.
pub const WORKER_STACK: usize = 8 << 20;
/// A named pipe is not a file, and cannot be deleted from under its listener.
pub const SOCKETS_ARE_FILES: bool = cfg!(unix);
/// Whether the file watcher can be asked to pass on every change so far. Elsewhere a query checks all metadata.
pub const WATCHER_CATCHES_UP: bool = cfg!(target_os = "linux");

/// FSEvents takes few paths, and on Windows a watched folder's parent cannot be renamed. Both watch a tree at no cost.
pub const WATCHES_WHOLE_TREES: bool = !cfg!(target_os = "linux");

/// macOS starts a process with 256, and clients, databases and scans need more. It refuses an unlimited number.
pub fn allow_enough_descriptors() -> io::Result<()> {
    #[cfg(unix)]
    {
        use rustix::process::{Resource, getrlimit, setrlimit};
        const ENOUGH: u64 = if cfg!(target_os = "macos") { 10_240 } else { 1024 };
        let mut limit = getrlimit(Resource::Nofile);
        let wanted = ENOUGH.min(limit.maximum.unwrap_or(ENOUGH));
        if limit.current.is_some_and(|current| current < wanted) {
            limit.current = Some(wanted);
            setrlimit(Resource::Nofile, limit)?;
        }
    }
    Ok(())
}

/// On Windows the folder inherits the profile's access list.
pub fn create_home(home: &Home) -> io::Result<()> {
    home.create()?;
    #[cfg(unix)]
    std::fs::set_permissions(home.dir(), std::os::unix::fs::PermissionsExt::from_mode(0o700))?;
    Ok(())
}

/// Signals are caught from this call on, and the future ends with the first.
#[cfg(unix)]
pub fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    use tokio::signal::unix::{SignalKind, signal};
    let mut terminate = signal(SignalKind::terminate())?;
    let mut interrupt = signal(SignalKind::interrupt())?;
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

#[cfg(windows)]
pub fn stop_signal() -> io::Result<impl Future<Output = ()>> {
    let mut interrupt = tokio::signal::windows::ctrl_c()?;
    Ok(async move {
        interrupt.recv().await;
    })
}

/// glibc would give each thread a heap of its own, and raise the size from which it hands memory back.
pub fn use_little_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: both calls take plain numbers.
    unsafe {
        libc::mallopt(libc::M_ARENA_MAX, 2);
        libc::mallopt(libc::M_MMAP_THRESHOLD, 256 << 10);
    }
}

/// glibc keeps freed memory unless it is asked.
pub fn give_back_memory() {
    #[cfg(all(target_os = "linux", target_env = "gnu"))]
    // SAFETY: the call takes a plain number.
    unsafe {
        libc::malloc_trim(0);
    }
}
