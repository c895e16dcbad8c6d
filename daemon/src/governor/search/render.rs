//! Choosing the matches that fit, and writing them out.

use std::borrow::Cow;
use std::cmp::Reverse;
use std::collections::HashSet;
use std::fmt::Write;

use indexmap::IndexMap;

use super::line::Line;
use super::results::{Results, matches_among};
use crate::governor::brief::{Brief, List};
use crate::governor::output::{REPEAT_FOR_ALL, push_line, push_lines, split_path, to_owned};
use crate::text::{self, count};

/// The size to aim for, as a share of the original.
const TARGET_SHARE: f64 = 0.35;
const LONGEST_LINE: usize = 240;
const LONGEST_LINE_IN_BRIEF: usize = 80;

/// A line, by its file's position in the results and its own in that file.
#[derive(Clone, Copy, PartialEq, Eq, Hash, PartialOrd, Ord)]
struct Place {
    file: usize,
    line: usize,
}

/// The most telling first.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Novelty {
    FirstOfItsFile,
    NewText,
    RepeatedText,
}

/// For results without context lines.
pub fn condensed(results: &Results, original_bytes: usize) -> String {
    let mut shown = HashSet::new();
    let target = (original_bytes as f64 * TARGET_SHARE) as usize;
    let bytes_of_places = render(results, &shown).len();
    // Names and numbers may use up the target by themselves; some lines are still worth their room.
    let mut room = target.saturating_sub(bytes_of_places).max(original_bytes / 10);
    for place in by_priority(results) {
        let cost = trimmed(&results.files[place.file][place.line]).len() + 2;
        if cost <= room {
            room -= cost;
            shown.insert(place);
        }
    }
    render(results, &shown)
}

pub fn brief(results: &Results) -> Brief {
    let mut files: Vec<_> = results.files.iter().filter(|(path, _)| !path.is_empty()).collect();
    files.sort_by_key(|(_, lines)| Reverse(matches_among(lines)));
    let busiest = files
        .into_iter()
        .map(|(path, lines)| format!("{path} ({})", count(matches_among(lines), "match")));
    let samples = by_priority(results).map(|place| sample(&results.files[place.file][place.line]));
    Brief {
        headline: format!("{}.", total(results)),
        verbatim: to_owned(&results.verbatim),
        lists: vec![List::of("file", busiest), List::of("match", samples)],
    }
}

fn sample(line: &Line) -> String {
    let text = text::clip(line.text.trim(), LONGEST_LINE_IN_BRIEF);
    let mut fields = vec![line.path, line.number, &text];
    fields.retain(|field| !field.is_empty());
    fields.join(":")
}

/// By novelty. Among equals, the files take turns.
fn by_priority(results: &Results) -> impl Iterator<Item = Place> + use<> {
    let mut seen_texts = HashSet::new();
    let mut ranked = Vec::new();
    for (file, lines) in results.files.values().enumerate() {
        let mut turns = [0; 3];
        let matches = lines.iter().enumerate().filter(|(_, line)| line.is_match);
        for (earlier_matches, (at, line)) in matches.enumerate() {
            let is_new = seen_texts.insert(line.text.trim());
            let novelty = if earlier_matches == 0 {
                Novelty::FirstOfItsFile
            } else if is_new {
                Novelty::NewText
            } else {
                Novelty::RepeatedText
            };
            let turn = &mut turns[novelty as usize];
            ranked.push((novelty, *turn, Place { file, line: at }));
            *turn += 1;
        }
    }
    ranked.sort_unstable();
    ranked.into_iter().map(|(_, _, place)| place)
}

fn total(results: &Results) -> String {
    let matches = count(results.matches(), "match");
    if results.files.contains_key("") {
        return matches;
    }
    format!("{matches} in {}", count(results.files.len(), "file"))
}

fn render(results: &Results, shown: &HashSet<Place>) -> String {
    let mut out = format!(
        "[wolfd] {}; {} shown, trimmed. {REPEAT_FOR_ALL}\n",
        total(results),
        shown.len()
    );
    push_lines(&mut out, &results.verbatim);
    for (folder, files) in files_by_folder(results) {
        // Without line numbers, a bare name would be hard to tell from the matched text around it.
        let is_numbered = !results.files[files[0]][0].number.is_empty();
        let has_heading = files.len() > 1 && !folder.is_empty() && is_numbered;
        if has_heading {
            push_line(&mut out, folder);
        }
        for file in files {
            let lines = &results.files[file];
            let path = lines[0].path;
            let name = if has_heading { &path[folder.len()..] } else { path };
            write_file(&mut out, name, lines, |line| shown.contains(&Place { file, line }));
        }
    }
    out
}

fn files_by_folder<'a>(results: &Results<'a>) -> IndexMap<&'a str, Vec<usize>> {
    let mut folders: IndexMap<&str, Vec<usize>> = IndexMap::new();
    for (file, path) in results.files.keys().enumerate() {
        let (folder, _) = split_path(path);
        folders.entry(folder).or_default().push(file);
    }
    // Files with no folder come first, where no heading can claim them.
    folders.sort_by_key(|folder, _| !folder.is_empty());
    folders
}

fn write_file(out: &mut String, name: &str, lines: &[Line], is_shown: impl Fn(usize) -> bool) {
    let mut shown = Vec::new();
    let mut hidden_numbers = Vec::new();
    for (at, line) in lines.iter().enumerate() {
        if is_shown(at) {
            shown.push(line);
        } else if !line.number.is_empty() {
            hidden_numbers.push(line.number);
        }
    }
    _ = write!(out, "{name} ({}", count(lines.len(), "match"));
    if !hidden_numbers.is_empty() {
        let also = if shown.is_empty() { "" } else { ", also" };
        _ = write!(out, "{also} at {}", hidden_numbers.join(" "));
    }
    out.push_str(")\n");
    for line in shown {
        let mark = if line.number.is_empty() { " " } else { ":" };
        _ = writeln!(out, "{}{mark}{}", line.number, trimmed(line));
    }
}

fn trimmed<'a>(line: &Line<'a>) -> Cow<'a, str> {
    text::clip(line.text.trim(), LONGEST_LINE)
}
