//! Telling apart what each part of a compound command printed.

use std::ops::Range;

use super::command::Shape;
use super::plan::{Part, Plan};
use super::{Family, print};
use crate::text::regex;

/// How many blank and error lines may come before a print.
const SLACK_LINES: usize = 8;

/// Lines of an output, and the parts that may have printed them.
pub struct Section<'a> {
    pub lines: Range<usize>,
    pub parts: Vec<&'a Part>,
}

impl Section<'_> {
    pub fn has(&self, family: Family) -> bool {
        self.parts.iter().any(|part| part.shape.family() == family)
    }

    pub fn may_show_diff(&self) -> bool {
        self.parts.iter().any(|part| part.may_show_diff)
    }
}

pub fn undivided<'a>(plan: &'a Plan, lines: &[&str]) -> Vec<Section<'a>> {
    vec![Section {
        lines: 0..lines.len(),
        parts: plan.parts.iter().collect(),
    }]
}

/// Sections that cover every line, in order. Parts that cannot be told apart share one.
pub fn divide<'a>(plan: &'a Plan, lines: &[&str]) -> Vec<Section<'a>> {
    if !plan.is_in_order || plan.parts.len() == 1 {
        return undivided(plan, lines);
    }
    let mut sections = Vec::new();
    let mut unplaced: Vec<&Part> = Vec::new();
    let mut position = 0;
    for (index, part) in plan.parts.iter().enumerate() {
        let rest = &lines[position..];
        let found = match &part.shape {
            Shape::Echo(text) if text.trim().is_empty() || find_all(rest, text).is_empty() => continue,
            Shape::Echo(text) => locate_echo(text, rest, &plan.parts[index..], unplaced.is_empty()),
            Shape::Print(sources) if unplaced.is_empty() => print::locate(sources, rest, SLACK_LINES),
            Shape::Print(sources) => print::locate(sources, rest, rest.len()),
            _ => None,
        };
        let Some(found) = found.map(|found| position + found.start..position + found.end) else {
            unplaced.push(part);
            continue;
        };
        divide_by_look(
            &mut sections,
            std::mem::take(&mut unplaced),
            position..found.start,
            lines,
        );
        position = found.end;
        sections.push(Section {
            lines: found,
            parts: vec![part],
        });
    }
    divide_by_look(&mut sections, unplaced, position..lines.len(), lines);
    // Nothing accounts for such lines, so they get the care that any part needs.
    for section in sections.iter_mut().filter(|section| section.parts.is_empty()) {
        section.parts = plan.parts.iter().collect();
    }
    sections.retain(|section| !section.lines.is_empty());
    sections
}

fn find_all(lines: &[&str], text: &str) -> Vec<Range<usize>> {
    let wanted: Vec<&str> = text.split('\n').collect();
    let starts = lines
        .windows(wanted.len())
        .enumerate()
        .filter(|(_, window)| *window == wanted);
    starts.map(|(start, _)| start..start + wanted.len()).collect()
}

/// The output of another part may hold the same line, as a document holds `---`.
fn locate_echo(text: &str, lines: &[&str], remaining: &[Part], comes_next: bool) -> Option<Range<usize>> {
    let found = find_all(lines, text);
    let expected = remaining
        .iter()
        .filter(|part| matches!(&part.shape, Shape::Echo(other) if other == text))
        .count();
    let first = found.first()?;
    let is_in_place = comes_next && lines[..first.start].iter().all(|line| line.trim().is_empty());
    (is_in_place || found.len() == expected).then(|| first.clone())
}

/// Takes a search or a diff off either end of `range`, where its lines look like no other part's.
fn divide_by_look<'a>(
    sections: &mut Vec<Section<'a>>,
    mut parts: Vec<&'a Part>,
    mut range: Range<usize>,
    lines: &[&str],
) {
    let mut at_end = Vec::new();
    while let [others @ .., last] = &parts[..]
        && !others.is_empty()
        && let Some(length) = length_at_end(last, others, &lines[range.clone()])
    {
        at_end.push(Section {
            lines: range.end - length..range.end,
            parts: vec![*last],
        });
        range.end -= length;
        parts.pop();
    }
    if let [first, others @ ..] = &parts[..]
        && !others.is_empty()
        && let Shape::Search(query) = &first.shape
        && others.iter().all(|other| prints_no_matches(other))
    {
        let length = lines[range.clone()]
            .iter()
            .take_while(|line| query.is_numbered_match(line))
            .count();
        // Any other search may print lines that we do not know, so all the rest keeps its care.
        if length > 0 {
            sections.push(Section {
                lines: range.start..range.start + length,
                parts: vec![parts.remove(0)],
            });
            range.start += length;
        }
    }
    sections.push(Section { lines: range, parts });
    sections.extend(at_end.into_iter().rev());
}

fn length_at_end(last: &Part, others: &[&Part], lines: &[&str]) -> Option<usize> {
    let length = match &last.shape {
        Shape::Search(query) if others.iter().all(|other| prints_no_matches(other)) => lines
            .iter()
            .rev()
            .take_while(|line| query.is_numbered_match(line))
            .count(),
        Shape::Diff(_) if others.iter().all(|other| prints_no_diff(other)) => {
            let opening = regex!("^(commit [0-9a-f]{40}|diff --git )");
            lines.len() - lines.iter().position(|line| opening.is_match(line))?
        }
        _ => 0,
    };
    (length > 0).then_some(length)
}

fn prints_no_matches(part: &Part) -> bool {
    matches!(part.shape, Shape::Remark | Shape::Listing(_) | Shape::Diff(_))
}

fn prints_no_diff(part: &Part) -> bool {
    matches!(
        part.shape,
        Shape::Remark | Shape::Echo(_) | Shape::Listing(_) | Shape::Search(_)
    )
}
