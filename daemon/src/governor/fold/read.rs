//! Folding a read. The agent numbers the lines itself, so only a head and a tail can go.

use std::ops::Range;
use std::sync::Arc;

use super::passage::Origin;
use super::runs::Run;

/// Held lines that stay on either side of the new ones, to show where those stand.
const CONTEXT_LINES: usize = 2;
/// About what an agent adds to each line for its number.
const NUMBER_BYTES: usize = 4;
/// A smaller saving, after the marker, is not worth the chance that the model asks again.
const LEAST_SAVING: usize = 200;

#[derive(Debug, PartialEq)]
pub struct FoldedRead {
    /// The positions of the lines that stay. Never empty, since agents take that for an empty file.
    pub kept: Range<usize>,
    pub marker: String,
}

/// Held lines at one end of a read. Their numbers in the sources all differ from today's by the same amount.
struct End<'a> {
    lines: Range<usize>,
    runs: Vec<&'a Run>,
}

pub struct Read<'a> {
    /// The notes of parallel reads arrive together, so each names its file.
    pub name: &'a str,
    pub lines: &'a [&'a str],
    /// The file's number for the first of `lines`.
    pub first_line: usize,
    pub is_whole: bool,
}

impl Read<'_> {
    /// `runs` are from the same file.
    pub fn fold(&self, runs: &[Run]) -> Option<FoldedRead> {
        let Self {
            name,
            lines,
            first_line,
            is_whole,
        } = *self;
        let mut head = held_head(runs);
        let mut tail = held_tail(runs, lines.len());
        if head.is_too_short(lines, first_line) {
            head = End::empty_at(0);
        }
        if tail.is_too_short(lines, first_line) {
            tail = End::empty_at(lines.len());
        }
        let mut kept = if head.lines.end == lines.len() {
            tail = End {
                lines: head.lines.clone(),
                runs: head.runs.clone(),
            };
            0..1
        } else {
            let new_lines_end = tail.lines.start.max(head.lines.end);
            head.lines.end.saturating_sub(CONTEXT_LINES)..lines.len().min(new_lines_end + CONTEXT_LINES)
        };
        while lines[kept.clone()].iter().all(|line| line.trim().is_empty()) {
            if kept.end == lines.len() {
                return None;
            }
            kept.end += 1;
        }
        head.lines = 0..kept.start;
        tail.lines = kept.end..lines.len();

        let left_out: Vec<&End> = [&head, &tail].into_iter().filter(|end| !end.lines.is_empty()).collect();
        let statements: Vec<String> = left_out.iter().map(|end| end.statement(first_line)).collect();
        let ending = if is_whole && tail.stops_short_of_its_source() {
            " The file now ends there."
        } else {
            ""
        };
        let marker = format!(
            "wolfd: the read of {name} leaves out {}.{ending} Repeat it to get them.",
            statements.join(", and ")
        );
        let saved: usize = left_out.iter().map(|end| end.bytes(lines)).sum();
        (saved >= marker.len() + LEAST_SAVING).then_some(FoldedRead { kept, marker })
    }
}

fn shift(run: &Run) -> isize {
    run.source_line as isize - run.lines.start as isize
}

fn held_head(runs: &[Run]) -> End<'_> {
    let mut head = End::empty_at(0);
    loop {
        let continuing = runs
            .iter()
            .filter(|run| run.lines.contains(&head.lines.end) && head.is_in_step_with(run));
        let Some(run) = continuing.max_by_key(|run| run.lines.end) else {
            return head;
        };
        head.lines.end = run.lines.end;
        head.runs.push(run);
    }
}

fn held_tail(runs: &[Run], length: usize) -> End<'_> {
    let mut tail = End::empty_at(length);
    loop {
        let reaches_tail = |run: &Run| run.lines.start < tail.lines.start && tail.lines.start <= run.lines.end;
        let continuing = runs.iter().filter(|run| reaches_tail(run) && tail.is_in_step_with(run));
        let Some(run) = continuing.max_by_key(|run| std::cmp::Reverse(run.lines.start)) else {
            return tail;
        };
        tail.lines.start = run.lines.start;
        tail.runs.push(run);
    }
}

impl End<'_> {
    fn empty_at(position: usize) -> Self {
        Self {
            lines: position..position,
            runs: Vec::new(),
        }
    }

    /// A step in the numbering means that lines were taken out there, which has to show.
    fn is_in_step_with(&self, run: &Run) -> bool {
        self.runs.first().is_none_or(|first| shift(first) == shift(run))
    }

    fn bytes(&self, lines: &[&str]) -> usize {
        lines[self.lines.clone()]
            .iter()
            .map(|line| line.len() + 1 + NUMBER_BYTES)
            .sum()
    }

    /// A few closing braces are shorter than the words that would name them.
    fn is_too_short(&self, lines: &[&str], first_line: usize) -> bool {
        !self.lines.is_empty() && self.bytes(lines) < 2 * self.statement(first_line).len()
    }

    /// Nothing else would show that the file has lost its last lines.
    fn stops_short_of_its_source(&self) -> bool {
        let last_run = self
            .runs
            .iter()
            .find(|run| !self.lines.is_empty() && run.lines.end == self.lines.end);
        last_run.is_some_and(|run| !run.source.holds_edits && run.source_line_of(run.lines.end) < run.source.lines.end)
    }

    fn statement(&self, first_line: usize) -> String {
        let now = first_line + self.lines.start;
        let span = |start: usize| format!("{start}-{}", start + self.lines.len() - 1);
        if self.runs.iter().any(|run| run.source.holds_edits) {
            return format!(
                "lines {}, which stand in {} and your edits since",
                span(now),
                self.source_name()
            );
        }
        let before = self.lines.start.saturating_add_signed(shift(self.runs[0]));
        let place = if before == now {
            "in".to_owned()
        } else {
            format!("lines {} of", span(before))
        };
        let edited = if self.runs.iter().all(|run| run.source.is_edited) {
            " (before your edit)"
        } else {
            ""
        };
        format!(
            "lines {}, the same as {place} {}{edited}",
            span(now),
            self.source_name()
        )
    }

    fn source_name(&self) -> String {
        let source = &self.runs[0].source;
        if self.runs.iter().any(|run| !Arc::ptr_eq(&run.source, source)) {
            "what you read or wrote of this file earlier".to_owned()
        } else if matches!(source.origin, Origin::Written(_)) {
            "the file as you wrote it".to_owned()
        } else {
            format!("your read of lines {}-{}", source.lines.start, source.lines.end - 1)
        }
    }
}
