//! Keeping a session's checkpoint up to date with the agent's own to-do list.

use jiff::SignedDuration;

use super::scope::Scope;
use crate::harness::event::{Kind, Outcome, Start};
use crate::memory::todos::{self, TodoChange};

/// How much of a log's end is searched. A turn's end is answered within 100 ms, and nobody waits at a compaction.
const BYTES_WHILE_AGENT_WAITS: u64 = 1 << 20;
const BYTES_AT_COMPACTION: u64 = 32 << 20;
/// An agent may write its log after its hooks have run. For this long, the log may hold an older list than a hook gave.
const LOG_LAG: SignedDuration = SignedDuration::from_secs(30);

pub fn keep_track(scope: &mut Scope) {
    let event = scope.event;
    match &event.kind {
        Kind::AfterTool(_, Outcome::TodosChanged(change)) => {
            scope.context.todos_told_at = Some(scope.time());
            apply(scope, change);
        }
        Kind::Batch(deliveries) => {
            for change in deliveries.iter().filter_map(|delivery| delivery.todo_change.as_ref()) {
                apply(scope, change);
            }
        }
        // The log may have gained its last rows only since the compaction began.
        Kind::TurnEnd | Kind::SessionStart(Start::Compacted) => read_from_log(scope, BYTES_WHILE_AGENT_WAITS),
        Kind::BeforeCompaction | Kind::SessionEnd => read_from_log(scope, BYTES_AT_COMPACTION),
        _ => {}
    }
}

fn read_from_log(scope: &mut Scope, last_bytes: u64) {
    let told_at = scope.context.todos_told_at;
    if told_at.is_some_and(|then| scope.time().duration_since(then) < LOG_LAG) {
        return;
    }
    if let Some(list) = scope.event.host.logged_todos(last_bytes) {
        apply(scope, &TodoChange::WholeList(list));
    }
}

/// A subagent's whole list is its own, but items with ids are shared by the session.
fn apply(scope: &mut Scope, change: &TodoChange) {
    let is_a_subagents_own = !scope.event.subagent.is_empty() && matches!(change, TodoChange::WholeList(_));
    if !is_a_subagents_own {
        scope.update_session(|session| todos::apply(&mut session.checkpoint.todos, change));
    }
}
