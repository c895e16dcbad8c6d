//! The lines that `head`, `tail` and `sed -n` select.

use super::arguments::{Arguments, BARE_NUMBER};
use super::invocation::Invocation;
use crate::text::regex;

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Lines {
    All,
    /// Lines count from 1. Without `last`, they run to the end.
    Between {
        first: usize,
        last: Option<usize>,
    },
    Last(usize),
}

impl Lines {
    fn between(first: usize, last: Option<usize>) -> Self {
        Self::Between {
            first: first.max(1),
            last,
        }
    }

    /// What is left after a later stage of the pipeline selects `by`.
    pub fn narrowed(self, by: Self) -> Self {
        match (self, by) {
            (
                Self::Between {
                    first: start,
                    last: end,
                },
                Self::Between { first, last },
            ) => {
                let in_file = |line: usize| (start - 1).saturating_add(line);
                Self::Between {
                    first: in_file(first),
                    last: [end, last.map(in_file)].into_iter().flatten().min(),
                }
            }
            (Self::Last(amount), Self::Between { last, .. }) => Self::Last(last.unwrap_or(amount).min(amount)),
            _ => by,
        }
    }

    /// How many lines were asked for at most. `None` if no range was given.
    pub fn amount(self) -> Option<usize> {
        match self {
            Self::All => None,
            Self::Between { last: None, .. } => Some(usize::MAX),
            Self::Between {
                first,
                last: Some(last),
            } => Some(last.saturating_sub(first - 1)),
            Self::Last(amount) => Some(amount),
        }
    }

    /// Their positions, from 0, in a file of `total` lines.
    pub fn positions(self, total: usize) -> std::ops::Range<usize> {
        match self {
            Self::All => 0..total,
            Self::Between { first, last } => first - 1..last.unwrap_or(total).min(total),
            Self::Last(amount) => total.saturating_sub(amount)..total,
        }
    }
}

pub struct Selection<'a> {
    pub lines: Lines,
    /// Empty if it reads a pipe.
    pub files: Vec<&'a str>,
}

/// `None` for another program, or for one of these that does anything but select lines.
pub fn selection(invocation: Invocation<'_>) -> Option<Selection<'_>> {
    match invocation.program {
        "sed" => of_sed(invocation.words),
        "head" | "tail" => of_head_or_tail(invocation),
        _ => None,
    }
}

fn of_sed(words: &[String]) -> Option<Selection<'_>> {
    let arguments = Arguments::parse(words, &["e"]);
    if !arguments.has("n") || arguments.has("i") {
        return None;
    }
    let (script, files) = match arguments.value(&["e"]) {
        Some(script) => (script, &arguments.operands[..]),
        None => (*arguments.operands.first()?, &arguments.operands[1..]),
    };
    let range = regex!(r"(?-u)^(?<first>\d+)(?:,(?<plus>\+?)(?<last>\d+|\$))?p$").captures(script.trim())?;
    let first: usize = range["first"].parse().ok()?;
    let last = match range.name("last") {
        None => Some(first),
        Some(more) if &range["plus"] == "+" => Some(first.saturating_add(more.as_str().parse().ok()?)),
        // `$` is no number, and means the end.
        Some(last) => last.as_str().parse().ok(),
    };
    Some(Selection {
        lines: Lines::between(first, last),
        files: files.to_vec(),
    })
}

fn of_head_or_tail(invocation: Invocation<'_>) -> Option<Selection<'_>> {
    let arguments = Arguments::parse(invocation.words, &["n", "c", "lines", "bytes"]);
    let counts_bytes = arguments.has_any(&["c", "bytes"]);
    let follows = arguments.has_any(&["f", "F"]);
    if counts_bytes || follows {
        return None;
    }
    let amount = arguments.value(&["n", "lines", BARE_NUMBER]).unwrap_or("10");
    let number: usize = amount.parse().ok()?;
    let lines = if invocation.program == "head" {
        Lines::between(1, Some(number))
    } else if amount.starts_with('+') {
        Lines::between(number, None)
    } else {
        Lines::Last(number)
    };
    Some(Selection {
        lines,
        files: arguments.operands,
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::governor::arguments::words;

    #[test]
    fn each_way_to_ask_for_a_range_gives_its_lines() {
        let cases = [
            ("head a", Some(Lines::between(1, Some(10)))),
            ("head -25 a", Some(Lines::between(1, Some(25)))),
            ("tail -n 5 a", Some(Lines::Last(5))),
            ("tail -n +5 a", Some(Lines::between(5, None))),
            ("sed -n 7p a", Some(Lines::between(7, Some(7)))),
            ("sed -n -e 7,+3p a", Some(Lines::between(7, Some(10)))),
            ("sed -n '7,$p' a", Some(Lines::between(7, None))),
            ("sed 7p a", None),
            ("sed -n /x/p a", None),
            ("head -c 99 a", None),
            ("head -n -3 a", None),
            ("tail -f a", None),
        ];
        for (line, expected) in cases {
            let words = words(line);
            let selection = selection(Invocation::of(&words));
            assert_eq!(selection.map(|selection| selection.lines), expected, "{line}");
        }
    }

    #[test]
    fn a_range_of_a_range_is_counted_in_the_file() {
        let narrowed = Lines::between(100, Some(120)).narrowed(Lines::between(5, Some(50)));
        assert_eq!(narrowed, Lines::between(104, Some(120)));
        assert_eq!(narrowed.amount(), Some(17));
        assert_eq!(narrowed.positions(110), 103..110);
    }
}
