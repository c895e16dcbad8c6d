//! Receipts: making one when an operation completes, and showing one at a boundary.

use jiff::Timestamp;

use super::response::Response;
use super::scope::Scope;
use crate::app::state::effect::Effect;
use crate::harness::event::{Event, Kind, Notices};
use crate::project::config::Visibility;
use crate::receipts::{Fingerprint, Operation, Receipt, Surface};

fn visibility(scope: &Scope) -> Visibility {
    if scope.event.is_unseen || scope.is_off {
        Visibility::Off
    } else {
        scope.config.visibility()
    }
}

pub fn are_off(scope: &Scope) -> bool {
    visibility(scope) == Visibility::Off
}

/// Whether the reply to this event would show advice that is recorded now.
pub fn has_room_for_advice(scope: &Scope) -> bool {
    let event = scope.event;
    let session = Fingerprint::of(&[event.agent.name, &event.session]);
    surface_for(event, visibility(scope)).is_some_and(|surface| {
        let receipts = &scope.services.receipts;
        receipts.has_room_for_advice(&scope.project.id, session, surface, Timestamp::now())
    })
}

/// `None` where receipts are off.
pub fn receipt(scope: &Scope, operation: Operation, evidence: &[&str]) -> Option<Receipt> {
    if are_off(scope) {
        return None;
    }
    let event = scope.event;
    Some(Receipt::new(operation, evidence, scope.time()).in_session(event.agent.name, &event.session))
}

/// To be carried out once the operation is known to have happened.
pub fn record(scope: &Scope, operation: Operation, evidence: &[&str]) -> Option<Effect> {
    receipt(scope, operation, evidence).map(Effect::Receipt)
}

pub fn show_one(scope: &Scope, response: &mut Response) {
    let event = scope.event;
    let mode = visibility(scope);
    if mode == Visibility::Off || !event.subagent.is_empty() {
        return;
    }
    let receipts = &scope.services.receipts;
    let session = || Fingerprint::of(&[event.agent.name, &event.session]);
    if matches!(event.kind, Kind::Prompt(_)) {
        receipts.begin_turn(&scope.project.id, session());
    }
    if scope.is_heard()
        && let Some(surface) = surface_for(event, mode)
        && let Some((text, showing)) = receipts.claim(&scope.project.id, session(), surface, Timestamp::now())
    {
        // The status line has its figures above it.
        response.notice = Some(match response.notice.take() {
            Some(figures) => format!("{figures}\n{text}"),
            None => text,
        });
        response.on_delivery.extend(showing.map(Effect::MarkReceiptShown));
    }
}

fn surface_for(event: &Event, mode: Visibility) -> Option<Surface> {
    match (&event.kind, event.agent.notices) {
        (Kind::StatusLine(_), _) => Some(Surface::StatusLine),
        (Kind::SessionStart(_) | Kind::Prompt(_) | Kind::TurnEnd, Notices::Messages) => Some(Surface::Message {
            with_routine: mode == Visibility::Verbose,
        }),
        (Kind::TurnEnd | Kind::SessionEnd, Notices::Toasts) => Some(Surface::Toast),
        _ => None,
    }
}
