//! Words, and the tokens under which a file is found.
//!
//! A file has one token per distinct stem: `stem.` then a letter for the stem's BM25F weight in that
//! file, then `n` if a symbol's name holds it. So a search reads scores straight off the posting
//! lists, with no per-file lookup. Each symbol, and the file's own name, adds `=` and its words joined.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use foldhash::{HashMap, HashMapExt};
use rust_stemmers::{Algorithm, Stemmer};

use super::paths::{folder_of, stem_of};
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
fn split(text: &str, mut each: impl FnMut(Range<usize>)) {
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
        let is_acronym_before_a_word = at > start + 1 && continues(at);
        if is_acronym_before_a_word {
            // The last capital starts the next word.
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
    static STEMS: RefCell<HashMap<Box<str>, Rc<str>>> = RefCell::default();
}

pub fn stem(word: &str) -> Rc<str> {
    STEMS.with_borrow_mut(|stems| {
        if let Some(known) = stems.get(word) {
            return known.clone();
        }
        if stems.len() == MOST_CACHED_STEMS {
            stems.clear();
        }
        let stem: Rc<str> = Stemmer::create(Algorithm::English).stem(&word.to_lowercase()).into();
        stems.insert(word.into(), stem.clone());
        stem
    })
}

/// What a token says of its stem in one file.
#[derive(Debug, PartialEq)]
pub struct Presence {
    /// From 0 to 1.
    pub strength: f64,
    /// The name of the file, or of one of its symbols, holds it.
    pub is_in_name: bool,
}

pub fn presence_in(token: &str) -> Presence {
    let marks = token.rsplit_once('.').map_or(token, |(_, marks)| marks);
    let level = marks.bytes().next().map_or(0, |letter| letter.saturating_sub(b'a') + 1);
    Presence {
        strength: f64::from(level) / f64::from(LEVELS + 1.0),
        is_in_name: marks.len() > 1,
    }
}

/// How often each stem occurs in one file, with every occurrence weighted by its place.
struct Frequencies {
    stems: HashMap<Rc<str>, Frequency>,
    /// How much less a word counts for the length of the file.
    dilution: f32,
}

#[derive(Default)]
struct Frequency {
    weighted: f32,
    is_in_name: bool,
}

impl Frequencies {
    fn of_body(text: &str) -> Self {
        // Words are counted first, so that each is stemmed only once.
        let lower = text.to_ascii_lowercase();
        let mut counts: HashMap<&str, u32> = HashMap::with_capacity((text.len() / 24).min(4096));
        let mut length = 0.0;
        split(text, |range| {
            length += 1.0;
            if (2..=LONGEST_WORD).contains(&range.len()) {
                *counts.entry(&lower[range]).or_default() += 1;
            }
        });
        let dilution = 1.0 - B + B * length / TYPICAL_WORDS;
        let mut stems: HashMap<Rc<str>, Frequency> = HashMap::with_capacity(counts.len() + 16);
        for (word, count) in counts {
            stems.entry(stem(word)).or_default().weighted += count as f32 / dilution;
        }
        Self { stems, dilution }
    }

    fn add_text(&mut self, text: &str, weight: f32) {
        for word in words(text) {
            self.stems.entry(stem(&word)).or_default().weighted += weight;
        }
    }

    fn add_name(&mut self, name: &str, weight: f32) {
        for word in words(name) {
            let frequency = self.stems.entry(stem(&word)).or_default();
            frequency.weighted += weight;
            frequency.is_in_name = true;
        }
    }

    fn into_tokens(self, role: Role) -> String {
        let mut out = String::with_capacity(self.stems.len() * 10);
        for (stem, Frequency { weighted, is_in_name }) in self.stems {
            let strength = role.weight() as f32 * weighted / (weighted + K1);
            let level = (strength * LEVELS).round() as u8;
            out.push_str(&stem);
            out.extend(['.', char::from(b'a' + level)]);
            out.push_str(if is_in_name { "n " } else { " " });
        }
        out
    }
}

/// All of a file's tokens, separated by spaces.
pub fn tokens(path: &str, description: &str, text: &str, symbols: &[Symbol]) -> String {
    let mut names: Vec<&str> = symbols.iter().map(|symbol| symbol.name.as_str()).collect();
    names.sort_unstable();
    names.dedup();

    let mut frequencies = Frequencies::of_body(text);
    frequencies.add_name(stem_of(path), IN_FILE_NAME);
    frequencies.add_text(folder_of(path), IN_FOLDER);
    frequencies.add_text(description, IN_DESCRIPTION);
    let in_symbol_name = IN_SYMBOL_NAME / frequencies.dilution.sqrt();
    for name in &names {
        frequencies.add_name(name, in_symbol_name);
    }

    let mut out = frequencies.into_tokens(Role::of(path));
    for name in names.into_iter().chain([stem_of(path)]) {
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

    fn sorted_tokens(path: &str) -> Vec<String> {
        let tokens = tokens(path, "", "Refunds refunded", &[]);
        let mut tokens: Vec<String> = tokens.split_whitespace().map(str::to_owned).collect();
        tokens.sort();
        tokens
    }

    #[test]
    fn a_file_has_one_token_for_each_stem_and_one_for_its_name() {
        assert_eq!(
            sorted_tokens("src/Bills.rs"),
            ["=bills", "bill.tn", "refund.s", "src.l"]
        );
        assert_eq!(
            presence_in("bill.tn"),
            Presence {
                strength: 20.0 / 26.0,
                is_in_name: true
            }
        );
    }

    #[test]
    fn the_same_words_weigh_half_as_much_in_a_test() {
        assert_eq!(
            sorted_tokens("test/Bills.rs"),
            ["=bills", "bill.jn", "refund.j", "test.f"]
        );
    }
}
