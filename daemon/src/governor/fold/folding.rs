//! Folding one section of an output: terminal codes out, repeats to markers, path prefixes to headings.

use std::borrow::Cow;
use std::ops::Range;

use super::prefixes::{self, MatchedNames};
use super::runs::Run;
use super::{repeats, terminal};
use crate::text::regex;

/// A result of at most this many lines is read to be quoted, so its repeats stay.
pub const LONGEST_QUOTED: usize = 60;
pub const HEADINGS_MARKER: &str = "[wolfd] Grouped by path; repeat to ungroup.";

/// Whether the text holds a diff, whose every line matters where it stands.
pub fn holds_diff(lines: &[&str]) -> bool {
    let header =
        regex!(r"(?-u)^(?:\x1b\[[0-9;]*m)*(?:@@+ -\d|diff -|\*\*\* \d+,\d+ \*|\d+(?:,\d+)?[acd]\d+(?:,\d+)?\r?$)");
    let may_open_one = |line: &&&str| line.starts_with(|c: char| c.is_ascii_digit() || "@d*\x1b".contains(c));
    lines.iter().filter(may_open_one).any(|line| header.is_match(line))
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
        let section = &self.lines[self.section.clone()];
        let plain: Vec<Cow<str>> = if self.strips_codes {
            section.iter().map(|line| terminal::plain(line)).collect()
        } else {
            section.iter().map(|&line| line.into()).collect()
        };
        let plain: Vec<&str> = plain.iter().map(Cow::as_ref).collect();
        let matched = self.makes_headings.then(|| MatchedNames::among(&plain));
        let start = self.section.start;

        let mut folded = Folded::default();
        let mut position = start;
        for repeat in repeats::choose(self.lines, self.section.clone(), self.runs, self.call) {
            folded.keep(&plain[position - start..repeat.lines.start - start], matched.as_ref());
            folded.lines.push(repeat.marker);
            folded
                .lines
                .extend(repeat.samples.iter().map(|&at| plain[at - start].to_owned()));
            position = repeat.lines.end;
            folded.left_out.push(repeat.lines);
        }
        folded.keep(&plain[position - start..], matched.as_ref());
        folded
    }
}

impl Folded {
    /// With `matched`, the lines go under headings.
    fn keep(&mut self, lines: &[&str], matched: Option<&MatchedNames>) {
        match matched.and_then(|matched| prefixes::under_headings(lines, matched)) {
            Some(grouped) => {
                self.has_headings = true;
                self.lines.extend(grouped);
            }
            None => self.lines.extend(lines.iter().map(|&line| line.to_owned())),
        }
    }
}
