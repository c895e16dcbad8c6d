//! Streaming an agent's log of JSON lines, in bounded memory, while it may still be written.

use std::fs::File;
use std::io::{self, BufRead, BufReader, Read, Seek, SeekFrom};
use std::path::Path;

const LONGEST_LINE: u64 = 16 << 20;

pub struct Lines {
    reader: BufReader<Box<dyn Read + Send>>,
    /// The length of the current line, if it lies whole in the reader's buffer. Only others are copied.
    lent: usize,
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
        let offset = file.seek(SeekFrom::Start(if is_compressed(path) { 0 } else { offset }))?;
        let bytes: Box<dyn Read + Send> = if is_compressed(path) {
            Box::new(zstd::Decoder::new(file)?)
        } else {
            Box::new(file)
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
            self.reader.consume(self.lent);
            self.spanning.clear();
            self.lent = memchr::memchr(b'\n', self.reader.fill_buf()?).map_or(0, |end| end + 1);
            if self.lent == 0 {
                (&mut self.reader)
                    .take(LONGEST_LINE)
                    .read_until(b'\n', &mut self.spanning)?;
            }
            let (length, is_ended) = (self.raw_line().len() as u64, self.raw_line().ends_with(b"\n"));
            if length == LONGEST_LINE && !is_ended {
                self.offset += length + self.reader.skip_until(b'\n')? as u64;
                self.skipped += 1;
                continue;
            }
            if !is_ended && serde_json::from_slice::<serde::de::IgnoredAny>(self.line()).is_err() {
                return Ok(None);
            }
            self.offset += length;
            if !self.line().is_empty() {
                return Ok(Some(self.line()));
            }
        }
    }

    fn raw_line(&self) -> &[u8] {
        if self.lent > 0 {
            &self.reader.buffer()[..self.lent]
        } else {
            &self.spanning
        }
    }

    fn line(&self) -> &[u8] {
        self.raw_line()
            .strip_prefix(b"\xef\xbb\xbf")
            .unwrap_or(self.raw_line())
            .trim_ascii()
    }
}

/// The rows that parse, for a reader that may stop early.
pub fn rows(path: &Path) -> io::Result<impl Iterator<Item = serde_json::Value>> {
    let mut lines = Lines::open(path, 0)?;
    Ok(std::iter::from_fn(move || lines.next_line().ok()?.map(|line| serde_json::from_slice(line).ok())).flatten())
}

/// Every file below a folder, without following links.
pub fn files_under(folder: &Path) -> impl Iterator<Item = std::path::PathBuf> + use<> {
    let entries = ignore::WalkBuilder::new(folder)
        .standard_filters(false)
        .build()
        .flatten();
    entries
        .filter(|entry| entry.file_type().is_some_and(|kind| kind.is_file()))
        .map(ignore::DirEntry::into_path)
}
