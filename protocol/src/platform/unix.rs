//! Linux and macOS: a socket in a folder that only its owner can enter.

use std::fs::{DirBuilder, File, OpenOptions};
use std::io;
use std::os::fd::AsRawFd;
use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};
use std::os::unix::process::CommandExt;
use std::path::{Path, PathBuf};
use std::process::{Child, Command};
use std::time::Duration;

use interprocess::ConnectWaitMode;
pub use interprocess::local_socket::Stream;
use interprocess::local_socket::{
    ConnectOptions, GenericFilePath, Listener, ListenerNonblockingMode, ListenerOptions, Name, prelude::*,
    traits::StreamCommon,
};

use crate::path_hash;

pub const HOME_VAR: &str = "HOME";
pub const DATA_DIR: &str = if cfg!(target_os = "macos") {
    "Library/Application Support/wolfd"
} else {
    ".local/share/wolfd"
};
/// All that the daemon inherits. A hook's environment holds credentials and one-off settings.
pub const INHERITED_VARS: &[&str] = &[HOME_VAR, "PATH"];
const LONGEST_SOCKET_PATH: usize = if cfg!(target_os = "linux") { 107 } else { 103 };

pub fn create_private_dir(path: &Path) -> io::Result<()> {
    DirBuilder::new().recursive(true).mode(0o700).create(path)
}

pub fn private_file() -> OpenOptions {
    let mut options = OpenOptions::new();
    options.mode(0o600);
    options
}

/// Whether all users share `folder`, as they do `/tmp`, or it belongs neither to us nor to the owner of `inside`.
pub fn is_open_to_strangers(folder: &Path, inside: &Path) -> bool {
    const STICKY: u32 = 0o1000;
    let (Ok(folder), Ok(inside)) = (folder.metadata(), inside.metadata()) else {
        return true;
    };
    // SAFETY: geteuid takes nothing and cannot fail.
    let own = unsafe { libc::geteuid() };
    folder.mode() & STICKY != 0 || ![own, inside.uid()].contains(&folder.uid())
}

/// Where the socket that belongs at `wanted` really is. Only Linux can reach one whose path is too long.
pub fn socket_place(wanted: PathBuf) -> PathBuf {
    if cfg!(target_os = "linux") {
        return wanted;
    }
    place_within(LONGEST_SOCKET_PATH, wanted, own_temporary_folder)
}

fn place_within(limit: usize, wanted: PathBuf, short_folder: impl FnOnce() -> Option<PathBuf>) -> PathBuf {
    if wanted.as_os_str().len() <= limit {
        return wanted;
    }
    match short_folder() {
        Some(folder) => folder.join(format!("wolfd-{}.sock", path_hash::of(&wanted))),
        None => wanted,
    }
}

/// The system gives each user a private one. `TMPDIR` usually names it, but differs between shells and agents.
#[cfg(target_os = "macos")]
fn own_temporary_folder() -> Option<PathBuf> {
    let mut path = [0_u8; libc::PATH_MAX as usize];
    // SAFETY: the call writes no more than the length that it is given.
    let length = unsafe { libc::confstr(libc::_CS_DARWIN_USER_TEMP_DIR, path.as_mut_ptr().cast(), path.len()) };
    let without_terminator = path.get(..length.checked_sub(1)?)?;
    Some(str::from_utf8(without_terminator).ok()?.into())
}

#[cfg(not(target_os = "macos"))]
fn own_temporary_folder() -> Option<PathBuf> {
    None
}

/// The daemon's end, which never blocks and admits only its owner.
pub fn listen(socket: &Path) -> io::Result<Listener> {
    listen_with(socket, |options| options.create_sync())
}

/// As [`listen`], for a caller that brings its own kind of listener.
pub fn listen_with<T>(socket: &Path, create: impl FnOnce(ListenerOptions<'_>) -> io::Result<T>) -> io::Result<T> {
    with_socket_name(socket, |name| {
        let options = ListenerOptions::new()
            .name(name)
            .nonblocking(ListenerNonblockingMode::Both)
            .reclaim_name(false);
        create(options)
    })
}

/// A client's end. It refuses a daemon that another user runs.
pub fn connect(socket: &Path, limit: Option<Duration>) -> io::Result<Stream> {
    let mode = limit.map_or(ConnectWaitMode::Unbounded, ConnectWaitMode::Timeout);
    let stream = with_socket_name(socket, |name| {
        ConnectOptions::new().name(name).wait_mode(mode).connect_sync()
    })?;
    if !peer_is_same_user(&stream) {
        return Err(super::of_another_user());
    }
    Ok(stream)
}

/// How long the daemon's next answer is waited for.
pub fn limit_waiting(stream: &mut Stream, limit: Option<Duration>) -> io::Result<()> {
    stream.set_recv_timeout(limit)
}

pub fn with_socket_name<T>(path: &Path, use_name: impl FnOnce(Name<'_>) -> io::Result<T>) -> io::Result<T> {
    if cfg!(target_os = "linux")
        && path.as_os_str().len() > LONGEST_SOCKET_PATH
        && let (Some(dir), Some(name)) = (path.parent(), path.file_name())
    {
        // A socket address is short; an open folder gives any path a short spelling.
        let dir = File::open(dir)?;
        let short = Path::new("/proc/self/fd").join(dir.as_raw_fd().to_string()).join(name);
        return use_name(short.to_fs_name::<GenericFilePath>()?);
    }
    use_name(path.to_fs_name::<GenericFilePath>()?)
}

pub fn peer_is_same_user(stream: &impl StreamCommon) -> bool {
    // SAFETY: geteuid takes nothing and cannot fail.
    let own = unsafe { libc::geteuid() };
    stream.peer_creds().is_ok_and(|peer| peer.euid() == Some(own))
}

/// Gives the child its own session and none of our descriptors: an agent waits for every pipe
/// that it handed to a hook to close.
pub fn detach(command: &mut Command) {
    let inherited: Vec<i32> = std::fs::read_dir("/dev/fd")
        .into_iter()
        .flatten()
        .filter_map(|entry| entry.ok()?.file_name().to_str()?.parse().ok())
        .filter(|&fd| fd > 2)
        .collect();
    // SAFETY: the closure allocates nothing and makes only async-signal-safe calls.
    unsafe {
        command.pre_exec(move || {
            libc::setsid();
            for &fd in &inherited {
                libc::fcntl(fd, libc::F_SETFD, libc::FD_CLOEXEC);
            }
            Ok(())
        });
    }
}

pub fn spawn_detached(command: &mut Command) -> io::Result<Child> {
    detach(command);
    command.spawn()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_socket_moves_to_a_short_folder_only_if_its_path_is_too_long() {
        let short_folder = || Some(PathBuf::from("/var/folders/zz/zyxvpxvq6csfxvn_n0000000000000/T/"));
        let socket_of = |user: &str| {
            let wanted = format!("/Users/{user}/Library/Application Support/wolfd/wolfd.sock");
            place_within(103, wanted.into(), short_folder)
        };
        assert!(socket_of(&"a".repeat(51)).starts_with("/Users"));
        let moved = socket_of(&"a".repeat(52));
        assert!(moved.starts_with("/var/folders") && moved.as_os_str().len() <= 103);
        assert_ne!(moved, socket_of(&"b".repeat(52)));
    }
}
