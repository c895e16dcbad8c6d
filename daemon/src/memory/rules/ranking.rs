//! Which rules matter most right now, and the note that quotes them.

use std::collections::{HashMap, HashSet};

use jiff::civil::Date;

use super::rule::{LONGEST_RULE, Rule};
use crate::memory::cerebrum::{self, Section};
use crate::syntax::Language;
use crate::text;

const COVERS_A_FILE: f64 = 4.0;
const SHARES_A_WORD: f64 = 2.0;
const COVERS_OTHER_FILES: f64 = -1.0;

pub fn rank<'a>(rules: &'a [Rule], in_flight: &[String], hits: &HashMap<String, i64>) -> Vec<&'a Rule> {
    let work = Work::on(in_flight);
    let mut scored = Vec::new();
    // A new rule may stand anywhere in its list. The sorts are stable, so the newest of equals stays first.
    let mut oldest_first = Vec::from_iter(rules);
    oldest_first.sort_by_cached_key(|rule| rule.entry.date.as_deref()?.parse::<Date>().ok());
    for rule in oldest_first.into_iter().rev() {
        if let Some(score) = work.score(rule) {
            let hits = hits.get(&rule.entry.hash).copied().unwrap_or(0);
            scored.push((score + (hits as f64).ln_1p(), rule));
        }
    }
    scored.sort_by(|(one, _), (other, _)| other.total_cmp(one));
    scored.into_iter().map(|(_, rule)| rule).collect()
}

/// The files in flight.
struct Work<'a> {
    paths: &'a [String],
    /// Of their names and languages, in lower case.
    words: HashSet<String>,
}

impl<'a> Work<'a> {
    fn on(paths: &'a [String]) -> Self {
        let mut words = HashSet::new();
        for path in paths {
            let language = Language::of(path).map(|language| language.name);
            for word in path.split(['/', '.', '_', '-']).chain(language) {
                if word.len() > 3 {
                    words.insert(word.to_lowercase());
                }
            }
        }
        Self { paths, words }
    }

    /// `None` for a rule that is not worth quoting.
    fn score(&self, rule: &Rule) -> Option<f64> {
        if rule.entry.text.len() > LONGEST_RULE {
            return None;
        }
        let relevance = self.relevance(rule);
        match rule.entry.section {
            Section::DoNotRepeat => Some(relevance + 1.0),
            _ if rule.reading.has_bans() => Some(relevance + 1.0),
            Section::Preferences | Section::Other => Some(relevance + 0.5),
            Section::Learnings if relevance > 0.0 => Some(relevance),
            Section::Learnings | Section::Decisions => None,
        }
    }

    fn relevance(&self, rule: &Rule) -> f64 {
        if rule.reading.paths.is_empty() {
            return if self.shares_word_with(rule) {
                SHARES_A_WORD
            } else {
                0.0
            };
        }
        if self.paths.iter().any(|path| rule.covers(path)) {
            COVERS_A_FILE
        } else {
            COVERS_OTHER_FILES
        }
    }

    fn shares_word_with(&self, rule: &Rule) -> bool {
        let mut words = rule.entry.text.split(|c: char| !c.is_alphanumeric());
        !self.words.is_empty() && words.any(|word| self.words.contains(&word.to_lowercase()))
    }
}

/// Whole rules, as many as fit in `bytes`. Empty if there are none.
pub fn digest<'a>(rules: impl Iterator<Item = &'a Rule>, most: usize, bytes: usize) -> String {
    let heading = format!("wolfd: project notes, quoted from {}:", cerebrum::FILE);
    let room = bytes.saturating_sub(heading.len());
    let lines: Vec<String> = text::fitting(rules.map(Rule::quoted), room).take(most).collect();
    if lines.is_empty() {
        return String::new();
    }
    format!("{heading}\n{}", lines.join("\n"))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_digest_passes_over_a_rule_that_does_not_fit_whole() {
        let file = format!("## Do-Not-Repeat\n- {}\n- Short\n", "Long ".repeat(30));
        let rules: Vec<Rule> = cerebrum::parse(&file).entries.into_iter().map(Rule::of).collect();
        assert_eq!(
            digest(rules.iter(), 5, 100),
            "wolfd: project notes, quoted from .wolf/cerebrum.md:\n- \"Short\" (line 3)"
        );
        assert_eq!(digest(rules.iter(), 5, 10), "");
    }
}
