//! Scoring the files that a query found, and choosing what to show of each.

use std::collections::BTreeSet;

use anyhow::Result;

use super::hit::{Basis, Hit};
use super::name::Name;
use super::shortlist::Rating;
use super::words::Words;
use crate::anatomy::index::{Entry, Index, Symbol};
use crate::anatomy::paths::stem_of;
use crate::anatomy::role::Role;
use crate::anatomy::skimming::{Skimmed, Stored};
use crate::syntax::Kind;

/// Beside the score of a file's text, which is at most about 1.
const FOR_EXACT_NAME: f64 = 4.0;
const FOR_ALL_WORDS_IN_NAME: f64 = 1.0;
const FOR_SOME_WORDS_IN_NAME: f64 = 0.2;
const FOR_WORDS_IN_FILE_NAME: f64 = 0.2;
const FOR_IMPORTANCE: f64 = 0.05;
/// Orders files that nothing else tells apart.
const FOR_IMPORTANCE_ALONE: f64 = 0.001;

/// Factors on the score of a name.
const IN_ANOTHER_STYLE: f64 = 0.9;
const AS_FILE_NAME: f64 = 0.7;
const WITH_THE_OWNER_ASKED_FOR: f64 = 1.5;
/// Fields and headings are many, and words that they share with a query say little.
const AS_WEAK_NAME: f64 = 0.5;

/// What a name's score shows, once those factors have had their say.
const IS_EXACT_ABOVE: f64 = 0.6 * FOR_EXACT_NAME;
const IS_STRONG_FROM: f64 = 0.7 * FOR_ALL_WORDS_IN_NAME;
const IS_WORTH_SHOWING_FROM: f64 = 0.25 * FOR_SOME_WORDS_IN_NAME;

/// Further namesakes in one file come after those of other files, and further near matches not at all.
const MOST_SYMBOLS_PER_FILE: usize = 3;

pub struct Scorer<'a> {
    pub index: &'a Index,
    pub name: &'a Name<'a>,
    pub words: &'a Words,
}

struct ScoredSymbol {
    score: f64,
    position: usize,
    symbol: Symbol,
}

impl Scorer<'_> {
    pub fn hits_in(&self, files: impl IntoIterator<Item = i64>) -> Result<Vec<Hit>> {
        let mut hits = Vec::new();
        for file in files.into_iter().collect::<BTreeSet<_>>() {
            if let Some(entry) = self.index.entry_by_id(file)? {
                self.add_hits(entry, &mut hits)?;
            }
        }
        Ok(hits)
    }

    /// What [`Self::hits_in`] would make of a file that has the name, if there are no words to weigh.
    pub fn rate(&self, file: &Skimmed) -> Rating {
        let stem = stem_of(file.path);
        let mut of_name = AS_FILE_NAME * self.name_score(stem);
        let (mut has_the_name, mut namesakes) = (false, 0);
        for symbol in file.symbols.lines().map(Stored) {
            if self.is_the_name(symbol.name()) {
                of_name = of_name.max(self.symbol_score(symbol));
                has_the_name = true;
                namesakes += usize::from(self.name.owner.is_empty() || self.name.is_owner(symbol.owner()));
            }
        }
        let is_file_the_namesake = !has_the_name && self.is_the_name(stem) && self.name.owner.is_empty();
        Rating {
            score: FOR_IMPORTANCE_ALONE * file.importance + weighted(of_name, Role::of(file.path)),
            namesakes: namesakes + usize::from(is_file_the_namesake),
        }
    }

    /// The file's strong symbols, or else its best one, or else the file itself.
    fn add_hits(&self, entry: Entry, hits: &mut Vec<Hit>) -> Result<()> {
        let role = Role::of(&entry.path);
        let of_file = self.file_score(&entry, role);
        let stem = stem_of(&entry.path);
        let of_file_name = AS_FILE_NAME * self.name_score(stem);
        let symbols = self.best_symbols(&entry)?;
        let of_best_symbol = symbols.first().map_or(0.0, |best| best.score);
        let has_the_name = symbols.first().is_some_and(|best| self.is_the_name(&best.symbol.name));
        if !has_the_name && (of_best_symbol < of_file_name || of_best_symbol < IS_WORTH_SHOWING_FROM) {
            let of_name = of_file_name.max(of_best_symbol);
            let basis = if self.is_the_name(stem) && self.name.owner.is_empty() {
                Basis::Name
            } else {
                Basis::Words
            };
            hits.push(Hit::of_file(entry, of_file + weighted(of_name, role), basis));
            return Ok(());
        }
        for (
            place,
            ScoredSymbol {
                score,
                position,
                symbol,
            },
        ) in symbols.iter().enumerate()
        {
            let basis = self.basis(symbol, *score);
            let mut of_name = if place == 0 { score.max(of_file_name) } else { *score };
            if place >= MOST_SYMBOLS_PER_FILE {
                of_name = of_name.min(IS_EXACT_ABOVE);
            }
            let is_shown = match basis {
                Basis::Name => true,
                Basis::LongerName => place < MOST_SYMBOLS_PER_FILE,
                Basis::Path | Basis::Words => place == 0,
            };
            if is_shown {
                hits.push(Hit::of_symbol(
                    &entry,
                    *position,
                    symbol,
                    of_file + weighted(of_name, role),
                    basis,
                ));
            }
        }
        Ok(())
    }

    fn is_the_name(&self, name: &str) -> bool {
        self.name.extra_letters_in(name) == Some(0)
    }

    fn basis(&self, symbol: &Symbol, score: f64) -> Basis {
        let has_the_owner = self.name.owner.is_empty() || self.name.is_owner(&symbol.owner);
        if has_the_owner && self.is_the_name(&symbol.name) {
            Basis::Name
        } else if score >= IS_STRONG_FROM {
            Basis::LongerName
        } else {
            Basis::Words
        }
    }

    /// What the file earns whichever of its symbols is shown.
    fn file_score(&self, entry: &Entry, role: Role) -> f64 {
        let overlap = self.words.overlap(stem_of(&entry.path));
        let of_file_name = role.weight() * FOR_WORDS_IN_FILE_NAME * overlap.share_of_query * overlap.share_of_name;
        let relevance = self.words.text_score(entry.id) + of_file_name;
        relevance * (1.0 + FOR_IMPORTANCE * entry.importance) + FOR_IMPORTANCE_ALONE * entry.importance
    }

    /// The best first.
    fn best_symbols(&self, entry: &Entry) -> Result<Vec<ScoredSymbol>> {
        let mut scored = Vec::new();
        let symbols = self.index.stored_symbols(entry.id)?;
        for (position, stored) in symbols.lines().map(Stored).enumerate() {
            let score = self.symbol_score(stored);
            if score > 0.0
                && let Some(symbol) = stored.decode()
            {
                scored.push(ScoredSymbol {
                    score,
                    position,
                    symbol,
                });
            }
        }
        scored.sort_by(|a, b| b.score.total_cmp(&a.score));
        Ok(scored)
    }

    fn symbol_score(&self, symbol: Stored) -> f64 {
        let name = symbol.name();
        let mut score = self.name_score(name);
        if score == 0.0 {
            return score;
        }
        let Some(kind) = symbol.kind() else { return 0.0 };
        score *= weight_of_kind(kind, symbol.is_local());
        let is_weak = match kind {
            Kind::Field => !self.is_the_name(name),
            Kind::Heading => name != self.name.written,
            _ => false,
        };
        if is_weak {
            score *= AS_WEAK_NAME;
        }
        if self.name.is_owner(symbol.owner()) {
            score *= WITH_THE_OWNER_ASKED_FOR;
        }
        score
    }

    /// How well a name answers the query.
    fn name_score(&self, name: &str) -> f64 {
        let extra_letters = self.name.extra_letters_in(name);
        if extra_letters == Some(0) {
            let style = if name == self.name.written {
                1.0
            } else {
                IN_ANOTHER_STYLE
            };
            return FOR_EXACT_NAME * style;
        }
        let overlap = self.words.overlap(name);
        // The shares add up to 1 only within rounding.
        let holds_every_word = overlap.share_of_query > 0.999;
        if holds_every_word {
            return FOR_ALL_WORDS_IN_NAME * (1.0 + overlap.share_of_name);
        }
        match extra_letters {
            Some(extra) => FOR_ALL_WORDS_IN_NAME * (1.0 + 1.0 / (1.0 + extra as f64)),
            None => FOR_SOME_WORDS_IN_NAME * overlap.share_of_query * overlap.share_of_name.sqrt(),
        }
    }
}

/// Wherever it is defined, an exact name beats any other match. Among namesakes, source comes first.
fn weighted(name_score: f64, role: Role) -> f64 {
    if name_score > IS_EXACT_ABOVE {
        name_score + role.weight()
    } else {
        name_score * role.weight()
    }
}

/// Among namesakes, the one that a person most likely means gets the most.
fn weight_of_kind(kind: Kind, is_local: bool) -> f64 {
    match (kind, is_local) {
        (Kind::Heading, _) => 0.62,
        (Kind::Impl | Kind::Field, _) => 0.8,
        (Kind::Const | Kind::Module, _) => 0.92,
        (_, true) => 0.98,
        (Kind::Method, false) => 0.99,
        (_, false) => 1.0,
    }
}
