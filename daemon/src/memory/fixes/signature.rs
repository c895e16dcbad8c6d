//! Recognising a recorded error in a command's output.

use std::collections::HashSet;

use super::excerpts;
use super::words::{self, Joint, Token, Word};
use crate::text::regex;

/// Of a longer output, this many lines at each end are read.
const END_LINES: usize = 300;
const MOST_RECORDED_LINES: usize = 6;
const SHORTEST_PHRASE: usize = 3;
/// The phrases of one recorded line must lie within this many printed lines.
const NEIGHBOURHOOD: usize = 4;
const SHORTEST_OVERLAP: usize = 5;
const SMALLEST_OVERLAP_PERCENT: usize = 70;
/// These alone identify no error.
#[rustfmt::skip]
const GENERIC: &[&str] = &[
    "error", "errors", "err", "failed", "fail", "failure", "fatal", "exception", "warning", "exit", "exited", "code",
    "status", "command", "not", "found", "no", "such", "file", "or", "directory", "permission", "denied", "test",
    "tests", "build", "the", "a", "an", "to", "be", "is", "was", "with", "in", "of", "on", "at", "for", "but", "got",
    "expected", "received", "actual", "equal", "assertionerror", "assertion", "assert", "true", "false", "unknown",
    "unexpected", "invalid", "timeout", "timed", "out", "npm", "process", "occurred", "e", "typeerror", "valueerror",
    "keyerror", "syntaxerror", "runtimeerror", "something", "went", "wrong",
    "错", "误", "失", "败", "敗", "异", "常", "エ", "ラ", "ー",
];

/// A run of words that must be printed whole.
type Phrase = Vec<Word>;
type PrintedLine = Vec<Word>;

/// A failure's output.
pub struct Output {
    with_amounts: Vec<PrintedLine>,
    without_amounts: Vec<PrintedLine>,
}

impl Output {
    pub fn of(text: &str) -> Self {
        let lines: Vec<&str> = text.lines().collect();
        let mut output = Self {
            with_amounts: Vec::new(),
            without_amounts: Vec::new(),
        };
        for (at, line) in lines.iter().enumerate() {
            if at >= END_LINES && at + END_LINES < lines.len() {
                continue;
            }
            let tokens = words::of_line(line);
            if !tokens.is_empty() {
                output.with_amounts.push(with_amounts(&tokens));
                output.without_amounts.push(without_amounts(&tokens));
            }
        }
        output
    }

    /// Each once.
    pub fn words(&self) -> impl Iterator<Item = Word> {
        let distinct: HashSet<Word> = self.with_amounts.iter().flatten().copied().collect();
        distinct.into_iter()
    }
}

/// A recorded error.
pub struct Signature {
    /// Each line as its phrases.
    lines: Vec<Vec<Phrase>>,
    /// Its words are all generic, so only its numbers tell it from other errors.
    needs_amounts: bool,
    /// The words that tell it from other errors.
    anchors: Vec<Word>,
}

impl Signature {
    /// Of the message, and of each part of it that may be printed by itself.
    pub fn all_of(message: &str) -> Vec<Self> {
        let excerpts = excerpts::of(message);
        excerpts.iter().filter_map(|excerpt| Self::of(excerpt)).collect()
    }

    /// `None` for a message too vague to be recognised.
    pub fn of(message: &str) -> Option<Self> {
        let lines = recorded_lines(message);
        let telling = distinct_words(&lines, is_telling);
        if telling.is_empty() {
            return Self::by_amounts(&lines);
        }
        let mut lines: Vec<Vec<Phrase>> = lines.iter().map(|line| phrases(line)).collect();
        lines.retain(|phrases| !phrases.is_empty());
        let word_count: usize = lines.iter().flatten().map(Vec::len).sum();
        let is_one_short_word = word_count <= 1 && message.trim().len() <= 7;
        if is_one_short_word {
            return None;
        }
        Some(Self {
            lines,
            needs_amounts: false,
            anchors: telling,
        })
    }

    /// As in "expected 41, got 42".
    fn by_amounts(lines: &[Vec<Token>]) -> Option<Self> {
        let amounts = distinct_words(lines, |token| token.is_amount);
        if amounts.len() < 2 {
            return None;
        }
        Some(Self {
            lines: lines.iter().map(|line| vec![with_amounts(line)]).collect(),
            needs_amounts: true,
            anchors: amounts,
        })
    }

    pub fn anchors(&self) -> impl Iterator<Item = Word> {
        self.anchors.iter().copied()
    }

    /// How many words match, if the output holds this error. It holds `shared_anchors` of its anchors.
    pub fn strength_in(&self, output: &Output, shared_anchors: usize) -> Option<usize> {
        if shared_anchors * 2 < self.anchors.len() {
            return None;
        }
        let mut strength = 0;
        for phrases in &self.lines {
            strength += self.strength_of_line(phrases, output)?;
        }
        Some(strength)
    }

    fn strength_of_line(&self, phrases: &[Phrase], output: &Output) -> Option<usize> {
        let printed = if self.needs_amounts {
            &output.with_amounts
        } else {
            &output.without_amounts
        };
        let wanted = phrases.concat();
        let mut neighbourhoods = printed.windows(printed.len().clamp(1, NEIGHBOURHOOD));
        if neighbourhoods.any(|lines| holds_all(&lines.concat(), phrases)) {
            return Some(wanted.len());
        }
        if self.needs_amounts {
            return None;
        }
        printed.iter().filter_map(|line| overlap(&wanted, line)).max()
    }
}

/// Without the frames of a stack trace and a compiler's notes, unless such a line is all there is.
fn recorded_lines(message: &str) -> Vec<Vec<Token>> {
    let frame =
        regex!(r#"^ *(at |from |File "|Traceback |-->|[0-9]* *\||\^|#[0-9]|goroutine |note:|help:|= )|^(    |\t)"#);
    let is_one_line = !message.contains('\n');
    message
        .lines()
        .filter(|line| is_one_line || !frame.is_match(line))
        .map(words::of_line)
        .filter(|tokens| !tokens.is_empty())
        .take(MOST_RECORDED_LINES)
        .collect()
}

fn is_telling(token: &Token) -> bool {
    !token.is_amount && token.text.len() > 1 && !GENERIC.contains(&&*token.text)
}

fn distinct_words(lines: &[Vec<Token>], is_wanted: impl Fn(&Token) -> bool) -> Vec<Word> {
    let wanted = lines.iter().flatten().filter(|token| is_wanted(token));
    let distinct: HashSet<Word> = wanted.map(|token| words::hash(&token.text)).collect();
    distinct.into_iter().collect()
}

fn with_amounts(tokens: &[Token]) -> Vec<Word> {
    tokens.iter().map(|token| words::hash(&token.text)).collect()
}

fn without_amounts(tokens: &[Token]) -> Vec<Word> {
    let others = tokens.iter().filter(|token| !token.is_amount);
    others.map(|token| words::hash(&token.text)).collect()
}

/// They need not be printed side by side. A short one says too little alone, and stays with the one before it.
fn phrases(line: &[Token]) -> Vec<Phrase> {
    let mut phrases: Vec<Phrase> = Vec::new();
    for run in line.chunk_by(|_, next| next.joint == Joint::Space) {
        let words = without_amounts(run);
        match phrases.last_mut() {
            Some(last) if words.len() < SHORTEST_PHRASE && run[0].joint != Joint::Gap => last.extend(words),
            _ => phrases.push(words),
        }
    }
    phrases.retain(|phrase| !phrase.is_empty());
    phrases
}

fn holds_all(printed: &[Word], phrases: &[Phrase]) -> bool {
    let holds = |phrase: &Phrase| printed.windows(phrase.len()).any(|run| run == phrase);
    phrases.iter().all(holds)
}

/// Whoever recorded the error may have put words before or after it. So the record may run past an end
/// of the printed line, but may differ from it nowhere.
fn overlap(wanted: &[Word], line: &[Word]) -> Option<usize> {
    let mut longest = 0;
    for skipped in 1..wanted.len() {
        longest = longest.max(agreement(&wanted[skipped..], line));
    }
    for skipped in 0..line.len() {
        longest = longest.max(agreement(wanted, &line[skipped..]));
    }
    let is_enough = longest >= SHORTEST_OVERLAP && longest * 100 >= wanted.len() * SMALLEST_OVERLAP_PERCENT;
    is_enough.then_some(longest)
}

/// The length of the shorter, if the longer starts with it, and else 0.
fn agreement(one: &[Word], other: &[Word]) -> usize {
    let agrees = one.iter().zip(other).all(|(a, b)| a == b);
    if agrees { one.len().min(other.len()) } else { 0 }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn strength(recorded: &str, printed: &str) -> Option<usize> {
        Signature::of(recorded)
            .unwrap()
            .strength_in(&Output::of(printed), usize::MAX / 2)
    }

    #[test]
    fn an_error_is_recognised_in_another_place_but_not_about_another_thing() {
        let recorded = "src/a.ts:3:1 Cannot find name 'payer'\n    at check (src/a.ts:3:1)";
        assert_eq!(
            strength(recorded, "ok\nlib/b.ts:90:4 Cannot find name 'payer'"),
            Some(4)
        );
        assert_eq!(strength(recorded, "src/a.ts:3:1 Cannot find name 'payee'"), None);
    }

    fn is_recognised(recorded: &str, printed: &str) -> bool {
        let output = Output::of(printed);
        let mut signatures = Signature::all_of(recorded).into_iter();
        signatures.any(|signature| signature.strength_in(&output, usize::MAX / 2).is_some())
    }

    #[test]
    fn a_location_may_be_in_the_record_or_in_the_output_or_differ() {
        let tails = [
            "",
            " in /srv/a/db.py line 41",
            " in db.py, line 41, in connect",
            " at db.py:41:7",
            " (lib/db.py:41)",
            " in db.py",
            " in /srv/a/store",
            " on line 41 of db.py",
            " in /srv/a/db.php on line 41",
            ", File \"/srv/a/db.py\", line 41",
            " at Pool.query (/srv/a/db.js:41:7)",
            " [db.py#L41]",
            " at C:\\srv\\db.cs(41,7)",
        ];
        for recorded in tails.map(|tail| format!("database is locked{tail}")) {
            for tail in tails {
                assert!(
                    is_recognised(&recorded, &format!("Error: database is locked{tail}")),
                    "{recorded}{tail}"
                );
                assert!(
                    !is_recognised(&recorded, &format!("Error: database is full{tail}")),
                    "{recorded}{tail}"
                );
            }
        }
    }

    #[test]
    fn an_error_is_recognised_without_the_story_around_it() {
        let printed = "src/b.ts(3,1): error TS2304: Cannot find name 'Payer'.";
        for recorded in [
            "npm run check failed with src/a.ts(9,4): error TS2304: Cannot find name 'Payer'.",
            "`tsc -b` failed after the merge with `Cannot find name 'Payer'` in two places",
            "After the merge, the editor's check failed with `Cannot find name 'Payer'`",
            "Cannot find name 'Payer' (but the editor shows no error at all)",
            "Cannot find name 'Payer' when the importer is built on its own",
            "Cannot find name 'Payer' — only on a clean checkout, and only in the importer",
        ] {
            assert!(is_recognised(recorded, printed), "{recorded}");
            assert!(!is_recognised(recorded, &printed.replace("Payer", "Payee")));
        }
        let recorded = "Connection to redis failed: peer closed the socket";
        assert!(!is_recognised(recorded, &recorded.replace("redis", "mongo")));
        assert!(is_recognised("数据库连接池已耗尽", "错误：数据库连接池已耗尽，请重试"));
        assert!(!is_recognised("数据库连接池已耗尽", "错误：数据库连接超时"));
    }

    #[test]
    fn a_vague_message_has_no_signature() {
        for message in ["", "Error: test failed", "oops", "expected 3"] {
            assert!(Signature::of(message).is_none(), "{message}");
        }
    }

    #[test]
    fn a_generic_message_is_known_by_its_numbers() {
        assert_eq!(strength("expected 41, got 42", "expected 41, got 42"), Some(4));
        assert_eq!(strength("expected 41, got 42", "expected 41, got 43"), None);
    }

    #[test]
    fn a_record_may_run_past_the_printed_line() {
        let printed = "cannot borrow ledger as mutable twice";
        assert_eq!(
            strength("cannot borrow ledger as mutable twice when saving", printed),
            Some(6)
        );
        assert_eq!(
            strength("cannot borrow ledger as shared twice when saving", printed),
            None
        );
    }
}
