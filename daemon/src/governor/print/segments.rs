//! Which printed lines came from which file, and from where in it.

use std::ops::Range;

use super::{Lines, Source};
use crate::governor::is_tool_error;
use crate::syntax::Language;
use crate::text::regex;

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
    /// How many of the file's lines come before `text`.
    pub text_offset: usize,
}

pub fn without_numbers<'a>(sources: &[Source], printed: &[&'a str]) -> Vec<&'a str> {
    let is_numbered = sources.iter().any(|source| source.is_numbered);
    let number = |line| regex!(r"^ *\d+(\t|$)|^ {7}$").find(line).filter(|_| is_numbered);
    printed.iter().map(|&line| number(line).map_or(line, |prefix| &line[prefix.end()..])).collect()
}

/// `None` if the line numbers cannot be known.
pub fn split<'a>(sources: &'a [Source], printed: &[&str]) -> Option<Vec<Segment<'a>>> {
    let bare = without_numbers(sources, printed);
    let aligned = align(sources, &bare);
    if aligned.iter().any(|segment| segment.file.is_some()) {
        return Some(aligned);
    }
    let [source] = sources else { return None };
    let first_line = match source.lines {
        _ if source.name.contains(['*', '?', '{']) => return None,
        Lines::All => 1,
        // A slice of source code may start inside a string or a comment, and then parses as nonsense.
        Lines::Between(2.., _) if Language::of(&source.name).is_some() => return None,
        Lines::Between(first, _) => first,
        Lines::Last(_) if super::landmarks::is_log(&source.name) => 1,
        Lines::Last(_) => return None,
    };
    let errors = printed.iter().take_while(|line| is_tool_error(line)).count();
    let file = File { name: &source.name, first_line, text: bare[errors..].join("\n"), text_offset: first_line - 1 };
    Some(vec![Segment { printed: 0..errors, file: None }, Segment { printed: errors..printed.len(), file: Some(file) }])
}

/// Finds each file's lines in the output, in order. What matches no file stays as it is.
pub fn align<'a>(sources: &'a [Source], printed: &[&str]) -> Vec<Segment<'a>> {
    /// How many separator and error lines may come before a file.
    const LOOK_AHEAD: usize = 8;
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
        // Agents trim blank lines from the ends of a result.
        let Some(start) = (start..lines.len()).find(|&at| !lines[at].trim().is_empty()) else { continue };
        let run =
            |from: usize| printed[from..].iter().zip(&lines[start..]).take_while(|(a, b)| a.trim() == b.trim()).count();
        let best = (cursor..printed.len())
            .take(LOOK_AHEAD)
            .map(|from| (run(from), from))
            .max_by_key(|&(run, from)| (run, usize::MAX - from));
        let Some((length, from)) = best.filter(|&(length, _)| length >= (lines.len() - start).min(LOOK_AHEAD)) else {
            continue;
        };
        segments.push(Segment { printed: cursor..from, file: None });
        cursor = from + length;
        let file = File { name: &source.name, first_line: start + 1, text, text_offset: 0 };
        segments.push(Segment { printed: from..cursor, file: Some(file) });
    }
    segments.push(Segment { printed: cursor..printed.len(), file: None });
    segments
}
