//! All that differs between operating systems, other than what the client shares in `protocol/`.

pub mod allocator;
mod command_lines;
pub mod consent;
pub mod crash;
mod daemon;
pub mod listening;
mod own_program;
pub mod process_group;
pub mod protected_store;
pub mod removal;
pub mod separators;
pub mod service;
pub mod shared_files;
pub mod thread_time;

use std::io;
use std::path::{Path, PathBuf};
use std::process::Command;

pub use command_lines::arguments_of;
pub use daemon::*;
pub use own_program::{is_replaced, keep_own_program, next_daemon, wolfd};

/// Whether a file can be renamed over while another process has it open.
pub const REPLACES_OPEN_FILES: bool = cfg!(unix);

/// Whether an agent that uses the system's own shell runs its commands in PowerShell.
pub const SHELL_IS_POWERSHELL: bool = cfg!(windows);
pub const HOW_TO_END_THE_DAEMON: &str = if cfg!(windows) {
    "If that lasts, end wolfd.exe in the Task Manager"
} else {
    "If that lasts, end the wolfd process with `kill -9`; `pgrep -x wolfd` finds it"
};

/// For long work that nobody's tool call should wait behind. Threads that start later inherit it.
pub fn lower_priority() {
    #[cfg(unix)]
    let _ = rustix::process::nice(10);
    #[cfg(windows)]
    {
        use windows_sys::Win32::System::Threading::{BELOW_NORMAL_PRIORITY_CLASS, GetCurrentProcess, SetPriorityClass};
        // SAFETY: both calls take plain numbers.
        unsafe { SetPriorityClass(GetCurrentProcess(), BELOW_NORMAL_PRIORITY_CLASS) };
    }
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

/// Becomes `command`, so that a service manager sees one process throughout. Windows can only start it.
pub fn become_process(mut command: Command) -> io::Result<()> {
    #[cfg(unix)]
    return Err(std::os::unix::process::CommandExt::exec(&mut command));
    #[cfg(windows)]
    wolf_protocol::platform::spawn_detached(&mut command).map(drop)
}

/// The first free `N.old`. It deletes all that were moved aside earlier, but for those that still run, as an agent's
/// `wolfctl mcp` may.
fn name_to_move_aside_to(program: &Path) -> io::Result<PathBuf> {
    let names = (1..100).map(|number| program.with_extension(format!("{number}.old")));
    let is_free = |aside: &PathBuf| !aside.exists() || std::fs::remove_file(aside).is_ok();
    let free_names: Vec<PathBuf> = names.filter(is_free).collect();
    Ok(free_names.into_iter().next().ok_or(io::ErrorKind::ResourceBusy)?)
}

/// Renames `new` over `old`, which may be running. Windows lets a running program be moved, but not replaced.
pub fn replace_program(new: &Path, old: &Path) -> io::Result<()> {
    if cfg!(unix) || !old.exists() {
        return std::fs::rename(new, old);
    }
    let aside = name_to_move_aside_to(old)?;
    std::fs::rename(old, &aside)?;
    std::fs::rename(new, old).or_else(|error| std::fs::rename(&aside, old).and(Err(error)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_that_cannot_be_freed_is_passed_over_and_the_others_are_cleared() {
        let dir = tempfile::tempdir().unwrap();
        std::fs::create_dir(dir.path().join("wolfd.1.old")).unwrap();
        std::fs::write(dir.path().join("wolfd.3.old"), "").unwrap();
        let aside = name_to_move_aside_to(&dir.path().join("wolfd.exe")).unwrap();
        assert_eq!(aside, dir.path().join("wolfd.2.old"));
        assert!(!dir.path().join("wolfd.3.old").exists());
    }
}
