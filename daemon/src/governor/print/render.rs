//! Writing printed files with their middles outlined.

use std::fmt::Write;

use super::landmarks::{self, Landmark, Landmarks, is_record};
use super::segments::{self, File};
use super::source::Source;
use crate::governor::brief::{Brief, List};
use crate::governor::excerpt::{self, HEAD_LINES};
use crate::governor::output::{REPEAT_FOR_ALL, is_tool_error, push_line, push_lines};
use crate::text::count;

const TAIL_LINES: usize = 12;
/// The most that the head, or the tail, of a file with very long lines may take.
const END_BYTES: usize = 2000;
const SMALLEST_GAP_BYTES: usize = 500;

pub fn condensed(sources: &[Source], output: &str) -> Option<String> {
    let lines = lines_unless_minified(output)?;
    let mut out = String::new();
    for segment in segments::split(sources, &lines)? {
        let lines = &lines[segment.printed];
        let Some(file) = segment.file else {
            push_lines(&mut out, lines);
            continue;
        };
        match landmarks::of(file.name(), &file.text)? {
            Landmarks::Found { noun, landmarks } => write_outlined(&mut out, &file, lines, noun, &landmarks),
            Landmarks::NotForThisKind if is_record(file.name()) => excerpt::write_log(&mut out, lines),
            // Nothing would tell the reader what the gap holds.
            Landmarks::NotForThisKind => push_lines(&mut out, lines),
        }
    }
    Some(out)
}

pub fn brief(sources: &[Source], output: &str) -> Option<Brief> {
    let lines = lines_unless_minified(output)?;
    let mut brief = Brief {
        headline: format!("{}, outlined by line.", count(lines.len(), "line")),
        ..Brief::default()
    };
    for segment in segments::split(sources, &lines)? {
        let lines = &lines[segment.printed];
        let errors = lines.iter().filter(|line| is_tool_error(line));
        brief.verbatim.extend(errors.map(|&line| line.to_owned()));
        let Some(file) = segment.file else { continue };
        let Landmarks::Found { mut landmarks, .. } = landmarks::of(file.name(), &file.text)? else {
            return Some(excerpt::log_brief(output));
        };
        let printed_numbers = file.first_line..file.first_line + lines.len();
        landmarks.retain(|landmark| printed_numbers.contains(&landmark.line));
        if landmarks.is_empty() {
            return Some(excerpt::log_brief(output));
        }
        landmarks.sort_by_key(|landmark| landmark.is_minor);
        let mut entries = vec![file.name().to_owned()];
        entries.extend(
            landmarks
                .iter()
                .map(|landmark| format!("{}: {}", landmark.line, landmark.label)),
        );
        brief.lists.push(List::of("entry", entries));
    }
    if brief.lists.is_empty() {
        return None;
    }
    Some(brief)
}

/// `None` if not even the first line would fit.
fn lines_unless_minified(output: &str) -> Option<Vec<&str>> {
    if output.lines().next()?.len() >= END_BYTES {
        return None;
    }
    Some(output.lines().collect())
}

fn write_outlined(out: &mut String, file: &File, lines: &[&str], noun: &str, landmarks: &[Landmark]) {
    let (head, rest) = lines.split_at(how_many_fit(lines.iter().take(HEAD_LINES)));
    let (gap, tail) = rest.split_at(rest.len() - how_many_fit(rest.iter().rev().take(TAIL_LINES)));
    let gap_start = file.first_line + head.len();
    let gap_end = gap_start + gap.len();
    let in_gap: Vec<&Landmark> = landmarks
        .iter()
        .filter(|landmark| (gap_start..gap_end).contains(&landmark.line))
        .collect();
    let gap_bytes: usize = gap.iter().map(|line| line.len()).sum();
    if gap_bytes < SMALLEST_GAP_BYTES || in_gap.is_empty() {
        push_lines(out, lines);
        return;
    }

    push_lines(out, head);
    _ = writeln!(
        out,
        "[wolfd] {} lines {gap_start}-{} elided ({}). {REPEAT_FOR_ALL} Their {noun}:",
        file.name(),
        gap_end - 1,
        count(gap.len(), "line")
    );
    for landmark in in_gap {
        _ = writeln!(out, "{}: {}", landmark.line, landmark.text);
    }
    for error in gap.iter().filter(|line| is_tool_error(line)) {
        push_line(out, error);
    }
    if !tail.is_empty() {
        _ = writeln!(out, "[wolfd] From line {gap_end}:");
        push_lines(out, tail);
    }
}

fn how_many_fit<'a>(lines: impl Iterator<Item = &'a &'a str>) -> usize {
    let mut bytes = 0;
    let mut fitting = 0;
    for line in lines {
        bytes += line.len() + 1;
        if bytes > END_BYTES {
            break;
        }
        fitting += 1;
    }
    fitting
}
