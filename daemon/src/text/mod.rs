//! Small facts about text that every capability needs.

pub mod json;
pub mod logfile;
pub mod marked;
pub mod secrets;

use std::borrow::Cow;

use sha2::{Digest, Sha256};

pub const CHARS_PER_CODE_TOKEN: f64 = 3.5;

/// An estimate, for code and shell output.
pub fn tokens(text: &str) -> i64 {
    (text.chars().count() as f64 / CHARS_PER_CODE_TOKEN).ceil() as i64
}

/// As `split('\n')`, but several times as fast on the long results of the hook path.
pub fn split_lines(text: &str) -> impl Iterator<Item = &str> {
    let ends = memchr::memchr_iter(b'\n', text.as_bytes()).chain([text.len()]);
    ends.scan(0, move |start, end| Some(&text[std::mem::replace(start, end + 1)..end]))
}

/// The first 16 digits of SHA-256, as in OpenWolf's files.
pub fn short_hash(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(&Sha256::digest(bytes)[..8])
}

/// At most `limit` characters, the last of them `…` if something was cut.
pub fn clip(text: &str, limit: usize) -> Cow<'_, str> {
    let mut cuts = text.char_indices().skip(limit.saturating_sub(1));
    match (cuts.next(), cuts.next()) {
        (Some((cut, _)), Some(_)) => format!("{}…", &text[..cut]).into(),
        _ => text.into(),
    }
}

pub fn one_line(text: &str) -> String {
    text.split(|c: char| c.is_whitespace() || c.is_control())
        .filter(|word| !word.is_empty())
        .collect::<Vec<_>>()
        .join(" ")
}

pub fn without_bom(text: &str) -> &str {
    text.trim_start_matches('\u{feff}')
}

/// A file whose lines end in a carriage return alone, with newlines in their place. No offset moves.
pub fn without_lone_returns(text: &str) -> Cow<'_, str> {
    if text.matches('\r').count() > text.matches('\n').count() {
        text.replace("\r\n", " \n").replace('\r', "\n").into()
    } else {
        text.into()
    }
}

/// "1 file", "2 files", "2 matches".
pub fn count(number: usize, noun: &str) -> String {
    match (number, noun.strip_suffix("ry")) {
        (1, _) => format!("1 {noun}"),
        (_, Some(stem)) => format!("{number} {stem}ries"),
        _ if noun.ends_with("ch") || noun.ends_with('x') => format!("{number} {noun}es"),
        _ => format!("{number} {noun}s"),
    }
}

/// A pattern that is compiled on first use.
macro_rules! regex {
    ($pattern:expr) => {{
        static COMPILED: std::sync::LazyLock<regex::Regex> =
            std::sync::LazyLock::new(|| regex::Regex::new($pattern).expect("the pattern is valid"));
        &*COMPILED
    }};
}
pub(crate) use regex;

pub fn sha256(bytes: impl AsRef<[u8]>) -> String {
    hex::encode(Sha256::digest(bytes))
}

pub fn has_conflict_markers(text: &str) -> bool {
    ["<<<<<<< ", ">>>>>>> "]
        .iter()
        .all(|marker| text.lines().any(|line| line.starts_with(marker)))
}

/// `text`, which has plain newlines, with those that `model` uses.
pub fn with_line_endings_of(model: Option<&str>, text: &str) -> String {
    text.replace('\n', newline_of(model.unwrap_or_default()))
}

/// The text's line ending.
pub fn newline_of(text: &str) -> &'static str {
    if text.contains("\r\n") { "\r\n" } else { "\n" }
}

/// Adds lines after the one that holds byte `end - 1`, in the text's own line ending.
pub fn insert_lines(text: &str, end: usize, lines: &str) -> String {
    let (before, newline) = (text[..end].trim_end(), newline_of(text));
    let at = text[before.len()..]
        .find('\n')
        .map_or(text.len(), |offset| before.len() + offset + 1);
    let opening = if at == 0 || text[..at].ends_with('\n') {
        ""
    } else {
        newline
    };
    format!(
        "{}{opening}{}{newline}{}",
        &text[..at],
        lines.replace('\n', newline),
        &text[at..]
    )
}

/// Lower-case letters and digits only, for comparing headings.
pub fn letters(text: &str) -> String {
    text.chars()
        .filter(|c| c.is_alphanumeric())
        .flat_map(char::to_lowercase)
        .collect()
}

/// An estimate, for prose.
pub fn prose_tokens(text: &str) -> usize {
    text.chars().count().div_ceil(4)
}

/// Those of the lines that fit in `bytes`, each whole, with a newline counted after it.
pub fn fitting(lines: impl Iterator<Item = String>, mut bytes: usize) -> impl Iterator<Item = String> {
    lines.filter(move |line| bytes.checked_sub(line.len() + 1).map(|left| bytes = left).is_some())
}

/// Whether `word` is one of a list that is separated by spaces.
pub fn is_listed(list: &str, word: &str) -> bool {
    list.split_ascii_whitespace().any(|listed| listed == word)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn clipping_counts_characters() {
        assert_eq!(clip("ไทย🐺ไทย", 5), "ไทย🐺…");
        assert_eq!(clip("ไทย🐺", 4), "ไทย🐺");
    }
}
