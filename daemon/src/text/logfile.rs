//! Streaming an agent's log of JSON lines, in bounded memory, while it may still be written.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::{Path, PathBuf};

use serde::de::IgnoredAny;
use serde_json::Value;

use crate::error::OrWarn;

const LONGEST_LINE: u64 = 16 << 20;
const BYTE_ORDER_MARK: &[u8] = b"\xef\xbb\xbf";

pub struct Lines {
    reader: BufReader<Box<dyn Read + Send>>,
    /// The length of the current line, if it lies whole in the reader's buffer. Only others are copied.
    lent: usize,
    /// The current line otherwise.
    spanning: Vec<u8>,
    /// The end of the last whole line, counted in uncompressed bytes.
    pub offset: u64,
    /// Lines that were over the limit.
    pub skipped: u64,
}

pub fn is_compressed(path: &Path) -> bool {
    path.extension().is_some_and(|extension| extension == "zst")
}

impl Lines {
    /// A compressed file does not grow, and is always read from its start.
    pub fn open(path: &Path, offset: u64) -> io::Result<Self> {
        let mut file = File::open(path)?;
        let (bytes, offset): (Box<dyn Read + Send>, u64) = if is_compressed(path) {
            (Box::new(zstd::Decoder::new(file)?), 0)
        } else {
            file.seek(SeekFrom::Start(offset))?;
            (Box::new(file), offset)
        };
        Ok(Self {
            reader: BufReader::with_capacity(256 << 10, bytes),
            lent: 0,
            spanning: Vec::new(),
            offset,
            skipped: 0,
        })
    }

    /// A last line without its newline is given only if it is whole JSON.
    pub fn next_line(&mut self) -> io::Result<Option<&[u8]>> {
        loop {
            self.advance()?;
            let length = self.raw_line().len() as u64;
            let is_ended = self.raw_line().ends_with(b"\n");
            if length == LONGEST_LINE && !is_ended {
                self.offset += length + self.reader.skip_until(b'\n')? as u64;
                self.skipped += 1;
                continue;
            }
            if !is_ended && serde_json::from_slice::<IgnoredAny>(self.line()).is_err() {
                return Ok(None);
            }
            self.offset += length;
            if !self.line().is_empty() {
                return Ok(Some(self.line()));
            }
        }
    }

    fn advance(&mut self) -> io::Result<()> {
        self.reader.consume(self.lent);
        self.spanning.clear();
        self.lent = memchr::memchr(b'\n', self.reader.fill_buf()?).map_or(0, |end| end + 1);
        if self.lent == 0 {
            let mut limited = (&mut self.reader).take(LONGEST_LINE);
            limited.read_until(b'\n', &mut self.spanning)?;
        }
        Ok(())
    }

    fn raw_line(&self) -> &[u8] {
        if self.lent > 0 {
            &self.reader.buffer()[..self.lent]
        } else {
            &self.spanning
        }
    }

    fn line(&self) -> &[u8] {
        let raw = self.raw_line();
        raw.strip_prefix(BYTE_ORDER_MARK).unwrap_or(raw).trim_ascii()
    }
}

/// The rows that parse, for a reader that may stop early.
pub fn rows(path: &Path) -> io::Result<impl Iterator<Item = Value>> {
    let mut lines = Lines::open(path, 0)?;
    Ok(std::iter::from_fn(move || next_row(&mut lines)))
}

fn next_row(lines: &mut Lines) -> Option<Value> {
    loop {
        let line = lines.next_line().or_warn("the rest of a log is not read")??;
        // Damaged lines are counted, and reported, when the log is imported.
        if let Ok(row) = serde_json::from_slice(line) {
            return Some(row);
        }
    }
}

/// Every file below a folder, without following links. An absent folder has none.
pub fn files_under(folder: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let walk = ignore::WalkBuilder::new(folder).standard_filters(false).build();
    walk.filter_map(file_of)
}

fn file_of(entry: Result<ignore::DirEntry, ignore::Error>) -> Option<PathBuf> {
    if let Err(error) = &entry
        && error
            .io_error()
            .is_some_and(|error| error.kind() == io::ErrorKind::NotFound)
    {
        return None;
    }
    let entry = entry.or_warn("some logs cannot be listed")?;
    entry.file_type()?.is_file().then(|| entry.into_path())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_that_is_still_being_written_is_left_for_the_next_reading() {
        let log = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&log, "\u{feff}{}\r\n\n{\"a\":").unwrap();
        let mut lines = Lines::open(log.path(), 0).unwrap();
        assert_eq!(lines.next_line().unwrap().unwrap(), b"{}");
        assert_eq!(lines.next_line().unwrap(), None);

        std::fs::write(&log, "\u{feff}{}\r\n\n{\"a\":1}").unwrap();
        let mut later = Lines::open(log.path(), lines.offset).unwrap();
        assert_eq!(later.next_line().unwrap().unwrap(), b"{\"a\":1}");
    }
}
