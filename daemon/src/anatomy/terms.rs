//! Words, and the tokens under which a file is found.
//!
//! A file has one token per distinct stem: `stem.` then a letter for the stem's BM25F weight in that
//! file, then `n` if a symbol's name holds it. So a search reads scores straight off the posting
//! lists, with no per-file lookup. Each symbol, and the file's own name, adds `=` and its words joined.
//! A parameter adds `=.` and the same.

use std::cell::RefCell;
use std::ops::Range;
use std::rc::Rc;

use foldhash::{HashMap, HashMapExt, HashSet};

use super::index::Symbol;
use super::paths::{folder_of, stem_of};
use super::role::Role;
use super::splitting::split;
use super::vocabulary::{StemId, Vocabulary};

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

pub fn words(text: &str) -> Vec<String> {
    let mut words = Vec::new();
    split(text, |range| words.push(text[range].to_ascii_lowercase()));
    words
}

/// A name without its case and separators.
pub fn joined(name: &str) -> String {
    let mut joined = String::with_capacity(name.len());
    split(name, |range| joined.push_str(&name[range]));
    joined.make_ascii_lowercase();
    joined
}

thread_local! {
    static VOCABULARY: RefCell<Vocabulary> = RefCell::default();
}

pub fn stem(word: &str) -> Rc<str> {
    VOCABULARY.with_borrow_mut(|vocabulary| {
        vocabulary.forget_if_full();
        let id = vocabulary.stem_id(word, 0..word.len());
        vocabulary.stem(id).clone()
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
struct Frequencies<'a> {
    vocabulary: &'a mut Vocabulary,
    stems: HashMap<StemId, Frequency>,
    /// How much less a word counts for the length of the file.
    dilution: f32,
}

#[derive(Default)]
struct Frequency {
    weighted: f32,
    is_in_name: bool,
}

impl<'a> Frequencies<'a> {
    fn of_body(vocabulary: &'a mut Vocabulary, text: &str) -> Self {
        let mut length = 0;
        split(text, |range| {
            length += 1;
            if (2..=LONGEST_WORD).contains(&range.len()) {
                vocabulary.count(text, range);
            }
        });
        let dilution = 1.0 - B + B * length as f32 / TYPICAL_WORDS;
        let counts = vocabulary.take_counts();
        let mut stems: HashMap<StemId, Frequency> = HashMap::with_capacity(counts.len() + 16);
        for (stem, count) in counts {
            stems.entry(stem).or_default().weighted = count as f32 / dilution;
        }
        Self {
            vocabulary,
            stems,
            dilution,
        }
    }

    fn add_text(&mut self, text: &str, weight: f32) {
        split(text, |word| self.of_word(text, word).weighted += weight);
    }

    fn add_name(&mut self, name: &str, weight: f32) {
        split(name, |word| {
            let frequency = self.of_word(name, word);
            frequency.weighted += weight;
            frequency.is_in_name = true;
        });
    }

    fn of_word(&mut self, text: &str, word: Range<usize>) -> &mut Frequency {
        self.stems.entry(self.vocabulary.stem_id(text, word)).or_default()
    }

    fn into_tokens(self, role: Role) -> String {
        let mut out = String::with_capacity(self.stems.len() * 12);
        for (stem, Frequency { weighted, is_in_name }) in self.stems {
            let strength = role.weight() as f32 * weighted / (weighted + K1);
            let level = (strength * LEVELS).round() as u8;
            out.push_str(self.vocabulary.stem(stem));
            out.push('.');
            out.push(char::from(b'a' + level));
            if is_in_name {
                out.push('n');
            }
            out.push(' ');
        }
        out
    }
}

/// All of a file's tokens, separated by spaces.
pub fn tokens(path: &str, description: &str, text: &str, symbols: &[Symbol]) -> String {
    let mut names: Vec<&str> = symbols.iter().map(|symbol| symbol.name.as_str()).collect();
    names.sort_unstable();
    names.dedup();

    let mut out = VOCABULARY.with_borrow_mut(|vocabulary| {
        vocabulary.forget_if_full();
        let mut frequencies = Frequencies::of_body(vocabulary, text);
        frequencies.add_name(stem_of(path), IN_FILE_NAME);
        frequencies.add_text(folder_of(path), IN_FOLDER);
        frequencies.add_text(description, IN_DESCRIPTION);
        let in_symbol_name = IN_SYMBOL_NAME / frequencies.dilution.sqrt();
        for name in &names {
            frequencies.add_name(name, in_symbol_name);
        }
        frequencies.into_tokens(Role::of(path))
    });
    // A method that is written apart from its type is found through the type's name too.
    let apart = symbols.iter().filter(|symbol| is_apart_from_its_owner(symbol, symbols));
    let mut owners: Vec<&str> = apart.filter_map(|symbol| symbol.owner.rsplit(':').next()).collect();
    owners.dedup();
    for name in names.into_iter().chain(owners).chain([stem_of(path)]) {
        out.extend(["=", &joined(name), " "]);
    }
    let parameters: HashSet<&str> = symbols.iter().flat_map(Symbol::parameter_names).collect();
    for name in parameters {
        out.extend(["=.", &joined(name), " "]);
    }
    out
}

fn is_apart_from_its_owner(symbol: &Symbol, symbols: &[Symbol]) -> bool {
    let holder = symbol.parent.and_then(|parent| symbols.get(parent.0 as usize));
    !symbol.owner.is_empty() && holder.is_none_or(|holder| holder.name != symbol.owner)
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
