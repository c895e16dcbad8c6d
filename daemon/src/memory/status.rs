//! `STATUS.md`: the next step.

use std::ops::Range;

use pulldown_cmark::{Event, HeadingLevel, Parser, Tag};

use super::front_matter;
use crate::error::OrWarn;
use crate::project::Project;
use crate::text::{self, regex};

pub const FILE: &str = ".wolf/STATUS.md";
pub const TEMPLATE: &str = include_str!("../../../packaging/templates/STATUS.md");
const MOST_LINES: usize = 14;

/// The filled-in lines of the section about what comes next.
pub fn next_step(project: &Project) -> Vec<String> {
    match project.read(FILE).or_warn("no next step is given").flatten() {
        Some(text) if !text::has_conflict_markers(&text) => next_step_in(&text),
        _ => Vec::new(),
    }
}

fn next_step_in(text: &str) -> Vec<String> {
    let text = text::without_lone_returns(text);
    let (_, body) = front_matter::split(&text);
    let Some(section) = next_section(body) else {
        return Vec::new();
    };
    let section = regex!(r"(?s)<!--.*?-->").replace_all(section, "");
    let lines: Vec<&str> = section.lines().map(str::trim).filter(|line| is_filled(line)).collect();
    (0..lines.len())
        .filter(|&at| !is_empty_frame(&lines, at))
        .map(|at| text::one_line(lines[at]))
        .take(MOST_LINES)
        .collect()
}

struct Heading {
    level: HeadingLevel,
    bytes: Range<usize>,
}

fn headings(text: &str) -> Vec<Heading> {
    let mut headings = Vec::new();
    for (event, bytes) in Parser::new(text).into_offset_iter() {
        let Event::Start(Tag::Heading { level, .. }) = event else {
            continue;
        };
        // A rule of dashes right under a sentence makes a heading of it.
        let title = &text[bytes.clone()];
        if title.starts_with('#') || !title.contains('.') {
            headings.push(Heading { level, bytes });
        }
    }
    headings
}

/// Without its heading.
fn next_section(text: &str) -> Option<&str> {
    let mut headings = headings(text).into_iter();
    let own = headings.find(|heading| is_about_next(&text[heading.bytes.clone()]))?;
    let following = headings.find(|heading| heading.level <= own.level);
    let end = following.map_or(text.len(), |heading| heading.bytes.start);
    Some(&text[own.bytes.end..end])
}

fn is_about_next(title: &str) -> bool {
    let letters = text::letters(title);
    title.contains('🚀')
        || ["next", "upnext", "whatsnext"]
            .iter()
            .any(|start| letters.starts_with(start))
}

fn is_filled(line: &str) -> bool {
    line.contains(char::is_alphabetic) && !regex!(r"_<.*>_").is_match(line)
}

/// A heading or a table's header says nothing without lines under it.
fn is_empty_frame(lines: &[&str], at: usize) -> bool {
    let is_row = |at: usize| lines.get(at).is_some_and(|line| line.starts_with('|'));
    let is_lone_row = |at: usize| is_row(at) && !is_row(at + 1) && (at == 0 || !is_row(at - 1));
    if !lines[at].starts_with('#') {
        return is_lone_row(at);
    }
    lines.get(at + 1).is_none_or(|next| next.starts_with('#')) || is_lone_row(at + 1)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_the_filled_lines_of_the_next_section_are_given() {
        let text = "## Done\nOld\n## What's next\n<!-- hint -->\n**Goal:** _<what>_\n- Ship  it\n\
            ### Files\n| File | Why |\n|---|---|\n### Risks\nRounding\n## Later\nMore\n";
        assert_eq!(next_step_in(text), ["- Ship it", "### Risks", "Rounding"]);
    }

    #[test]
    fn the_template_has_no_next_step() {
        assert_eq!(next_step_in(TEMPLATE), [""; 0]);
    }
}
