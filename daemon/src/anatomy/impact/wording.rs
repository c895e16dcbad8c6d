//! The answer to `impact` as text, within a budget of tokens.

use std::fmt::Write;

use super::reach::{MOST_FOLLOWED, Test};
use super::report::{Impact, Touched};
use super::touched::Change;
use crate::anatomy::references::{Reference, listing};
use crate::anatomy::role::Role;
use crate::text::{self, count};

/// Below this, a symbol's uses are only counted.
const LEAST_TOKENS_FOR_USES: i64 = 50;
/// Kept free for a line that counts what was left out.
const REMAINDER_TOKENS: i64 = 12;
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
        let mut out = format!("{} touched {since}.\n", count(self.symbols.len(), "symbol"));
        let mut ending = self.tests_text(budget / 3);
        if !self.other_files.is_empty() {
            ending += "Changed, but in no known definition:\n";
            ending += &as_many_as_fit(self.other_files.iter().map(|path| format!("{path}\n")), budget / 10);
        }
        out += &self.symbols_text(budget - text::tokens(&out) - text::tokens(&ending));
        out + &ending
    }

    /// Each symbol is named before any has its uses listed. What may break something comes first.
    fn symbols_text(&self, budget: i64) -> String {
        let mut symbols: Vec<&Touched> = self.symbols.iter().collect();
        symbols.sort_by_key(|it| {
            (
                Role::of(&it.place.path) == Role::Test,
                it.references.is_empty(),
                it.change,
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

    fn tests_text(&self, budget: i64) -> String {
        let (certain, possible): (Vec<&Test>, Vec<&Test>) = self.tests.iter().partition(|test| test.certain);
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
    fn heading(&self) -> String {
        let certain = self.references.iter().filter(|reference| reference.certain).count();
        let uses = match (certain, self.references.len() - certain) {
            (0, 0) => "no uses".to_owned(),
            (_, 0) => count(certain, "use"),
            (0, possible) => count(possible, "possible use"),
            (_, possible) => format!("{}, {possible} more possible", count(certain, "use")),
        };
        let change = match self.change {
            Change::Removed => "removed",
            Change::Changed => "changed",
            Change::Added => "added",
        };
        format!("{change} {}: {uses}\n", self.place.label())
    }

    fn uses_text(&self, budget: i64) -> String {
        let (certain, possible): (Vec<&Reference>, Vec<&Reference>) = self.references.iter().partition(|it| it.certain);
        let mut out = String::new();
        for (mark, references) in [("", certain), ("possibly ", possible)] {
            // A fifth is left for the marks and the indents.
            let left = (budget - text::tokens(&out)) * 4 / 5;
            let listed = listing(&references, left);
            if listed.starts_with("and ") {
                continue;
            }
            for line in listed.lines() {
                _ = writeln!(out, "  {mark}{line}");
            }
        }
        out
    }
}

impl Test {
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
