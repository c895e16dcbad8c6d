//! The two ends of a log, with the lines between that report trouble and the size of every cut.

use std::fmt::Write;

use super::brief::{Brief, List};
use super::output::{is_tool_error, push_line};
use crate::text::{count, regex};

pub const HEAD_LINES: usize = 30;
const TAIL_LINES: usize = 40;
const END_LINES_IN_BRIEF: usize = 5;

fn reports_trouble(line: &str) -> bool {
    let trouble = regex!(
        r"(?xi-u) \b ( err(or)? | fail(s|ed|ure)? | fatal | panic(ked)? | traceback | not\x20found | denied | critical
                     | aborted | killed | segmentation\x20fault ) \b
                | \w (?-i: Error | Exception | Interrupt ) \b
                | ^ \s+ (?u: File\x20.*,\x20line\x20[0-9] | at\x20.*:[0-9] )"
    );
    is_tool_error(line) || trouble.is_match(line)
}

pub fn log(output: &str) -> String {
    let mut out = String::new();
    write_log(&mut out, &output.lines().collect::<Vec<_>>());
    out
}

pub fn write_log(out: &mut String, lines: &[&str]) {
    let mut gap = 0;
    for (at, line) in lines.iter().enumerate() {
        let is_at_an_end = at < HEAD_LINES || at + TAIL_LINES >= lines.len();
        if !is_at_an_end && !reports_trouble(line) {
            gap += 1;
            continue;
        }
        if gap > 0 {
            _ = writeln!(out, "[… {} elided]", count(gap, "line"));
            gap = 0;
        }
        push_line(out, line);
    }
}

pub fn log_brief(output: &str) -> Brief {
    let total = output.lines().count();
    let mut ends = Vec::new();
    let mut trouble = Vec::new();
    for (at, line) in output.lines().enumerate() {
        let numbered = || format!("{}: {line}", at + 1);
        if at < END_LINES_IN_BRIEF || at + END_LINES_IN_BRIEF >= total {
            ends.push(numbered());
        }
        if reports_trouble(line) {
            trouble.push(numbered());
        }
    }
    let errors = if trouble.is_empty() { "" } else { ", then errors" };
    Brief {
        headline: format!(
            "{}: the first and last{errors}, numbered as in the full output.",
            count(total, "line")
        ),
        verbatim: Vec::new(),
        lists: vec![List::of("line", ends), List::of("error line", trouble)],
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn log_with_trouble_at_line_41() -> String {
        format!("{}KeyError: 'a'\n{}", "step\n".repeat(40), "step\n".repeat(59))
    }

    #[test]
    fn a_log_keeps_its_ends_and_its_trouble_and_counts_the_rest() {
        let (head, tail) = ("step\n".repeat(30), "step\n".repeat(40));
        assert_eq!(
            log(&log_with_trouble_at_line_41()),
            format!("{head}[… 10 lines elided]\nKeyError: 'a'\n[… 19 lines elided]\n{tail}")
        );
    }

    #[test]
    fn a_brief_numbers_its_lines_as_the_full_output_does() {
        let brief = log_brief(&log_with_trouble_at_line_41()).fit(1000).unwrap();
        assert!(brief.contains("\n5: step\n96: step\n"), "{brief}");
        assert!(brief.ends_with("100: step\n41: KeyError: 'a'\n"), "{brief}");
    }

    #[test]
    fn stack_frames_are_trouble_and_words_that_merely_hold_error_are_not() {
        for line in [
            "  File \"a.py\", line 3",
            "    at run (a.js:3)",
            "Segmentation fault",
            "x: not found",
        ] {
            assert!(reports_trouble(line), "{line}");
        }
        assert!(!reports_trouble("Compiling thiserror"));
    }
}
