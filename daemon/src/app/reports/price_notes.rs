//! What a cost leaves out or takes from an agent, in words.

use std::collections::{BTreeMap, BTreeSet};

use crate::ledger::prices::{Missing, Prices};
use crate::ledger::query::{Slice, Totals};
use crate::text;

const RATES: &str = r#"{"input": 5, "output": 25, "cache_read": 0.5, "cache_write": 6.25, "cache_write_1h": 10}"#;

const ADDING_TO_AN_ENTRY: &str =
    r#". An entry with rates replaces the listed one, and one with only "multipliers", "tiers" or "above" adds to it."#;

#[derive(Default)]
pub struct PriceNotes {
    /// By model.
    missing: BTreeMap<String, BTreeSet<Missing>>,
}

impl PriceNotes {
    pub fn add(&mut self, slice: &Slice) {
        let missing = slice.cost.missing();
        if !missing.is_empty() {
            let of_model = self.missing.entry(text::one_line(slice.rate.model)).or_default();
            of_model.extend(missing.iter().cloned());
        }
    }

    /// `totals` is of the same slices.
    pub fn in_words(&self, totals: &Totals, prices: &Prices) -> Vec<String> {
        let mut notes = prices.problems.clone();
        notes.extend(on_agents_figures(totals));
        notes.extend(self.on_unpriced(prices));
        notes
    }

    fn on_unpriced(&self, prices: &Prices) -> Option<String> {
        if self.missing.is_empty() {
            return None;
        }
        let mut models = Vec::new();
        for (model, missing) in &self.missing {
            let reasons: Vec<String> = missing.iter().map(Missing::to_string).collect();
            models.push(format!("{model} ({})", reasons.join(", ")));
        }
        // An example for a model that has a price would replace that price if it were pasted.
        let how = match self
            .missing
            .iter()
            .find(|(_, missing)| missing.contains(&Missing::Model))
        {
            Some((model, _)) => format!(r#", as in {{"models": {{{model:?}: {RATES}}}}}"#),
            None => ADDING_TO_AN_ENTRY.to_owned(),
        };
        Some(format!(
            "The cost leaves out what has no price: {}. Add dollars per million tokens to {}{how}",
            models.join(", "),
            prices.own_file.display(),
        ))
    }
}

fn on_agents_figures(totals: &Totals) -> Option<String> {
    let dollars = text::dollars(totals.agent_cost_usd?);
    let models: Vec<String> = totals.agent_priced.iter().map(|model| text::one_line(model)).collect();
    Some(format!(
        "A cost marked * includes the agent's own figure, {dollars} in all, for what has no list price: {}.",
        models.join(", ")
    ))
}
