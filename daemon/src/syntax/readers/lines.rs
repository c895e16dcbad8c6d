//! From bytes to lines, for the readers that have no syntax tree to ask.

use std::ops::Range;

use crate::syntax::tree::Span;

pub struct Lines {
    newlines: Vec<usize>,
}

impl Lines {
    pub fn of(text: &str) -> Self {
        Self {
            newlines: memchr::memchr_iter(b'\n', text.as_bytes()).collect(),
        }
    }

    pub fn at(&self, byte: usize) -> usize {
        1 + self.newlines.partition_point(|&newline| newline < byte)
    }

    pub fn span(&self, bytes: Range<usize>) -> Span {
        Span {
            first_line: self.at(bytes.start),
            last_line: self.at(bytes.end.saturating_sub(1).max(bytes.start)),
            bytes,
        }
    }
}
