//! The lock that lets one scan at a time write an index.

use std::fs::{File, TryLockError};
use std::io::ErrorKind;
use std::path::Path;

use anyhow::Result;
use wolf_protocol::platform;

use crate::error::OrWarn;

/// Waits for any other scan of the index at `path`.
pub fn for_scan(path: &Path) -> Result<File> {
    if let Some(folder) = path.parent() {
        platform::create_private_dir(folder)?;
    }
    let lock = platform::lockable_file().open(path.with_extension("lock"))?;
    lock.lock()?;
    Ok(lock)
}

/// If no scan is at work, none starts for as long as this lives.
pub struct Pause {
    pub is_scanning: bool,
    _lock: Option<File>,
}

pub fn pause_scans(path: &Path) -> Pause {
    let lock = match File::open(path.with_extension("lock")) {
        // No scan has ever run.
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        opened => opened.or_warn("cannot open an index's lock"),
    };
    Pause {
        is_scanning: lock.as_ref().is_some_and(is_held_by_a_scan),
        _lock: lock,
    }
}

/// If it is not, it is held from now on against scans.
fn is_held_by_a_scan(lock: &File) -> bool {
    match lock.try_lock_shared() {
        Err(TryLockError::WouldBlock) => true,
        locked => {
            locked.or_warn("cannot lock an index for reading");
            false
        }
    }
}
