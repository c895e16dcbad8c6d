//! What `show` found, as text that stays within a budget and says what it leaves out.

use std::fmt::Write;

use super::report::{Alternative, Ambiguity, Candidate, Excerpt, Shown};
use crate::anatomy::outline;
use crate::text::{Room, count};

/// About 6,500 tokens, which is less than agents cut a command's output at.
const BUDGET_BYTES: usize = 23_000;
/// Below this share, more definitions are only named.
const LEAST_SHARE: usize = 600;
/// Kept free for the lines that say what is left out, beside their paths.
const MARKER_BYTES: usize = 170;
const MOST_CANDIDATES: usize = 20;
const MOST_PASSED_OVER: usize = 3;

impl Shown {
    /// Without the failures.
    pub fn text(&self) -> String {
        let mut lists = Vec::new();
        let most_candidates = (2 * MOST_CANDIDATES / self.ambiguous.len().max(1)).clamp(2, MOST_CANDIDATES);
        for Ambiguity { target, candidates } in &self.ambiguous {
            let number = count(candidates.len(), "definition");
            let head = format!("{target} has {number}. Choose one by Type.name, PATH:NAME or PATH:LINE:");
            lists.push(list(&head, candidates.iter().map(alternative), most_candidates));
        }
        for Ambiguity { target, candidates } in &self.passed_over {
            lists.push(list(
                &format!("Also named {target}:"),
                candidates.iter().map(alternative),
                MOST_PASSED_OVER,
            ));
        }
        let for_lists: usize = lists.iter().map(String::len).sum();
        let mut sections = excerpts(&self.definitions, BUDGET_BYTES.saturating_sub(for_lists));
        sections.extend(lists);
        sections.join("\n")
    }
}

fn alternative(one: &Alternative) -> String {
    match one.parts {
        1 => mention(&one.place),
        parts => format!("{} (first of {parts} parts)", mention(&one.place)),
    }
}

fn mention(place: &Candidate) -> String {
    format!("{} ~{}", heading(place, place.start), place.tokens)
}

fn list(head: &str, lines: impl ExactSizeIterator<Item = String>, most: usize) -> String {
    let mut out = format!("{head}\n");
    let more = lines.len().saturating_sub(most);
    for line in lines.take(most) {
        _ = writeln!(out, "{line}");
    }
    if more > 0 {
        _ = writeln!(out, "and {more} more, which --json lists");
    }
    out
}

fn heading(place: &Candidate, first_line: i64) -> String {
    format!(
        "{}:{first_line}-{} {} {}",
        place.path,
        place.end,
        place.kind.name(),
        place.name
    )
}

fn excerpts(definitions: &[Excerpt], budget: usize) -> Vec<String> {
    let mut whole: Vec<String> = definitions.iter().map(|one| opening(one, usize::MAX).0).collect();
    let mut share = largest_share(&whole, budget);
    while share < LEAST_SHARE && whole.len() > 1 {
        whole.truncate(whole.len() * 3 / 4);
        share = largest_share(&whole, budget);
    }
    let unshown = &definitions[whole.len()..];
    let mut sections = Vec::new();
    for (definition, whole) in definitions.iter().zip(whole) {
        sections.push(if whole.len() <= share {
            whole
        } else {
            shortened(definition, share)
        });
    }
    if !unshown.is_empty() {
        let places = unshown.iter().map(|one| mention(&one.place));
        sections.push(list(
            "[wolfd] No room for these. Show them apart:",
            places,
            MOST_CANDIDATES,
        ));
    }
    sections
}

/// The short ones stay whole, and the long ones split what is left evenly.
fn largest_share(sections: &[String], mut budget: usize) -> usize {
    let mut sizes: Vec<usize> = sections.iter().map(String::len).collect();
    sizes.sort_unstable();
    for (done, &size) in sizes.iter().enumerate() {
        let share = budget / (sizes.len() - done);
        if size > share {
            return share;
        }
        budget -= size;
    }
    usize::MAX
}

/// The heading and as many numbered lines as fit, with the number of the first line that did not.
fn opening(definition: &Excerpt, bytes: usize) -> (String, i64) {
    opening_before(definition, i64::MAX, bytes)
}

fn opening_before(definition: &Excerpt, stop: i64, bytes: usize) -> (String, i64) {
    let mut out = heading(&definition.place, definition.first_line) + "\n";
    let mut number = definition.first_line;
    for line in definition.text.split_terminator('\n') {
        let numbered = format!("{number}\t{line}\n");
        if number >= stop || out.len() + numbered.len() > bytes {
            break;
        }
        out += &numbered;
        number += 1;
    }
    (out, number)
}

/// A definition that is mostly its members gives their outline, and any other its first lines.
fn shortened(definition: &Excerpt, bytes: usize) -> String {
    let Candidate { path, end, tokens, .. } = &definition.place;
    let bytes = bytes.saturating_sub(MARKER_BYTES + 2 * path.len());
    let members = &definition.members;
    let in_members: i64 = members
        .iter()
        .filter(|member| !member.kind.is_value())
        .map(|member| member.tokens)
        .sum();
    if 2 * in_members < *tokens {
        let (out, next) = opening(definition, bytes);
        return format!("{out}[wolfd] Lines {next}-{end} are left out for their length. Read that range of {path}\n");
    }
    let (mut out, next) = opening_before(definition, members[0].lead_line, bytes / 4);
    _ = writeln!(
        out,
        "[wolfd] Lines {next}-{end} are left out for their length. `wolfctl show {path}:LINE` gives any of these:"
    );
    let outline = outline::signatures(members);
    let mut room = Room {
        bytes: bytes.saturating_sub(out.len()),
    };
    let mut unlisted = outline.lines().count();
    for line in outline.lines().take_while(|line| room.take(line)) {
        _ = writeln!(out, "{line}");
        unlisted -= 1;
    }
    if unlisted > 0 {
        _ = writeln!(out, "and {unlisted} more, which `wolfctl find --file {path}` lists");
    }
    out
}
