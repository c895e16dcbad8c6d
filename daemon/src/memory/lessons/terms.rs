//! The terms of prose, code or output, in any language.

use std::ops::Range;
use std::sync::LazyLock;

use foldhash::HashSet;

const LONGEST_TOKEN: usize = 80;
const SHORTEST_JOINED_NAME: usize = 8;
/// Words that agree this far are taken for one, which serves as a stemmer for any language.
const LONGEST_STEM: usize = 7;
const ENDINGS: [&str; 9] = ["ings", "ing", "ies", "ied", "ed", "es", "s", "ly", "y"];

/// Words that carry no meaning, in the languages that have spaces.
static EMPTY: LazyLock<HashSet<&str>> = LazyLock::new(|| include_str!("empty_words.txt").split_whitespace().collect());
/// Words that any programmer's day is full of.
static EVERYDAY: LazyLock<HashSet<Term>> = LazyLock::new(|| {
    let words = include_str!("everyday_words.txt").split_whitespace();
    words.map(|word| Term::of(Kind::Word, stem(word))).collect()
});

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Kind {
    /// A word's stem. `parseDate` has two.
    Word,
    /// A name of several words, whatever its case and separators.
    Name,
    /// Two tokens side by side on a line.
    Pair,
    /// Two neighbouring characters of a script that has no spaces.
    Characters,
    /// A whole token. It weighs nothing, and tells `eval` from the end of `literal_eval`.
    Token,
}

/// A hash of its kind and its letters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Term(u64);

impl Term {
    /// FNV-1a: most terms are a few bytes long.
    fn of(kind: Kind, letters: &str) -> Self {
        let mut hash = 0xcbf2_9ce4_8422_2325 ^ kind as u64;
        for byte in letters.bytes() {
            hash = (hash ^ u64::from(byte)).wrapping_mul(0x0100_0000_01b3);
        }
        Self(hash)
    }

    fn followed_by(self, next: Self) -> Self {
        Self(self.0.rotate_left(23) ^ next.0.wrapping_mul(0x9e37_79b9_7f4a_7c15))
    }
}

#[derive(Clone)]
pub struct Found {
    pub term: Term,
    pub kind: Kind,
    pub is_everyday: bool,
    pub bytes: Range<usize>,
}

pub fn of(text: &str) -> Vec<Found> {
    let mut all = Vec::new();
    each(text, |found| all.push(found));
    all
}

pub fn each(text: &str, take: impl FnMut(Found)) {
    let mut reader = Reader {
        text,
        take,
        previous: None,
        letters: String::with_capacity(LONGEST_TOKEN),
    };
    let mut at = 0;
    while let Some(first) = text[at..].chars().next() {
        let end = if is_unspaced(first) {
            reader.unspaced_run(at)
        } else if is_in_token(first) {
            reader.token(at)
        } else {
            reader.previous.take_if(|_| first == '\n');
            at + first.len_utf8()
        };
        at = end;
    }
}

/// Chinese, Japanese, Korean and Thai.
fn is_unspaced(c: char) -> bool {
    matches!(c, '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}' | '\u{ac00}'..='\u{d7af}' | '\u{0e01}'..='\u{0e4e}')
}

fn is_in_token(c: char) -> bool {
    c == '_' || c.is_alphanumeric() && !is_unspaced(c)
}

/// `word` is in lower case.
fn stem(word: &str) -> &str {
    let without = |ending: &&str| {
        word.strip_suffix(*ending)
            .filter(|rest| rest.len() >= 3 && !word.ends_with("ss"))
    };
    let mut stem = ENDINGS.iter().find_map(without).unwrap_or(word);
    if stem.len() > 3 {
        stem = stem.strip_suffix('e').unwrap_or(stem);
    }
    if let [_, _, .., one, other] = stem.as_bytes()
        && one == other
        && one.is_ascii_alphabetic()
    {
        stem = &stem[..stem.len() - 1];
    }
    &stem[..stem.ceil_char_boundary(LONGEST_STEM.min(stem.len()))]
}

fn name_of(letters: &str) -> Term {
    Term::of(Kind::Name, letters.strip_suffix('s').unwrap_or(letters))
}

/// The length of the word that the token starts with: `parse` of `parseURLs`, then `URLs`.
fn first_word_length(token: &str) -> usize {
    let capitals = token.len() - token.trim_start_matches(|c: char| c.is_ascii_uppercase()).len();
    let is_small = |c: char| c.is_alphabetic() && !c.is_ascii_uppercase();
    let after_small = token[capitals..].trim_start_matches(is_small);
    let small_letters = &token[capitals..token.len() - after_small.len()];
    if capitals > 1 && !small_letters.is_empty() && small_letters != "s" {
        return capitals - 1;
    }
    token.len() - after_small.trim_start_matches(char::is_numeric).len()
}

/// A token, as far as a pair needs it.
#[derive(Clone, Copy)]
struct Neighbour {
    term: Term,
    start: usize,
    length: usize,
    is_empty: bool,
    is_everyday: bool,
}

struct Reader<'a, F> {
    text: &'a str,
    take: F,
    previous: Option<Neighbour>,
    /// The current token's words, in lower case and joined.
    letters: String,
}

impl<F: FnMut(Found)> Reader<'_, F> {
    fn give(&mut self, kind: Kind, term: Term, is_everyday: bool, bytes: Range<usize>) {
        (self.take)(Found {
            term,
            kind,
            is_everyday,
            bytes,
        });
    }

    /// Returns its end.
    fn unspaced_run(&mut self, start: usize) -> usize {
        self.previous = None;
        let run = self.text[start..].split(|c| !is_unspaced(c)).next().unwrap_or_default();
        for ((first, _), (second, character)) in run.char_indices().zip(run.char_indices().skip(1)) {
            let end = second + character.len_utf8();
            let term = Term::of(Kind::Characters, &run[first..end]);
            self.give(Kind::Characters, term, false, start + first..start + end);
        }
        start + run.len()
    }

    /// Returns its end.
    fn token(&mut self, start: usize) -> usize {
        let run = self.text[start..].split(|c| !is_in_token(c) && c != '-').next();
        let run = run.unwrap_or_default();
        let bytes = start..start + run.trim_end_matches('-').len();
        if bytes.len() <= LONGEST_TOKEN {
            let token = self.words(bytes.clone());
            self.give(Kind::Token, token.term, token.is_everyday, bytes.clone());
            if let Some(previous) = self.previous.replace(token)
                && !(previous.is_empty && token.is_empty)
                && previous.length + token.length > 3
            {
                let is_everyday = previous.is_empty || token.is_empty || previous.is_everyday && token.is_everyday;
                let pair = previous.term.followed_by(token.term);
                self.give(Kind::Pair, pair, is_everyday, previous.start..bytes.end);
            }
        }
        start + run.len()
    }

    /// Gives the token's words, and its name if it has several.
    fn words(&mut self, bytes: Range<usize>) -> Neighbour {
        self.letters.clear();
        let (mut words, mut is_empty, mut is_everyday) = (0, true, true);
        let mut at = bytes.start;
        while at < bytes.end {
            let length = first_word_length(&self.text[at..bytes.end]);
            if length == 0 {
                at = self.text.ceil_char_boundary(at + 1);
                continue;
            }
            let word_start = self.letters.len();
            let written = &self.text[at..at + length];
            if written.is_ascii() {
                self.letters.push_str(written);
                self.letters[word_start..].make_ascii_lowercase();
            } else {
                self.letters += &written.to_lowercase();
            }
            let word = &self.letters[word_start..];
            words += 1;
            is_empty = EMPTY.contains(word);
            let is_small_number = word.len() < 3 && word.starts_with(char::is_numeric);
            if !is_empty && word.len() > 1 && !is_small_number {
                let term = Term::of(Kind::Word, stem(word));
                is_everyday = EVERYDAY.contains(&term);
                self.give(Kind::Word, term, is_everyday, at..at + length);
            }
            at += length;
        }
        let is_name = words > 1;
        if is_name {
            self.give(Kind::Name, name_of(&self.letters), false, bytes.clone());
        } else if self.letters.len() >= SHORTEST_JOINED_NAME {
            // People type "websockets" for `WebSocket`.
            self.give(Kind::Token, name_of(&self.letters), is_everyday, bytes.clone());
        }
        Neighbour {
            term: Term::of(Kind::Token, if is_name { &self.letters } else { stem(&self.letters) }),
            start: bytes.start,
            length: self.letters.len(),
            is_empty: is_empty && !is_name,
            is_everyday: is_everyday && !is_name,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn written(text: &str, kind: Kind) -> Vec<&str> {
        let found = of(text).into_iter().filter(|found| found.kind == kind);
        found.map(|found| &text[found.bytes]).collect()
    }

    #[test]
    fn a_name_gives_its_words_and_itself_in_any_style() {
        assert_eq!(
            written("parseHTTPBody of URLs2", Kind::Word),
            ["parse", "HTTP", "Body", "URLs2"]
        );
        let name = |text| {
            of(text)
                .into_iter()
                .find(|found| found.kind == Kind::Name)
                .unwrap()
                .term
        };
        assert_eq!([name("--dry-run"), name("DRY_RUN")], [name("dryRun"); 2]);
    }

    #[test]
    fn forms_of_a_word_share_a_stem() {
        for [one, other] in [["caches", "cached"], ["running", "run"], ["retries", "retry"]] {
            assert_eq!(stem(one), stem(other));
        }
    }

    #[test]
    fn pairs_end_with_their_line_and_unspaced_text_is_read_in_twos() {
        assert_eq!(written("git stash\npop it, or so", Kind::Pair), ["git stash", "pop it"]);
        assert_eq!(written("用连接池pool", Kind::Characters), ["用连", "连接", "接池"]);
    }
}
