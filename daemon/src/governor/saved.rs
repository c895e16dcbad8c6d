//! Verbatim copies of condensed output, in `.wolf/cache/bash/`.

use std::fs::{self, DirEntry};
use std::io::{self, ErrorKind, Write};
use std::path::{Path, PathBuf};
use std::time::SystemTime;

use crate::error::OrWarn;
use crate::project::Project;
use crate::text::{self, regex};

const MOST_FILES: usize = 200;
const MOST_BYTES: u64 = 50 << 20;

/// Sorts by age.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct SavedCopy {
    modified: SystemTime,
    bytes: u64,
    path: PathBuf,
}

impl SavedCopy {
    fn of(entry: io::Result<DirEntry>) -> io::Result<Self> {
        let entry = entry?;
        let metadata = entry.metadata()?;
        Ok(Self {
            modified: metadata.modified()?,
            bytes: metadata.len(),
            path: entry.path(),
        })
    }
}

/// Named by content, so that a pointer can never come to open other bytes.
pub fn path_for(project: &Project, output: &[u8]) -> io::Result<PathBuf> {
    Ok(project.cache("bash")?.join(format!("{}.log", text::short_hash(output))))
}

/// Stores the copy, readable by its owner only, and evicts the oldest others past the limits.
pub fn store(path: &Path, output: &[u8]) -> io::Result<()> {
    let mut bytes = output.len() as u64;
    if bytes > MOST_BYTES {
        return Err(ErrorKind::FileTooLarge.into());
    }
    let dir = path.parent().ok_or(ErrorKind::InvalidInput)?;
    let mut draft = tempfile::Builder::new().suffix(".tmp").tempfile_in(dir)?;
    draft.write_all(output)?;
    draft.persist(path)?;

    let mut files = 1;
    for other in newest_first(dir)?.into_iter().filter(|copy| copy.path != path) {
        files += 1;
        bytes += other.bytes;
        if files > MOST_FILES || bytes > MOST_BYTES {
            unless_gone(fs::remove_file(other.path), "cannot remove an old saved copy");
        }
    }
    Ok(())
}

fn newest_first(dir: &Path) -> io::Result<Vec<SavedCopy>> {
    let mut copies = Vec::new();
    for entry in fs::read_dir(dir)? {
        copies.extend(unless_gone(SavedCopy::of(entry), "cannot look at a saved copy"));
    }
    copies.retain(|copy| copy.path.extension().is_some_and(|extension| extension == "log"));
    copies.sort_unstable_by(|a, b| b.cmp(a));
    Ok(copies)
}

/// Another call may be evicting at the same time, so a file that has gone is no failure.
fn unless_gone<T>(result: io::Result<T>, what_failed: &str) -> Option<T> {
    match result {
        Err(error) if error.kind() == ErrorKind::NotFound => None,
        result => result.or_warn(what_failed),
    }
}

/// The name of the saved copy that a command or path refers to, if any.
pub fn mentioned_in(text: &str) -> Option<&str> {
    let name = regex!(r"cache[/\\]bash(?-u:\b).*?([[:word:]*-]+\.log)");
    Some(name.captures(text)?.get(1)?.as_str())
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn the_oldest_copy_makes_room_for_a_new_one() {
        let dir = tempfile::tempdir().unwrap();
        let path = |number: usize| dir.path().join(format!("{number}.log"));
        for number in 0..MOST_FILES {
            let written = SystemTime::UNIX_EPOCH + Duration::from_secs(number as u64);
            fs::File::create(path(number)).unwrap().set_modified(written).unwrap();
        }
        store(&path(MOST_FILES), b"new").unwrap();
        assert_eq!(fs::read(path(MOST_FILES)).unwrap(), b"new");
        assert!(!path(0).exists());
        assert!(path(1).exists());
    }

    #[test]
    fn a_copy_is_recognised_only_under_its_own_folder() {
        assert_eq!(mentioned_in("cd .wolf/cache/bash && tail 12ab.log"), Some("12ab.log"));
        assert_eq!(mentioned_in("tail logs/12ab.log"), None);
    }
}
