//! Folding: taking out of a result only what the model already has, or has no use for.
//!
//! The original can always be rebuilt from the folded form and the results that its markers name, apart
//! from terminal codes.

pub mod mirror;
mod numbered;
pub mod passing;
mod prefixes;
pub mod read;
#[cfg(test)]
mod rebuild;
mod repeats;
pub mod terminal;

use std::borrow::Cow;
use std::ops::Range;

use crate::text::regex;
use mirror::Run;

/// A result of at most this many lines is read to be quoted, so its repeats stay.
pub const LONGEST_QUOTED: usize = 60;
pub const HEADINGS_MARKER: &str = "[wolfd] Grouped by path; repeat to ungroup.";

/// Whether the text holds a diff, whose every line matters where it stands.
pub fn holds_diff(lines: &[&str]) -> bool {
    let header = regex!(r"^(?:\x1b\[[0-9;]*m)*(?:@@+ -\d|diff -|\*\*\* \d+,\d+ \*|\d+(?:,\d+)?[acd]\d+(?:,\d+)?\r?$)");
    lines.iter().any(|line| header.is_match(line))
}

#[derive(Debug, Default)]
pub struct Folded {
    pub lines: Vec<String>,
    /// The positions of the lines that markers stand in for.
    pub left_out: Vec<Range<usize>>,
    pub has_headings: bool,
}

/// One section of an output, and the ways in which it may be folded.
pub struct Folding<'a> {
    /// All the lines of the output.
    pub lines: &'a [&'a str],
    pub section: Range<usize>,
    /// The call that gave the output.
    pub call: &'a str,
    /// Empty where repeats have to stay.
    pub runs: &'a [Run],
    /// Both are false for the text of a file, in which a code or a prefix is content.
    pub strips_codes: bool,
    pub makes_headings: bool,
}

impl Folding<'_> {
    pub fn fold(&self) -> Folded {
        let mut folded = Folded::default();
        let mut position = self.section.start;
        for repeat in repeats::choose(self.lines, self.section.clone(), self.runs, self.call) {
            self.keep(&mut folded, position..repeat.lines.start);
            folded.lines.push(repeat.marker);
            folded.lines.extend(repeat.samples.iter().map(|&at| self.lines[at].to_owned()));
            position = repeat.lines.end;
            folded.left_out.push(repeat.lines);
        }
        self.keep(&mut folded, position..self.section.end);
        folded
    }

    fn keep(&self, folded: &mut Folded, kept: Range<usize>) {
        let kept =
            self.lines[kept].iter().map(|&line| if self.strips_codes { terminal::plain(line) } else { line.into() });
        let plain: Vec<String> = kept.map(Cow::into_owned).collect();
        let grouped = if self.makes_headings {
            prefixes::under_headings(&plain.iter().map(String::as_str).collect::<Vec<_>>())
        } else {
            None
        };
        folded.has_headings |= grouped.is_some();
        folded.lines.extend(grouped.unwrap_or(plain));
    }
}
