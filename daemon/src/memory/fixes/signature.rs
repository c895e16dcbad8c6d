//! An error without what differs from run to run: paths, line numbers, addresses and times.

use std::collections::HashSet;
use std::hash::BuildHasher;

use crate::text::{is_listed, regex};

pub type Word = u64;

const LONGEST_LINE: usize = 1000;
/// Of a longer output, this many lines at each end are read.
const END_LINES: usize = 300;
const SHORTEST_PHRASE: usize = 3;
/// The phrases of one recorded line must lie within this many printed lines.
const NEIGHBOURHOOD: usize = 4;
/// These alone identify no error.
const GENERIC: &str = "error errors err failed fail failure fatal exception warning exit exited code status command not found no such \
    file or directory permission denied test tests build the a an to be is was with in of on at for but got expected received \
    actual equal assertionerror assertion assert true false unknown unexpected invalid timeout timed out npm process occurred e \
    typeerror valueerror keyerror syntaxerror runtimeerror something went wrong";
/// A number after one of these names the error. Any other is an amount, which varies.
const BEFORE_CODES: &str = "status code http error errno exit signal sqlstate returned version";

pub fn word(text: &str) -> Word {
    foldhash::fast::FixedState::default().hash_one(text)
}

/// What stands between a word and the one before it.
#[derive(Clone, Copy, PartialEq)]
enum Joint {
    Space,
    Punctuation,
    /// Something that varies was taken out here.
    Gap,
}

struct Token {
    /// In lower case.
    text: String,
    is_amount: bool,
    joint: Joint,
}

const GAP: &str = "\u{1}";

fn words(line: &str) -> Vec<Token> {
    let line = regex!(r"\x1b\[[0-9;]*[A-Za-z]").replace_all(&line[..line.floor_char_boundary(LONGEST_LINE)], "");
    let varying = regex!(
        r#"(?x-u) \b\d{4}[-/]\d\d[-/]\d\d(?:[T\x20]\d\d:\d\d[\d:.,]*(?:Z|\x20?[+-]\d\d:?\d\d|\x20UTC)?)? | \b\d\d?:\d\d:\d\d[\d.,]*
        | \b0x[0-9a-fA-F]+ | \b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}
        | \b\d[\d.]*\x20?(?:[mun]?s|m\d[\d.]*s|sec|seconds?|milliseconds?|minutes?|[kKMGT]i?B|bytes)\b
        | (?:\b\d{1,3}(?:\.\d{1,3}){3}|\blocalhost|\[::1?\]|::1?)(?::\d+)?\b | \bv\d+(?:\.\d+)+
        | (?i:(?:[\w./-]+sh:\x20)?\b(?:on\x20|at\x20)?(?:lines?|col|column|char|position|offset|pid|port|goroutine)[\x20:=]+\d+)
        | (?i:\b(?:request|trace|correlation)[\x20_-]?id[\x20:=]+[\w-]+) | thread\x20'[\w:<>-]+'(?:\x20\(\d+\))? | -[0-9a-f]{8,10}-[0-9a-z]{5}\b"#
    );
    let line = varying.replace_all(&line, GAP);
    let (mut found, mut end, mut joint): (Vec<Token>, _, _) = (Vec::new(), 0, Joint::Gap);
    for piece in regex!(r"[[:word:]@~$./\\:+\-[^\x00-\x7f‘’“”]]+(?:\([0-9,]+\))?").find_iter(&line) {
        let between = &line[std::mem::replace(&mut end, piece.end())..piece.start()];
        if between.contains(GAP) {
            joint = Joint::Gap;
        } else if joint == Joint::Space && (between.contains([',', ';']) || between.contains(" (")) {
            joint = Joint::Punctuation;
        }
        let Some(text) = stable_part(piece.as_str(), between.ends_with(['\'', '"', '`', '‘', '“'])) else {
            joint = Joint::Gap;
            continue;
        };
        if text.contains(char::is_alphanumeric) {
            let is_amount = !text.contains(char::is_alphabetic)
                && !found.last().is_some_and(|last| is_listed(BEFORE_CODES, &last.text));
            found.push(Token {
                text: text.to_lowercase(),
                is_amount,
                joint,
            });
            joint = Joint::Space;
        }
        if joint == Joint::Space && piece.as_str().ends_with(['.', ':']) {
            joint = Joint::Punctuation;
        }
    }
    found
}

/// `None` for a location or an id.
fn stable_part(piece: &str, is_quoted: bool) -> Option<&str> {
    let location = regex!(r"(?::[0-9]+)+(?::in)?:?$|\([0-9,]+\)$").find(piece);
    let bare = piece[..location.map_or(piece.len(), |found| found.start())]
        .trim_end_matches(['.', ':'])
        .trim_start_matches(':');
    let (is_subject, has_folder) = (is_quoted && location.is_none(), bare.contains(['/', '\\']));
    let is_rooted = bare.starts_with(['/', '.', '~', '\\']) || bare.get(1..3) == Some(":\\");
    let has_extension =
        regex!(r"\.(?:[cm]?[jt]sx?|py|go|rs|java|kt|rb|php|cs|cpp|cc|[cho]|sh|sql|vue|swift|exs?)$").is_match(bare);
    let is_id = bare.len() >= 7
        && bare.bytes().all(|byte| byte.is_ascii_hexdigit())
        && bare.contains(|c: char| c.is_ascii_digit());
    match () {
        _ if is_id => None,
        // In quotes, a path is what the error is about; its folder still varies.
        _ if is_subject && is_rooted => bare.rsplit(['/', '\\']).next(),
        _ if is_subject => Some(bare),
        _ if has_extension && (location.is_some() || has_folder) || is_rooted && has_folder => None,
        // People leave out the package of an error's class.
        _ if bare.ends_with("Error") || bare.ends_with("Exception") => bare.rsplit(['.', ':', '\\']).next(),
        _ => Some(bare),
    }
}

/// Runs of words that must each be printed whole, though not side by side. A short one says too little
/// alone, and stays with the one before it.
fn phrases(line: &[Token]) -> Vec<Vec<Word>> {
    let mut phrases: Vec<Vec<Word>> = Vec::new();
    for run in line.chunk_by(|_, next| next.joint == Joint::Space) {
        let words = hashed(run, false);
        match phrases.last_mut() {
            Some(last) if words.len() < SHORTEST_PHRASE && run[0].joint != Joint::Gap => last.extend(words),
            _ => phrases.push(words),
        }
    }
    phrases.retain(|phrase| !phrase.is_empty());
    phrases
}

/// A failure's output: each line with its amounts, and without.
pub struct Output([Vec<Vec<Word>>; 2]);

fn hashed(words: &[Token], with_amounts: bool) -> Vec<Word> {
    words
        .iter()
        .filter(|token| with_amounts || !token.is_amount)
        .map(|token| word(&token.text))
        .collect()
}

fn holds(printed: &[Word], wanted: &[Word]) -> bool {
    printed.windows(wanted.len()).any(|run| run == wanted)
}

impl Output {
    pub fn of(text: &str) -> Self {
        let all: Vec<&str> = text.lines().collect();
        let ends = all
            .iter()
            .enumerate()
            .filter(|&(at, _)| at < END_LINES || at + END_LINES >= all.len());
        let lines: Vec<_> = ends
            .map(|(_, line)| words(line))
            .filter(|words| !words.is_empty())
            .collect();
        Self([false, true].map(|with_amounts| lines.iter().map(|words| hashed(words, with_amounts)).collect()))
    }

    pub fn words(&self) -> impl Iterator<Item = Word> {
        self.0[1].iter().flatten().copied().collect::<HashSet<_>>().into_iter()
    }
}

pub struct Signature {
    /// Each line as its phrases.
    lines: Vec<Vec<Vec<Word>>>,
    /// Its words are all generic, so only its numbers tell it from other errors.
    needs_amounts: bool,
    anchors: Vec<Word>,
}

impl Signature {
    /// `None` for a message too vague to be recognised.
    pub fn of(message: &str) -> Option<Self> {
        let frame =
            regex!(r#"^ *(at |from |File "|Traceback |-->|[0-9]* *\||\^|#[0-9]|goroutine |note:|help:|= )|^(    |\t)"#);
        let lines = message
            .lines()
            .enumerate()
            .filter(|&(at, line)| !frame.is_match(line) || at == 0 && !message.contains('\n'));
        let lines: Vec<_> = lines
            .map(|(_, line)| words(line))
            .filter(|words| !words.is_empty())
            .take(6)
            .collect();
        let is_telling = |token: &&Token| !token.is_amount && !is_listed(GENERIC, &token.text) && token.text.len() > 1;
        let needs_amounts = !lines.iter().flatten().any(|token| is_telling(&token));
        let anchors: HashSet<Word> = lines
            .iter()
            .flatten()
            .filter(|token| {
                if needs_amounts {
                    token.is_amount
                } else {
                    is_telling(token)
                }
            })
            .map(|token| word(&token.text))
            .collect();
        let split = |line: &Vec<Token>| {
            if needs_amounts {
                vec![hashed(line, true)]
            } else {
                phrases(line)
            }
        };
        let lines: Vec<_> = lines.iter().map(split).filter(|line| !line.is_empty()).collect();
        let is_enough = anchors.len() > usize::from(needs_amounts)
            && (lines.iter().flatten().flatten().count() > 1 || message.trim().len() > 7);
        is_enough.then(|| Self {
            lines,
            needs_amounts,
            anchors: anchors.into_iter().collect(),
        })
    }

    pub fn anchors(&self) -> impl Iterator<Item = Word> {
        self.anchors.iter().copied()
    }

    /// How many words match, if the output holds this error. It holds `shared_anchors` of its telling words.
    pub fn strength_in(&self, output: &Output, shared_anchors: usize) -> Option<usize> {
        if shared_anchors * 2 < self.anchors.len() {
            return None;
        }
        let printed = &output.0[usize::from(self.needs_amounts)];
        let strength = |phrases: &Vec<Vec<Word>>| {
            let wanted = phrases.concat();
            let is_in = |lines: &[Vec<Word>]| {
                let joined = lines.concat();
                phrases.iter().all(|phrase| holds(&joined, phrase))
            };
            match printed.windows(NEIGHBOURHOOD.min(printed.len()).max(1)).any(is_in) {
                true => Some(wanted.len()),
                false => printed
                    .iter()
                    .filter_map(|line| overlap(&wanted, line))
                    .max()
                    .filter(|_| !self.needs_amounts),
            }
        };
        self.lines.iter().map(strength).sum()
    }
}

/// Whoever recorded the error may have put words before or after it. So the record may run past an end
/// of the printed line, but may differ from it nowhere.
fn overlap(wanted: &[Word], line: &[Word]) -> Option<usize> {
    let shifts = (1..wanted.len())
        .map(|skip| (&wanted[skip..], line))
        .chain((0..line.len()).map(|skip| (wanted, &line[skip..])));
    let agreeing = shifts
        .filter(|(wanted, line)| wanted.iter().zip(*line).all(|(a, b)| a == b))
        .map(|(wanted, line)| wanted.len().min(line.len()));
    agreeing
        .max()
        .filter(|&length| length >= 5 && length * 10 >= wanted.len() * 7)
}
