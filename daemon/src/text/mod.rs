//! Small facts about text that every capability needs.

pub mod commented_json;
mod figures;
pub mod json;
pub mod logfile;
pub mod marked;
pub mod merging;
pub mod secrets;
pub mod sentences;
pub mod spelling;

use std::borrow::Cow;

use sha2::{Digest, Sha256};

pub use figures::*;

pub const CHARS_PER_CODE_TOKEN: f64 = 3.5;

/// An estimate, for code and shell output.
pub fn tokens(text: &str) -> i64 {
    (text.chars().count() as f64 / CHARS_PER_CODE_TOKEN).ceil() as i64
}

/// As `split('\n')`, but several times as fast on the long results of the hook path.
pub fn split_lines(text: &str) -> impl Iterator<Item = &str> {
    let ends = memchr::memchr_iter(b'\n', text.as_bytes()).chain([text.len()]);
    let mut start = 0;
    ends.map(move |end| {
        let line = &text[start..end];
        start = end + 1;
        line
    })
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
    if number == 1 {
        return format!("1 {noun}");
    }
    if let Some(stem) = noun.strip_suffix("ry") {
        return format!("{number} {stem}ries");
    }
    let ending = if noun.ends_with("ch") || noun.ends_with('x') {
        "es"
    } else {
        "s"
    };
    format!("{number} {noun}{ending}")
}

/// A pattern that is compiled on first use, and then stays in memory. Each Unicode `\w` in it takes a few hundred KB,
/// so use `(?-u)` or `[0-9]` where a program's ASCII is meant.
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
    let has_line_starting = |marker| text.lines().any(|line| line.starts_with(marker));
    has_line_starting("<<<<<<< ") && has_line_starting(">>>>>>> ")
}

/// `text`, which has plain newlines, with those that `model` uses.
pub fn with_line_endings_of(model: Option<&str>, text: &str) -> String {
    text.replace('\n', newline_of(model.unwrap_or_default()))
}

/// The text's line ending.
pub fn newline_of(text: &str) -> &'static str {
    if text.contains("\r\n") { "\r\n" } else { "\n" }
}

/// Adds lines after the last one before byte `end` that is not blank, in the text's own line ending.
pub fn insert_lines(text: &str, end: usize, lines: &str) -> String {
    let end_of_content = text[..end].trim_end().len();
    let (head, tail) = match text[end_of_content..].find('\n') {
        Some(offset) => text.split_at(end_of_content + offset + 1),
        None => (text, ""),
    };
    let newline = newline_of(text);
    let is_line_open = !head.is_empty() && !head.ends_with('\n');
    let opening = if is_line_open { newline } else { "" };
    format!("{head}{opening}{}{newline}{tail}", lines.replace('\n', newline))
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

/// Bytes that are still free for whole lines or items, each with a separator counted after it.
pub struct Room {
    pub bytes: usize,
}

impl Room {
    /// Uses up the item's room, if it fits.
    pub fn take(&mut self, item: &str) -> bool {
        let fits = item.len() < self.bytes;
        if fits {
            self.bytes -= item.len() + 1;
        }
        fits
    }
}

/// Those of the lines that fit in `bytes`, each whole, with a newline counted after it.
pub fn fitting(lines: impl Iterator<Item = String>, bytes: usize) -> impl Iterator<Item = String> {
    let mut room = Room { bytes };
    lines.filter(move |line| room.take(line))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn clipping_counts_characters() {
        assert_eq!(clip("ไทย🐺ไทย", 5), "ไทย🐺…");
        assert_eq!(clip("ไทย🐺", 4), "ไทย🐺");
    }

    #[test]
    fn lines_are_split_as_by_the_standard_library() {
        for text in ["", "\n", "a", "a\n\nไทย\n"] {
            assert!(split_lines(text).eq(text.split('\n')), "{text:?}");
        }
    }

    #[test]
    fn counted_nouns_take_their_plural() {
        let counted = [count(1, "entry"), count(2, "entry"), count(0, "fix"), count(2, "file")];
        assert_eq!(counted, ["1 entry", "2 entries", "0 fixes", "2 files"]);
    }

    #[test]
    fn inserted_lines_come_before_blank_ones_and_close_an_open_line() {
        assert_eq!(insert_lines("a\r\n\r\nz", 5, "b\nc"), "a\r\nb\r\nc\r\n\r\nz");
        assert_eq!(insert_lines("a", 1, "b"), "a\nb\n");
        assert_eq!(insert_lines("", 0, "b"), "b\n");
    }

    #[test]
    fn a_line_that_does_not_fit_leaves_its_room_to_later_ones() {
        let lines = ["ab", "long", "c", "d"].map(str::to_owned);
        assert_eq!(fitting(lines.into_iter(), 6).collect::<Vec<_>>(), ["ab", "c"]);
    }
}
