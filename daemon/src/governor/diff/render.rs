//! Choosing the hunks that fit, and writing them out.

use std::fmt::Write;

use super::changes::{Changes, Commit, File, Item};
use super::pieces::{self, Piece};
use crate::governor::brief::{Brief, List};
use crate::governor::output::{REPEAT_FOR_ALL, is_tool_error, push_line, push_lines, to_owned};
use crate::text::{count, regex};

/// The size to aim for, as a share of the original.
const TARGET_SHARE: f64 = 0.38;

/// What there is to show of one item. Only a file has pieces.
#[derive(Default)]
struct Selection {
    pieces: Vec<Piece>,
    /// How many of them are shown, from the first.
    shown: usize,
}

/// A piece that may be shown. In sorted order the files take turns, and generated ones come last.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Offer {
    is_generated: bool,
    piece: usize,
    item: usize,
}

pub fn condensed(changes: &Changes, original_bytes: usize) -> String {
    let mut selections = Vec::new();
    let mut offers = Vec::new();
    for (position, item) in changes.items.iter().enumerate() {
        let mut selection = Selection::default();
        if let Item::File(file) = item {
            selection.pieces = pieces::of(file);
            let is_generated = is_generated(file.path);
            offers.extend((0..selection.pieces.len()).map(|piece| Offer {
                is_generated,
                piece,
                item: position,
            }));
        }
        selections.push(selection);
    }
    offers.sort_unstable();

    let target = (original_bytes as f64 * TARGET_SHARE) as usize;
    let mut room = target.saturating_sub(render(changes, &selections).len());
    for offer in offers {
        let selection = &mut selections[offer.item];
        let cost = selection.pieces[offer.piece].text.len();
        if selection.shown == offer.piece && cost <= room {
            room -= cost;
            selection.shown += 1;
        }
    }
    render(changes, &selections)
}

pub fn brief(changes: &Changes) -> Brief {
    let has_file_diffs = changes.files().next().is_some();
    let mut commits = Vec::new();
    let mut files = Vec::new();
    let mut errors = Vec::new();
    let mut others = Vec::new();
    for item in &changes.items {
        match item {
            Item::Commit(commit) => commits.push(commit_line(commit)),
            Item::File(file) => files.push(file_line(file)),
            Item::Stat { .. } if has_file_diffs => {}
            Item::Stat { path, amount } => files.push(format!("{path} | {amount}")),
            Item::Other(line) if is_tool_error(line) => errors.push(*line),
            Item::Other(line) => others.push((*line).to_owned()),
        }
    }
    let mut verbatim = Vec::new();
    // Of one commit, the agent's own preview would have shown the whole message.
    if let [only] = changes.commits().collect::<Vec<_>>()[..] {
        verbatim.append(&mut commits);
        verbatim.extend(only.message.iter().skip(1).map(|&line| line.to_owned()));
    }
    verbatim.extend(to_owned(&errors));
    Brief {
        headline: format!("{}.", total(changes)),
        verbatim,
        lists: vec![
            List::of("commit", commits),
            List::of("file", files),
            List::of("line", others),
        ],
    }
}

fn total(changes: &Changes) -> String {
    match (changes.commits().count(), changes.files().count()) {
        (0, 0) => count(changes.items.len(), "line"),
        (commits, 0) => count(commits, "commit"),
        (0, files) => count(files, "file diff"),
        (commits, files) => format!("{}, {}", count(commits, "commit"), count(files, "file diff")),
    }
}

fn render(changes: &Changes, selections: &[Selection]) -> String {
    let treatment = if selections.iter().any(|selection| selection.shown > 0) {
        "hunks are trimmed, or left out where marked"
    } else {
        "trimmed"
    };
    let mut out = format!("[wolfd] {}; {treatment}. {REPEAT_FOR_ALL}\n", total(changes));
    for (item, selection) in changes.items.iter().zip(selections) {
        match item {
            Item::Other(line) => push_line(&mut out, line),
            Item::Stat { path, amount } => _ = writeln!(out, " {path} | {amount}"),
            Item::Commit(commit) => write_commit(&mut out, commit),
            Item::File(file) => write_file(&mut out, file, selection),
        }
    }
    out
}

fn write_commit(out: &mut String, commit: &Commit) {
    _ = writeln!(
        out,
        "commit {}{} {}, {}",
        commit.short_hash(),
        commit.decoration,
        commit.author,
        commit.date
    );
    push_lines(out, &commit.message);
}

fn write_file(out: &mut String, file: &File, selection: &Selection) {
    let (shown, elided) = selection.pieces.split_at(selection.shown);
    _ = writeln!(out, "=== {}", file_line(file));
    for piece in shown {
        out.push_str(&piece.text);
    }
    if let Some(next) = elided.first() {
        let is_inside_a_hunk = shown.last().is_some_and(|last| last.hunk == next.hunk);
        let in_part = if is_inside_a_hunk { ", the first in part" } else { "" };
        _ = writeln!(
            out,
            "[… {} elided{in_part}]",
            count(file.hunks.len() - next.hunk, "hunk")
        );
    }
}

fn commit_line(commit: &Commit) -> String {
    let subject = commit.message.first().map_or("", |subject| subject.trim());
    format!("{} {subject}", commit.short_hash())
}

fn file_line(file: &File) -> String {
    let lines_marked = |mark: char| {
        let lines = file.hunks.iter().flat_map(|hunk| &hunk.lines);
        lines.filter(|line| line.starts_with(mark)).count()
    };
    let notes: String = file.notes.iter().map(|note| format!(", {note}")).collect();
    format!("{} (+{} -{}{notes})", file.path, lines_marked('+'), lines_marked('-'))
}

fn is_generated(path: &str) -> bool {
    let generated = regex!(
        r"(?xi) ( [.-]lock(\.\w+|b)? | go\.sum | shrinkwrap\.json | \.(min\.\w+|map|snap|pb\.\w+) | _pb2\.py ) $
              | (^|/) (dist|vendor) /
              | generated"
    );
    generated.is_match(path)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::governor::diff::parse::parse;

    const COMMIT: &str = "commit 0123456789abcdef (HEAD)\nAuthor: Ann <a@b>\nDate:   Monday\n\n    Bump\n\n    It was old.\n\n\
                          diff --git a/Cargo.lock b/Cargo.lock\n@@ -1 +1 @@\n-1\n+2\n\
                          diff --git a/a.rs b/a.rs\n@@ -1 +1 @@\n-a\n+b\n";

    #[test]
    fn every_message_and_file_stays_and_source_gets_the_room_before_generated_files() {
        assert_eq!(
            condensed(&parse(COMMIT).unwrap(), 680),
            "[wolfd] 1 commit, 2 file diffs; hunks are trimmed, or left out where marked. Repeat this call to get everything.\n\
             commit 0123456789ab (HEAD) Ann, Monday\n    Bump\n    It was old.\n\
             === Cargo.lock (+1 -1)\n[… 1 hunk elided]\n\
             === a.rs (+1 -1)\n@@ -1,1 +1,1 @@\n-a\n+b\n"
        );
    }

    #[test]
    fn the_brief_of_one_commit_holds_its_whole_message() {
        assert_eq!(
            brief(&parse(COMMIT).unwrap()).verbatim,
            ["0123456789ab Bump", "    It was old."]
        );
        assert!(brief(&parse(&COMMIT.repeat(2)).unwrap()).verbatim.is_empty());
    }
}
