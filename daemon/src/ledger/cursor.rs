//! An agent's log, and how far it has been read.

use std::io::{self, Read};
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};

use super::finding::Finding;
use crate::error::OrWarn;
use crate::project::files;
use crate::project::watched::Stamp;
use crate::text;
use crate::text::logfile::{self, Lines};

const HEAD_BYTES: u64 = 512;

/// Where a reader puts what it finds.
pub type Found<'a> = &'a mut dyn FnMut(Finding);

pub struct Log {
    pub path: PathBuf,
    pub stamp: Stamp,
    pub read: fn(&Path, &mut Cursor, Found) -> Result<()>,
}

/// Where a reader stopped.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Cursor {
    pub offset: u64,
    /// Lines that were damaged or over the limit.
    pub skipped: u64,
    /// A hash of the file's start, which shows whether it is still the same file.
    head: String,
    /// What the reader noted of the lines so far.
    state: serde_json::Value,
}

impl Cursor {
    /// Gives each new line and its offset to `take`, with what it noted of the earlier ones. `None` from it counts a
    /// damaged line.
    pub fn read_lines<State: Default + Serialize + DeserializeOwned>(
        &mut self,
        path: &Path,
        mut take: impl FnMut(&mut State, &[u8], u64) -> Option<()>,
    ) -> Result<()> {
        let mut state = self.state_to_resume_with(path)?.unwrap_or_else(|| {
            *self = Self::default();
            State::default()
        });
        let mut lines = Lines::open(path, self.offset)?;
        let mut damaged = 0;
        let mut offset = lines.offset;
        while let Some(line) = lines.next_line()? {
            let is_object = line.starts_with(b"{") && line.ends_with(b"}");
            if !is_object || take(&mut state, line, offset).is_none() {
                damaged += 1;
            }
            offset = lines.offset;
        }
        *self = Self {
            offset: lines.offset,
            skipped: self.skipped + lines.skipped + damaged,
            head: head(path, lines.offset)?,
            state: serde_json::to_value(state)?,
        };
        Ok(())
    }

    /// `None` if the log has to be read from its start.
    fn state_to_resume_with<State: DeserializeOwned>(&self, path: &Path) -> io::Result<Option<State>> {
        let is_another_file = logfile::is_compressed(path)
            || path.metadata()?.len() < self.offset
            || head(path, self.offset)? != self.head;
        if is_another_file {
            return Ok(None);
        }
        // Without what was noted, such as a running total, later lines would be counted wrongly.
        Ok(State::deserialize(&self.state).or_warn("a log is read again from its start"))
    }
}

fn head(path: &Path, offset: u64) -> io::Result<String> {
    let mut bytes = Vec::new();
    files::open(path)?
        .take(offset.min(HEAD_BYTES))
        .read_to_end(&mut bytes)?;
    Ok(text::short_hash(bytes))
}

#[cfg(test)]
mod tests {
    use super::*;

    /// The numbers that the reader gives to the lines that it is handed.
    fn read(cursor: &mut Cursor, log: &Path, text: &str) -> Vec<u32> {
        std::fs::write(log, text).unwrap();
        let mut numbers = Vec::new();
        let number = |count: &mut u32, _: &[u8], _| {
            *count += 1;
            numbers.push(*count);
            Some(())
        };
        cursor.read_lines(log, number).unwrap();
        numbers
    }

    #[test]
    fn a_log_that_grew_is_resumed_and_one_that_was_replaced_is_read_again() {
        let log = tempfile::NamedTempFile::new().unwrap();
        let mut cursor = Cursor::default();
        assert_eq!(read(&mut cursor, log.path(), "{}\n"), [1]);
        assert_eq!(read(&mut cursor, log.path(), "{}\ndamaged\n{}\n"), [2]);
        assert_eq!(cursor.skipped, 1);
        assert_eq!(read(&mut cursor, log.path(), "{\"another\": \"log\"}\n"), [1]);
    }

    #[test]
    fn a_state_that_cannot_be_decoded_is_not_taken_for_a_fresh_one() {
        let log = tempfile::NamedTempFile::new().unwrap();
        let mut cursor = Cursor::default();
        read(&mut cursor, log.path(), "{}\n");
        cursor.state = "no number".into();
        assert_eq!(read(&mut cursor, log.path(), "{}\n{}\n"), [1, 2]);
    }
}
