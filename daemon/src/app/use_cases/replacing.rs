//! Passing a result on, whole or shorter, and what is booked for it.

use jiff::Timestamp;

use super::response::Response;
use super::results::{self, ShorterForm, ToolResult};
use super::scope::Scope;
use super::{explaining, receipts, refetching};
use crate::app::state::effect::{Effect, Shortening};
use crate::app::state::expected::Expected;
use crate::app::state::holdings::{Awaited, Sent};
use crate::governor::cuts::Charge;
use crate::governor::track_record::Stage;
use crate::governor::{Whole, condense, history};
use crate::receipts::Operation;
use crate::records::estimates::Figures;
use crate::text;

pub fn pass_on(scope: &mut Scope, response: &mut Response, mut result: ToolResult, form: Result<ShorterForm, Whole>) {
    refetching::charge_for_refetches(scope, response, &result, form.as_ref().ok());
    if scope.arrival.is_from_spill() {
        result.passage = None;
    }
    match form {
        Ok(shorter) => replace(scope, response, result, shorter),
        Err(reason) => {
            response.explain("passed whole", reason.to_string());
            pass_whole(scope, response, result);
        }
    }
}

fn pass_whole(scope: &mut Scope, response: &mut Response, result: ToolResult) {
    if scope.event.agent.reports_batches {
        return await_batch(scope, result);
    }
    scope.context.holdings.admit(result.passage);
    if let Some(family) = result.counted_under {
        response.estimate(family, Figures::of_whole_result(result.tokens));
    }
}

fn await_batch(scope: &mut Scope, result: ToolResult) {
    let mut original = None;
    if !result.is_previewed {
        original = Some(Expected::new(result.text, result.is_numbered));
    }
    let awaited = Awaited {
        subject: explaining::subject(scope),
        original,
        passage: result.passage,
        counted_under: result.counted_under,
        sent: None,
    };
    scope.context.holdings.await_delivery(result.call_id, awaited);
}

fn replace(scope: &mut Scope, response: &mut Response, result: ToolResult, mut shorter: ShorterForm) {
    let outcome = match shorter.stage {
        Stage::Fold => "folded",
        Stage::Condense => "condensed",
    };
    response.explain(outcome, shorter.summary.clone());

    let sent = Box::new(as_sent(scope, &result, &mut shorter));
    response.on_delivery.push(remember_shortening(scope, &result, &shorter));
    response
        .on_delivery
        .extend(list_replacement(scope, &result, &shorter, &sent));
    if scope.event.agent.reports_batches {
        let call_id = result.call_id.to_owned();
        await_batch(scope, result);
        response.on_delivery.push(Effect::AwaitBatch { call_id, sent });
    } else {
        // This agent never shows what the model received, so a printed reply is taken to have arrived.
        response.on_delivery.push(Effect::BookReplacement(sent));
    }
    response.marker = shorter.marker;
    response.replacement = Some(shorter.replacement);
}

fn as_sent(scope: &Scope, result: &ToolResult, shorter: &mut ShorterForm) -> Sent {
    // A fold is too common to be worth a receipt.
    let receipt = shorter
        .copy
        .as_ref()
        .and_then(|copy| receipts::receipt(scope, Operation::OutputCondensed, &[&condense::pointer(copy)]));
    let is_mirrored = result.passage.is_some();
    Sent {
        expected: Expected::new(&shorter.shown, result.is_numbered),
        family: shorter.family,
        baseline: if result.is_previewed { None } else { Some(result.tokens) },
        entered: text::tokens(&shorter.shown) + shorter.marker.as_deref().map_or(0, text::tokens),
        copy: shorter.copy.clone(),
        listed_at: shorter.copy.is_some().then(Timestamp::now),
        passage: if is_mirrored { shorter.passage.take() } else { None },
        receipt,
    }
}

fn remember_shortening(scope: &Scope, result: &ToolResult, shorter: &ShorterForm) -> Effect {
    let copy_name = shorter.copy.as_ref().and_then(|copy| copy.file_name());
    Effect::RememberShortening(Box::new(Shortening {
        call: result.call.to_owned(),
        context_key: results::context_key(scope, result.call),
        project_key: results::project_key(scope, result.call),
        original: result.text.to_owned(),
        shown: shorter.shown.clone(),
        thinned: shorter.thinned.clone(),
        copy: copy_name.map(|name| name.to_string_lossy().into_owned()),
        charge: Charge {
            id: 0,
            family: shorter.family,
            stage: shorter.stage,
            position: scope.context.holdings.results,
        },
    }))
}

fn list_replacement(scope: &Scope, result: &ToolResult, shorter: &ShorterForm, sent: &Sent) -> Option<Effect> {
    let figures = sent.figures();
    Some(Effect::ListReplacement {
        row: history::Replacement {
            id: 0,
            at: sent.listed_at?,
            family: shorter.family.to_owned(),
            command: result.call.to_owned(),
            baseline: figures.baseline,
            entered: figures.entered,
            delivery: if scope.event.agent.reports_batches {
                history::Delivery::Unconfirmed
            } else {
                history::Delivery::Assumed
            },
        },
        shown: shorter.shown.clone(),
    })
}
