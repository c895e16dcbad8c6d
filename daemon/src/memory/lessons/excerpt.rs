//! What to quote of a long entry: whole sentences, with both what goes wrong and what works.

use std::collections::BTreeSet;

use super::library::Lesson;
use super::{passage, terms};
use crate::memory::rules::LONGEST_RULE;
use crate::text::sentences::sentences;
use crate::text::{self, regex};

/// Past this, text with no full stop is cut after all.
const LONGEST_SENTENCE: usize = 1200;

/// The entry, or those of its sentences that hold `wanted`, with their warning and their remedy.
pub fn excerpt(entry: &str, wanted: &str) -> String {
    around_heaviest(entry, |sentence| f32::from(sentence.contains(wanted)))
}

impl Lesson<'_> {
    pub fn quotation(&self) -> String {
        let entry = &self.rule.entry;
        let sentences = around_heaviest(&entry.text, |sentence| {
            let own = terms::of(sentence);
            let held = self
                .shared
                .iter()
                .filter(|shared| own.iter().any(|found| found.term == shared.term));
            held.map(|shared| shared.mention.weight).sum()
        });
        entry.in_context(&sentences)
    }
}

fn around_heaviest(entry: &str, weight_of: impl Fn(&str) -> f32) -> String {
    if entry.len() <= LONGEST_RULE {
        return entry.to_owned();
    }
    let sentences = sentences(entry);
    let weights: Vec<f32> = sentences.iter().map(|sentence| weight_of(sentence)).collect();
    let by_weight = (0..sentences.len())
        .rev()
        .max_by(|&one, &other| weights[one].total_cmp(&weights[other]));
    let heaviest = by_weight.unwrap_or(0);

    // A remedy mostly follows its warning, and a warning comes before its remedy.
    let (earlier, later) = ((0..heaviest).rev(), heaviest..sentences.len());
    let is_labelled = |&at: &usize| is_labelled_remedy(sentences[at]);
    let is_advice = |&at: &usize| gives_advice(sentences[at]);
    let remedy = later
        .clone()
        .find(is_labelled)
        .or_else(|| later.clone().find(is_advice));
    let remedy = remedy.or_else(|| earlier.clone().find(is_labelled));
    let advice = later.clone().take(3).find(is_advice);
    let mut nearest_first = [heaviest].into_iter().chain(earlier).chain(later);
    let warning = nearest_first.find(|&at| passage::warns(sentences[at]) && Some(at) != remedy);

    let mut chosen = BTreeSet::from_iter([Some(heaviest), remedy, warning].into_iter().flatten());
    // Without a remedy that says so, the next sentence and the last are the likeliest.
    let last = remedy.is_none().then_some(sentences.len() - 1);
    for at in [advice, last, Some(0), Some(heaviest + 1), remedy.map(|at| at + 1)]
        .into_iter()
        .flatten()
    {
        let bytes: usize = chosen.iter().map(|&at| sentences[at].len()).sum();
        if sentences
            .get(at)
            .is_some_and(|sentence| bytes + sentence.len() <= LONGEST_RULE)
        {
            chosen.insert(at);
        }
    }
    joined(&sentences, &chosen)
}

fn is_labelled_remedy(sentence: &str) -> bool {
    let label = regex!(
        r"(?i-u:\b(?:fix(?:ed)?|solution|workaround|remedy|lesson|rules?|next time|future session)\b[\w ,*-]{0,30}:|\bfix(?:ed)? (?:is|by|with)\b|^[-*( ]*(?:instead|always)\b)|修复|解决|正确做法|Correção|Solução|Solución"
    );
    label.is_match(sentence)
}

fn gives_advice(sentence: &str) -> bool {
    let advice = regex!(
        r"(?i-u:\b(?:use|always|instead|prefer|must|should|usar|sempre|siempre)\b|^[-*( ]*(?:run|call|pass|set|keep|check|add|stop)\b)|必须|改用|应该"
    );
    advice.is_match(sentence)
}

/// With an ellipsis wherever sentences are left out.
fn joined(sentences: &[&str], chosen: &BTreeSet<usize>) -> String {
    let mut parts = Vec::new();
    for (at, sentence) in sentences.iter().enumerate() {
        if chosen.contains(&at) {
            parts.push(text::clip(sentence, LONGEST_SENTENCE));
        } else if parts.last().is_none_or(|last| last != "…") {
            parts.push("…".into());
        }
    }
    parts.join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_long_entry_keeps_its_warning_and_a_remedy_that_comes_much_later() {
        let filler = "That afternoon went into reading the logs of every machine, one after the other. ".repeat(14);
        let entry = format!("On deploys. {filler}The upload hangs on `--sync`. {filler}Fix: pass `--async`. {filler}");
        let quoted = excerpt(entry.trim(), "--sync");
        assert!(
            quoted.starts_with("On deploys. … The upload hangs on `--sync`. That afternoon"),
            "{quoted}"
        );
        assert!(
            quoted.contains("… Fix: pass `--async`.") && quoted.len() <= LONGEST_RULE + 20,
            "{quoted}"
        );
    }
}
