//! Finding the real uses of banned text: not part of a longer name, and not merely spoken of.

use std::cell::LazyCell;

use aho_corasick::AhoCorasick;

use super::lexical::{self, Place};
use super::rule::Rule;
use crate::error::OrWarn;
use crate::text::{self, regex};

/// As methods, these are unrelated to the built-in that a rule bans.
const FREE_FUNCTIONS: &[&str] = &[
    "eval", "exec", "print", "open", "compile", "exit", "die", "system", "alert", "any", "var",
];
const OPERATOR_CHARS: &str = "=!<>&|+-*";

/// One thing that one rule bans, in any of its spellings.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Banned {
    /// Its position among the rules.
    pub rule: usize,
    /// Its position among that rule's patterns.
    pub pattern: usize,
}

pub struct Use {
    pub banned: Banned,
    /// Counted from 0.
    pub line: usize,
}

/// One spelling of a rule's pattern.
struct Needle {
    banned: Banned,
    text: String,
}

#[derive(Default)]
pub struct Matcher {
    needles: Vec<Needle>,
    /// Finds all the needles in one pass. `None` if there are none.
    searcher: Option<AhoCorasick>,
}

impl Matcher {
    pub fn of(rules: &[Rule]) -> Self {
        let mut needles = Vec::new();
        for (at, rule) in rules.iter().enumerate() {
            for (pattern, written) in rule.reading.patterns.iter().enumerate() {
                let banned = Banned { rule: at, pattern };
                needles.extend(spellings(written).into_iter().map(|text| Needle { banned, text }));
            }
        }
        if needles.is_empty() {
            return Self::default();
        }
        let searcher = AhoCorasick::builder()
            .ascii_case_insensitive(true)
            .build(needles.iter().map(|needle| &needle.text))
            .or_warn("edits are not checked against the rules");
        Self { needles, searcher }
    }

    /// `rules` are those that it was made of.
    pub fn uses(&self, rules: &[Rule], path: &str, source: &str) -> Vec<Use> {
        let mut uses = Vec::new();
        let Some(searcher) = &self.searcher else { return uses };
        let source = regex!(r"[ \t]{2,}|\t").replace_all(source, " ");
        let places = LazyCell::new(|| lexical::places(path, &source));
        let line_ends = LazyCell::new(|| Vec::from_iter(memchr::memchr_iter(b'\n', source.as_bytes())));
        for found in searcher.find_overlapping_iter(&*source) {
            let needle = &self.needles[found.pattern()];
            let rule = &rules[needle.banned.rule];
            let hit = Hit {
                needle: &needle.text,
                source: &source,
                start: found.start(),
                end: found.end(),
            };
            let is_use = hit.stands_alone()
                && rule.covers(path)
                && !hit.is_recommended_by(rule)
                && counts_in(places.at(hit.start), &needle.text, rule);
            if is_use {
                uses.push(Use {
                    banned: needle.banned,
                    line: line_ends.partition_point(|&end| end < hit.start),
                });
            }
        }
        uses
    }
}

/// The strings to look for.
fn spellings(pattern: &str) -> Vec<String> {
    let needle = text::one_line(fixed_start(pattern));
    let mut all = vec![
        needle.replace('\'', "\""),
        needle.replace('"', "'"),
        needle.replace(" = ", "="),
        needle.replace(": ", ":"),
        needle,
    ];
    all.sort_unstable();
    all.dedup();
    all
}

/// `f()` and `f(...)` stand for any call.
fn fixed_start(pattern: &str) -> &str {
    let mut start = pattern;
    for ellipsis in ["...", "…"] {
        if let Some((before, _)) = start.split_once(ellipsis) {
            start = before;
        }
    }
    if start.len() <= 2 {
        start = pattern;
    }
    if start.ends_with("()") {
        &start[..start.len() - 1]
    } else {
        start
    }
}

fn is_name_char(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '$'
}

/// A place where a needle occurs, in any letter case.
struct Hit<'a> {
    needle: &'a str,
    source: &'a str,
    start: usize,
    end: usize,
}

impl Hit<'_> {
    fn before(&self) -> &str {
        &self.source[..self.start]
    }

    fn text(&self) -> &str {
        &self.source[self.start..self.end]
    }

    fn after(&self) -> &str {
        &self.source[self.end..]
    }

    fn stands_alone(&self) -> bool {
        self.has_its_case()
            && !self.is_part_of_longer_token()
            && !self.is_part_of_longer_flag()
            && !self.is_unrelated_method()
            && !self.is_english_noun()
    }

    /// Only keywords in capitals, as in SQL, are the same in any case.
    fn has_its_case(&self) -> bool {
        self.text() == self.needle || !self.needle.contains(char::is_lowercase) && self.needle.contains([' ', '#'])
    }

    fn is_part_of_longer_token(&self) -> bool {
        self.joins(self.needle.chars().next(), self.before().chars().next_back())
            || self.joins(self.needle.chars().next_back(), self.after().chars().next())
    }

    fn joins(&self, own: Option<char>, neighbour: Option<char>) -> bool {
        let (Some(own), Some(neighbour)) = (own, neighbour) else {
            return false;
        };
        let is_operator = |c| OPERATOR_CHARS.contains(c);
        is_name_char(own) && is_name_char(neighbour) || is_operator(neighbour) && self.needle.chars().all(is_operator)
    }

    fn is_part_of_longer_flag(&self) -> bool {
        self.needle.starts_with('-') && (self.after().starts_with('-') || self.before().ends_with('-'))
    }

    fn is_unrelated_method(&self) -> bool {
        let is_member = self.before().ends_with(['.', '>']) && !self.before().ends_with("window.");
        is_member && FREE_FUNCTIONS.contains(&self.needle.trim_end_matches('('))
    }

    /// As in "wait a moment".
    fn is_english_noun(&self) -> bool {
        let follows_article = [" a ", " the ", " one "]
            .iter()
            .any(|article| self.before().ends_with(article));
        follows_article && self.needle.chars().all(char::is_lowercase)
    }

    /// "Avoid lodash; use lodash-es" does not ban `lodash-es`.
    fn is_recommended_by(&self, rule: &Rule) -> bool {
        let mut alternatives = rule.reading.alternatives.iter().flat_map(|written| spellings(written));
        alternatives.any(|alternative| self.is_inside(&alternative))
    }

    fn is_inside(&self, longer: &str) -> bool {
        if longer.len() <= self.text().len() {
            return false;
        }
        longer.match_indices(self.text()).any(|(offset, own)| {
            self.before().ends_with(&longer[..offset]) && self.after().starts_with(&longer[offset + own.len()..])
        })
    }
}

fn counts_in(place: Place, needle: &str, rule: &Rule) -> bool {
    match place {
        Place::Code => true,
        Place::Sentence => {
            let is_one_name = regex!(r"^[.@]?[A-Za-z_$][A-Za-z_$.:]*!?\(?$").is_match(needle);
            !is_one_name || !needle.contains(char::is_lowercase)
        }
        Place::Comment => {
            let belongs_in_comments = regex!(
                r"^(//|#[ !]|/\*|<!--|@ts-)|^(TODO|FIXME|XXX|HACK)|(?i-u:[-:]disable|[-: ]ignore|noqa|nolint|nosec|pragma)"
            );
            belongs_in_comments.is_match(needle) || regex!(r"(?i-u)\bin (code )?comments\b").is_match(&rule.entry.text)
        }
        Place::Document => {
            let about_documents = regex!(r"(?i-u)\b(docs?|documentation|readme|markdown|changelog|prose)\b");
            !rule.reading.paths.is_empty() || about_documents.is_match(&rule.entry.text)
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_call_stands_for_any_call_and_quotes_and_spaces_may_differ() {
        for pattern in ["log()", "log(...)", "log(…)"] {
            assert_eq!(spellings(pattern), ["log("]);
        }
        assert_eq!(spellings("a = 'b'"), ["a = \"b\"", "a = 'b'", "a='b'"]);
    }
}
