//! `.wolf/cache/`, which stays on this machine, and the lock in it.

use std::fs::{File, TryLockError};
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};
use std::time::Duration;

use wolf_protocol::platform::{create_private_dir, lockable_file};

use super::files;
use super::patience::Patience;
use crate::platform::shared_files;

const FOLDER: &str = ".wolf/cache";
const LOCK: &str = ".wolf/cache/files.lock";

/// Creates the folder if need be, with what keeps it out of git.
pub fn prepare(root: &Path) -> io::Result<()> {
    let dir = files::confine(root, FOLDER)?;
    create_private_dir(&dir)?;
    let ignore_file = dir.join(".gitignore");
    if !ignore_file.exists() {
        files::replace(&ignore_file, "*\n")?;
    }
    Ok(())
}

pub fn subfolder(root: &Path, name: &str) -> io::Result<PathBuf> {
    prepare(root)?;
    let dir = files::confine(root, format!("{FOLDER}/{name}"))?;
    create_private_dir(&dir)?;
    Ok(dir)
}

/// Closing the file gives the lock back.
pub fn lock(root: &Path, longest_wait: Duration) -> io::Result<File> {
    prepare(root)?;
    let path = files::confine(root, LOCK)?;
    let lock = shared_files::never_blocking(&mut lockable_file()).open(path)?;
    let mut patience = Patience::of(longest_wait);
    loop {
        match lock.try_lock() {
            Ok(()) => return Ok(lock),
            Err(TryLockError::WouldBlock) => {}
            Err(TryLockError::Error(error)) => return Err(error),
        }
        if !patience.pause() {
            let seconds = longest_wait.as_secs();
            let message = format!("another wolfd or wolfctl has held {LOCK} for {seconds} s; try again");
            return Err(io::Error::new(ErrorKind::TimedOut, message));
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_held_lock_is_waited_for_only_so_long() {
        let dir = tempfile::tempdir().unwrap();
        let held = lock(dir.path(), Duration::ZERO).unwrap();
        let refusal = lock(dir.path(), Duration::from_millis(10)).unwrap_err();
        assert_eq!(refusal.kind(), ErrorKind::TimedOut);
        drop(held);
        lock(dir.path(), Duration::from_secs(10)).unwrap();
    }
}
