//! Which past fixes bear on a failure or on an edit.

use std::cmp::Reverse;
use std::sync::Arc;

use foldhash::{HashMap, HashSet};

use super::signature::{self, Signature, Word};
use crate::memory::buglog::Bug;

/// A name that more fixes than this mention says nothing about any of them.
const MOST_SHARERS: usize = 5;
const MOST_CHOSEN: usize = 8;
const LONGEST_EDIT: usize = 64 << 10;

#[derive(Default)]
pub struct Recall {
    /// The most recently seen first.
    fixes: Vec<(String, Arc<Bug>)>,
    signatures: Vec<Option<Signature>>,
    by_error_word: HashMap<Word, Vec<usize>>,
    by_name: HashMap<Word, Vec<usize>>,
    by_file: HashMap<String, Vec<usize>>,
}

/// Identifiers that no ordinary sentence would hold.
fn names(text: &str) -> impl Iterator<Item = &str> {
    let is_name = |word: &&str| {
        word.len() > 5 && (word.contains('_') || word.bytes().skip(1).any(|byte| byte.is_ascii_uppercase()))
    };
    text.split(|c: char| !c.is_alphanumeric() && c != '_')
        .filter(is_name)
        .filter(|word| !word.ends_with("Error") && !word.ends_with("Exception"))
}

impl Recall {
    pub fn of(fixes: impl Iterator<Item = (String, Arc<Bug>)>) -> Self {
        let mut fixes: Vec<_> = fixes.filter(|(_, bug)| !bug.fix.trim().is_empty()).collect();
        fixes.sort_by(|a, b| b.1.last_seen.cmp(&a.1.last_seen));
        let mut recall = Self::default();
        for (at, (_, bug)) in fixes.iter().enumerate() {
            let signature = Signature::of(&bug.error_message);
            signature
                .iter()
                .flat_map(Signature::anchors)
                .for_each(|word| recall.by_error_word.entry(word).or_default().push(at));
            recall.signatures.push(signature);
            let mentioned: HashSet<Word> = [&bug.error_message, &bug.root_cause, &bug.fix]
                .into_iter()
                .flat_map(|text| names(text))
                .map(signature::word)
                .collect();
            mentioned
                .into_iter()
                .for_each(|name| recall.by_name.entry(name).or_default().push(at));
            bug.files.iter().for_each(|file| {
                recall
                    .by_file
                    .entry(file.trim_start_matches("./").to_owned())
                    .or_default()
                    .push(at)
            });
        }
        Self { fixes, ..recall }
    }

    pub fn fix(&self, at: usize) -> &(String, Arc<Bug>) {
        &self.fixes[at]
    }

    /// The most specific first.
    pub fn for_failure(&self, output: &str) -> Vec<usize> {
        if self.fixes.is_empty() {
            return Vec::new();
        }
        let output = signature::Output::of(output);
        let mut shared: HashMap<usize, usize> = HashMap::default();
        output
            .words()
            .filter_map(|word| self.by_error_word.get(&word))
            .flatten()
            .for_each(|&at| *shared.entry(at).or_default() += 1);
        let mut found: Vec<_> = shared
            .into_iter()
            .filter_map(|(at, anchors)| {
                Some((
                    Reverse(self.signatures[at].as_ref()?.strength_in(&output, anchors)?),
                    at,
                ))
            })
            .collect();
        found.sort_unstable();
        found.into_iter().take(MOST_CHOSEN).map(|(_, at)| at).collect()
    }

    /// Those for the same file, and those that share two rare names with the new text.
    pub fn for_edit(&self, path: &str, text: &str) -> Vec<usize> {
        let mut scores: HashMap<usize, usize> = self
            .by_file
            .get(path)
            .into_iter()
            .flatten()
            .take(100)
            .map(|&at| (at, 2))
            .collect();
        if !self.by_name.is_empty() {
            let used: HashSet<Word> = names(&text[..text.floor_char_boundary(LONGEST_EDIT)])
                .map(signature::word)
                .collect();
            let sharers = used
                .iter()
                .filter_map(|name| self.by_name.get(name))
                .filter(|sharers| sharers.len() <= MOST_SHARERS);
            sharers.flatten().for_each(|&at| *scores.entry(at).or_default() += 1);
        }
        let mut found: Vec<_> = scores
            .into_iter()
            .filter(|&(_, score)| score >= 2)
            .map(|(at, score)| (Reverse(score), at))
            .collect();
        found.sort_unstable();
        found.into_iter().take(MOST_CHOSEN).map(|(_, at)| at).collect()
    }
}
