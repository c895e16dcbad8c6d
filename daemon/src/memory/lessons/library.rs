//! The terms of all entries, and the search for the one that is closest to an occasion.

use std::sync::{Arc, OnceLock, Weak};

use foldhash::HashMap;

use super::census::Census;
use super::closeness::{self, Meeting, Mention, Passage, Shared};
use super::occasion::{Moment, Occasion, Source};
use super::passage::{self, Span};
use super::terms::{self, Kind, Term};
use crate::memory::rules::{Rule, Rules};

/// Only so many passages, the heaviest, get a closer look.
const MOST_CANDIDATES: usize = 8;
const MOST_ON_TASK: usize = 16;
/// A term that more than a fifth of the entries have tells none apart, unless they are this few.
const ALWAYS_TELLING_ENTRIES: usize = 4;

#[derive(Default)]
pub struct Library {
    pub rules: Arc<Rules>,
    passages: Vec<Passage>,
    /// Those of each passage, found when it is first a candidate.
    spans: Vec<OnceLock<Vec<Span>>>,
    terms: HashMap<Term, Holders>,
}

#[derive(Default)]
struct Holders {
    entries: u32,
    /// By the position of the passage, ascending.
    mentions: Vec<(u32, Mention)>,
}

pub struct Lesson<'a> {
    pub rule: &'a Rule,
    pub closeness: f32,
    /// The terms that it has in common with the occasion, with their weights.
    pub(super) shared: Vec<Shared>,
}

/// How close the latest prompt was to the passages nearest to it. An action is judged together with the prompt that
/// it serves, because either may be too vague alone.
#[derive(Default)]
pub struct Task {
    /// Those whose passages are meant.
    rules: Weak<Rules>,
    /// By the position of the passage.
    closeness: HashMap<usize, f32>,
}

/// A term of the occasion that some entries have.
struct Clue<'a> {
    term: Term,
    source: Source,
    rarity: f32,
    holders: &'a Holders,
}

impl Library {
    pub fn of(rules: Arc<Rules>) -> Self {
        let mut library = Self::default();
        for (at, rule) in rules.all().iter().enumerate() {
            let first_passage = library.passages.len() as u32;
            for text in passage::passages(&rule.entry.text) {
                let (passage, mentions) = Passage::new(text, at, rule);
                for (term, mention) in mentions {
                    let holders = library.terms.entry(term).or_default();
                    let is_new_entry = holders.mentions.last().is_none_or(|(last, _)| *last < first_passage);
                    holders.entries += u32::from(is_new_entry);
                    holders.mentions.push((library.passages.len() as u32, mention));
                }
                library.passages.push(passage);
            }
        }
        let most_entries = ALWAYS_TELLING_ENTRIES.max(rules.all().len() / 5);
        library
            .terms
            .retain(|_, holders| holders.entries as usize <= most_entries);
        library.spans.resize_with(library.passages.len(), OnceLock::new);
        Self { rules, ..library }
    }

    pub fn is_empty(&self) -> bool {
        self.passages.is_empty()
    }

    /// Each file comes as its path and its text.
    pub fn take_census(&self, files: impl Iterator<Item = (String, String)>) -> Census {
        Census::take(|term| self.terms.contains_key(&term), files)
    }

    /// The closest of the entries that `may_be_told`, if it is close enough.
    pub fn recall(
        &self,
        occasion: &Occasion,
        census: &Census,
        task: &Task,
        may_be_told: impl Fn(&Rule) -> bool,
    ) -> Option<Lesson<'_>> {
        let clues = self.clues_in(occasion, census);
        let mut best: Option<Lesson> = None;
        let mut weights = self.weights(&clues);
        let no_task = HashMap::default();
        let is_current = task.rules.ptr_eq(&Arc::downgrade(&self.rules));
        let on_task = if is_current { &task.closeness } else { &no_task };
        for (at, to_task) in on_task {
            weights[*at] *= closeness::favour(*to_task);
        }
        let least_weight = closeness::least_weight(occasion);
        for (weight, passage) in weights.iter_mut().zip(&self.passages) {
            if passage.has_trigger && *weight > 0.0 {
                *weight += least_weight;
            }
        }
        let candidates = heaviest_first(&weights, least_weight).into_iter().filter(|&at| {
            let rule = &self.rules.all()[self.passages[at].rule];
            is_lesson_for(rule, occasion) && may_be_told(rule)
        });
        for at in candidates.take(MOST_CANDIDATES) {
            let passage = &self.passages[at];
            let rule = &self.rules.all()[passage.rule];
            let shared = shared_with(at, &clues);
            let meeting = Meeting {
                occasion,
                passage,
                spans: self.spans[at].get_or_init(|| passage::spans(&passage.text)),
                rule,
                shared: &shared,
                census,
                to_task: on_task.get(&at).copied().unwrap_or(0.0),
            };
            let to_beat = best
                .as_ref()
                .map_or(closeness::least(occasion.moment), |best| best.closeness);
            if let Some(closeness) = meeting.closeness().filter(|closeness| *closeness > to_beat) {
                best = Some(Lesson {
                    rule,
                    closeness,
                    shared,
                });
            }
        }
        best
    }

    fn clues_in(&self, occasion: &Occasion, census: &Census) -> Vec<Clue<'_>> {
        let mut clues = Vec::with_capacity(occasion.length);
        for (&term, &source) in &occasion.terms {
            if let Some(holders) = self.terms.get(&term) {
                clues.push(Clue {
                    term,
                    source,
                    rarity: closeness::rarity(term, holders.entries, source, census),
                    holders,
                });
            }
        }
        // Sums must not depend on the order of a hash table.
        clues.sort_unstable_by_key(|clue| clue.term);
        clues
    }

    pub fn task(&self, prompt: &Occasion, census: &Census) -> Task {
        let weights = self.weights(&self.clues_in(prompt, census));
        let closest = heaviest_first(&weights, 0.0).into_iter().take(MOST_ON_TASK);
        Task {
            rules: Arc::downgrade(&self.rules),
            closeness: HashMap::from_iter(closest.map(|at| (at, weights[at] * closeness::by_length(prompt.length)))),
        }
    }

    /// For each passage.
    fn weights(&self, clues: &[Clue]) -> Vec<f32> {
        let mut weights = vec![0.0; self.passages.len()];
        for clue in clues {
            for (at, mention) in &clue.holders.mentions {
                weights[*at as usize] += mention.weight * clue.rarity;
            }
        }
        for (weight, passage) in weights.iter_mut().zip(&self.passages) {
            *weight *= passage.factor;
        }
        weights
    }

    /// The words and names that are most likely to recall the entry, as it spells them.
    pub fn telling_words<'a>(&self, rule: &'a Rule, census: &Census) -> Vec<&'a str> {
        let mut words = Vec::new();
        let mut seen = Vec::new();
        for found in terms::of(&rule.entry.text) {
            let is_plain = found.is_everyday || found.kind == Kind::Pair || seen.contains(&found.term);
            if let Some(holders) = self.terms.get(&found.term).filter(|_| !is_plain) {
                let rarity = closeness::rarity(found.term, holders.entries, Source::Substance, census);
                let weight = if found.kind == Kind::Name { 2.0 * rarity } else { rarity };
                words.push((weight, &rule.entry.text[found.bytes]));
                seen.push(found.term);
            }
        }
        words.sort_by(|(one, _), (other, _)| other.total_cmp(one));
        words.into_iter().map(|(_, word)| word).collect()
    }
}

/// The positions that weigh more than `least`.
fn heaviest_first(weights: &[f32], least: f32) -> Vec<usize> {
    let mut found: Vec<usize> = (0..weights.len()).filter(|&at| weights[at] > least).collect();
    found.sort_by(|&one, &other| weights[other].total_cmp(&weights[one]));
    found
}

/// A plain rule that bans something is matched literally against actions, and says no more about them.
fn is_lesson_for(rule: &Rule, occasion: &Occasion) -> bool {
    let is_action = matches!(occasion.moment, Moment::Edit | Moment::Command);
    let is_only_a_ban = rule.is_plain() && rule.reading.has_bans();
    !(is_action && is_only_a_ban) && occasion.path.as_ref().is_none_or(|path| rule.covers(path))
}

fn shared_with(passage: usize, clues: &[Clue]) -> Vec<Shared> {
    let mut shared = Vec::new();
    for clue in clues {
        let mentions = &clue.holders.mentions;
        if let Ok(at) = mentions.binary_search_by_key(&passage, |(holder, _)| *holder as usize) {
            let mut mention = mentions[at].1;
            mention.weight *= clue.rarity;
            shared.push(Shared {
                term: clue.term,
                source: clue.source,
                mention,
            });
        }
    }
    shared
}
