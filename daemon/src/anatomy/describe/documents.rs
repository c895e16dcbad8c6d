//! Describing prose and JSON.

use indexmap::IndexMap;
use serde_json::value::RawValue;

const HEADING_MARKS: [char; 4] = ['#', '=', '*', ' '];
const MOST_KEYS_NAMED: usize = 6;

/// The top heading, or else the first line of text.
pub fn heading(lines: &[&str]) -> Option<String> {
    let body = without_front_matter(lines);
    let is_text = |line: &&str| {
        line.trim_start_matches(HEADING_MARKS)
            .starts_with(char::is_alphanumeric)
    };
    let line = marked_heading(body).or_else(|| body.iter().copied().find(is_text))?;
    // A file of one bare word is more often a password than a title.
    let is_alone = body.iter().filter(|line| !line.trim().is_empty()).count() == 1;
    if is_alone && line.is_ascii() && !line.trim().contains(' ') {
        return None;
    }
    let title = line.trim_matches(HEADING_MARKS);
    let before_badges = title.split_once(" [![").map_or(title, |(before, _)| before);
    Some(before_badges.to_owned())
}

fn without_front_matter<'a>(lines: &'a [&'a str]) -> &'a [&'a str] {
    if let ["---", rest @ ..] = lines
        && let Some(end) = rest.iter().position(|line| *line == "---")
    {
        return &rest[end + 1..];
    }
    lines
}

fn marked_heading<'a>(lines: &[&'a str]) -> Option<&'a str> {
    // Where headings are underlined, a `#` opens a comment in an example.
    if lines.iter().any(|line| line.starts_with("===")) {
        return None;
    }
    let outside_fences = lines.split(|line| line.starts_with("```")).step_by(2).flatten();
    outside_fences
        .copied()
        .find(|line| line.starts_with("# ") || line.starts_with("= "))
}

/// Never a value other than the description: a data file may hold secrets. `None` for anything but an object.
pub fn of_json(text: &str) -> Option<String> {
    let fields: IndexMap<String, &RawValue> = serde_json::from_str(text).ok()?;
    if let Some(value) = fields.get("description")
        && let Ok(stated) = serde_json::from_str::<String>(value.get())
        && !stated.is_empty()
    {
        return Some(stated);
    }
    if fields.is_empty() {
        return None;
    }
    let keys: Vec<&str> = fields.keys().take(MOST_KEYS_NAMED).map(String::as_str).collect();
    Some(format!("JSON with {}", keys.join(", ")))
}
