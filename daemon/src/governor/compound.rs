//! Telling apart what each part of a compound command printed.

use std::ops::Range;

use super::family::Family;
use super::plan::{self, Part, Plan};
use super::print::LOOK_AHEAD;
use super::shape::Shape;
use crate::text::regex;

/// Lines of an output, and the parts that may have printed them.
pub struct Section<'a> {
    pub lines: Range<usize>,
    pub parts: Vec<&'a Part>,
}

impl<'a> Section<'a> {
    fn of_one(part: &'a Part, lines: Range<usize>) -> Self {
        Self {
            lines,
            parts: vec![part],
        }
    }

    pub fn family(&self) -> Family {
        plan::family_of(self.parts.iter().copied())
    }

    pub fn shows_instructions(&self) -> bool {
        self.parts.iter().any(|part| part.shows_instructions)
    }

    pub fn shows_definitions(&self) -> bool {
        self.parts.iter().any(|part| part.shows_definitions)
    }

    pub fn first_run(&self) -> Option<&'a Part> {
        self.parts.iter().copied().find(|part| part.shape.is_run())
    }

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
            Shape::Print(query) if unplaced.is_empty() => query.locate(rest, LOOK_AHEAD),
            Shape::Print(query) => query.locate(rest, rest.len()),
            _ => None,
        };
        let Some(found) = found else {
            unplaced.push(part);
            continue;
        };
        let found = position + found.start..position + found.end;
        let before = Section {
            lines: position..found.start,
            parts: std::mem::take(&mut unplaced),
        };
        sections.extend(divide_by_look(before, lines));
        position = found.end;
        sections.push(Section::of_one(part, found));
    }
    let after = Section {
        lines: position..lines.len(),
        parts: unplaced,
    };
    sections.extend(divide_by_look(after, lines));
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
    (is_in_place || found.len() == expected).then_some(first.clone())
}

/// Takes a search or a diff off either end of a section, where its lines look like no other part's.
fn divide_by_look<'a>(mut middle: Section<'a>, lines: &[&str]) -> Vec<Section<'a>> {
    let mut at_end = Vec::new();
    while let Some(last) = take_last(&mut middle, lines) {
        at_end.push(last);
    }
    let mut sections = Vec::new();
    sections.extend(take_first(&mut middle, lines));
    sections.push(middle);
    sections.extend(at_end.into_iter().rev());
    sections
}

fn take_first<'a>(section: &mut Section<'a>, lines: &[&str]) -> Option<Section<'a>> {
    let (first, others) = section.parts.split_first()?;
    let Shape::Search(query) = &first.shape else {
        return None;
    };
    // Any other search may print lines that we do not know, so all the rest keeps its care.
    if others.is_empty() || !others.iter().copied().all(prints_no_matches) {
        return None;
    }
    let own_lines = lines[section.lines.clone()].iter();
    let length = own_lines.take_while(|line| query.is_numbered_match(line)).count();
    if length == 0 {
        return None;
    }
    let taken = section.lines.start..section.lines.start + length;
    section.lines.start = taken.end;
    Some(Section::of_one(section.parts.remove(0), taken))
}

fn take_last<'a>(section: &mut Section<'a>, lines: &[&str]) -> Option<Section<'a>> {
    let (last, others) = section.parts.split_last()?;
    if others.is_empty() {
        return None;
    }
    let lines = &lines[section.lines.clone()];
    let length = match &last.shape {
        Shape::Search(query) if others.iter().copied().all(prints_no_matches) => lines
            .iter()
            .rev()
            .take_while(|line| query.is_numbered_match(line))
            .count(),
        Shape::Diff(_) if others.iter().copied().all(prints_no_diff) => {
            let opening = regex!("^(commit [0-9a-f]{40}|diff --git )");
            lines.len() - lines.iter().position(|line| opening.is_match(line))?
        }
        _ => 0,
    };
    if length == 0 {
        return None;
    }
    let taken = section.lines.end - length..section.lines.end;
    section.lines.end = taken.start;
    Some(Section::of_one(section.parts.pop()?, taken))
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

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;

    fn divided(command: &str, lines: &[&str]) -> Vec<(Range<usize>, Family)> {
        let plan = Plan::of(command, Path::new("/absent"));
        let sections = divide(&plan, lines);
        sections
            .iter()
            .map(|section| (section.lines.clone(), section.family()))
            .collect()
    }

    #[test]
    fn an_echo_divides_the_output_unless_its_line_is_ambiguous() {
        let command = "ls; echo ---; make";
        assert_eq!(
            divided(command, &["a", "---", "cc a.c"]),
            [(0..1, Family::Listing), (1..2, Family::Unknown), (2..3, Family::Build)]
        );
        assert_eq!(divided(command, &["a", "---", "---"]), [(0..3, Family::Build)]);
    }

    #[test]
    fn a_search_and_a_diff_are_taken_off_the_ends_by_their_look() {
        assert_eq!(
            divided(
                "rg -n x; ls; git diff",
                &["a.rs:1:x", "a.rs", "diff --git a/a b/a", "@@ -1 +1 @@"]
            ),
            [(0..1, Family::Search), (1..2, Family::Listing), (2..4, Family::Diff)]
        );
        assert_eq!(
            divided("make; rg -n x", &["cc a.c", "a.c:1:x"]),
            [(0..2, Family::Build)]
        );
    }
}
