//! Words, and the tokens under which a file is found.
//!
//! A file has one token per distinct stem: `stem.` then a letter for the stem's BM25F weight in that
//! file, then `n` if a symbol's name holds it. So a search reads scores straight off the posting
//! lists, with no per-file lookup. Each symbol, and the file's own name, adds `=` and its words joined.

use std::cell::RefCell;

use foldhash::HashMap;
use rust_stemmers::{Algorithm, Stemmer};

use super::role::Role;
use crate::syntax::Symbol;

const LONGEST_WORD: usize = 40;
const LEVELS: f32 = 25.0;
/// BM25's constants. The typical length is fixed, so that a file's weights depend on no other file.
const K1: f32 = 2.0;
const B: f32 = 0.6;
const TYPICAL_WORDS: f32 = 600.0;
/// What one occurrence in each place counts as, beside one in the body of a typical file.
const IN_FILE_NAME: f32 = 6.0;
const IN_FOLDER: f32 = 1.5;
const IN_DESCRIPTION: f32 = 2.0;
const IN_SYMBOL_NAME: f32 = 1.0;
const MOST_CACHED_STEMS: usize = 100_000;

/// Calls `each` with the range of every word: `parseHTTPHeader` and `parse_http_header` both have three.
fn split(text: &str, mut each: impl FnMut(std::ops::Range<usize>)) {
    let bytes = text.as_bytes();
    // Punctuation, symbols and emoji outside ASCII start with one of these bytes.
    let is_foreign_letter =
        |at: usize| bytes[at] >= 0x80 && !matches!(bytes[text.floor_char_boundary(at)], 0xc2 | 0xe2 | 0xef | 0xf0);
    let continues = |at: usize| at < bytes.len() && (bytes[at].is_ascii_lowercase() || is_foreign_letter(at));
    let mut at = 0;
    while at < bytes.len() {
        let start = at;
        while at < bytes.len() && bytes[at].is_ascii_uppercase() {
            at += 1;
        }
        if at > start + 1 && continues(at) {
            at -= 1;
        } else {
            while continues(at) {
                at += 1;
            }
            while at < bytes.len() && bytes[at].is_ascii_digit() {
                at += 1;
            }
        }
        if at == start {
            at += 1;
        } else {
            each(start..at);
        }
    }
}

pub fn words(text: &str) -> Vec<String> {
    let mut words = Vec::new();
    split(text, |range| words.push(text[range].to_ascii_lowercase()));
    words
}

/// A name without its case and separators.
pub fn joined(name: &str) -> String {
    words(name).concat()
}

thread_local! {
    static STEMS: RefCell<HashMap<Box<str>, std::rc::Rc<str>>> = RefCell::default();
}

pub fn stem(word: &str) -> std::rc::Rc<str> {
    STEMS.with_borrow_mut(|stems| {
        if let Some(known) = stems.get(word) {
            return known.clone();
        }
        if stems.len() == MOST_CACHED_STEMS {
            stems.clear();
        }
        stems
            .entry(word.into())
            .or_insert(Stemmer::create(Algorithm::English).stem(&word.to_lowercase()).into())
            .clone()
    })
}

pub fn file_stem(path: &str) -> &str {
    let name = path.rsplit('/').next().unwrap_or(path);
    name.rsplit_once('.')
        .map_or(name, |(stem, _)| if stem.is_empty() { name } else { stem })
}

/// The weight in a posting's token, from 0 to 1, and whether a symbol's name holds the stem.
pub fn read_weight(token: &str) -> (f64, bool) {
    let marks = token.rsplit('.').next().unwrap_or_default().as_bytes();
    (
        marks.first().map_or(0.0, |level| {
            f64::from(level.saturating_sub(b'a') + 1) / f64::from(LEVELS + 1.0)
        }),
        marks.len() > 1,
    )
}

pub fn tokens(path: &str, description: &str, text: &str, symbols: &[Symbol]) -> String {
    let lower = text.to_ascii_lowercase();
    let mut counts: HashMap<&str, u32> =
        HashMap::with_capacity_and_hasher((text.len() / 24).min(4096), Default::default());
    let mut length = 0.0;
    split(text, |range| {
        length += 1.0;
        if (2..=LONGEST_WORD).contains(&range.len()) {
            *counts.entry(&lower[range]).or_default() += 1;
        }
    });
    let dilution = 1.0 - B + B * length / TYPICAL_WORDS;
    let mut stems: HashMap<_, (f32, bool)> = HashMap::with_capacity_and_hasher(counts.len() + 16, Default::default());
    for (word, count) in counts {
        stems.entry(stem(word)).or_default().0 += count as f32 / dilution;
    }
    let mut add = |text: &str, weight: f32, is_name: bool| {
        for word in words(text) {
            let entry = stems.entry(stem(&word)).or_default();
            *entry = (entry.0 + weight, entry.1 | is_name);
        }
    };
    add(file_stem(path), IN_FILE_NAME, true);
    add(path.rsplit_once('/').map_or("", |(folder, _)| folder), IN_FOLDER, false);
    add(description, IN_DESCRIPTION, false);
    let mut names: Vec<&str> = symbols.iter().map(|symbol| symbol.name.as_str()).collect();
    names.sort_unstable();
    names.dedup();
    names
        .iter()
        .for_each(|name| add(name, IN_SYMBOL_NAME / dilution.sqrt(), true));

    let role = Role::of(path).weight() as f32;
    let mut out = String::with_capacity(stems.len() * 10);
    for (stem, (frequency, is_name)) in stems {
        let level = (role * frequency / (frequency + K1) * LEVELS).round() as u8;
        out.push_str(&stem);
        out.extend(['.', char::from(b'a' + level)]);
        out.push_str(if is_name { "n " } else { " " });
    }
    for name in names.into_iter().chain([file_stem(path)]) {
        out.extend(["=", &joined(name), " "]);
    }
    out
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn identifiers_split_alike_in_every_style() {
        for name in ["parseHTTPHeader2", "parse_http_header2", "PARSE-HTTP—HEADER2"] {
            assert_eq!(words(name), ["parse", "http", "header2"]);
        }
        assert_eq!(words("größe ไทย🐺x"), ["größe", "ไทย", "x"]);
    }
}
