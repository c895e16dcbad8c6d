//! Recognising a result in what the model finally received.

use crate::governor::fold::passage::hash_line;
use crate::text::split_lines;

/// Agents cut longer lines by themselves.
const LONGEST_UNTOUCHED_LINE: usize = 1000;
/// An agent may put a count of its own above a result.
const MOST_LINES_ABOVE: usize = 2;

#[derive(Debug, PartialEq)]
pub enum Likeness {
    Same,
    /// Line for line the same result, with some lines changed: the work of a redactor.
    Altered,
    Different,
}

pub struct Expected {
    /// Agents trim the ends of a result, so white space and blank lines do not count.
    lines: Vec<u32>,
    /// The agent puts a number before each line.
    is_numbered: bool,
    has_long_lines: bool,
}

fn fingerprints<'a>(lines: impl Iterator<Item = &'a str>) -> Vec<u32> {
    lines
        .map(str::trim)
        .filter(|line| !line.is_empty())
        .map(|line| hash_line(line) as u32)
        .collect()
}

fn without_number(line: &str) -> &str {
    let after_digits = line
        .trim_start_matches(' ')
        .trim_start_matches(|c: char| c.is_ascii_digit());
    // The tab after the last line's number may have been trimmed away.
    after_digits
        .strip_prefix(['\t', '→'])
        .unwrap_or(if after_digits.is_empty() { "" } else { line })
}

impl Expected {
    pub fn new(text: &str, is_numbered: bool) -> Self {
        let mut has_long_lines = false;
        let lines =
            fingerprints(split_lines(text).inspect(|line| has_long_lines |= line.len() > LONGEST_UNTOUCHED_LINE));
        Self {
            lines,
            is_numbered,
            has_long_lines,
        }
    }

    pub fn bytes(&self) -> usize {
        self.lines.capacity() * size_of::<u32>()
    }

    /// Notes and reminders may follow the result.
    pub fn compare(&self, delivered: &str) -> Likeness {
        let lines = split_lines(delivered);
        let delivered = if self.is_numbered {
            fingerprints(lines.map(without_number))
        } else {
            fingerprints(lines)
        };
        if (0..=MOST_LINES_ABOVE.min(delivered.len())).any(|above| delivered[above..].starts_with(&self.lines)) {
            return Likeness::Same;
        }
        let equal = self
            .lines
            .iter()
            .zip(&delivered)
            .filter(|(expected, delivered)| expected == delivered)
            .count();
        let is_altered = delivered.len() == self.lines.len() && 2 * equal >= self.lines.len() && !self.has_long_lines;
        if is_altered {
            Likeness::Altered
        } else {
            Likeness::Different
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_read_is_recognised_under_its_numbers() {
        let expected = Expected::new("key = 12\n\n7\n  more\n", true);
        let cases = [
            ("1\tkey = 12\n2\t\n3\t7\n4\t  more\n5", Likeness::Same),
            (
                "     1→key = 12\n     2→\n     3→7\n     4→  more\n\nA reminder",
                Likeness::Same,
            ),
            ("1\tkey = [redacted]\n2\t\n3\t7\n4\t  more\n5\t", Likeness::Altered),
            ("1\tkey = 12", Likeness::Different),
            ("", Likeness::Different),
        ];
        for (delivered, likeness) in cases {
            assert_eq!(expected.compare(delivered), likeness, "{delivered}");
        }
    }
}
