//! What a past fix says about code, and whether an edit plainly has to do with that.

use foldhash::HashSet;

use super::words::{self, Word};
use crate::memory::buglog::Bug;
use crate::text::regex;

const FEWEST_NAMES: usize = 2;
const SHORTEST_CODE: usize = 12;
/// A shorter piece of code is the same mistake only in the same file.
const SHORTEST_TELLING_CODE: usize = 20;

/// The text that an edit adds.
pub struct Addition<'a> {
    pub text: &'a str,
    pub names: HashSet<Word>,
}

pub struct Traces {
    /// The names in the error, its cause and the blamed code.
    of_problem: Vec<Word>,
    /// The names that only the fix has.
    of_remedy: Vec<Word>,
    /// Code that the cause quotes and the fix does not, or that the fix says it replaced.
    blamed: Vec<String>,
}

impl Traces {
    pub fn of(bug: &Bug) -> Self {
        let problem = format!("{}\n{}", bug.error_message, bug.root_cause);
        let blamed = blamed_code(&problem, &bug.fix);
        let mut of_problem = names(&problem);
        of_problem.extend(blamed.iter().flat_map(|code| names(code)));
        Self {
            of_remedy: names(&bug.fix).difference(&of_problem).copied().collect(),
            of_problem: of_problem.into_iter().collect(),
            blamed,
        }
    }

    pub fn names(&self) -> impl Iterator<Item = Word> {
        self.of_problem.iter().chain(&self.of_remedy).copied()
    }

    /// Working code is full of the names that its fixes mention, so a few of them say nothing.
    pub fn bear_on(&self, added: &Addition, is_same_file: bool) -> bool {
        let is_added = |name: &Word| added.names.contains(name);
        let has_remedy = self.of_remedy.iter().any(is_added);
        let is_mended_already = has_remedy && self.of_problem.len() >= FEWEST_NAMES;
        let has_every_name = self.names().count() >= FEWEST_NAMES && self.names().all(|name| is_added(&name));
        if has_every_name && !is_mended_already {
            return true;
        }
        if has_remedy {
            return false;
        }
        let is_telling = |code: &&String| is_same_file || code.len() >= SHORTEST_TELLING_CODE;
        let repeats_the_mistake = self
            .blamed
            .iter()
            .filter(is_telling)
            .any(|code| added.text.contains(code));
        let has_the_problem = !self.of_problem.is_empty() && self.of_problem.iter().all(is_added);
        repeats_the_mistake || (is_same_file && has_the_problem && !self.of_remedy.is_empty())
    }
}

fn blamed_code(problem: &str, fix: &str) -> Vec<String> {
    let is_code = |span: &&str| span.len() >= SHORTEST_CODE && span.contains(['(', '=', '[']);
    let quoted = problem.split('`').skip(1).step_by(2);
    let mut blamed: Vec<&str> = quoted.filter(is_code).filter(|code| !fix.contains(code)).collect();

    let replaced =
        regex!(r"(?i-u:\b(?:instead of|rather than|replaced?|never use|avoid)) (?:`([^`]+)`|([[:word:].]+))");
    for found in replaced.captures_iter(fix) {
        let code = found.extract::<1>().1[0].trim_end_matches('.');
        if is_code(&code) || (!names(code).is_empty() && fix.matches(code).count() == 1) {
            blamed.push(code);
        }
    }
    blamed.into_iter().map(str::to_owned).collect()
}

/// Identifiers that no ordinary sentence would hold.
pub fn names(text: &str) -> HashSet<Word> {
    let words = text.split(|c: char| !c.is_ascii_alphanumeric() && c != '_');
    words.filter(|word| is_name(word)).map(words::hash).collect()
}

fn is_name(word: &str) -> bool {
    if word.len() <= 5 {
        return false;
    }
    let has_hump = word[1..].contains(char::is_uppercase) && word.contains(char::is_lowercase);
    (word.contains('_') || has_hump) && !words::is_error_class(word)
}
