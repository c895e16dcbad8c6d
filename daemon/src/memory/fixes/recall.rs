//! Which past fixes bear on a failure or on an edit.

use std::cmp::Reverse;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::signature::{Output, Signature};
use super::words::{self, Word};
use crate::memory::buglog::Bug;

/// A name that more fixes than this mention says nothing about any of them.
const MOST_SHARERS: usize = 5;
const MOST_FOR_ONE_FILE: usize = 100;
/// Each shared name scores one, and the same file scores this alone.
const ENOUGH_SCORE: usize = 2;
const MOST_CHOSEN: usize = 8;
const LONGEST_EDIT: usize = 64 << 10;

/// A bug after its [`Bug::key`].
pub type KeyedBug = (String, Arc<Bug>);

/// An index of fixes. It knows each by its position in `fixes`.
#[derive(Default)]
pub struct Recall {
    /// The most recently seen first.
    fixes: Vec<KeyedBug>,
    signatures: Vec<Option<Signature>>,
    by_error_word: HashMap<Word, Vec<usize>>,
    by_name: HashMap<Word, Vec<usize>>,
    by_file: HashMap<String, Vec<usize>>,
}

impl Recall {
    pub fn of(fixes: impl Iterator<Item = KeyedBug>) -> Self {
        let mut fixes: Vec<KeyedBug> = fixes.filter(|(_, bug)| !bug.fix.trim().is_empty()).collect();
        fixes.sort_by(|(_, one), (_, other)| other.last_seen.cmp(&one.last_seen));
        let mut recall = Self::default();
        for (at, (_, bug)) in fixes.iter().enumerate() {
            recall.index(at, bug);
        }
        recall.fixes = fixes;
        recall
    }

    fn index(&mut self, at: usize, bug: &Bug) {
        let signature = Signature::of(&bug.error_message);
        if let Some(signature) = &signature {
            for word in signature.anchors() {
                self.by_error_word.entry(word).or_default().push(at);
            }
        }
        self.signatures.push(signature);

        let texts = [&bug.error_message, &bug.root_cause, &bug.fix];
        let mentioned: HashSet<Word> = texts.into_iter().flat_map(|text| names(text)).collect();
        for name in mentioned {
            self.by_name.entry(name).or_default().push(at);
        }
        for file in &bug.files {
            let file = file.trim_start_matches("./").to_owned();
            self.by_file.entry(file).or_default().push(at);
        }
    }

    pub fn fix(&self, at: usize) -> &KeyedBug {
        &self.fixes[at]
    }

    /// The most specific first.
    pub fn for_failure(&self, output: &str) -> Vec<usize> {
        if self.fixes.is_empty() {
            return Vec::new();
        }
        let output = Output::of(output);
        let mut shared_anchors: HashMap<usize, usize> = HashMap::default();
        for sharers in output.words().filter_map(|word| self.by_error_word.get(&word)) {
            for &at in sharers {
                *shared_anchors.entry(at).or_default() += 1;
            }
        }
        let mut matches = Vec::new();
        for (at, anchors) in shared_anchors {
            if let Some(signature) = &self.signatures[at]
                && let Some(score) = signature.strength_in(&output, anchors)
            {
                matches.push(Match { at, score });
            }
        }
        best(matches)
    }

    /// Those for the same file, and those that share two rare names with the new text.
    pub fn for_edit(&self, path: &str, text: &str) -> Vec<usize> {
        let mut scores: HashMap<usize, usize> = HashMap::default();
        if let Some(same_file) = self.by_file.get(path) {
            for &at in same_file.iter().take(MOST_FOR_ONE_FILE) {
                scores.insert(at, ENOUGH_SCORE);
            }
        }
        if !self.by_name.is_empty() {
            let used: HashSet<Word> = names(&text[..text.floor_char_boundary(LONGEST_EDIT)]).collect();
            let sharers_by_name = used.iter().filter_map(|name| self.by_name.get(name));
            for sharers in sharers_by_name.filter(|sharers| sharers.len() <= MOST_SHARERS) {
                for &at in sharers {
                    *scores.entry(at).or_default() += 1;
                }
            }
        }
        scores.retain(|_, score| *score >= ENOUGH_SCORE);
        best(scores.into_iter().map(|(at, score)| Match { at, score }).collect())
    }
}

struct Match {
    at: usize,
    score: usize,
}

/// The highest scores, and of equal ones the most recently seen.
fn best(mut matches: Vec<Match>) -> Vec<usize> {
    matches.sort_unstable_by_key(|found| (Reverse(found.score), found.at));
    matches.iter().take(MOST_CHOSEN).map(|found| found.at).collect()
}

/// Identifiers that no ordinary sentence would hold.
fn names(text: &str) -> impl Iterator<Item = Word> {
    text.split(|c: char| !c.is_alphanumeric() && c != '_')
        .filter(|word| is_name(word))
        .map(words::hash)
}

fn is_name(word: &str) -> bool {
    if word.len() <= 5 {
        return false;
    }
    let is_compound = word.contains('_') || word.bytes().skip(1).any(|byte| byte.is_ascii_uppercase());
    is_compound && !words::is_error_class(word)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::memory::buglog;

    const LOG: &str = r#"[
        {"id": "short", "error": "KeyError: 'payer'", "fix": "Use utf-8-sig", "file": "./import.py"},
        {"id": "long", "error": "cannot split bill: KeyError: 'payer'", "fix": "Call load_payers before splitBill"},
        {"id": "unfixed", "error": "KeyError: 'payer'", "file": "import.py"}
    ]"#;

    fn ids(choose: impl FnOnce(&Recall) -> Vec<usize>) -> Vec<String> {
        let bugs = buglog::parse(LOG).unwrap().bugs;
        let recall = Recall::of(bugs.into_iter().map(|bug| (bug.key(), Arc::new(bug))));
        choose(&recall)
            .into_iter()
            .map(|at| recall.fix(at).1.id.clone())
            .collect()
    }

    #[test]
    fn the_most_specific_fix_for_a_failure_comes_first() {
        assert_eq!(
            ids(|recall| recall.for_failure("cannot split bill: KeyError: 'payer'")),
            ["long", "short"]
        );
        assert!(ids(|recall| recall.for_failure("KeyError: 'amount'")).is_empty());
    }

    #[test]
    fn an_edit_recalls_by_its_file_or_by_two_rare_names() {
        assert_eq!(ids(|recall| recall.for_edit("import.py", "")), ["short"]);
        assert_eq!(
            ids(|recall| recall.for_edit("a.py", "splitBill(load_payers())")),
            ["long"]
        );
        assert!(ids(|recall| recall.for_edit("a.py", "splitBill(KeyError)")).is_empty());
    }
}
