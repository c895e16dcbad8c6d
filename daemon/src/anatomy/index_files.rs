//! The files that make up one index, when its worktree moves or goes.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::Path;

use super::scan;
use crate::error::OrWarn;

/// The database itself is last, so where it is, the rest is too.
const ENDINGS: [&str; 3] = ["db-shm", "db-wal", "db"];

pub fn remove(index: &Path) {
    for ending in ENDINGS.into_iter().chain(["draft", "lock"]) {
        unless_absent(fs::remove_file(index.with_extension(ending)))
            .or_warn("cannot remove the index of a worktree that is gone");
    }
}

/// It holds only relative paths, so it serves in the new place. One that a scan has begun there stays.
pub fn rename(from: &Path, to: &Path) {
    let pauses = [from, to].map(scan::pause_scans);
    if !to.exists() && pauses.iter().all(|pause| !pause.is_scanning) {
        for ending in ENDINGS {
            unless_absent(fs::rename(from.with_extension(ending), to.with_extension(ending)))
                .or_warn("cannot take an index along with its worktree");
        }
    }
    remove(from);
}

fn unless_absent(outcome: io::Result<()>) -> io::Result<()> {
    match outcome {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        outcome => outcome,
    }
}
