//! The answer to `impact` as text, within a budget of tokens.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::fmt::Write;

use foldhash::HashSet;

use super::answer::{Impact, Touched};
use super::reach::{MOST_FOLLOWED, Test};
use super::touched::Change;
use crate::anatomy::paths::name_of;
use crate::anatomy::references::{Reference, listing};
use crate::anatomy::role::Role;
use crate::text::{self, count};

/// Below this, a symbol's uses are only counted.
const LEAST_TOKENS_FOR_USES: i64 = 30;
/// Kept free for a line that counts what was left out.
const REMAINDER_TOKENS: i64 = 12;
/// What `listing` keeps free for its own such line.
const LISTING_REMAINDER_TOKENS: i64 = 20;
const SHORT_COMMIT: usize = 8;

impl Impact {
    pub fn text(&self, budget: i64) -> String {
        let since = match &self.since {
            Some(commit) => format!("since {}", &commit[..SHORT_COMMIT.min(commit.len())]),
            None => "with no commit yet".to_owned(),
        };
        if self.symbols.is_empty() && self.other_files.is_empty() {
            return format!("Nothing has changed {since}.\n");
        }
        let ids: HashSet<&str> = self.symbols.iter().map(|symbol| symbol.place.id.as_str()).collect();
        let mut out = format!("{} touched {since}.\n", count(ids.len(), "symbol"));
        let mut ending = self.harmless_moves_text(budget / 8) + &self.tests_text(budget / 3);
        if !self.other_files.is_empty() {
            ending += "Changed, but in no known definition:\n";
            let mut paths: Vec<&String> = self.other_files.iter().collect();
            paths.sort_by_key(|path| Role::of(path) != Role::Source);
            ending += &as_many_as_fit(paths.iter().map(|path| format!("{path}\n")), budget / 10);
        }
        out += &self.symbols_text(budget - text::tokens(&out) - text::tokens(&ending));
        out + &ending
    }

    /// Each symbol is named before any has its uses listed. What may break something comes first.
    fn symbols_text(&self, budget: i64) -> String {
        let mut symbols: Vec<&Touched> = self
            .symbols
            .iter()
            .filter(|it| !it.is_a_harmless_move() && !it.is_a_mere_test())
            .collect();
        symbols.sort_by_cached_key(|it| {
            let is_in_a_test = Role::of(&it.place.path) == Role::Test;
            let is_elsewhere = |reference: &&Reference| reference.path != it.place.path;
            let uses_elsewhere = it.references.iter().filter(is_elsewhere);
            let surely_elsewhere = uses_elsewhere.filter(|reference| reference.certain).count();
            (
                is_in_a_test,
                it.references.is_empty(),
                it.change,
                Reverse(surely_elsewhere),
            )
        });
        let headings: Vec<String> = symbols.iter().map(|symbol| symbol.heading()).collect();
        let mut spare =
            budget - REMAINDER_TOKENS - headings.iter().map(|heading| text::tokens(heading) + 1).sum::<i64>();
        let mut with_uses = symbols.iter().filter(|symbol| !symbol.references.is_empty()).count() as i64;
        let mut entries = Vec::new();
        for (symbol, mut entry) in symbols.iter().zip(headings) {
            if !symbol.references.is_empty() && spare >= LEAST_TOKENS_FOR_USES {
                let uses = symbol.uses_text((spare / with_uses).max(LEAST_TOKENS_FOR_USES));
                spare -= text::tokens(&uses);
                with_uses -= 1;
                entry += &uses;
            }
            entries.push(entry);
        }
        as_many_as_fit(entries.into_iter(), budget)
    }

    /// One line for each pair of files.
    fn harmless_moves_text(&self, budget: i64) -> String {
        let mut moves: BTreeMap<(&str, &str), Vec<&str>> = BTreeMap::new();
        for symbol in self.symbols.iter().filter(|symbol| symbol.is_a_harmless_move()) {
            if let Some(from) = &symbol.moved_from {
                moves
                    .entry((&from.path, &symbol.place.path))
                    .or_default()
                    .push(&symbol.place.name);
            }
        }
        let lines = moves.iter().map(|((from, to), names)| {
            let what = match names.as_slice() {
                [name] => (*name).to_owned(),
                _ => count(names.len(), "symbol"),
            };
            if from == to {
                format!("moved {what} unchanged within {to}\n")
            } else {
                format!("moved {what} unchanged from {from} to {to}\n")
            }
        });
        as_many_as_fit(lines, budget)
    }

    fn tests_text(&self, budget: i64) -> String {
        let mut tests: Vec<&Test> = self.tests.iter().collect();
        tests.sort_by_key(|test| !test.is_named_as_one());
        let (certain, possible): (Vec<&Test>, Vec<&Test>) = tests.into_iter().partition(|test| test.certain);
        let mut out = String::new();
        if !certain.is_empty() {
            out += "Tests that reach the change:\n";
            let share = if possible.is_empty() { budget } else { budget * 2 / 3 };
            out += &as_many_as_fit(certain.iter().map(|test| test.line()), share);
        }
        if !possible.is_empty() {
            out += "Tests that may reach it:\n";
            out += &as_many_as_fit(possible.iter().map(|test| test.line()), budget - text::tokens(&out));
        }
        if !self.has_all_tests {
            _ = writeln!(
                out,
                "The search stopped after {MOST_FOLLOWED} users, so more tests may reach it."
            );
        } else if self.tests.is_empty() && !self.symbols.is_empty() {
            out += "No test was found that reaches them by name.\n";
        }
        out
    }
}

impl Touched {
    /// Its file is among the tests, which says all there is to say.
    fn is_a_mere_test(&self) -> bool {
        self.references.is_empty() && self.change != Change::Removed && Role::of(&self.place.path) == Role::Test
    }

    fn is_a_harmless_move(&self) -> bool {
        self.change == Change::Moved && self.references.is_empty()
    }

    fn heading(&self) -> String {
        let certain = self.references.iter().filter(|reference| reference.certain).count();
        let uses = match (certain, self.references.len() - certain) {
            (0, 0) => "no uses".to_owned(),
            (_, 0) => count(certain, "use"),
            (0, possible) => count(possible, "possible use"),
            (_, possible) => format!("{}, {possible} more possible", count(certain, "use")),
        };
        let place = self.place.label();
        let origin = match &self.moved_from {
            Some(from) if from.name == self.place.name => format!(" from {}", from.path),
            Some(from) => format!(" from {}", from.name),
            None => String::new(),
        };
        match self.change {
            Change::Removed => format!("removed {place}: {uses}\n"),
            Change::Moved => format!("moved {place}{origin}: {uses} of the old place\n"),
            Change::Changed if self.moved_from.is_some() => format!("changed {place}, moved{origin}: {uses}\n"),
            Change::Changed => format!("changed {place}: {uses}\n"),
            Change::Added => format!("added {place}: {uses}\n"),
        }
    }

    /// The heading has counted them all, so a mark is enough for those that do not fit.
    fn uses_text(&self, budget: i64) -> String {
        let (certain, possible): (Vec<&Reference>, Vec<&Reference>) = self.references.iter().partition(|it| it.certain);
        let mut out = String::new();
        let mut is_cut = false;
        for (mark, references) in [("", certain), ("possibly ", possible)] {
            // A fifth is left for the marks and the indents.
            let left = (budget - text::tokens(&out)) * 4 / 5;
            for line in listing(&references, left + LISTING_REMAINDER_TOKENS).lines() {
                if line.starts_with("and ") && line.ends_with("--json has all") {
                    is_cut = true;
                } else {
                    _ = writeln!(out, "  {mark}{line}");
                }
            }
        }
        if is_cut && out.pop().is_some() {
            out += " …\n";
        }
        out
    }
}

impl Test {
    /// The rest of a folder of tests may be fixtures and helpers, which cannot be run.
    fn is_named_as_one(&self) -> bool {
        let name = name_of(&self.path);
        name != "conftest.py" && Role::of(name) == Role::Test
    }

    fn line(&self) -> String {
        match &self.through {
            Some(name) => format!("{} uses {name}\n", self.path),
            None => format!("{} has changed\n", self.path),
        }
    }
}

fn as_many_as_fit(entries: impl ExactSizeIterator<Item = String>, budget: i64) -> String {
    let all = entries.len();
    let mut out = String::new();
    let mut used = REMAINDER_TOKENS;
    for (position, entry) in entries.enumerate() {
        used += text::tokens(&entry);
        if used > budget {
            _ = writeln!(out, "and {} more; --json has all", all - position);
            break;
        }
        out += &entry;
    }
    out
}
