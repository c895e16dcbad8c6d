//! An error without what differs from run to run: paths, line numbers, addresses and times.

use std::collections::HashSet;
use std::hash::BuildHasher;

use crate::text::{is_listed, regex};

pub type Word = u64;

const LONGEST_LINE: usize = 1000;
/// Of a longer output, this many lines at each end are read.
const END_LINES: usize = 300;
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

/// A line's words in lower case, each with whether it is a mere amount.
fn words(line: &str) -> Vec<(String, bool)> {
    let line = regex!(r"\x1b\[[0-9;]*[A-Za-z]").replace_all(&line[..line.floor_char_boundary(LONGEST_LINE)], "");
    let varying = regex!(
        r#"(?x-u) \b\d{4}[-/]\d\d[-/]\d\d(?:[T\x20]\d\d:\d\d[\d:.,]*(?:Z|\x20?[+-]\d\d:?\d\d|\x20UTC)?)? | \b\d\d?:\d\d:\d\d[\d.,]*
        | \b0x[0-9a-fA-F]+ | \b[0-9a-f]{8}(?:-[0-9a-f]{4}){3}-[0-9a-f]{12} | \b\d[\d.]*\x20?(?:[mun]?s|m\d[\d.]*s|sec|seconds?|milliseconds?|minutes?)\b
        | (?:\b\d{1,3}(?:\.\d{1,3}){3}|\blocalhost|\[::1?\]|::1?)(?::\d+)?\b
        | (?i:\b(?:on\x20|at\x20)?(?:lines?|col|column|char|position|offset|pid|port|goroutine)[\x20:=]+\d+)"#
    );
    let line = varying.replace_all(&line, " ");
    let mut found: Vec<(String, bool)> = Vec::new();
    for piece in regex!(r"[[:word:]@~$./\\:+\-[^\x00-\x7f‘’“”]]+(?:\([0-9,]+\))?").find_iter(&line) {
        let is_quoted = line[..piece.start()].ends_with(['\'', '"', '`', '‘', '“']);
        let bare = regex!(r"(?::[0-9]+)+(?::in)?:?$|\([0-9,]+\)$").replace(piece.as_str(), "");
        let (is_located, bare) = (bare.len() < piece.len(), bare.trim_end_matches(['.', ':']).trim_start_matches(':'));
        let is_rooted = bare.starts_with(['/', '.', '~', '\\']) || bare.get(1..3) == Some(":\\");
        let has_extension =
            regex!(r"\.(?:[cm]?[jt]sx?|py|go|rs|java|kt|rb|php|cs|cpp|cc|[cho]|sh|sql|vue|swift|exs?)$").is_match(bare);
        let text = match bare.rsplit(['/', '\\']).next().unwrap_or(bare) {
            // In quotes, a path is what the error is about; its folder still varies.
            name if is_quoted && is_rooted && !is_located => name,
            _ if is_quoted && !is_located => bare,
            _ if has_extension && (is_located || bare.contains(['/', '\\']))
                || is_rooted && bare.contains(['/', '\\']) =>
            {
                continue;
            }
            _ if bare.len() >= 7
                && bare.bytes().all(|byte| byte.is_ascii_hexdigit())
                && bare.contains(|c: char| c.is_ascii_digit()) =>
            {
                continue;
            }
            _ => bare,
        };
        if text.contains(char::is_alphanumeric) {
            let is_amount = !text.contains(char::is_alphabetic)
                && !found.last().is_some_and(|(last, _)| is_listed(BEFORE_CODES, last));
            found.push((text.to_lowercase(), is_amount));
        }
    }
    found
}

/// A failure's output: each line with its amounts, and without.
pub struct Output([Vec<Vec<Word>>; 2]);

fn hashed(words: &[(String, bool)], with_amounts: bool) -> Vec<Word> {
    words.iter().filter(|(_, is_amount)| with_amounts || !is_amount).map(|(text, _)| word(text)).collect()
}

impl Output {
    pub fn of(text: &str) -> Self {
        let all: Vec<&str> = text.lines().collect();
        let ends = all.iter().enumerate().filter(|&(at, _)| at < END_LINES || at + END_LINES >= all.len());
        let lines: Vec<_> = ends.map(|(_, line)| words(line)).filter(|words| !words.is_empty()).collect();
        Self([false, true].map(|with_amounts| lines.iter().map(|words| hashed(words, with_amounts)).collect()))
    }

    pub fn words(&self) -> impl Iterator<Item = Word> {
        self.0[1].iter().flatten().copied().collect::<HashSet<_>>().into_iter()
    }
}

pub struct Signature {
    lines: Vec<Vec<Word>>,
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
        let lines: Vec<_> = lines.map(|(_, line)| words(line)).filter(|words| !words.is_empty()).take(6).collect();
        let is_telling =
            |(text, is_amount): &&(String, bool)| !is_amount && !is_listed(GENERIC, text) && text.len() > 1;
        let needs_amounts = !lines.iter().flatten().any(|found| is_telling(&found));
        let anchors: HashSet<Word> = lines
            .iter()
            .flatten()
            .filter(|found| if needs_amounts { found.1 } else { is_telling(found) })
            .map(|(text, _)| word(text))
            .collect();
        let lines: Vec<Vec<Word>> =
            lines.iter().map(|words| hashed(words, needs_amounts)).filter(|line| !line.is_empty()).collect();
        let is_enough =
            anchors.len() > usize::from(needs_amounts) && (lines.concat().len() > 1 || message.trim().len() > 7);
        is_enough.then(|| Self { lines, needs_amounts, anchors: anchors.into_iter().collect() })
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
        let joined = printed.concat();
        let strength = |wanted: &Vec<Word>| match joined.windows(wanted.len()).any(|run| run == wanted) {
            true => Some(wanted.len()),
            false => printed.iter().filter_map(|line| overlap(wanted, line)).max().filter(|_| !self.needs_amounts),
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
    agreeing.max().filter(|&length| length >= 5 && length * 10 >= wanted.len() * 7)
}
