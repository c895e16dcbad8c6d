//! Which printed lines came from which file, and from where in it.

use std::cmp::Reverse;
use std::ops::Range;

use super::source::Source;
use crate::governor::line_range::Lines;
use crate::governor::output::is_tool_error;
use crate::text::regex;

/// How many separator and error lines may come before a file.
pub const LOOK_AHEAD: usize = 8;
/// Fewer equal lines may be chance, unless they are all that was asked for.
const CONVINCING_LINES: usize = 8;
/// Text that repeats itself would otherwise take quadratic time.
const MOST_STARTS_TRIED: usize = 32;

pub struct Segment<'a> {
    pub printed: Range<usize>,
    /// `None` for a separator or an error.
    pub file: Option<File<'a>>,
}

pub struct File<'a> {
    pub source: &'a Source,
    /// The file's line number of the segment's first line.
    pub first_line: usize,
    /// The whole file where the disk has it, which parses better than a slice of it.
    pub text: String,
}

impl<'a> Segment<'a> {
    fn of_file(printed: Range<usize>, file: File<'a>) -> Self {
        Self {
            printed,
            file: Some(file),
        }
    }

    fn of_no_file(printed: Range<usize>) -> Self {
        Self { printed, file: None }
    }
}

impl File<'_> {
    pub fn name(&self) -> &str {
        &self.source.name
    }
}

pub fn without_numbers<'a>(sources: &[Source], printed: &[&'a str]) -> Vec<&'a str> {
    if !sources.iter().any(|source| source.is_numbered) {
        return printed.to_vec();
    }
    let number = regex!(r"(?-u)^ *\d+(\t|$)|^ {7}$");
    let without_number = |&line: &&'a str| number.find(line).map_or(line, |prefix| &line[prefix.end()..]);
    printed.iter().map(without_number).collect()
}

/// `None` if the line numbers cannot be known.
pub fn split<'a>(sources: &'a [Source], printed: &[&str]) -> Option<Vec<Segment<'a>>> {
    let bare = without_numbers(sources, printed);
    let aligned = align(sources, &bare, LOOK_AHEAD);
    if aligned.iter().any(|segment| segment.file.is_some()) {
        return Some(aligned);
    }
    // Without the file to compare, only a print of one file from its top can be numbered.
    let [source] = sources else { return None };
    let is_from_the_top = matches!(source.lines, Lines::All | Lines::Between { first: 1, .. });
    if source.name.contains(['*', '?', '{']) || !is_from_the_top {
        return None;
    }
    let errors = printed.iter().take_while(|line| is_tool_error(line)).count();
    let file = File {
        source,
        first_line: 1,
        text: bare[errors..].join("\n"),
    };
    Some(vec![
        Segment::of_no_file(0..errors),
        Segment::of_file(errors..printed.len(), file),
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
        let asked = source.lines.positions(lines.len());
        // Agents trim blank lines from the ends of a result.
        let Some(start) = asked.clone().find(|&at| !lines[at].trim().is_empty()) else {
            continue;
        };
        let reach = if segments.is_empty() { reach } else { LOOK_AHEAD };
        let starts = cursor..printed.len().min(cursor + reach);
        let Some(found) = longest_match(&lines[start..asked.end], printed, starts) else {
            continue;
        };
        segments.push(Segment::of_no_file(cursor..found.start));
        cursor = found.end;
        segments.push(Segment::of_file(
            found,
            File {
                source,
                first_line: start + 1,
                text,
            },
        ));
    }
    segments.push(Segment::of_no_file(cursor..printed.len()));
    segments
}

/// Where `printed` holds the most of the start of `wanted`. Among equals the earliest wins.
fn longest_match(wanted: &[&str], printed: &[&str], starts: Range<usize>) -> Option<Range<usize>> {
    let match_from = |start: usize| {
        let pairs = printed[start..].iter().zip(wanted);
        start
            ..start
                + pairs
                    .take_while(|(printed, wanted)| printed.trim() == wanted.trim())
                    .count()
    };
    let longest = starts
        .map(match_from)
        .filter(|found| !found.is_empty())
        .take(MOST_STARTS_TRIED)
        .max_by_key(|found| (found.len(), Reverse(found.start)))?;
    (longest.len() >= wanted.len().min(CONVINCING_LINES)).then_some(longest)
}
