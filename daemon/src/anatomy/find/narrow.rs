//! From a file that suits a sentence to the definitions in it that do.

use std::ops::RangeInclusive;

use super::words::Words;
use crate::anatomy::index::Symbol;
use crate::syntax::Kind;

/// BM25's constants, with lengths in lines.
const K1: f64 = 1.2;
const B: f64 = 0.4;
const TYPICAL_LINES: f64 = 20.0;
/// What one occurrence in each place counts as, beside one in a typical body.
const IN_NAME: f64 = 4.0;
const IN_OWNER: f64 = 0.5;
/// For a name that holds nothing but the query's words.
const FOR_WHOLE_NAME: f64 = 0.5;
/// How much a word loses by being in every definition of the file.
const FOR_RARITY_IN_FILE: f64 = 0.5;
/// More of what a file does is in its longer definitions.
const FOR_LENGTH: f64 = 0.1;
const AS_VALUE: f64 = 0.6;
const AS_HOLDER: f64 = 0.6;
/// In lines, on each side.
const PASSAGE_REACH: usize = 10;
/// Words count for more where they share a line, and not only a paragraph.
const FOR_ONE_LINE: f64 = 0.5;

pub struct Chosen {
    /// Among the file's symbols.
    pub position: usize,
    /// Its score as a share of the best one's.
    pub share: f64,
}

/// The lines of one definition that none of its members has.
#[derive(Clone)]
struct OwnText {
    lines: f64,
    /// How often each of the query's terms occurs.
    counts: Vec<f64>,
    holds_definitions: bool,
}

/// The best first, and none inside another. It is empty if no definition holds any of the words.
pub fn definitions(words: &Words, text: &str, symbols: &[Symbol], most: usize) -> Vec<Chosen> {
    let own_texts = own_texts(words, text, symbols);
    let weights = weights_in_file(words, &own_texts);
    let mut scored: Vec<(usize, f64)> = Vec::new();
    for (position, (symbol, own)) in symbols.iter().zip(&own_texts).enumerate() {
        if is_answer(symbol, symbols) {
            scored.push((position, score(words, &weights, symbol, own)));
        }
    }
    scored.retain(|&(_, score)| score > 0.0);
    scored.sort_by(|a, b| b.1.total_cmp(&a.1));

    let mut chosen: Vec<Chosen> = Vec::new();
    for &(position, score) in &scored {
        if chosen.len() == most {
            break;
        }
        let repeats = |earlier: &Chosen| overlap_needlessly(&symbols[earlier.position], &symbols[position]);
        if !chosen.iter().any(repeats) {
            let share = score / scored[0].1;
            chosen.push(Chosen { position, share });
        }
    }
    chosen
}

/// The paragraph that holds most of the query, among the lines that are wanted. Lines count from 1.
pub fn passage(words: &Words, text: &str, is_wanted: impl Fn(usize) -> bool) -> Option<RangeInclusive<usize>> {
    // For each line, the terms that it holds. A line that is blank or not wanted ends a paragraph, and has `None`.
    let mut lines: Vec<Option<Vec<usize>>> = Vec::new();
    for (at, line) in text.lines().enumerate() {
        let mut terms = (is_wanted(at + 1) && !line.trim().is_empty()).then(Vec::new);
        if let Some(terms) = &mut terms {
            words.each_term_in(line, |term| terms.push(term));
            terms.sort_unstable();
            terms.dedup();
        }
        lines.push(terms);
    }
    let weight_of = |lines: &[Option<Vec<usize>>]| -> f64 {
        let is_held = |term: &usize| lines.iter().flatten().any(|terms| terms.contains(term));
        let held = words.weights().enumerate().filter(|(term, _)| is_held(term));
        held.map(|(_, weight)| weight).sum()
    };
    let (mut best, mut best_weight) = (None, 0.0);
    for (at, terms) in lines.iter().enumerate() {
        if terms.as_ref().is_none_or(Vec::is_empty) {
            continue;
        }
        let goes_on = |line: &&Option<Vec<usize>>| line.is_some();
        let first = at - lines[..at].iter().rev().take(PASSAGE_REACH).take_while(goes_on).count();
        let last = at + lines[at + 1..].iter().take(PASSAGE_REACH).take_while(goes_on).count();
        let weight = weight_of(&lines[first..=last]) + FOR_ONE_LINE * weight_of(&lines[at..=at]);
        if weight > best_weight {
            (best, best_weight) = (Some(first + 1..=last + 1), weight);
        }
    }
    best
}

/// As [`passage`], among the lines of one definition that none of its members has.
pub fn passage_in(words: &Words, text: &str, symbols: &[Symbol], position: usize) -> Option<RangeInclusive<usize>> {
    let owners = owners_of_lines(text.lines().count(), symbols);
    passage(words, text, |line| owners[line - 1] == Some(position))
}

/// A member still adds to its holder, by saying where in it to look.
fn overlap_needlessly(earlier: &Symbol, later: &Symbol) -> bool {
    later.start <= earlier.start && earlier.end <= later.end
}

/// A local value, or a key in a constant, is part of what holds it.
fn is_answer(symbol: &Symbol, symbols: &[Symbol]) -> bool {
    let holder = symbol.parent.and_then(|parent| symbols.get(parent.0 as usize));
    !(symbol.kind.is_value() && (symbol.is_local || holder.is_some_and(|holder| holder.kind.is_value())))
}

/// Fields stay lines of their type.
fn has_own_lines(symbol: &Symbol, symbols: &[Symbol]) -> bool {
    symbol.kind != Kind::Field && is_answer(symbol, symbols)
}

/// For each line, the position of the innermost definition around it.
fn owners_of_lines(lines: usize, symbols: &[Symbol]) -> Vec<Option<usize>> {
    let mut owners = vec![None; lines];
    // A holder comes before what it holds, so the innermost is written last.
    for (position, symbol) in symbols.iter().enumerate() {
        let first = symbol.lead_line.max(1) as usize - 1;
        if has_own_lines(symbol, symbols)
            && let Some(owners) = owners.get_mut(first..lines.min(symbol.end as usize))
        {
            owners.fill(Some(position));
        }
    }
    owners
}

fn own_texts(words: &Words, text: &str, symbols: &[Symbol]) -> Vec<OwnText> {
    let empty = OwnText {
        lines: 0.0,
        counts: vec![0.0; words.weights().len()],
        holds_definitions: false,
    };
    let mut own_texts = vec![empty; symbols.len()];
    let lines: Vec<&str> = text.lines().collect();
    let members = symbols.iter().filter(|symbol| has_own_lines(symbol, symbols));
    for holder in members.filter_map(|member| member.parent) {
        if let Some(own) = own_texts.get_mut(holder.0 as usize) {
            own.holds_definitions = true;
        }
    }
    for (line, owner) in lines.iter().zip(owners_of_lines(lines.len(), symbols)) {
        if let Some(position) = owner {
            let own = &mut own_texts[position];
            own.lines += 1.0;
            words.each_term_in(line, |term| own.counts[term] += 1.0);
        }
    }
    own_texts
}

fn weights_in_file(words: &Words, own_texts: &[OwnText]) -> Vec<f64> {
    let all = own_texts.iter().filter(|own| own.lines > 0.0).count() as f64;
    let weight_in_file = |(term, weight): (usize, f64)| {
        let holders = own_texts.iter().filter(|own| own.counts[term] > 0.0).count() as f64;
        weight * (1.0 + (all + 1.0) / (holders + 1.0)).ln().powf(FOR_RARITY_IN_FILE)
    };
    words.weights().enumerate().map(weight_in_file).collect()
}

fn score(words: &Words, weights: &[f64], symbol: &Symbol, own: &OwnText) -> f64 {
    let dilution = 1.0 - B + B * own.lines / TYPICAL_LINES;
    let mut frequencies: Vec<f64> = own.counts.iter().map(|count| count / dilution).collect();
    words.each_term_in(&symbol.name, |term| frequencies[term] += IN_NAME);
    words.each_term_in(&symbol.owner, |term| frequencies[term] += IN_OWNER);
    let saturated = frequencies.iter().map(|frequency| frequency / (frequency + K1));
    let relevance: f64 = saturated.zip(weights).map(|(strength, weight)| strength * weight).sum();

    let overlap = words.overlap(&symbol.name);
    let for_name = 1.0 + FOR_WHOLE_NAME * overlap.share_of_name * overlap.share_of_query.sqrt();
    let for_kind = match symbol.kind {
        Kind::Const | Kind::Field => AS_VALUE,
        Kind::Heading | Kind::Function | Kind::Method => 1.0,
        _ if own.holds_definitions => AS_HOLDER,
        _ => 1.0,
    };
    relevance * for_name * for_kind * own.lines.max(1.0).powf(FOR_LENGTH)
}
