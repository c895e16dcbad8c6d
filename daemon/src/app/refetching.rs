//! Charging a shortened result for the lines that the model then fetches again.

use super::context::remember;
use super::holdings::LastResult;
use super::results::{Change, LARGEST_RESULT, ToolResult};
use super::turn::Turn;
use crate::governor::cuts::{Charge, Cuts, Refetch};
use crate::governor::saved;
use crate::governor::track_record::Stage;
use crate::records::estimates::Figures;
use crate::text;

/// Fewer lines may come back by chance, and say nothing against a cut.
const LEAST_LINES_FETCHED_AGAIN: usize = 5;

/// How soon, in results, lines have to come back to count against the family. Later they are simply needed again.
fn is_soon(charge: &Charge, position: u64) -> bool {
    position.saturating_sub(charge.position) <= if charge.stage == Stage::Fold { 2 } else { 10 }
}

/// What the lines of the result that reach the model bring back.
fn refetches(cuts: &Cuts, result: &ToolResult, change: Option<&Change>) -> Vec<Refetch> {
    let original: Vec<&str> = text::split_lines(result.text).collect();
    let shown: Vec<&str> = match change {
        Some(change) if change.stage == Stage::Condense => change.shown.split('\n').collect(),
        Some(change) => {
            let is_kept = |at: &usize| !change.thinned.iter().any(|thinned| thinned.contains(at));
            (0..original.len()).filter(is_kept).map(|at| original[at]).collect()
        }
        None if result.is_previewed || result.text.len() > LARGEST_RESULT => Vec::new(),
        None => original.clone(),
    };
    cuts.refetches(result.call, &original, &shown)
}

impl Turn<'_> {
    /// Whether the result is mostly lines that a marker has just named, or that were cut.
    pub(super) fn aims_at_missing_lines(&self, call: &str, text: &str) -> bool {
        let holdings = &self.context.lock().holdings;
        if holdings.cuts.is_empty() {
            return false;
        }
        let lines: Vec<&str> = text::split_lines(text).collect();
        let is_fresh = |charge: &Charge| charge.stage == Stage::Condense || is_soon(charge, holdings.results + 1);
        let refetches = holdings.cuts.refetches(call, &lines, &lines);
        refetches
            .iter()
            .any(|refetch| refetch.is_aimed && is_fresh(&refetch.charge))
    }

    /// Books whatever the result brings back of earlier cuts, and notes that its call has been answered.
    pub(super) fn charge_for_refetches(&self, result: &ToolResult, change: Option<&Change>) {
        let key = self.call_key(result.call);
        let mut context = self.context.lock();
        let holdings = &mut context.holdings;
        holdings.results += 1;
        let refetches = if holdings.cuts.is_empty() {
            Vec::new()
        } else {
            refetches(&holdings.cuts, result, change)
        };
        refetches.iter().for_each(|refetch| holdings.cuts.settle(refetch));

        let copy = saved::mentioned_in(result.call);
        let mut asked_for = copy.and_then(|name| holdings.copies.get(name).cloned());
        if let Some(LastResult::Shortened(charge)) = holdings.last_results.get(&key).cloned() {
            let was_cut = charge.as_ref().is_some_and(|charge| charge.stage == Stage::Condense);
            remember(&mut holdings.last_results, &key, LastResult::Whole { was_cut });
            self.engine.shortened_calls.forget(&self.engine.store, key);
            // If none of the folded lines are in it, the call was repeated because something had changed.
            asked_for =
                charge.filter(|charge| was_cut || refetches.iter().any(|refetch| refetch.charge.id == charge.id));
        }
        let position = holdings.results;
        drop(context);

        if let Some(charge) = asked_for {
            self.charge(&charge, result.tokens, is_soon(&charge, position));
        } else if copy.is_some() {
            self.estimate(
                "unknown",
                Figures {
                    refetched: result.tokens,
                    ..Figures::default()
                },
            );
        } else {
            for refetch in refetches {
                let counts = refetch.lines >= LEAST_LINES_FETCHED_AGAIN && is_soon(&refetch.charge, position);
                self.charge(&refetch.charge, refetch.tokens, counts);
            }
        }
    }

    fn charge(&self, charge: &Charge, tokens: i64, counts_against_family: bool) {
        self.estimate(
            charge.family,
            Figures {
                refetched: tokens,
                ..Figures::default()
            },
        );
        if counts_against_family {
            self.engine
                .track_records
                .mark_fetched_again(&self.engine.store, &self.project.id, charge.id);
        }
    }
}
