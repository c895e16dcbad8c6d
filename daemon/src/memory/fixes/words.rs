//! The words of a line of output, without what differs from run to run: paths, line numbers, addresses and times.

use std::borrow::Cow;
use std::hash::BuildHasher;

use crate::text::regex;

/// A word's hash.
pub type Word = u64;

const LONGEST_LINE: usize = 1000;
/// A number after one of these names the error. Any other is an amount, which varies.
const BEFORE_CODES: &[&str] = &[
    "status", "code", "http", "error", "errno", "exit", "signal", "sqlstate", "returned", "version",
];
/// Stands where something that varies was taken out.
pub const GAP: &str = "\u{1}";

pub fn hash(text: &str) -> Word {
    foldhash::fast::FixedState::default().hash_one(text)
}

/// What stands between a word and the one before it.
#[derive(Clone, Copy, PartialEq)]
pub enum Joint {
    Space,
    Punctuation,
    /// Something that varies was taken out here.
    Gap,
}

pub struct Token {
    /// In lower case.
    pub text: String,
    pub is_amount: bool,
    pub joint: Joint,
}

pub fn of_line(line: &str) -> Vec<Token> {
    let line = &line[..line.floor_char_boundary(LONGEST_LINE)];
    let without_colours = regex!(r"\x1b\[[0-9;]*[A-Za-z]").replace_all(line, "");
    let spaced = with_spaces(&without_colours);
    let line = varying().replace_all(&spaced, GAP);

    let mut tokens: Vec<Token> = Vec::new();
    let mut joint = Joint::Gap;
    let mut previous_end = 0;
    for piece in regex!(r"[[:word:]@~$./\\:+\-[^\x00-\x7f‘’“”]]+(?:\([0-9,]+\))?").find_iter(&line) {
        let between = &line[previous_end..piece.start()];
        previous_end = piece.end();
        if between.contains(GAP) {
            joint = Joint::Gap;
        } else if joint == Joint::Space && (between.contains([',', ';']) || between.contains(" (")) {
            joint = Joint::Punctuation;
        }
        let Some(text) = stable_part(piece.as_str(), between) else {
            joint = Joint::Gap;
            continue;
        };
        if text.contains(char::is_alphanumeric) {
            let is_number = !text.contains(char::is_alphabetic);
            let is_code = is_number && tokens.last().is_some_and(|last| BEFORE_CODES.contains(&&*last.text));
            tokens.push(Token {
                text: text.to_lowercase(),
                is_amount: is_number && !is_code,
                joint,
            });
            joint = Joint::Space;
        }
        if joint == Joint::Space && piece.as_str().ends_with(['.', ':']) {
            joint = Joint::Punctuation;
        }
    }
    tokens
}

/// Thai, Chinese and Japanese, which put no spaces between words.
pub fn is_unspaced(letter: char) -> bool {
    matches!(letter, '\u{e00}'..='\u{eff}' | '\u{3040}'..='\u{30ff}' | '\u{3400}'..='\u{9fff}')
}

/// Each letter of such a script then counts as a word.
fn with_spaces(line: &str) -> Cow<'_, str> {
    if line.is_ascii() {
        return line.into();
    }
    let mut spaced = String::new();
    for letter in line.chars() {
        match letter {
            '，' | '。' | '：' | '；' | '、' | '（' | '）' | '！' => spaced += ", ",
            letter if is_unspaced(letter) => spaced.extend([' ', letter, ' ']),
            letter => spaced.push(letter),
        }
    }
    spaced.into()
}

fn varying() -> &'static regex::Regex {
    regex!(
        r"(?x-u)
        # A date, with any time, and a time alone
          \b\d{4}[-/]\d\d[-/]\d\d(?:[T\x20]\d\d:\d\d[\d:.,]*(?:Z|\x20?[+-]\d\d:?\d\d|\x20UTC)?)?
        | \b\d\d?:\d\d:\d\d[\d.,]*
        # An address in memory, and a UUID
        | \b0x[0-9a-fA-F]+
        | \b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}
        # A duration or a size
        | \b\d[\d.]*\x20?(?:[mun]?s|m\d[\d.]*s|sec|seconds?|milliseconds?|minutes?|[kKMGT]i?B|bytes)\b
        # A host with any port, and a version
        | (?:\b\d{1,3}(?:\.\d{1,3}){3}|\blocalhost|\[::1?\]|::1?)(?::\d+)?\b
        | \bv\d+(?:\.\d+)+
        # A numbered place, process or port
        | (?i:(?:[\w./-]+sh:\x20)?\b(?:on\x20|at\x20)?
              (?:lines?|col|column|char|position|offset|pid|port|goroutine)[\x20:=]+\d+)
        # The id of a request, a thread or a pod
        | (?i:\b(?:request|trace|correlation)[\x20_-]?id[\x20:=]+[\w-]+)
        | thread\x20'[\w:<>-]+'(?:\x20\(\d+\))?
        | -[0-9a-f]{8,10}-[0-9a-z]{5}\b"
    )
}

/// `None` for a location or an id. `before` is what stands between the piece and the one before it.
fn stable_part<'a>(piece: &'a str, before: &str) -> Option<&'a str> {
    let line_number = regex!(r"(?::[0-9]+)+(?::in)?:?$|\([0-9,]+\)$").find(piece);
    let unnumbered = &piece[..line_number.map_or(piece.len(), |found| found.start())];
    let bare = unnumbered.trim_end_matches(['.', ':']).trim_start_matches(':');
    if is_id(bare) {
        return None;
    }

    let is_rooted = bare.starts_with(['/', '.', '~', '\\']) || bare.get(1..3) == Some(":\\");
    let is_quoted = before.ends_with(['\'', '"', '`', '‘', '“']);
    if is_quoted && line_number.is_none() {
        // In quotes, a path is what the error is about; its folder still varies.
        return if is_rooted {
            bare.rsplit(['/', '\\']).next()
        } else {
            Some(bare)
        };
    }

    let has_folder = bare.contains(['/', '\\']);
    let is_source_location = (line_number.is_some() || has_folder) && is_source_file(bare);
    if is_source_location || is_rooted && has_folder {
        return None;
    }
    if is_error_class(bare) {
        // People leave out the package of an error's class.
        return bare.rsplit(['.', ':', '\\']).next();
    }
    Some(bare)
}

fn is_id(word: &str) -> bool {
    word.len() >= 7 && word.bytes().all(|byte| byte.is_ascii_hexdigit()) && word.contains(|c: char| c.is_ascii_digit())
}

fn is_source_file(word: &str) -> bool {
    regex!(r"\.(?:[cm]?[jt]sx?|py|go|rs|java|kt|rb|php|cs|cpp|cc|[cho]|sh|sql|vue|swift|exs?)$").is_match(word)
}

pub fn is_error_class(word: &str) -> bool {
    word.ends_with("Error") || word.ends_with("Exception")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn stable(line: &str) -> String {
        let tokens = of_line(line).into_iter().filter(|token| !token.is_amount);
        tokens.map(|token| token.text).collect::<Vec<_>>().join(" ")
    }

    #[test]
    fn what_varies_between_runs_is_taken_out() {
        let line = "2026-01-02T10:00:00Z \x1b[31msrc/a.ts:12:3\x1b[0m refused 127.0.0.1:80 after 3 tries in 1.5s at 0x7f a1b2c3d";
        assert_eq!(stable(line), "refused after tries in at");
    }

    #[test]
    fn a_code_a_quoted_files_name_and_an_errors_class_stay() {
        assert_eq!(
            stable("java.io.IOException: status 404 for '/tmp/x/rates.csv'"),
            "ioexception status 404 for rates.csv"
        );
    }
}
