//! Rules in force: which of them an edit breaks, and which matter most right now.

mod lexical;
mod matching;
mod wording;

use std::collections::{HashMap, HashSet};
use std::sync::{Arc, OnceLock};

use aho_corasick::AhoCorasick;
use globset::{GlobBuilder, GlobSet, GlobSetBuilder};
use rusqlite::Connection;
use serde::Serialize;

use super::LastGood;
use super::cerebrum::{self, Entry, Section};
use crate::project::Project;
use crate::project::watched::Watched;
use crate::store::Store;
use crate::syntax::Language;
use crate::text;
use wording::Reading;

/// A longer entry is listed, but never matched or quoted: rules are shown whole or not at all.
pub const LONGEST_RULE: usize = 1000;

#[derive(Serialize)]
pub struct Rule {
    #[serde(flatten)]
    pub entry: Entry,
    #[serde(flatten)]
    pub reading: Reading,
    /// The paths that it holds for, and those that it spares.
    #[serde(skip)]
    globs: OnceLock<[GlobSet; 2]>,
}

#[derive(Default)]
pub struct Rules {
    pub all: Vec<Rule>,
    /// Finds every pattern of every rule in one pass; `owners` says whose each is.
    needles: Option<AhoCorasick>,
    owners: Vec<(usize, String)>,
}

pub struct Rulebook(Watched<LastGood<Rules>>);

impl Rulebook {
    pub fn new(project: &Project) -> Self {
        Self(Watched::new(&project.root, cerebrum::FILE))
    }

    pub fn get(&self) -> Arc<LastGood<Rules>> {
        self.0.get(|text, previous| {
            LastGood::update(cerebrum::FILE, text, previous, |text| {
                Ok(Rules::of(cerebrum::parse(text).entries))
            })
        })
    }
}

/// As in an ignore file: a bare name matches in any folder, and a folder matches all below it.
pub fn globs(patterns: &[String]) -> GlobSet {
    let mut set = GlobSetBuilder::new();
    for pattern in patterns
        .iter()
        .map(|pattern| pattern.trim_start_matches("./").trim_matches('/'))
    {
        let anchored = if pattern.contains('/') {
            pattern.to_owned()
        } else {
            format!("**/{pattern}")
        };
        for glob in [format!("{anchored}/**"), anchored] {
            let _ = GlobBuilder::new(&glob)
                .literal_separator(true)
                .build()
                .map(|glob| set.add(glob));
        }
    }
    set.build().unwrap_or_default()
}

impl Rule {
    pub fn covers(&self, path: &str) -> bool {
        let [within, spared] = self
            .globs
            .get_or_init(|| [globs(&self.reading.paths), globs(&self.reading.except)]);
        (self.reading.paths.is_empty() || within.is_match(path)) && !spared.is_match(path)
    }

    /// A line for a note, which says where the words come from.
    pub fn quoted(&self) -> String {
        format!("- \"{}\" (line {})", self.entry.text, self.entry.line)
    }

    fn relevance(&self, in_flight: &[String], their_words: &HashSet<String>) -> f64 {
        if !self.reading.paths.is_empty() {
            return if in_flight.iter().any(|path| self.covers(path)) {
                4.0
            } else {
                -1.0
            };
        }
        let mut words = self.entry.text.split(|c: char| !c.is_alphanumeric());
        if !their_words.is_empty() && words.any(|word| their_words.contains(&word.to_lowercase())) {
            2.0
        } else {
            0.0
        }
    }
}

impl Rules {
    pub fn of(entries: Vec<Entry>) -> Self {
        let rule = |entry: Entry| {
            let mut reading = if entry.text.len() <= LONGEST_RULE {
                wording::read(&entry.text)
            } else {
                Reading::default()
            };
            reading.patterns.retain(|_| entry.section == Section::DoNotRepeat);
            Rule {
                entry,
                reading,
                globs: OnceLock::new(),
            }
        };
        let all: Vec<Rule> = entries.into_iter().map(rule).collect();
        let spellings = |(at, rule): (usize, &Rule)| {
            rule.reading
                .patterns
                .iter()
                .flat_map(|pattern| matching::spellings(pattern))
                .map(|needle| (at, needle))
                .collect::<Vec<_>>()
        };
        let owners: Vec<(usize, String)> = all.iter().enumerate().flat_map(spellings).collect();
        let needles = AhoCorasick::builder()
            .ascii_case_insensitive(true)
            .build(owners.iter().map(|owner| &owner.1))
            .ok();
        Self { all, needles, owners }
    }

    /// The rules whose banned text occurs more often after the change than before it.
    pub fn broken_by(&self, path: &str, before: impl FnOnce() -> String, after: &str) -> Vec<&Rule> {
        let added = matching::count(self, path, after);
        let had = if added.is_empty() {
            Default::default()
        } else {
            matching::count(self, path, &before())
        };
        let mut broken: Vec<usize> = added
            .iter()
            .filter(|(needle, count)| Some(*count) > had.get(needle))
            .map(|(key, _)| key.0)
            .collect();
        broken.dedup();
        broken.into_iter().map(|at| &self.all[at]).collect()
    }

    /// The most useful first: by the files in flight, by past hits, then the newest.
    pub fn ranked(&self, in_flight: &[String], hits: &HashMap<String, i64>) -> Vec<&Rule> {
        let names = in_flight.iter().flat_map(|path| {
            path.split(['/', '.', '_', '-'])
                .chain(Language::of(path).map(|language| language.name))
        });
        let words = names.filter(|word| word.len() > 3).map(str::to_lowercase).collect();
        let scored = self
            .all
            .iter()
            .rev()
            .filter(|rule| rule.entry.text.len() <= LONGEST_RULE)
            .filter_map(|rule| {
                let relevance = rule.relevance(in_flight, &words);
                let standing = match rule.entry.section {
                    Section::DoNotRepeat => 1.0,
                    Section::Preferences => 0.5,
                    Section::Learnings if relevance > 0.0 => 0.0,
                    _ => return None,
                };
                Some((
                    standing + relevance + (*hits.get(&rule.entry.hash).unwrap_or(&0) as f64).ln_1p(),
                    rule,
                ))
            });
        let mut scored: Vec<(f64, &Rule)> = scored.collect();
        scored.sort_by(|a, b| b.0.total_cmp(&a.0));
        scored.into_iter().map(|(_, rule)| rule).collect()
    }
}

/// Whole rules, as many as fit in `bytes`. Empty if there are none.
pub fn digest<'a>(rules: impl Iterator<Item = &'a Rule>, most: usize, bytes: usize) -> String {
    let heading = format!("wolfd: project notes, quoted from {}:", cerebrum::FILE);
    let lines = text::fitting(rules.map(Rule::quoted), bytes.saturating_sub(heading.len()))
        .take(most)
        .collect::<Vec<_>>();
    if lines.is_empty() {
        String::new()
    } else {
        format!("{heading}\n{}", lines.join("\n"))
    }
}

pub fn record_hit(store: &Store, project: String, rule: String) {
    let sql = "INSERT INTO rule_hits VALUES (?, ?, 1) ON CONFLICT DO UPDATE SET hits = hits + 1";
    store
        .writer
        .queue(move |db| db.execute(sql, (&project, &rule)).map(drop));
}

pub fn hits(db: &Connection, project: &str) -> rusqlite::Result<HashMap<String, i64>> {
    db.prepare_cached("SELECT rule, hits FROM rule_hits WHERE project = ?")?
        .query_map([project], |row| row.try_into())?
        .collect()
}
