//! Charging a shortened result for the lines that the model then fetches again.

use super::response::Response;
use super::results::{self, LARGEST_RESULT, ShorterForm, ToolResult};
use super::scope::Scope;
use crate::app::state::effect::Effect;
use crate::app::state::holdings::{Holdings, LastResult};
use crate::governor::cuts::{Charge, Cuts, Refetch};
use crate::governor::saved;
use crate::governor::track_record::Stage;
use crate::records::estimates::Figures;
use crate::text;

/// Fewer lines may come back by chance, and say nothing against a cut.
const LEAST_LINES_FETCHED_AGAIN: usize = 5;

/// Whether lines come back soon enough, in results, to count against the family. Later they are simply needed again.
fn is_soon(charge: &Charge, position: u64) -> bool {
    let most_results_between = match charge.stage {
        Stage::Fold => 2,
        Stage::Condense => 10,
    };
    position.saturating_sub(charge.position) <= most_results_between
}

/// Whether the result is mostly lines that a marker has just named, or that were cut.
pub fn aims_at_missing_lines(holdings: &Holdings, call: &str, text: &str) -> bool {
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
pub fn charge_for_refetches(
    scope: &mut Scope,
    response: &mut Response,
    result: &ToolResult,
    shorter: Option<&ShorterForm>,
) {
    let last_result = results::last_result(scope, result.call);
    let holdings = &mut scope.context.holdings;
    holdings.results += 1;
    let position = holdings.results;
    let refetches = refetches_in(&holdings.cuts, result, shorter);
    for refetch in &refetches {
        holdings.cuts.settle(refetch);
    }

    // The whole of an earlier result is asked for by reading its saved copy, or by repeating its call.
    let copy = saved::mentioned_in(result.call);
    let mut asked_for = copy.and_then(|name| holdings.copies.get(name).cloned());
    if let Some(LastResult::Shortened(charge)) = last_result {
        let was_cut = charge.as_ref().is_some_and(|charge| charge.stage == Stage::Condense);
        let key = results::context_key(scope, result.call);
        let last_results = &mut scope.context.holdings.last_results;
        last_results.put(&key, LastResult::Whole { was_cut });
        response.effects.push(Effect::ForgetShortenedCall { key });
        // If none of the folded lines are in it, the call was repeated because something had changed.
        let came_back = |charge: &Charge| refetches.iter().any(|refetch| refetch.charge.id == charge.id);
        asked_for = charge.filter(|charge| was_cut || came_back(charge));
    }

    if let Some(charge) = asked_for {
        response.estimate(charge.family, Figures::of_refetch(result.tokens));
        if is_soon(&charge, position) {
            response.effects.push(Effect::MarkFetchedAgain { charge_id: charge.id });
        }
    } else if copy.is_some() {
        response.estimate("unknown", Figures::of_refetch(result.tokens));
    } else {
        for Refetch {
            charge, lines, tokens, ..
        } in refetches
        {
            response.estimate(charge.family, Figures::of_refetch(tokens));
            if lines >= LEAST_LINES_FETCHED_AGAIN && is_soon(&charge, position) {
                response.effects.push(Effect::MarkFetchedAgain { charge_id: charge.id });
            }
        }
    }
}

/// What the lines of the result that reach the model bring back.
fn refetches_in(cuts: &Cuts, result: &ToolResult, shorter: Option<&ShorterForm>) -> Vec<Refetch> {
    if cuts.is_empty() {
        return Vec::new();
    }
    let original: Vec<&str> = text::split_lines(result.text).collect();
    let shown: Vec<&str> = match shorter {
        Some(shorter) if shorter.stage == Stage::Condense => shorter.shown.split('\n').collect(),
        Some(shorter) => {
            let is_kept = |at: &usize| !shorter.thinned.iter().any(|thinned| thinned.contains(at));
            (0..original.len()).filter(is_kept).map(|at| original[at]).collect()
        }
        None if result.is_previewed || result.text.len() > LARGEST_RESULT => Vec::new(),
        None => original.clone(),
    };
    cuts.refetches(result.call, &original, &shown)
}
