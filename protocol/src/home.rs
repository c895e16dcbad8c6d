//! The per-user folder: the socket, the lock, the spill and the markers.

use std::fs::{File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::Duration;

use interprocess::ConnectWaitMode;
use interprocess::local_socket::{ConnectOptions, Stream};

use crate::platform;

#[derive(Clone, Debug)]
pub struct Home(PathBuf);

impl Home {
    /// XDG and TMPDIR variables are ignored: they differ between shells, services and agents, and
    /// would give one user several daemons.
    pub fn from_env() -> Option<Self> {
        let set = |name| {
            std::env::var_os(name)
                .filter(|value| !value.is_empty())
                .map(PathBuf::from)
        };
        let dir = set("WOLF_HOME").or_else(|| Some(set(platform::HOME_VAR)?.join(platform::DATA_DIR)))?;
        std::path::absolute(dir).ok().map(Self)
    }

    pub fn at(dir: impl Into<PathBuf>) -> Self {
        Self(dir.into())
    }

    pub fn dir(&self) -> &Path {
        &self.0
    }

    pub fn socket(&self) -> PathBuf {
        self.0.join("wolfd.sock")
    }

    /// Held for as long as the daemon lives.
    pub fn lock(&self) -> PathBuf {
        self.0.join("wolfd.lock")
    }

    /// Exists after `wolfctl daemon stop`.
    pub fn stopped_marker(&self) -> PathBuf {
        self.0.join("stopped")
    }

    pub fn spill_dir(&self) -> PathBuf {
        self.0.join("spill")
    }

    pub fn create(&self) -> io::Result<()> {
        platform::create_private_dir(&self.spill_dir())
    }

    /// Connects to the daemon, and refuses one that another user runs.
    pub fn connect(&self) -> io::Result<Stream> {
        self.connect_waiting(ConnectWaitMode::Unbounded)
    }

    /// A daemon that has stopped accepting would otherwise hold the caller for good.
    pub fn connect_within(&self, limit: Duration) -> io::Result<Stream> {
        self.connect_waiting(ConnectWaitMode::Timeout(limit))
    }

    fn connect_waiting(&self, mode: ConnectWaitMode) -> io::Result<Stream> {
        let stream = platform::with_socket_name(&self.socket(), |name| {
            ConnectOptions::new().name(name).wait_mode(mode).connect_sync()
        })?;
        if !platform::peer_is_same_user(&stream) {
            return Err(io::Error::new(
                ErrorKind::PermissionDenied,
                "the socket belongs to another user",
            ));
        }
        Ok(stream)
    }

    /// Whether a daemon holds the lock. A recorded process id would prove nothing.
    pub fn daemon_is_alive(&self) -> bool {
        File::open(self.lock()).is_ok_and(|lock| matches!(lock.try_lock_shared(), Err(TryLockError::WouldBlock)))
    }
}

/// Whether a failed connection means that nothing listens, as opposed to a refusal or a stall.
pub fn is_absent(error: &io::Error) -> bool {
    matches!(error.kind(), ErrorKind::NotFound | ErrorKind::ConnectionRefused)
}
