//! The start of an agent's log, which stays the same while the log merely grows.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use sha2::{Digest, Sha256};

use crate::error::OrWarn;
use crate::project::files;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct LogPrefix {
    file: PathBuf,
    bytes: u64,
    sha256: String,
}

impl LogPrefix {
    /// All that the file holds now. `None` unless it is a log of JSON lines.
    pub fn of(file: &Path) -> Option<Self> {
        Self::up_to(file, u64::MAX)
    }

    /// A log that is gone, as it is on another machine, was not rewritten.
    pub fn was_rewritten(&self) -> bool {
        Self::up_to(&self.file, self.bytes).is_some_and(|now| now != *self)
    }

    fn up_to(file: &Path, most_bytes: u64) -> Option<Self> {
        if !file.is_file() || file.extension()? != "jsonl" {
            return None;
        }
        Self::read(file, most_bytes).or_warn("a session's log cannot be checked for changes")
    }

    fn read(file: &Path, most_bytes: u64) -> io::Result<Self> {
        let mut rest = files::open(file)?.take(most_bytes);
        let mut hasher = Sha256::new();
        let mut chunk = vec![0; 1 << 16];
        let mut bytes = 0;
        while let length @ 1.. = rest.read(&mut chunk)? {
            hasher.update(&chunk[..length]);
            bytes += length as u64;
        }
        Ok(Self {
            file: file.to_owned(),
            bytes,
            sha256: hex::encode(hasher.finalize()),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_log_that_only_grew_was_not_rewritten() {
        let dir = tempfile::tempdir().unwrap();
        let log = dir.path().join("session.jsonl");
        std::fs::write(&log, "one\n").unwrap();
        let prefix = LogPrefix::of(&log).unwrap();
        let is_rewritten_by = |text| {
            std::fs::write(&log, text).unwrap();
            prefix.was_rewritten()
        };
        assert_eq!(["one\ntwo\n", "two\n", "on"].map(is_rewritten_by), [false, true, true]);
    }
}
