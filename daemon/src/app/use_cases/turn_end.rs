//! A turn or a whole session ends.

use super::response::Response;
use super::scope::Scope;
use super::{receipts, reminders};
use crate::app::state::effect::Effect;
use crate::receipts::Operation;

pub fn end_turn(scope: &mut Scope) -> Response {
    let mut response = wind_up(scope);
    reminders::of_the_fix(scope, &mut response);
    response
}

pub fn end_session(scope: &mut Scope) -> Response {
    let at = scope.event.at;
    scope.update_session(|session| {
        session.has_ended = true;
        session.log_end(at);
    });
    let mut response = wind_up(scope);
    if let Some(folder) = scope.event.native_memory.clone() {
        response.effects.push(Effect::SyncNativeMemory { folder });
    }
    response
}

fn wind_up(scope: &mut Scope) -> Response {
    let mut effects = vec![Effect::ExportEdits, Effect::ImportUsage];
    // It cannot wait for the effects: this reply may show the receipt for what the inbox holds.
    crate::app::handoffs::drain_inbox(scope.services, scope.project);
    let project = scope.project;
    if scope.update_session(|session| !session.unwritten.is_empty() && session.is_in(project)) {
        effects.push(Effect::FlushJournal);
    }
    if let Some(evidence) = scope.worktree.index.take_kept()
        && let Some(receipt) = receipts::receipt(scope, Operation::MapPreserved, &[&evidence])
    {
        // The scan has already happened, and this reply may show it.
        scope.services.receipts.record(&scope.project.id, receipt);
    }
    Response {
        effects,
        ..Response::default()
    }
}
