//! `STATUS.md`: the next step.

use pulldown_cmark::{Event, Parser, Tag};

use crate::project::Project;
use crate::text::{self, regex};

pub const FILE: &str = ".wolf/STATUS.md";
pub const TEMPLATE: &str = include_str!("../../../packaging/templates/STATUS.md");
const MOST_LINES: usize = 14;

/// The filled-in lines of the section about what comes next.
pub fn next_step(project: &Project) -> Vec<String> {
    let text = project
        .read(FILE)
        .ok()
        .flatten()
        .filter(|text| !text::has_conflict_markers(text))
        .unwrap_or_default();
    let text = text::without_lone_returns(&text);
    let text = super::front_matter::split(&text).1;
    let mut headings = Parser::new(text)
        .into_offset_iter()
        .filter_map(|(event, range)| match event {
            Event::Start(Tag::Heading { level, .. })
                if !text[range.clone()].contains('.') || text[range.clone()].starts_with('#') =>
            {
                Some((level, range))
            }
            _ => None,
        });
    let is_next = |title: &str| {
        title.contains('🚀')
            || ["next", "upnext", "whatsnext"]
                .iter()
                .any(|word| text::letters(title).starts_with(word))
    };
    let Some((level, title)) = headings.find(|(_, range)| is_next(&text[range.clone()])) else {
        return Vec::new();
    };
    let end = headings
        .find(|(other, _)| *other <= level)
        .map_or(text.len(), |(_, range)| range.start);
    let body = regex!(r"(?s)<!--.*?-->").replace_all(&text[title.end..end], "");
    let is_filled = |line: &&str| line.contains(char::is_alphabetic) && !regex!(r"_<.*>_").is_match(line);
    let lines: Vec<&str> = body.lines().map(str::trim).filter(is_filled).collect();
    // A heading or a table's header says nothing without lines under it.
    let has_content = |at: usize| {
        let next = lines.get(at + 1).copied().unwrap_or("#");
        let is_lone_row =
            lines[at].starts_with('|') && !next.starts_with('|') && (at == 0 || !lines[at - 1].starts_with('|'));
        !(is_lone_row
            || lines[at].starts_with('#')
                && (next.starts_with('#')
                    || next.starts_with('|') && lines.get(at + 2).is_none_or(|row| !row.starts_with('|'))))
    };
    (0..lines.len())
        .filter(|&at| has_content(at))
        .map(|at| text::one_line(lines[at]))
        .take(MOST_LINES)
        .collect()
}
