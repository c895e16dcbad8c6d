//! The agent is about to compact a context.

use super::response::Response;
use super::scope::Scope;
use super::{receipts, session_start};
use crate::app::state::effect::Effect;
use crate::harness::event::Start;
use crate::receipts::Operation;

pub fn handle(scope: &mut Scope) -> Response {
    scope.context.start_afresh();
    let facts = scope.update_session(|session| session.checkpoint.lines());

    let mut response = Response::default();
    // Without a start event afterwards, what is restored has to go into the summary.
    if !scope.event.agent.restarts_after_compaction {
        response = session_start::start_session(scope, Start::Compacted);
        scope.context.is_summarising = true;
    }
    if !facts.is_empty() {
        let receipt = receipts::receipt(
            scope,
            Operation::CheckpointSaved,
            &[&scope.event.session, &facts.concat()],
        );
        response.effects.extend(receipt.map(Effect::ReceiptOnceSessionIsStored));
    }
    response
}
