//! All that differs between operating systems, other than what the client shares in `protocol/`.

pub mod allocator;
pub mod crash;
mod daemon;
pub mod listening;
pub mod process_group;
pub mod protected_store;
pub mod separators;
pub mod service;
pub mod shared_files;
pub mod thread_time;

use std::io;
use std::path::Path;
use std::process::Command;

use wolf_protocol::launch;

pub use daemon::*;

/// Whether a file can be renamed over while another process has it open.
pub const REPLACES_OPEN_FILES: bool = cfg!(unix);

/// For long work that nobody's tool call should wait behind. Threads that start later inherit it.
pub fn lower_priority() {
    #[cfg(unix)]
    let _ = rustix::process::nice(10);
}

/// Takes away what a file grants to anyone but its owner. On Windows the profile's access list does that.
pub fn make_private(path: &Path) -> io::Result<()> {
    #[cfg(unix)]
    {
        use std::os::unix::fs::PermissionsExt;
        if path.metadata()?.permissions().mode() & 0o077 != 0 {
            std::fs::set_permissions(path, PermissionsExt::from_mode(0o600))?;
        }
    }
    path.metadata().map(drop)
}

/// Unix hands out the lowest free number, so this tells how many are open. Windows has no such limit.
pub fn descriptor(_socket: &tokio::net::TcpStream) -> u64 {
    #[cfg(unix)]
    return std::os::fd::AsRawFd::as_raw_fd(_socket) as u64;
    #[cfg(windows)]
    0
}

/// Another process's command line, where the system shows it.
pub fn arguments_of(process: u32) -> Option<Vec<String>> {
    if cfg!(target_os = "linux") {
        let line = std::fs::read(format!("/proc/{process}/cmdline")).ok()?;
        return Some(String::from_utf8_lossy(&line).split('\0').map(str::to_owned).collect());
    }
    // `ps` joins the arguments with spaces, so a path that holds one is not found, which errs towards caution.
    let shown = Command::new("ps")
        .args(["-ww", "-o", "args=", "-p", &process.to_string()])
        .output()
        .ok()?;
    shown.status.success().then(|| {
        String::from_utf8_lossy(&shown.stdout)
            .split_whitespace()
            .map(str::to_owned)
            .collect()
    })
}

/// Whether this is a daemon whose file is no longer at its path. Only Linux says.
pub fn is_replaced() -> bool {
    std::env::current_exe().is_ok_and(|path| path.ends_with("wolfd (deleted)"))
}

/// The wolfd that does a child's work. On Linux a daemon whose file was replaced goes on using its own
/// program, so that a candidate touches no data before it is verified.
pub fn wolfd() -> io::Result<Command> {
    Ok(Command::new(if is_replaced() {
        "/proc/self/exe".into()
    } else {
        launch::binary(&launch::bin_dir()?, "wolfd")
    }))
}

/// Becomes `command`, so that a service manager sees one process throughout. Windows can only start it.
pub fn become_process(mut command: Command) -> io::Result<()> {
    #[cfg(unix)]
    return Err(std::os::unix::process::CommandExt::exec(&mut command));
    #[cfg(windows)]
    wolf_protocol::platform::spawn_detached(&mut command).map(drop)
}

/// Renames `new` over `old`, which may be running. Windows lets a running program be moved, but not replaced.
pub fn replace_program(new: &Path, old: &Path) -> io::Result<()> {
    if cfg!(windows) {
        let _ = std::fs::rename(old, old.with_extension("old"));
    }
    std::fs::rename(new, old)
}
