//! Which past fixes bear on a failure or on an edit.

use std::cmp::Reverse;
use std::sync::Arc;

use foldhash::HashMap;

use super::signature::{Output, Signature};
use super::traces::{self, Addition, Traces};
use super::words::Word;
use crate::memory::buglog::Bug;

/// A name that more fixes than this mention says nothing about any of them.
const MOST_SHARERS: usize = 5;
const MOST_FOR_ONE_FILE: usize = 100;
/// While no more files than this have fixes, an edit of one of them is reason enough to speak.
const FEW_FILES: usize = 3;
const MOST_CHOSEN: usize = 8;
const LONGEST_EDIT: usize = 64 << 10;

/// A bug after its [`Bug::key`].
pub type KeyedBug = (String, Arc<Bug>);

/// An index of fixes. It knows each by its position in `fixes`.
#[derive(Default)]
pub struct Recall {
    /// The most recently seen first.
    fixes: Vec<KeyedBug>,
    traces: Vec<Traces>,
    /// Each after the position of its fix.
    signatures: Vec<(usize, Signature)>,
    /// Positions in `signatures`.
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
        for signature in Signature::all_of(&bug.error_message) {
            for word in signature.anchors() {
                self.by_error_word.entry(word).or_default().push(self.signatures.len());
            }
            self.signatures.push((at, signature));
        }
        let traces = Traces::of(bug);
        for name in traces.names() {
            self.by_name.entry(name).or_default().push(at);
        }
        self.traces.push(traces);
        for path in bug.paths() {
            self.by_file.entry(path.to_owned()).or_default().push(at);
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
        let mut scores = Scores::default();
        for (position, anchors) in shared_anchors {
            let (at, signature) = &self.signatures[position];
            if let Some(strength) = signature.strength_in(&output, anchors) {
                let score = scores.entry(*at).or_default();
                *score = strength.max(*score);
            }
        }
        best(scores)
    }

    /// Those that the added text plainly bears on. The ones that share the most rare names with it come first.
    pub fn for_edit(&self, path: &str, text: &str) -> Vec<usize> {
        if self.fixes.is_empty() {
            return Vec::new();
        }
        let text = &text[..text.floor_char_boundary(LONGEST_EDIT)];
        let names = traces::names(text);
        let added = Addition { text, names };

        let of_file = self.by_file.get(path).map_or(&[][..], Vec::as_slice);
        let mut scores: Scores = of_file.iter().take(MOST_FOR_ONE_FILE).map(|&at| (at, 1)).collect();
        let sharers_by_name = added.names.iter().filter_map(|name| self.by_name.get(name));
        for sharers in sharers_by_name.filter(|sharers| sharers.len() <= MOST_SHARERS) {
            for &at in sharers {
                *scores.entry(at).or_default() += 1;
            }
        }
        scores.retain(|at, _| {
            let is_same_file = of_file.binary_search(at).is_ok();
            (is_same_file && self.by_file.len() <= FEW_FILES) || self.traces[*at].bear_on(&added, is_same_file)
        });
        best(scores)
    }
}

/// By the position of a fix.
type Scores = HashMap<usize, usize>;

/// The highest scores, and of equal ones the most recently seen.
fn best(scores: Scores) -> Vec<usize> {
    let mut positions: Vec<usize> = scores.keys().copied().collect();
    positions.sort_unstable_by_key(|at| (Reverse(scores[at]), *at));
    positions.truncate(MOST_CHOSEN);
    positions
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
        ids_in(LOG, choose)
    }

    fn ids_in(log: &str, choose: impl FnOnce(&Recall) -> Vec<usize>) -> Vec<String> {
        let bugs = buglog::parse(log).unwrap().bugs;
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
    fn where_many_files_have_fixes_the_added_text_must_bear_on_one() {
        let log = r#"[
            {"id": "replaced", "error": "A cent is lost", "fix": "Use toCents instead of parseFloat", "file": "a.ts:9, b.ts"},
            {"id": "quoted", "error": "Wrong order", "cause": "`amounts.sort()` sorts as text", "fix": "Compare", "file": "c.ts"},
            {"id": "named", "error": "Stale total", "cause": "readTotal is cached", "fix": "Call dropCache", "file": "d.ts"},
            {"id": "wordy", "error": "openBill, shutBill and payBill hang", "fix": "Await lockBill", "file": "d.ts"}
        ]"#;
        let cases: [(&str, &str, &[&str]); 9] = [
            ("b.ts", "parseFloat(price)", &["replaced"]),
            ("z.ts", "parseFloat(ratio)", &[]),
            ("a.ts", "toCents(price)", &[]),
            ("c.ts", "return amounts.sort()", &["quoted"]),
            ("c.ts", "return amounts.sort(byDate)", &[]),
            ("d.ts", "readTotal()", &["named"]),
            ("z.ts", "dropCache(); readTotal()", &["named"]),
            ("d.ts", "openBill(); payBill()", &[]),
            ("d.ts", "let count = 0", &[]),
        ];
        for (path, added, expected) in cases {
            assert_eq!(ids_in(log, |recall| recall.for_edit(path, added)), expected, "{added}");
        }
    }

    #[test]
    fn in_a_young_log_an_edit_recalls_by_its_file_alone() {
        assert_eq!(ids(|recall| recall.for_edit("import.py", "")), ["short"]);
        assert_eq!(
            ids(|recall| recall.for_edit("a.py", "splitBill(load_payers())")),
            ["long"]
        );
        assert!(ids(|recall| recall.for_edit("a.py", "splitBill(KeyError)")).is_empty());
    }
}
