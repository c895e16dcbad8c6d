//! An entry as passages of a few sentences, each with the code spans that it names and its stance on them.

use std::ops::Range;

use super::terms::{self, Kind, Term};
use crate::text::regex;
use crate::text::sentences::sentences;

/// A longer entry holds several lessons, and would match anything as a whole.
const PASSAGE_BYTES: usize = 600;
/// Each later passage starts with this much of the entry's first sentence, which says what all of it is about.
const TITLE_BYTES: usize = 160;
/// How far from a span the words that judge it may be.
const REACH_BYTES: usize = 70;
/// In "never use", the verb belongs to the prohibition.
const PROHIBITED_VERB_BYTES: usize = 8;

/// Neighbours overlap by half.
pub fn passages(entry: &str) -> Vec<String> {
    if entry.len() <= PASSAGE_BYTES + PASSAGE_BYTES / 3 {
        return vec![entry.to_owned()];
    }
    let sentences = sentences(entry);
    let title = &sentences[0][..sentences[0].floor_char_boundary(TITLE_BYTES)];
    let mut passages = Vec::new();
    let mut first = 0;
    loop {
        let mut passage = if first == 0 {
            String::new()
        } else {
            format!("{title}\n")
        };
        let full_at = passage.len() + PASSAGE_BYTES;
        let mut end = first;
        while end < sentences.len() && passage.len() < full_at {
            passage.extend([sentences[end], " "]);
            end += 1;
        }
        passages.push(passage);
        if end == sentences.len() {
            return passages;
        }
        first = (first + end).div_ceil(2);
    }
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stance {
    /// It is what not to do, or what goes wrong.
    Warned,
    Recommended,
    /// It says when to heed the entry, as in "after changing `models.py`".
    Trigger,
    Mentioned,
}

/// Text in backticks or quotation marks.
pub struct Span {
    pub stance: Stance,
    /// An event holds the span if it has all of these.
    pub keys: Vec<Term>,
    /// All of its terms.
    pub terms: Vec<Term>,
    /// It is more than everyday words.
    pub is_distinctive: bool,
}

/// Whether the prose speaks of anything going wrong, or of a condition to meet.
pub fn warns(prose: &str) -> bool {
    let trouble = regex!(
        r"(?xi-u) \b(?: never | not | no | cannot | avoid | without | instead | rather | otherwise | only | fail\w* | break\w*
            | broke\w* | crash\w* | wrong\w* | silently | bugs? | errors? | throws? | hangs? | blocks? | leaks? | slow\w*
            | deprecated | trap | gotcha | stale | miss\w* | needs? | requires? | loses? | drops? | ignores? | rounds? | mutates?
            | beware | careful | unsafe | flaky | nunca | falha\w* | quebra\w* | falla\w* | erro | nicht )\b | n't"
    );
    trouble.is_match(prose)
        || [
            "não", "不", "禁止", "否则", "导致", "失败", "报错", "ない", "не ", "Не ", "지 마", "금지", "nooit",
            "niet ", "nie ", "asla",
        ]
        .iter()
        .any(|word| prose.contains(word))
}

fn trigger_cue() -> &'static regex::Regex {
    regex!(r"(?i-u)\b(?:after|before|when|whenever) (?:you )?(?:chang|edit|touch|modify|updat)\w* (?:the )?")
}

pub fn has_trigger(passage: &str) -> bool {
    trigger_cue()
        .find_iter(passage)
        .any(|cue| passage[cue.end()..].starts_with('`'))
}

pub fn without_spans(passage: &str) -> String {
    regex!("`[^`]+`").replace_all(passage, "X").into_owned()
}

pub fn spans(passage: &str) -> Vec<Span> {
    let mut spans = Vec::new();
    for found in regex!(r#"`[^`]+`|"[^"]{3,}""#).find_iter(passage) {
        let without_place_holders = regex!(r"(?-u)<[\w -]+>|\.\.\.").replace_all(found.as_str(), "\n");
        let terms = terms::of(&without_place_holders);
        let is_key = |kind| matches!(kind, Kind::Token | Kind::Pair | Kind::Characters);
        let keys: Vec<Term> = terms
            .iter()
            .filter(|found| is_key(found.kind))
            .map(|found| found.term)
            .collect();
        if terms.iter().any(|found| found.kind != Kind::Token) {
            spans.push(Span {
                stance: stance_on(passage, found.range()),
                keys,
                is_distinctive: terms.iter().any(|found| !found.is_everyday),
                terms: terms.into_iter().map(|found| found.term).collect(),
            });
        }
    }
    spans
}

fn stance_on(passage: &str, span: Range<usize>) -> Stance {
    let clause_end = regex!(r"[;—。；，]|\. ");
    let start = passage.floor_char_boundary(span.start.saturating_sub(REACH_BYTES));
    let end = passage.floor_char_boundary(span.end + REACH_BYTES);
    let before = clause_end.split(&passage[start..span.start]).last().unwrap_or_default();
    let after = clause_end.split(&passage[span.end..end]).next().unwrap_or_default();

    let against = regex!(
        r"(?i-u:\b(?:never|not|no|avoid|instead of|rather than|nunca)\b|n't)|[Nn]ão|[Нн]икогда|(?:^| )[Нн]е |nooit|asla|不要|不能|禁止|而非|而不是"
    );
    let in_favour = regex!(
        r"(?i-u:\b(?:use|always|prefer|fix|fixed|must|via|through|try|without|usar|sempre|siempre)\b|(?:^|, )[ *]*(?:then )?(?:run|start|install)\b)|修复|必须|改用|使用|统一|正确"
    );
    if trigger_cue().find_iter(before).any(|cue| cue.end() == before.len()) {
        return Stance::Trigger;
    }
    // Under a prohibition, these ask for what follows.
    if against.is_match(before)
        && regex!(r"(?i-u:\b(?:forget|bypass|skip|omit|remove|other than)\b)|忘").is_match(before)
    {
        return Stance::Recommended;
    }
    let last = |cue: &regex::Regex| cue.find_iter(before).last().map(|found| found.end());
    match (last(against), last(in_favour)) {
        (Some(_), None) => Stance::Warned,
        (Some(against), Some(in_favour)) if in_favour < against + PROHIBITED_VERB_BYTES => Stance::Warned,
        (_, Some(_)) => Stance::Recommended,
        (None, None) if warns(&without_spans(after)) => Stance::Warned,
        (None, None) => Stance::Mentioned,
    }
}

#[cfg(test)]
mod tests {
    use super::Stance::{Mentioned, Recommended, Warned};
    use super::*;

    #[test]
    fn the_words_around_a_span_give_its_stance() {
        let passage = "`parse` fails on a BOM; never use `slice` for it, use `stripBom`. It lives in `text.ts`.";
        let stances = Vec::from_iter(spans(passage).iter().map(|span| span.stance));
        assert_eq!(stances, [Warned, Warned, Recommended, Mentioned]);
    }

    #[test]
    fn every_sentence_of_a_long_entry_is_in_a_passage_with_its_title() {
        let entry = String::from_iter((0..60).map(|number| format!("Sentence number {number} is here. ")));
        let passages = passages(&entry);
        assert!(passages.len() > 2 && passages.iter().all(|text| text.starts_with("Sentence number 0 ")));
        assert!(
            sentences(&entry)
                .iter()
                .all(|one| passages.iter().any(|text| text.contains(one)))
        );
    }
}
