//! Head and tail of a run of lines, with chosen lines of the gap and the size of every cut.

use std::fmt::Write;

use super::brief::Brief;
use super::is_tool_error;
use crate::text::{count, regex};

pub const HEAD_LINES: usize = 30;
pub const TAIL_LINES: usize = 12;
const LOG_TAIL_LINES: usize = 40;

/// A line of a log that reports trouble.
pub fn reports_trouble(line: &str) -> bool {
    is_tool_error(line)
        || regex!(r"(?i-u)\b(err(or)?|fail(s|ed|ure)?|fatal|panic(ked)?|traceback|not found|denied|critical|aborted|killed|segmentation fault)\b|\w(?-i:Error|Exception|Interrupt)\b|^\s+(?u:File .*, line [0-9]|at .*:[0-9])").is_match(line)
}

pub fn log(output: &str) -> String {
    let mut out = String::new();
    write_log(&mut out, &output.lines().collect::<Vec<_>>());
    out
}

pub fn write_log(out: &mut String, lines: &[&str]) {
    let is_kept = |at: usize| at < HEAD_LINES || at + LOG_TAIL_LINES >= lines.len() || reports_trouble(lines[at]);
    let mut gap = 0;
    for (at, line) in lines.iter().enumerate() {
        if !is_kept(at) {
            gap += 1;
            continue;
        }
        if gap > 0 {
            _ = writeln!(out, "[… {} elided]", count(std::mem::take(&mut gap), "line"));
        }
        _ = writeln!(out, "{line}");
    }
}

pub fn log_brief(output: &str) -> Brief {
    let numbered = || {
        output
            .lines()
            .zip(1..)
            .map(|(line, number): (&str, usize)| (line, format!("{number}: {line}")))
    };
    let total = output.lines().count();
    let trouble: Vec<String> = numbered()
        .filter(|(line, _)| reports_trouble(line))
        .map(|(_, shown)| shown)
        .collect();
    let (head, tail) = (total.min(5), total.saturating_sub(5).min(5));
    let ends = numbered()
        .take(head)
        .chain(numbered().skip(total - tail))
        .map(|(_, shown)| shown);
    let errors = if trouble.is_empty() { "" } else { ", then errors" };
    Brief {
        headline: format!(
            "{}: the first and last{errors}, numbered as in the full output.",
            count(total, "line")
        ),
        verbatim: Vec::new(),
        sections: vec![("line", ends.collect()), ("error line", trouble)],
    }
}
