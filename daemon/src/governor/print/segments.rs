//! Which printed lines came from which file, and from where in it.

use std::ops::Range;

use super::{Lines, Source};
use crate::governor::is_tool_error;
use crate::text::regex;

/// How many separator and error lines may come before a file.
pub const LOOK_AHEAD: usize = 8;
/// Text that repeats itself would otherwise take quadratic time.
const MOST_STARTS_TRIED: usize = 32;

pub struct Segment<'a> {
    pub printed: Range<usize>,
    /// `None` for a separator or an error.
    pub file: Option<File<'a>>,
}

pub struct File<'a> {
    pub name: &'a str,
    /// The file's line number of the segment's first line.
    pub first_line: usize,
    /// The whole file where the disk has it, which parses better than a slice of it.
    pub text: String,
}

pub fn without_numbers<'a>(sources: &[Source], printed: &[&'a str]) -> Vec<&'a str> {
    let is_numbered = sources.iter().any(|source| source.is_numbered);
    let number = |line| regex!(r"^ *\d+(\t|$)|^ {7}$").find(line).filter(|_| is_numbered);
    printed
        .iter()
        .map(|&line| number(line).map_or(line, |prefix| &line[prefix.end()..]))
        .collect()
}

/// `None` if the line numbers cannot be known.
pub fn split<'a>(sources: &'a [Source], printed: &[&str]) -> Option<Vec<Segment<'a>>> {
    let bare = without_numbers(sources, printed);
    let aligned = align(sources, &bare, LOOK_AHEAD);
    if aligned.iter().any(|segment| segment.file.is_some()) {
        return Some(aligned);
    }
    let [source] = sources else { return None };
    // Only a print from the top is ever cut.
    if source.name.contains(['*', '?', '{']) || !matches!(source.lines, Lines::All | Lines::Between(1, _)) {
        return None;
    }
    let errors = printed.iter().take_while(|line| is_tool_error(line)).count();
    let file = File {
        name: &source.name,
        first_line: 1,
        text: bare[errors..].join("\n"),
    };
    Some(vec![
        Segment {
            printed: 0..errors,
            file: None,
        },
        Segment {
            printed: errors..printed.len(),
            file: Some(file),
        },
    ])
}

/// Finds each file's lines in the output, in order. What matches no file stays as it is.
/// The first file starts within `reach` lines.
pub fn align<'a>(sources: &'a [Source], printed: &[&str], reach: usize) -> Vec<Segment<'a>> {
    let mut segments = Vec::new();
    let mut cursor = 0;
    for source in sources {
        let Some(text) = source.whole_text() else { continue };
        let lines: Vec<&str> = text.lines().collect();
        let start = match source.lines {
            Lines::All => 0,
            Lines::Between(first, _) => first - 1,
            Lines::Last(amount) => lines.len().saturating_sub(amount),
        };
        let end = match source.lines {
            Lines::Between(_, Some(last)) => last.min(lines.len()),
            _ => lines.len(),
        };
        let lines = &lines[..end];
        // Agents trim blank lines from the ends of a result.
        let Some(start) = (start..lines.len()).find(|&at| !lines[at].trim().is_empty()) else {
            continue;
        };
        let run = |from: usize| {
            printed[from..]
                .iter()
                .zip(&lines[start..])
                .take_while(|(a, b)| a.trim() == b.trim())
                .count()
        };
        let best = (cursor..printed.len())
            .take(if segments.is_empty() { reach } else { LOOK_AHEAD })
            .map(|from| (run(from), from))
            .filter(|&(length, _)| length > 0)
            .take(MOST_STARTS_TRIED)
            .max_by_key(|&(run, from)| (run, usize::MAX - from));
        let Some((length, from)) = best.filter(|&(length, _)| length >= (lines.len() - start).min(LOOK_AHEAD)) else {
            continue;
        };
        segments.push(Segment {
            printed: cursor..from,
            file: None,
        });
        cursor = from + length;
        let file = File {
            name: &source.name,
            first_line: start + 1,
            text,
        };
        segments.push(Segment {
            printed: from..cursor,
            file: Some(file),
        });
    }
    segments.push(Segment {
        printed: cursor..printed.len(),
        file: None,
    });
    segments
}
