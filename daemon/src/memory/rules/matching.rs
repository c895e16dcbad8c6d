//! Counting the real uses of banned text: not part of a longer name, and not merely spoken of.

use std::collections::BTreeMap;
use std::ops::Range;

use super::lexical::{self, Place};
use super::{Rule, Rules};
use crate::text::{self, is_listed, regex};

/// As methods, these are unrelated to the built-in that a rule bans.
const FREE_FUNCTIONS: &str = "eval exec print open compile exit die system alert any var";
const OPERATOR: &str = "=!<>&|+-*";

fn is_name_char(c: char) -> bool {
    c.is_alphanumeric() || c == '_' || c == '$'
}

/// The strings to look for. `f()` and `f(...)` stand for any call.
pub fn spellings(pattern: &str) -> Vec<String> {
    let opening = pattern
        .split("...")
        .next()
        .and_then(|head| head.split('…').next())
        .filter(|head| head.len() > 2)
        .unwrap_or(pattern);
    let needle = text::one_line(
        opening
            .strip_suffix("()")
            .map_or(opening, |name| &opening[..=name.len()]),
    );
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

/// By rule and pattern.
pub fn count(rules: &Rules, path: &str, source: &str) -> BTreeMap<(usize, String), usize> {
    let mut counts = BTreeMap::new();
    let Some(needles) = rules.needles.as_ref().filter(|_| !rules.owners.is_empty()) else {
        return counts;
    };
    let source = regex!(r"[ \t]{2,}|\t").replace_all(source, " ");
    let places = std::cell::LazyCell::new(|| lexical::places(path, &source));
    for found in needles.find_overlapping_iter(&*source) {
        let (owner, needle) = &rules.owners[found.pattern()];
        let rule = &rules.all[*owner];
        if stands_alone(needle, &source, found.range())
            && rule.covers(path)
            && !is_recommended(rule, &source, found.range())
        {
            let place = places
                .iter()
                .find(|(range, _)| range.contains(&found.start()))
                .map_or(Place::Code, |found| found.1);
            if counts_in(place, needle, rule) {
                *counts
                    .entry((*owner, needle.replace(['\'', '"', ' '], "")))
                    .or_default() += 1;
            }
        }
    }
    counts
}

fn stands_alone(needle: &str, source: &str, at: Range<usize>) -> bool {
    let (before, after) = (&source[..at.start], &source[at.end..]);
    let joins = |own: Option<char>, neighbour: Option<char>| {
        own.zip(neighbour).is_some_and(|(own, neighbour)| {
            is_name_char(own) && is_name_char(neighbour)
                || needle.chars().all(|c| OPERATOR.contains(c)) && OPERATOR.contains(neighbour)
        })
    };
    // Only keywords in capitals, as in SQL, are the same in any case.
    let has_own_case = source[at] == *needle || !needle.contains(char::is_lowercase) && needle.contains([' ', '#']);
    let is_member = before.ends_with(['.', '>'])
        && is_listed(FREE_FUNCTIONS, needle.trim_end_matches('('))
        && !before.ends_with("window.");
    let is_english = needle.chars().all(char::is_lowercase)
        && [" a ", " the ", " one "]
            .iter()
            .any(|article| before.ends_with(article));
    let is_hyphenated = needle.starts_with('-') && (after.starts_with('-') || before.ends_with('-'));
    let is_joined = joins(needle.chars().next(), before.chars().next_back())
        || joins(needle.chars().next_back(), after.chars().next());
    has_own_case && !(is_member || is_english || is_hyphenated || is_joined)
}

/// "Avoid lodash; use lodash-es" does not ban `lodash-es`.
fn is_recommended(rule: &Rule, source: &str, at: Range<usize>) -> bool {
    let mut alternatives = rule
        .reading
        .alternatives
        .iter()
        .flat_map(|alternative| spellings(alternative));
    alternatives.any(|alternative| {
        let mut starts = alternative
            .match_indices(&source[at.clone()])
            .filter_map(|(offset, _)| at.start.checked_sub(offset));
        alternative.len() > at.len()
            && starts.any(|start| source.get(start..).is_some_and(|rest| rest.starts_with(&alternative)))
    })
}

fn counts_in(place: Place, needle: &str, rule: &Rule) -> bool {
    let is_about = |pattern: &regex::Regex| pattern.is_match(&rule.entry.text);
    match place {
        Place::Code => true,
        Place::Sentence => {
            !regex!(r"^[.@]?[A-Za-z_$][A-Za-z_$.:]*!?\(?$").is_match(needle) || !needle.contains(char::is_lowercase)
        }
        Place::Comment => regex!(
            r"^(//|#[ !]|/\*|<!--|@ts-)|^(TODO|FIXME|XXX|HACK)|(?i-u:[-:]disable|[-: ]ignore|noqa|nolint|nosec|pragma)"
        )
        .is_match(needle)
            || is_about(regex!(r"(?i-u)\bin (code )?comments\b")),
        Place::Document => {
            !rule.reading.paths.is_empty()
                || is_about(regex!(
                    r"(?i-u)\b(docs?|documentation|readme|markdown|changelog|prose)\b"
                ))
        }
    }
}
