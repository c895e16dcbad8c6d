//! Choosing the hunks that fit, and writing them out.

use std::collections::HashMap;
use std::fmt::Write;

use super::parse::{Changes, Commit, File, Hunk, Item};
use crate::governor::brief::Brief;
use crate::governor::{REPEAT_FOR_ALL, is_tool_error};
use crate::text::{count, regex};

/// The size to aim for, as a share of the original.
const TARGET_SHARE: f64 = 0.38;
/// A long hunk is offered in parts of this many lines, so that one new file cannot take all the room.
const LINES_PER_PART: usize = 40;

/// A run of lines that is a valid hunk by itself.
struct Part {
    hunk: usize,
    text: String,
}

impl Changes<'_> {
    pub fn condensed(&self, original_bytes: usize) -> String {
        let parts: HashMap<usize, Vec<Part>> = self.files_by_item().map(|(item, file)| (item, parts(file))).collect();
        let mut offers: Vec<_> = self
            .files_by_item()
            .flat_map(|(item, file)| (0..parts[&item].len()).map(move |rank| (is_generated(file.path), rank, item)))
            .collect();
        offers.sort_unstable();
        let mut shown: HashMap<usize, usize> = HashMap::new();
        let target = (original_bytes as f64 * TARGET_SHARE) as usize;
        let mut room = target.saturating_sub(self.render(&parts, &shown).len());
        for (_, rank, item) in offers {
            let (taken, cost) = (shown.entry(item).or_default(), parts[&item][rank].text.len());
            if *taken == rank && cost <= room {
                room -= cost;
                *taken += 1;
            }
        }
        self.render(&parts, &shown)
    }

    fn files_by_item(&self) -> impl Iterator<Item = (usize, &File<'_>)> {
        self.items.iter().enumerate().filter_map(|(at, item)| {
            if let Item::File(file) = item {
                Some((at, file))
            } else {
                None
            }
        })
    }

    fn total(&self) -> String {
        let amounts = [(self.commits().count(), "commit"), (self.files().count(), "file diff")];
        let named: Vec<String> = amounts
            .iter()
            .filter(|amount| amount.0 > 0)
            .map(|&(number, noun)| count(number, noun))
            .collect();
        if named.is_empty() {
            count(self.items.len(), "line")
        } else {
            named.join(", ")
        }
    }

    fn render(&self, parts: &HashMap<usize, Vec<Part>>, shown: &HashMap<usize, usize>) -> String {
        let shows_hunks = shown.values().any(|&parts| parts > 0);
        let context = if shows_hunks {
            "hunks are trimmed, or left out where marked"
        } else {
            "trimmed"
        };
        let mut out = format!("[wolfd] {}; {context}. {REPEAT_FOR_ALL}\n", self.total());
        for (at, item) in self.items.iter().enumerate() {
            match item {
                Item::Other(line) => _ = writeln!(out, "{line}"),
                Item::Stat(path, amount) => _ = writeln!(out, " {path} | {amount}"),
                Item::Commit(commit) => {
                    let Commit {
                        decoration,
                        author,
                        date,
                        message,
                        ..
                    } = commit;
                    _ = writeln!(out, "commit {}{decoration} {author}, {date}", short_hash(commit));
                    message.iter().for_each(|line| _ = writeln!(out, "{line}"));
                }
                Item::File(file) => {
                    let (visible, elided) = parts[&at].split_at(shown.get(&at).copied().unwrap_or(0));
                    _ = writeln!(out, "=== {}", file_line(file));
                    visible.iter().for_each(|part| out.push_str(&part.text));
                    if let Some(next) = elided.first() {
                        let is_cut = visible.last().is_some_and(|last| last.hunk == next.hunk);
                        let hunks = count(file.hunks.len() - next.hunk, "hunk");
                        _ = writeln!(
                            out,
                            "[… {hunks} elided{}]",
                            if is_cut { ", the first in part" } else { "" }
                        );
                    }
                }
            }
        }
        out
    }

    pub fn brief(&self) -> Brief {
        let mut brief = Brief {
            headline: format!("{}.", self.total()),
            ..Brief::default()
        };
        let (mut commits, mut files, mut others) = (Vec::new(), Vec::new(), Vec::new());
        for item in &self.items {
            match item {
                Item::Commit(commit) => commits.push(format!(
                    "{} {}",
                    short_hash(commit),
                    commit.message.first().map_or("", |subject| subject.trim())
                )),
                Item::File(file) => files.push(file_line(file)),
                Item::Stat(..) if self.files().next().is_some() => {}
                Item::Stat(path, amount) => files.push(format!("{path} | {amount}")),
                Item::Other(line) if is_tool_error(line) => brief.verbatim.push((*line).to_owned()),
                Item::Other(line) => others.push((*line).to_owned()),
            }
        }
        // Of one commit, the agent's own preview would have shown the whole message.
        if let [only] = self.commits().collect::<Vec<_>>()[..] {
            brief.verbatim.splice(
                0..0,
                commits
                    .drain(..)
                    .chain(only.message.iter().skip(1).map(|&line| line.to_owned())),
            );
        }
        brief.sections = vec![("commit", commits), ("file", files), ("line", others)];
        brief
    }
}

fn short_hash<'a>(commit: &Commit<'a>) -> &'a str {
    commit.hash.get(..12).unwrap_or(commit.hash)
}

fn file_line(file: &File) -> String {
    let marked = |mark| {
        file.hunks
            .iter()
            .flat_map(|hunk| &hunk.lines)
            .filter(|line| line.starts_with(mark))
            .count()
    };
    let notes: String = file.notes.iter().map(|note| format!(", {note}")).collect();
    format!("{} (+{} -{}{notes})", file.path, marked('+'), marked('-'))
}

fn is_generated(path: &str) -> bool {
    regex!(r"(?i)([.-]lock(\.\w+|b)?|go\.sum|shrinkwrap\.json|\.(min\.\w+|map|snap|pb\.\w+)|_pb2\.py)$|(^|/)(dist|vendor)/|generated").is_match(path)
}

fn parts(file: &File) -> Vec<Part> {
    file.hunks
        .iter()
        .enumerate()
        .flat_map(|(index, hunk)| split(hunk).into_iter().map(move |text| Part { hunk: index, text }))
        .collect()
}

/// The hunk's changes with one line of context, each run under a header with its true line numbers.
fn split(hunk: &Hunk) -> Vec<String> {
    let lines = &hunk.lines;
    let is_change = |at: usize| lines.get(at).is_some_and(|line| line.starts_with(['+', '-']));
    let is_near = |at: usize| is_change(at.wrapping_sub(1)) || is_change(at) || is_change(at + 1);
    // A gap of one line costs less than the header that would follow it.
    let is_kept = |at: usize| is_near(at) || at > 1 && at + 2 < lines.len() && is_near(at - 1) && is_near(at + 1);
    let side = |run: &[&str], other: char| run.iter().filter(|line| !line.starts_with([other, '\\'])).count();
    let (mut old, mut new, mut at) = (hunk.old_start, hunk.new_start, 0);
    let mut texts: Vec<String> = Vec::new();
    while at < lines.len() {
        let length = (at..lines.len())
            .take(LINES_PER_PART)
            .take_while(|&next| is_kept(next) == is_kept(at))
            .count();
        let run = &lines[at..at + length];
        let (old_count, new_count) = (side(run, '+'), side(run, '-'));
        if is_kept(at) {
            let (old_first, new_first) = (
                old.saturating_sub(usize::from(old_count == 0)),
                new.saturating_sub(usize::from(new_count == 0)),
            );
            let section = if texts.is_empty() { hunk.section } else { "" };
            texts.push(format!(
                "@@ -{old_first},{old_count} +{new_first},{new_count} @@{section}\n{}\n",
                run.join("\n")
            ));
        }
        (old, new, at) = (
            old.saturating_add(old_count),
            new.saturating_add(new_count),
            at + length,
        );
    }
    texts
}
