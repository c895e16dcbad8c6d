//! Lines that a tool printed under their numbers, as `nl` does, and grep for the context of a match.

use super::passage::{LineHash, hash_line, unmatchable};
use crate::text::regex;

#[derive(Debug, PartialEq)]
pub struct Numbered<'a> {
    /// Empty where the tool names no file.
    file: &'a str,
    pub number: usize,
    /// The context of a match. The numbers of any other line were asked for.
    pub is_context: bool,
    pub text: &'a str,
}

impl<'a> Numbered<'a> {
    /// A matched line gives `None`: that it matched is news, whatever its text.
    pub fn parse(line: &'a str) -> Option<Self> {
        let label = regex!(r"(?-u)^(?: *\d{1,9}\t|\d{1,9}-|[\w./@~+\[\]()-]+?\.\w+-\d{1,9}-)")
            .find(line)?
            .as_str();
        let (place, mark) = label.split_at(label.len() - 1);
        let file = place.trim_end_matches(|c: char| c.is_ascii_digit());
        let number = place[file.len()..].parse().ok()?;
        Some(Self {
            file: file.trim_start(),
            number,
            is_context: mark == "-",
            text: &line[label.len()..],
        })
    }

    fn follows(&self, previous: &Self) -> bool {
        self.number == previous.number + 1 && self.file == previous.file && self.is_context == previous.is_context
    }
}

/// The hash of each line's text without its number, or `None` if no line has one. A line that has no number, or
/// that breaks the count, gets a hash that no text has, so a run of these is always numbered in sequence.
pub fn text_hashes(lines: &[&str]) -> Option<Vec<LineHash>> {
    let unmatchable = unmatchable();
    let mut previous: Option<Numbered> = None;
    let mut hashes = Vec::with_capacity(lines.len());
    for line in lines {
        let current = Numbered::parse(line);
        hashes.push(match (&previous, &current) {
            (Some(previous), Some(current)) if !current.follows(previous) => unmatchable,
            (_, Some(current)) => hash_line(current.text),
            (_, None) => unmatchable,
        });
        previous = current;
    }
    hashes.iter().any(|&hash| hash != unmatchable).then_some(hashes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_unbroken_numbering_is_looked_through() {
        let lines = [
            "     9\ta",
            "    10\tb",
            "    20\tc",
            "src/a-1.rs:4:d",
            "src/a-1.rs-5-e-6-f",
            "7-g",
            "8-h",
            "i",
        ];
        let hashes = text_hashes(&lines).unwrap();
        let texts = ["a", "b", "\n", "\n", "e-6-f", "\n", "h", "\n"];
        assert_eq!(hashes, texts.map(hash_line));
        assert_eq!(text_hashes(&["4:a", "5:b", "plain"]), None);
    }
}
