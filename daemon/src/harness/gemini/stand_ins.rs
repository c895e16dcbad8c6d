//! Files that stand in for a result.
//!
//! A hook that denies a result replaces it with an error, so the model would take its command for failed. But a hook
//! may ask for a tail call, whose result takes the first one's place as a success. Ours reads one of these files.

use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Result, ensure};

use crate::error::OrWarn;
use crate::harness::disk;
use crate::text;

const PREFIX: &str = "wolfd-";
/// A tail call follows its hook at once.
const LONGEST_WAIT: Duration = Duration::from_secs(3);
/// `read_file` cuts whatever is longer.
const MOST_LINES: usize = 2000;
const LONGEST_LINE: usize = 2000;
pub const MOST_BYTES: usize = 64 << 10;

/// Those of one session.
pub struct StandIns {
    folder: PathBuf,
}

impl StandIns {
    /// In the folder where Gemini CLI saves the session's long outputs, which its tools may read and it clears.
    pub fn of(main_log: &Path, session: &str) -> Option<Self> {
        let is_plain = session.chars().all(|c| c.is_ascii_alphanumeric() || c == '-');
        if !is_plain || !main_log.is_absolute() || !main_log.is_file() {
            return None;
        }
        let outputs = main_log.ancestors().nth(2)?.join("tool-outputs");
        Some(Self {
            folder: outputs.join(format!("session-{session}")),
        })
    }

    pub fn write(&self, result: &str, at: i64) -> Result<PathBuf> {
        ensure!(is_read_whole(result), "the agent would not read all of it");
        let file = self
            .folder
            .join(format!("{PREFIX}{at}-{}.txt", text::short_hash(result)));
        std::fs::create_dir_all(&self.folder)?;
        let mut options = wolf_protocol::platform::private_file();
        let mut opened = options.write(true).create_new(true).open(&file)?;
        std::io::Write::write_all(&mut opened, result.as_bytes())?;
        Ok(file)
    }

    pub fn holds(&self, file: &Path) -> bool {
        let name = file.file_name().unwrap_or_default().to_string_lossy();
        file.parent() == Some(&self.folder) && name.starts_with(PREFIX)
    }

    pub fn remove(&self, file: &Path) {
        if self.holds(file) && file.is_file() {
            std::fs::remove_file(file).or_warn("a file that stood in for a result cannot be removed");
        }
    }

    /// A policy, a flag or another hook has refused the read, and would refuse the next one.
    pub fn has_one_left_unread(&self) -> bool {
        let age = |file: &Path| file.metadata().ok()?.modified().ok()?.elapsed().ok();
        let files = disk::children(&self.folder);
        files
            .iter()
            .any(|file| self.holds(file) && age(file) > Some(LONGEST_WAIT))
    }
}

fn is_read_whole(result: &str) -> bool {
    let lines: Vec<&str> = result.split('\n').collect();
    let fits = |line: &&str| line.encode_utf16().count() <= LONGEST_LINE;
    // It takes a file with a NUL for binary.
    result.len() <= MOST_BYTES && lines.len() <= MOST_LINES && lines.iter().all(fits) && !result.contains('\0')
}

#[cfg(test)]
mod tests {
    use std::time::SystemTime;

    use super::*;
    use crate::harness::testing::Scratch;

    #[test]
    fn a_stand_in_goes_once_it_is_read_and_one_that_stays_shows_that_reads_are_refused() {
        let scratch = Scratch::new();
        scratch.write("chats/main.jsonl", "");
        let log = scratch.project.root.join("chats/main.jsonl");
        assert!(StandIns::of(&log, "../s").is_none());
        let stand_ins = StandIns::of(&log, "s").unwrap();
        let file = stand_ins.write("short", 1).unwrap();
        assert!(!stand_ins.has_one_left_unread());
        let opened = std::fs::File::options().write(true).open(&file).unwrap();
        opened.set_modified(SystemTime::UNIX_EPOCH).unwrap();
        drop(opened);
        assert!(stand_ins.has_one_left_unread());
        stand_ins.remove(&log);
        stand_ins.remove(&file);
        assert!(log.exists() && !stand_ins.has_one_left_unread());
    }

    #[test]
    fn what_the_read_tool_would_cut_stands_in_for_nothing() {
        assert!(is_read_whole(&"é".repeat(LONGEST_LINE)));
        for result in ["x".repeat(LONGEST_LINE + 1), "\n".repeat(MOST_LINES), "a\0b".to_owned()] {
            assert!(!is_read_whole(&result));
        }
    }
}
