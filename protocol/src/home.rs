//! The per-user folder: the socket, the lock, the spill and the markers.

use std::fs::{File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::Duration;

use crate::platform::{self, Stream};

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
        platform::socket_place(self.0.join("wolfd.sock"))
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
        platform::connect(&self.socket(), None)
    }

    /// A daemon that has stopped accepting would otherwise hold the caller for good.
    pub fn connect_within(&self, limit: Duration) -> io::Result<Stream> {
        platform::connect(&self.socket(), Some(limit))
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
