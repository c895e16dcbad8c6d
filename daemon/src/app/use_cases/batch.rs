//! What the model really received, as a batch event shows it. Only that enters the mirror and the books.

use super::response::Response;
use super::scope::Scope;
use super::{edit_result, explaining};
use crate::app::state::effect::Effect;
use crate::app::state::expected::Likeness;
use crate::app::state::holdings::{Awaited, Holdings, Sent};
use crate::governor::history;
use crate::harness::event::{Delivery, FileEdit, Tool};
use crate::project::normalise;
use crate::records::estimates::Figures;
use crate::text;

pub fn handle(scope: &mut Scope, deliveries: &[Delivery]) -> Response {
    let mut response = Response::default();
    for delivery in deliveries {
        let awaited = scope.context.holdings.take_awaited(&delivery.call_id);
        match (&delivery.tool, awaited) {
            (Tool::Edit(edits), awaited) => confirm_edits(&mut scope.context.holdings, delivery, edits, awaited),
            (_, Some(awaited)) => confirm_result(scope, &mut response, delivery, awaited),
            (_, None) => scope.context.reads.confirm(&delivery.call_id, &delivery.text),
        }
    }
    response
}

fn confirm_edits(holdings: &mut Holdings, delivery: &Delivery, edits: &[FileEdit], awaited: Option<Awaited>) {
    if delivery.is_refused {
        for edit in edits {
            holdings.fail_edit(&normalise(&edit.path));
        }
    } else if let Some(awaited) = awaited {
        // Another hook or the person may have changed the text that the model gave.
        let given = edits.first().and_then(FileEdit::whole_text).unwrap_or_default();
        if likeness_to_original(&awaited, given) == Likeness::Same {
            holdings.admit(awaited.passage);
        }
    } else {
        for edit in edits {
            edit_result::mirror_changes(holdings, edit);
        }
    }
}

fn likeness_to_original(awaited: &Awaited, received: &str) -> Likeness {
    match &awaited.original {
        Some(original) => original.compare(received),
        None => Likeness::Different,
    }
}

fn confirm_result(scope: &mut Scope, response: &mut Response, delivery: &Delivery, mut awaited: Awaited) {
    let likeness = likeness_to_original(&awaited, &delivery.text);
    let ours_arrived = awaited
        .sent
        .take_if(|sent| likeness != Likeness::Same && sent.expected.compare(&delivery.text) == Likeness::Same);
    if let Some(sent) = ours_arrived {
        let no_longer_unconfirmed = Figures {
            unconfirmed: -1,
            ..Figures::default()
        };
        response.estimate(sent.family, no_longer_unconfirmed);
        settle(response, &sent, history::Delivery::Verified);
        response.effects.push(Effect::BookReplacement(Box::new(sent)));
        return;
    }
    if let Some(sent) = &awaited.sent {
        settle(response, sent, history::Delivery::Discarded);
    }

    scope.context.reads.confirm(&delivery.call_id, &delivery.text);
    let family = awaited.sent.as_ref().map(|sent| sent.family).or(awaited.counted_under);
    if let Some(family) = family {
        response.estimate(family, Figures::of_whole_result(text::tokens(&delivery.text)));
    }
    let is_rewritten = match likeness {
        Likeness::Same => false,
        Likeness::Altered => true,
        Likeness::Different => awaited.sent.is_some() && !delivery.is_preview,
    };
    if is_rewritten {
        return stand_aside(scope, response, awaited);
    }
    if awaited.sent.is_some() {
        let because = "the agent did not use the shorter form";
        let record = explaining::aside(scope, &awaited.subject, "no saving booked", because);
        response.effects.push(record);
    }
    if likeness == Likeness::Same {
        scope.context.holdings.admit(awaited.passage);
    }
}

fn settle(response: &mut Response, sent: &Sent, delivery: history::Delivery) {
    if let Some(listed_at) = sent.listed_at {
        response.effects.push(Effect::SettleReplacement { listed_at, delivery });
    }
}

fn stand_aside(scope: &Scope, response: &mut Response, awaited: Awaited) {
    scope.services.sightings.note_rewriting_hook(&scope.event.session);
    let because = "another hook rewrites results, so none is replaced here";
    let record = explaining::aside(scope, &awaited.subject, "stood aside", because);
    response.effects.push(record);
    // The saved copy may hold what that hook took out.
    let copy = awaited.sent.and_then(|sent| sent.copy);
    response.effects.extend(copy.map(Effect::RemoveSavedCopy));
}
