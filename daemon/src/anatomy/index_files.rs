//! The files that make up one index, when its worktree moves or goes, or its layout is outdated.

use std::fs;
use std::io::{self, ErrorKind};
use std::path::{Path, PathBuf};

use wolf_protocol::Home;

use super::index::VERSION;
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

/// The indexes that an earlier release left, which this one never opens.
pub fn of_earlier_layouts(home: &Home) -> Vec<PathBuf> {
    let is_earlier = |path: &PathBuf| {
        let name = path.file_name().unwrap_or_default().to_string_lossy();
        (1..VERSION).any(|version| name.ends_with(&format!("-v{version}.db")))
    };
    let entries = fs::read_dir(home.dir().join("indexes")).into_iter().flatten().flatten();
    entries.map(|entry| entry.path()).filter(is_earlier).collect()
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

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_an_index_of_an_earlier_layout_is_outdated() {
        let dir = tempfile::tempdir().unwrap();
        let folder = dir.path().join("indexes");
        fs::create_dir(&folder).unwrap();
        for version in [1, VERSION, VERSION + 10] {
            fs::write(folder.join(format!("a-v{version}.db")), "").unwrap();
        }
        assert_eq!(of_earlier_layouts(&Home::at(dir.path())), [folder.join("a-v1.db")]);
    }
}
