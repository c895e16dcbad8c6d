//! Everything in this crate that differs between operating systems.

mod real_path;

use std::io;
use std::path::Path;

use interprocess::local_socket::{Listener, ListenerNonblockingMode, ListenerOptions};

pub use imp::*;
pub use real_path::real_path;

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
        #[cfg(windows)]
        let options = owner_only(options)?;
        create(options)
    })
}

#[cfg(unix)]
mod imp {
    use std::fs::{DirBuilder, File, OpenOptions};
    use std::io;
    use std::os::fd::AsRawFd;
    use std::os::unix::fs::{DirBuilderExt, MetadataExt, OpenOptionsExt};
    use std::os::unix::process::CommandExt;
    use std::path::Path;
    use std::process::Command;

    use interprocess::local_socket::{GenericFilePath, Name, prelude::*, traits::StreamCommon};

    pub const HOME_VAR: &str = "HOME";
    pub const DATA_DIR: &str = if cfg!(target_os = "macos") {
        "Library/Application Support/wolfd"
    } else {
        ".local/share/wolfd"
    };
    const LONGEST_SOCKET_PATH: usize = 107;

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
}

#[cfg(windows)]
mod imp {
    use std::fs::OpenOptions;
    use std::io;
    use std::os::windows::process::CommandExt;
    use std::path::Path;
    use std::process::Command;

    use interprocess::local_socket::{GenericNamespaced, Name, prelude::*, traits::StreamCommon};

    pub const HOME_VAR: &str = "USERPROFILE";
    pub const DATA_DIR: &str = r"AppData\Local\wolfd";

    /// A folder in the profile inherits an owner-only access list.
    pub fn create_private_dir(path: &Path) -> io::Result<()> {
        std::fs::create_dir_all(path)
    }

    pub fn private_file() -> OpenOptions {
        OpenOptions::new()
    }

    /// Owners are not compared here.
    pub fn is_open_to_strangers(_folder: &Path, _inside: &Path) -> bool {
        false
    }

    pub fn with_socket_name<T>(path: &Path, use_name: impl FnOnce(Name<'_>) -> io::Result<T>) -> io::Result<T> {
        use_name(
            path.to_string_lossy()
                .replace(['\\', ':'], "-")
                .to_ns_name::<GenericNamespaced>()?,
        )
    }

    pub(super) fn owner_only(options: super::ListenerOptions<'_>) -> io::Result<super::ListenerOptions<'_>> {
        use interprocess::os::windows::{local_socket::ListenerOptionsExt, security_descriptor::SecurityDescriptor};
        // A protected list with one entry: all access, for the owner.
        Ok(
            options.security_descriptor(SecurityDescriptor::deserialize(widestring::u16cstr!(
                "D:P(A;;GA;;;OW)"
            ))?),
        )
    }

    /// The pipe's access list keeps other clients out. A client does not check who made the pipe.
    pub fn peer_is_same_user(_stream: &impl StreamCommon) -> bool {
        true
    }

    pub fn detach(command: &mut Command) {
        const DETACHED_PROCESS: u32 = 0x8;
        const CREATE_NEW_PROCESS_GROUP: u32 = 0x200;
        command.creation_flags(DETACHED_PROCESS | CREATE_NEW_PROCESS_GROUP);
    }
}
