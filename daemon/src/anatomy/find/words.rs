//! A query, read as words: what each weighs, and which files hold them.

use std::collections::HashSet;
use std::rc::Rc;

use anyhow::Result;
use foldhash::HashMap;

use super::postings::{self, SHORTEST_PREFIX};
use crate::anatomy::index::Index;
use crate::anatomy::splitting::split;
use crate::anatomy::terms;

const MOST_WORDS: usize = 32;
/// How many files of each kind of candidate are opened and scored by their symbols.
pub const CANDIDATES: usize = 40;
const FOR_NAME_IN_SENTENCE: f64 = 0.4;
/// Up to this many neighbouring words are tried as one name.
const LONGEST_RUN: usize = 3;

/// Words that say how a task is put, not what it is about.
#[rustfmt::skip]
const FILLER: &[&str] = &[
    "a", "an", "the", "of", "to", "in", "on", "for", "and", "or", "is", "are", "be", "it", "its", "as", "at", "by",
    "with", "from", "that", "this", "when", "if", "not", "no", "do", "does", "don", "t", "s", "into", "than", "then",
    "so", "but", "we", "should", "can", "only", "also", "now", "more", "instead", "fix", "fixes", "fixed", "add",
    "adds", "added", "use", "using", "make", "allow", "support", "update", "remove", "improve", "feat", "refactor",
    "chore", "bug", "issue", "where", "how", "what", "which",
];
const FILLER_WEIGHT: f64 = 0.25;

#[derive(Default)]
pub struct Words {
    terms: Vec<Term>,
    /// By file.
    evidence: HashMap<i64, Evidence>,
}

struct Term {
    stem: Rc<str>,
    /// Its share of the query's whole weight.
    weight: f64,
    /// No word is spelt so, and it stands for those that start so.
    is_prefix: bool,
}

#[derive(Default)]
struct Evidence {
    /// BM25, scaled so that a file full of every word would get 1.
    text: f64,
    terms_in_names: usize,
}

/// What a name and the query have in common. Both shares run from 0 to 1.
#[derive(Default)]
pub struct Overlap {
    pub share_of_query: f64,
    pub share_of_name: f64,
}

impl Words {
    pub fn weigh(index: &Index, query: &str) -> Result<Self> {
        let files = index.state()?.files.max(1);
        let mut words = terms::words(query);
        words.truncate(MOST_WORDS);
        let mut weighed = Self::default();
        for word in &words {
            weighed.add_word(index, word, files)?;
        }
        for name in possible_names(query, &words) {
            let definers = postings::files_defining(index, &name)?;
            let bonus = FOR_NAME_IN_SENTENCE * rarity(definers.len(), files);
            for file in definers {
                weighed.evidence.entry(file).or_default().text += bonus;
            }
        }
        weighed.scale_to_shares();
        Ok(weighed)
    }

    fn add_word(&mut self, index: &Index, word: &str, files: usize) -> Result<()> {
        let stem = terms::stem(word);
        if self.terms.iter().any(|term| term.stem == stem) {
            return Ok(());
        }
        let mut holders = postings::holders_of(index, &stem)?;
        let is_prefix = holders.is_empty() && word.len() >= SHORTEST_PREFIX;
        if is_prefix {
            holders = postings::holders_of_prefix(index, &stem)?;
        }
        let mut weight = rarity(holders.len(), files);
        if FILLER.contains(&word) || holders.is_empty() {
            weight *= FILLER_WEIGHT;
        }
        for holder in holders {
            let evidence = self.evidence.entry(holder.file).or_default();
            evidence.text += weight * holder.presence.strength;
            evidence.terms_in_names += usize::from(holder.presence.is_in_name);
        }
        self.terms.push(Term {
            stem,
            weight,
            is_prefix,
        });
        Ok(())
    }

    fn scale_to_shares(&mut self) {
        let total: f64 = self.terms.iter().map(|term| term.weight).sum();
        for term in &mut self.terms {
            term.weight /= total;
        }
        for evidence in self.evidence.values_mut() {
            evidence.text /= total;
        }
    }

    pub fn text_score(&self, file: i64) -> f64 {
        self.evidence.get(&file).map_or(0.0, |evidence| evidence.text)
    }

    /// The best files by their text, and the best of those whose names hold every word.
    pub fn candidates(&self) -> Vec<i64> {
        let mut files = self.best_files(0);
        files.extend(self.best_files(self.terms.len()));
        files
    }

    fn best_files(&self, least_terms_in_names: usize) -> Vec<i64> {
        let mut files: Vec<(&i64, &Evidence)> = self
            .evidence
            .iter()
            .filter(|(_, evidence)| evidence.terms_in_names >= least_terms_in_names)
            .collect();
        if files.len() > CANDIDATES {
            files.select_nth_unstable_by(CANDIDATES, |(a_file, a), (b_file, b)| {
                b.text.total_cmp(&a.text).then(a_file.cmp(b_file))
            });
            files.truncate(CANDIDATES);
        }
        files.into_iter().map(|(file, _)| *file).collect()
    }

    /// Of each term, in their order.
    pub fn weights(&self) -> impl ExactSizeIterator<Item = f64> {
        self.terms.iter().map(|term| term.weight)
    }

    /// `each` gets a term's position whenever the term occurs.
    pub fn each_term_in(&self, text: &str, mut each: impl FnMut(usize)) {
        split(text, |range| {
            let word = &text[range];
            // Stemming is slow, and most words share no term's first letters.
            if self.terms.iter().any(|term| term.may_match(word)) {
                let stem = terms::stem(&word.to_ascii_lowercase());
                if let Some(term) = self.terms.iter().position(|term| term.matches(&stem)) {
                    each(term);
                }
            }
        });
    }

    pub fn overlap(&self, name: &str) -> Overlap {
        let mut overlap = Overlap::default();
        if self.terms.is_empty() {
            return overlap;
        }
        // Stemming is slow, and most names share no term's first letters.
        let lower = name.to_ascii_lowercase();
        if !self.terms.iter().any(|term| lower.contains(term.first_letters())) {
            return overlap;
        }
        let stems: Vec<Rc<str>> = terms::words(name).iter().map(|word| terms::stem(word)).collect();
        let mut held = 0;
        for term in &self.terms {
            if stems.iter().any(|stem| term.matches(stem)) {
                overlap.share_of_query += term.weight;
                held += 1;
            }
        }
        overlap.share_of_name = f64::from(held) / stems.len().max(1) as f64;
        overlap
    }
}

impl Term {
    fn first_letters(&self) -> &str {
        self.stem
            .get(..3)
            .unwrap_or(&self.stem[..self.stem.ceil_char_boundary(1)])
    }

    /// A stem keeps its word's first two letters, except in the shortest words.
    fn may_match(&self, word: &str) -> bool {
        let mut pairs = self.stem.bytes().zip(word.bytes()).take(2);
        pairs.all(|(wanted, letter)| wanted == letter.to_ascii_lowercase())
    }

    fn matches(&self, stem: &str) -> bool {
        if self.is_prefix {
            stem.starts_with(&*self.stem)
        } else {
            stem == &*self.stem
        }
    }
}

/// BM25's inverse document frequency.
fn rarity(holders: usize, files: usize) -> f64 {
    let without = (files as f64 - holders as f64 + 0.5).max(0.5);
    (1.0 + without / (holders as f64 + 0.5)).ln()
}

/// A sentence may name a definition, as neighbouring words or as one long identifier.
fn possible_names(query: &str, words: &[String]) -> HashSet<String> {
    let mut names = HashSet::new();
    for length in 2..=LONGEST_RUN {
        names.extend(words.windows(length).map(|run| run.concat()));
    }
    let identifiers = query.split(|c: char| !c.is_alphanumeric() && c != '_');
    let long_ones = identifiers.map(terms::words).filter(|parts| parts.len() > LONGEST_RUN);
    names.extend(long_ones.take(MOST_WORDS).map(|parts| parts.concat()));
    names
}
