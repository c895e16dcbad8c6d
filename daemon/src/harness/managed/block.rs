//! A marked run of lines in a text file.

use std::ops::Range;

pub struct Markers {
    begin: String,
    end: String,
}

/// The line that is ignored is its own end marker.
pub fn ignore_markers(line: &str) -> Markers {
    Markers { begin: format!("# wolfd keeps {line} local"), end: format!("\n{line}") }
}

fn find(text: &str, markers: &Markers) -> Option<Range<usize>> {
    let start = text.find(&markers.begin)?;
    let body = start + markers.begin.len();
    Some(start..body + text[body..].find(&markers.end)? + markers.end.len())
}

pub fn put_in(text: &str, markers: &Markers, body: &str) -> String {
    let newline = if text.contains("\r\n") { "\r\n" } else { "\n" };
    let mut block = format!("{}\n{}", markers.begin, body.trim_end());
    if !block.ends_with(&markers.end) {
        block = format!("{block}\n{}", markers.end);
    }
    let block = block.replace('\n', newline);
    match find(text, markers) {
        Some(old) => format!("{}{block}{}", &text[..old.start], &text[old.end..]),
        None if text.is_empty() || text.ends_with('\n') => format!("{text}{block}{newline}"),
        None => format!("{text}{newline}{block}{newline}"),
    }
}

pub fn take_out(text: &str, markers: &Markers) -> String {
    let Some(block) = find(text, markers) else { return text.to_owned() };
    let rest = &text[block.end..];
    format!("{}{}", &text[..block.start], rest.strip_prefix("\r\n").or_else(|| rest.strip_prefix('\n')).unwrap_or(rest))
}
