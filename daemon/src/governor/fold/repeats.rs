//! Choosing the repeated stretches of an output that a marker stands in for.

use std::ops::Range;

use super::numbered::Numbered;
use super::passage::Origin;
use super::runs::Run;
use crate::text::count;

/// A smaller saving, after the marker, is not worth the interruption.
const LEAST_SAVING: usize = 200;
/// How far into a run to look for a line by which the reader can find it in its source.
const ANCHOR_REACH: usize = 3;
const SHORTEST_ANCHOR: usize = 8;

pub struct Repeat {
    pub lines: Range<usize>,
    pub marker: String,
    /// The positions of those of `lines` that follow the marker all the same.
    pub samples: Vec<usize>,
}

/// The repeats that lie within `section`, in order. `call` is the call that gave `lines`.
pub fn choose(lines: &[&str], section: Range<usize>, runs: &[Run], call: &str) -> Vec<Repeat> {
    let mut runs: Vec<&Run> = runs.iter().collect();
    runs.sort_by_key(|run| run.lines.start);
    let mut repeats = Vec::new();
    let mut position = section.start;
    let mut later = &runs[..];
    while position < section.end {
        let (begun, rest) = later.split_at(later.partition_point(|run| run.lines.start <= position));
        later = rest;
        // Among equals the oldest source wins, because later ones may hold only a marker.
        let longest = begun
            .iter()
            .rev()
            .max_by_key(|run| run.lines.end)
            .filter(|run| run.lines.end > position);
        match (longest, later.first()) {
            (Some(run), _) => {
                let held = position..run.lines.end.min(section.end);
                let left_out = between_anchors(lines, held.clone());
                if let Some(repeat) = left_out.and_then(|left_out| worthwhile_repeat(lines, left_out, run, call)) {
                    repeats.push(repeat);
                    position = held.end;
                } else {
                    position = later.first().map_or(held.end, |next| next.lines.start.min(held.end));
                }
            }
            (None, Some(next)) => position = next.lines.start,
            (None, None) => break,
        }
    }
    repeats
}

/// A model cannot count lines in unnumbered output, so a line that it can recognise stays at each end.
fn between_anchors(lines: &[&str], held: Range<usize>) -> Option<Range<usize>> {
    let held_lines = &lines[held.clone()];
    let before = lines_through_anchor(held_lines.iter());
    let after = lines_through_anchor(held_lines.iter().rev());
    if before + after >= held.len() {
        return None;
    }
    Some(held.start + before..held.end - after)
}

/// Without an anchor in reach, the first line has to serve as one.
fn lines_through_anchor<'a>(lines: impl Iterator<Item = &'a &'a str>) -> usize {
    let anchor = lines
        .take(ANCHOR_REACH)
        .position(|line| line.trim().len() >= SHORTEST_ANCHOR);
    anchor.unwrap_or(0) + 1
}

fn worthwhile_repeat(lines: &[&str], left_out: Range<usize>, run: &Run, call: &str) -> Option<Repeat> {
    // A heading would save the name of the file before a line just as well.
    let bytes_at = |position: usize| match Numbered::parse(lines[position]) {
        Some(line) if line.is_context => line.text.len() + 1,
        _ => lines[position].len() + 1,
    };
    let bytes: usize = left_out.clone().map(bytes_at).sum();
    if bytes <= LEAST_SAVING {
        return None;
    }
    let samples = samples(lines, left_out.clone(), run);
    let marker = marker(&left_out, !samples.is_empty(), run, call);
    let cost = marker.len() + samples.iter().copied().map(bytes_at).sum::<usize>();
    (bytes >= cost + LEAST_SAVING).then_some(Repeat {
        lines: left_out,
        marker,
        samples,
    })
}

/// Whoever numbers text that they already have wants to cite it, so every tenth line stays to count from.
fn samples(lines: &[&str], left_out: Range<usize>, run: &Run) -> Vec<usize> {
    if !run.ignores_numbers || matches!(run.source.origin, Origin::Read(_)) {
        return Vec::new();
    }
    let is_tenth = |line: Numbered| !line.is_context && line.number.is_multiple_of(10);
    left_out
        .filter(|&position| Numbered::parse(lines[position]).is_some_and(is_tenth))
        .collect()
}

fn marker(lines: &Range<usize>, has_samples: bool, run: &Run, call: &str) -> String {
    let amount = count(lines.len(), "line");
    let what = if has_samples {
        format!("{amount} thinned to every tenth")
    } else {
        format!("{amount} left out")
    };
    let likeness = if run.ignores_numbers || run.source.has_diff_signs {
        "same text"
    } else {
        "same"
    };
    let first = run.source_line_of(lines.start);
    let last = run.source_line_of(lines.end - 1);
    let place = if run.source.holds_edits {
        "a part".to_owned()
    } else if first == last {
        format!("line {first}")
    } else {
        format!("lines {first}-{last}")
    };
    format!(
        "[wolfd] {what}, the {likeness} as {place} of {}. Repeat this call to get them.",
        source_name(run, call)
    )
}

fn source_name(run: &Run, call: &str) -> String {
    let edited = if run.source.is_edited { ", before your edit" } else { "" };
    match &run.source.origin {
        Origin::Read(path) | Origin::Written(path) if run.source.holds_edits => {
            format!("{} as you last saw it, with your edits since", path.display())
        }
        Origin::Read(path) => format!("{} as you read it{edited}", path.display()),
        Origin::Written(path) => format!("{} as you wrote it{edited}", path.display()),
        Origin::Output { call: earlier, .. } if earlier == call => "this call's previous output".to_owned(),
        Origin::Output { name, .. } => format!("the last output of `{name}`"),
    }
}
