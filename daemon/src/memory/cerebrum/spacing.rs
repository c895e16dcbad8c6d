//! Putting whole lines into the file and taking them out again, so that the one undoes the other byte for byte.

use std::ops::Range;

use crate::text::{self, regex};

/// The file's line ending, which may be a carriage return alone.
fn newline_of(text: &str) -> &'static str {
    if text.contains('\r') && !text.contains('\n') {
        "\r"
    } else {
        text::newline_of(text)
    }
}

fn has_open_last_line(text: &str) -> bool {
    !text::without_bom(text).is_empty() && !text.ends_with(['\n', '\r'])
}

fn without_final_newline(text: &str) -> &str {
    let text = text.strip_suffix('\n').unwrap_or(text);
    text.strip_suffix('\r').unwrap_or(text)
}

/// `at` is the start of a line, or the end of the text. A file that had no final newline gains none.
pub fn insert_at(text: &str, at: usize, lines: &str) -> String {
    let newline = newline_of(text);
    let lines = lines.replace("\r\n", "\n").replace('\n', newline);
    let (head, tail) = text.split_at(at);
    if has_open_last_line(head) {
        format!("{head}{newline}{lines}{tail}")
    } else {
        format!("{head}{lines}{newline}{tail}")
    }
}

/// The start of the line after the last one before `end` that is not blank.
pub fn after_content(text: &str, end: usize) -> usize {
    let end_of_content = text[..end].trim_end().len();
    if text::without_bom(&text[..end_of_content]).is_empty() {
        return end_of_content;
    }
    let line_ending = regex!(r"\r\n|[\r\n]").find_at(text, end_of_content);
    line_ending.map_or(text.len(), |found| found.end())
}

/// A file that had no final newline gains none.
pub fn remove(text: &str, lines: Range<usize>) -> String {
    let (head, tail) = (&text[..lines.start], &text[lines.end..]);
    if tail.is_empty() && has_open_last_line(text) {
        without_final_newline(head).to_owned()
    } else {
        format!("{head}{tail}")
    }
}

/// The lines together with the blank one above them, unless that still sets off something below them.
pub fn with_spare_blank_line(text: &str, lines: Range<usize>) -> Range<usize> {
    let next_line = text[lines.end..].split(['\r', '\n']).next().unwrap_or_default();
    let needs_no_gap = regex!(r"^\s*(?:$|#|(?:[-*_] *){3,}$)").is_match(next_line);
    match line_above(text, lines.start) {
        Some(above) if needs_no_gap && text[above.clone()].trim().is_empty() => above.start..lines.end,
        _ => lines,
    }
}

/// With its line ending. `None` at the top of the file.
pub fn line_above(text: &str, line_start: usize) -> Option<Range<usize>> {
    let top = text.len() - text::without_bom(text).len();
    if line_start <= top {
        return None;
    }
    let previous_ending = without_final_newline(&text[..line_start]).rfind(['\r', '\n']);
    Some(previous_ending.map_or(top, |at| at + 1)..line_start)
}
