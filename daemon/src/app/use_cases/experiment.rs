//! The governor's experiment: putting a session in its half, and counting the same things in either.

use super::scope::Scope;
use crate::app::state::effect::Effect;
use crate::error::OrWarn;
use crate::governor::experiment::{self, Counts};
use crate::governor::saved;
use crate::harness::event::{Call, Kind, Outcome, Start, Tool};
use crate::records::estimates;
use crate::text;

/// Comes before every use case.
pub fn follow(scope: &mut Scope) -> Vec<Effect> {
    let event = scope.event;
    if !event.agent.replaces_output || scope.is_rehearsal || matches!(event.kind, Kind::StatusLine(_) | Kind::Other) {
        return Vec::new();
    }
    let is_on = scope.services.settings.get().governor.experiment;
    let mut effects = Vec::from_iter(join_or_leave(scope, is_on));
    if scope.context.experiment.takes_part {
        let counts = counts_in(scope);
        if counts != Counts::default() {
            effects.push(Effect::CountInExperiment(counts));
        }
    }
    effects
}

/// For a session of which wolfd misses a part.
pub fn leave(scope: &mut Scope) -> Option<Effect> {
    join_or_leave(scope, false)
}

/// Only a session that is in the experiment from its start to its end says anything about its half.
fn join_or_leave(scope: &mut Scope, is_on: bool) -> Option<Effect> {
    let was_on = scope.context.experiment.was_on.replace(is_on);
    if was_on == Some(is_on) {
        return None;
    }
    let event = scope.event;
    let has_joined = scope.context.experiment.takes_part || {
        let stored = experiment::takes_part(&scope.services.store.read(), event.agent.name, &event.session);
        stored.or_warn("a session is taken to be outside the experiment") == Some(true)
    };
    let joins = is_on && !has_joined && was_on.is_none() && is_new(scope);
    let state = &mut scope.context.experiment;
    state.takes_part = is_on && (has_joined || joins);
    state.is_left_unshortened = state.takes_part && !experiment::is_shortened(&event.session);
    if joins {
        return Some(Effect::JoinExperiment);
    }
    (has_joined && !is_on).then_some(Effect::LeaveExperiment)
}

fn is_new(scope: &Scope) -> bool {
    let event = scope.event;
    let has_history = matches!(event.kind, Kind::SessionStart(Start::Continued | Start::Compacted));
    let db = scope.services.store.read();
    let kept_out = estimates::net_of_session(&db, &scope.project.id, event.agent.name, &event.session);
    drop(db);
    !has_history && matches!(kept_out, Ok(0)) && scope.session().lock().updated_at == 0
}

fn counts_in(scope: &mut Scope) -> Counts {
    let event = scope.event;
    let state = &mut scope.context.experiment;
    let mut counts = Counts::default();
    match &event.kind {
        Kind::Prompt(_) if event.subagent.is_empty() => counts.prompts = 1,
        Kind::BeforeTool(Call {
            id,
            tool: Tool::Edit(_),
        }) => state.open_edits.put(id, ()),
        Kind::AfterTool(
            Call {
                id,
                tool: Tool::Edit(edits),
            },
            outcome,
        ) => {
            state.open_edits.take(id);
            if matches!(outcome, Outcome::Failed) {
                counts.failed_edits = 1;
            } else {
                state.calls_made.clear();
                for edit in edits {
                    state.files_read.take(&text::short_hash(&*edit.path.to_string_lossy()));
                }
            }
        }
        Kind::AfterTool(call, _) => counts.refetches = is_refetch(scope, &call.tool).into(),
        Kind::Batch(deliveries) => {
            let refused = deliveries
                .iter()
                .filter(|one| one.is_refused && matches!(one.tool, Tool::Edit(_)));
            counts.failed_edits = refused.count() as i64;
        }
        // Such an agent may send no event for an edit that fails.
        Kind::TurnEnd if !event.agent.reports_batches => counts.failed_edits = state.open_edits.drain(..).len() as i64,
        Kind::BeforeCompaction => {
            state.files_read.clear();
            state.calls_made.clear();
        }
        _ => {}
    }
    counts
}

/// An unshortened session has no cuts to fetch again, so a re-fetch is any second look with no edit in between.
fn is_refetch(scope: &mut Scope, tool: &Tool) -> bool {
    let state = &mut scope.context.experiment;
    let (subject, seen) = match tool {
        Tool::Read { path, .. } => (path.to_string_lossy(), &mut state.files_read),
        Tool::Shell { command: call } | Tool::PowerShell { command: call } | Tool::Search { search: call, .. } => {
            (call.trim().into(), &mut state.calls_made)
        }
        Tool::Edit(_) | Tool::Other => return false,
    };
    let key = text::short_hash(&*subject);
    let is_repeat = seen.contains_key(&key);
    seen.put(&key, ());
    is_repeat || saved::mentioned_in(&subject).is_some()
}
