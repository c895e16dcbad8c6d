//! How many of a worktree's events in a row have missed their deadline.
//!
//! After a few, clients stop waiting, so that a frozen daemon does not slow every tool call. Each worktree has its
//! own count, because one slow project must not cost the others their answers.

use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use crate::{Home, path_hash, platform, tally};

const TOLERATED: u64 = 3;

pub struct Misses(PathBuf);

fn folder(home: &Home) -> PathBuf {
    home.dir().join("misses")
}

impl Misses {
    /// `root` is canonical.
    pub fn of(home: &Home, root: &Path) -> Self {
        Self(folder(home).join(path_hash::of(root)))
    }

    pub fn count(&self) -> u64 {
        tally::read(&self.0)
    }

    pub fn are_too_many(count: u64) -> bool {
        count >= TOLERATED
    }

    pub fn add_one(&self) -> io::Result<()> {
        if let Some(folder) = self.0.parent() {
            platform::create_private_dir(folder)?;
        }
        tally::add_one(&self.0)
    }

    pub fn reset(&self) -> io::Result<()> {
        unless_absent(std::fs::remove_file(&self.0))
    }

    /// For a daemon that has just started.
    pub fn reset_all(home: &Home) -> io::Result<()> {
        unless_absent(std::fs::remove_dir_all(folder(home)))
    }
}

fn unless_absent(removal: io::Result<()>) -> io::Result<()> {
    match removal {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        other => other,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_worktree_counts_its_own_misses() {
        let dir = tempfile::tempdir().unwrap();
        let home = Home::at(dir.path());
        let slow = Misses::of(&home, Path::new("/slow"));
        for _ in 0..3 {
            assert!(!Misses::are_too_many(slow.count()));
            slow.add_one().unwrap();
        }
        assert!(Misses::are_too_many(slow.count()));
        assert_eq!(Misses::of(&home, Path::new("/quick")).count(), 0);
        slow.reset().unwrap();
        slow.reset().unwrap();
        assert_eq!(slow.count(), 0);
    }
}
