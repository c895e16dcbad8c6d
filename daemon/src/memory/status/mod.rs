//! `STATUS.md`: the next step.

pub mod editing;
mod titles;

use std::ops::Range;

use pulldown_cmark::{Event, Parser, Tag};

use super::front_matter;
use crate::error::OrWarn;
use crate::project::Project;
use crate::text::{self, regex};
use titles::Subject;

pub const FILE: &str = ".wolf/STATUS.md";
pub const TEMPLATE: &str = include_str!("../../../../packaging/templates/STATUS.md");
const MOST_LINES: usize = 14;
/// Of a line that only serves as a heading, such as `**Next steps**`. It is below every real one.
const LABEL_LEVEL: usize = 7;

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
    let body = regex!(r"(?s)<!--.*?-->").replace_all(body, "");
    let sections = sections(&body);
    let mut candidates: Vec<&Section> = sections.iter().filter(|section| section.may_be_next()).collect();
    candidates.sort_by_key(|section| (section.is_within_done(&sections), section.subject, section.level));
    let mut steps = candidates
        .into_iter()
        .map(|section| section.open_lines(&body, &sections));
    steps.find(|lines| !lines.is_empty()).unwrap_or_default()
}

struct Section<'a> {
    level: usize,
    title: &'a str,
    subject: Subject,
    /// From its heading to the next one that is no deeper.
    bytes: Range<usize>,
    /// Where its heading ends.
    body_start: usize,
}

impl Section<'_> {
    fn may_be_next(&self) -> bool {
        match self.subject {
            Subject::Next | Subject::ToDo => true,
            // A rocket in the document's own title is an ornament.
            Subject::PerhapsNext => self.level > 1 && self.level < LABEL_LEVEL,
            Subject::Done | Subject::Other => false,
        }
    }

    fn holds(&self, other: &Self) -> bool {
        self.level < other.level && self.bytes.contains(&other.bytes.start)
    }

    fn is_within_done(&self, all: &[Self]) -> bool {
        all.iter()
            .any(|outer| outer.subject == Subject::Done && outer.holds(self))
    }

    /// Those that are filled in, and not marked as done.
    fn open_lines(&self, text: &str, all: &[Self]) -> Vec<String> {
        let mut open = String::new();
        let mut from = self.body_start;
        for done in all
            .iter()
            .filter(|inner| inner.subject == Subject::Done && self.holds(inner))
        {
            open += text.get(from..done.bytes.start).unwrap_or_default();
            from = from.max(done.bytes.end);
        }
        open += text.get(from..self.bytes.end).unwrap_or_default();

        let is_open = |line: &&str| is_filled(line) && !titles::is_finished_item(line);
        let mut lines: Vec<&str> = open.lines().map(str::trim).filter(is_open).collect();
        if lines.is_empty() {
            lines.extend(self.step_in_title());
        }
        (0..lines.len())
            .filter(|&at| !is_empty_frame(&lines, at))
            .map(|at| text::one_line(lines[at]))
            .take(MOST_LINES)
            .collect()
    }

    /// As in `## Next: ship the importer`.
    fn step_in_title(&self) -> Option<&str> {
        let step = regex!(r": | [—–-] ").splitn(self.title, 2).nth(1)?;
        is_filled(step).then_some(step.trim())
    }
}

fn sections(text: &str) -> Vec<Section<'_>> {
    let mut sections: Vec<Section> = Vec::new();
    let mut open: Vec<usize> = Vec::new();
    for (level, heading) in headings(text) {
        while let Some(ended) = open.pop_if(|at| sections[*at].level >= level) {
            sections[ended].bytes.end = heading.start;
        }
        let title = text[heading.clone()].lines().next().unwrap_or_default();
        open.push(sections.len());
        sections.push(Section {
            level,
            title,
            subject: titles::subject_of(title),
            bytes: heading.start..text.len(),
            body_start: heading.end,
        });
    }
    sections
}

/// The level and the bytes of each.
fn headings(text: &str) -> Vec<(usize, Range<usize>)> {
    let label = regex!(r"^(?:[^\x00-\x7f]+ )?\*\*[^*]+\*\*:? *$|^[^.:*]{2,30}:[ \r]*$");
    let mut headings = Vec::new();
    for (event, bytes) in Parser::new(text).into_offset_iter() {
        let first_line = text[bytes.clone()].lines().next().unwrap_or_default();
        let starts_a_line = bytes.start == 0 || text[..bytes.start].ends_with('\n');
        match event {
            // A rule of dashes right under a sentence makes a heading of it.
            Event::Start(Tag::Heading { level, .. })
                if first_line.starts_with('#') || !is_prose(&text[bytes.clone()]) =>
            {
                headings.push((level as usize, bytes));
            }
            Event::Start(Tag::Paragraph) if starts_a_line && label.is_match(first_line) => {
                headings.push((LABEL_LEVEL, bytes.start..bytes.start + first_line.len()));
            }
            _ => {}
        }
    }
    headings
}

/// The full stop after a heading's number ends no sentence.
fn is_prose(text: &str) -> bool {
    text.trim_start_matches(|c: char| c.is_ascii_digit() || c == '.' || c == '\\')
        .contains('.')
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
    fn the_surest_section_with_something_in_it_is_taken() {
        for text in [
            "## Next.js upgrade (done)\nOld\n## 2. Next steps\nShip\n",
            "## TODO\nLater\n## Done\n### Next steps\nOld\n## Next\nShip\n",
            "## 🚀 Next phase\n_<the next step>_\n## TODO\nShip\n",
            "# 🚀 Shop\nAbout\n\n**Next steps:**\nShip\n\n**Risks**\nMany\n",
            "```\n## Next\nCode\n```\nUp next\n-------\nShip\n",
            "## Previous next steps\nOld\n## Next\n- ✅ Build\n1. Test ✅\nShip\n",
            "## Next\n- [x] Build\n### Done on Monday\nOld\n### Risks\n# Notes\n## Next: Ship\n",
        ] {
            assert_eq!(next_step_in(text), ["Ship"], "{text}");
        }
    }

    #[test]
    fn the_template_has_no_next_step() {
        assert_eq!(next_step_in(TEMPLATE), [""; 0]);
    }
}
