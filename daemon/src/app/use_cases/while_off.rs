//! An event comes while wolfd is switched off. It says nothing, except to refuse what a person has approved as a block.

use jiff::Timestamp;

use super::conclusion::{self, Conclusion};
use super::response::Response;
use super::scope::Scope;
use super::{advising, experiment, forgetting};
use crate::app::state::effect::Effect;
use crate::harness::event::{Kind, Start};

/// `None` if wolfd was on when the event was sent.
pub fn cause(scope: &Scope, now: Timestamp) -> Option<&'static str> {
    if scope.is_run_off {
        return Some("wolfd was off for this run, by WOLF_OFF in the agent's environment");
    }
    let mut pauses = scope.pauses.covering(Some(&scope.project.id), scope.time(), now);
    Some(match pauses.next()?.project {
        Some(_) => "wolfd was off for this project, by `wolfctl off`",
        None => "wolfd was off for all projects, by `wolfctl off --all`",
    })
}

pub fn respond(scope: &mut Scope, cause: &str) -> Conclusion {
    let event = scope.event;
    let mut response = Response::default();
    scope.is_off = true;
    // Others rely on what it notes, such as a session's visit to this worktree.
    forgetting::forget_what_may_be_lost(scope);
    if matches!(
        event.kind,
        Kind::BeforeCompaction | Kind::SessionStart(Start::Fresh | Start::Compacted)
    ) {
        scope.context.start_afresh();
    }
    drop_what_was_due(scope);
    scope.context.heard_at = Some(scope.time());
    follow_the_session(scope);
    response.effects.extend(experiment::leave(scope));
    if scope.is_run_off {
        response.effects.push(Effect::RecordRunOff);
    }

    if let Kind::BeforeTool(call) = &event.kind {
        advising::refuse_if_blocked(scope, &mut response, &call.tool);
    }
    if !matches!(event.kind, Kind::Batch(_) | Kind::TextWritten) {
        response.explain("left alone", cause.to_owned());
    }
    conclusion::conclude(scope, response)
}

/// For a context that sent no event during a pause: what waited for it from before is stale all the same.
pub fn catch_up_with_a_pause(scope: &mut Scope) {
    let time = scope.time();
    if let Some(earlier) = scope.context.heard_at.replace(time)
        && scope.pauses.one_began_between(&scope.project.id, earlier, time)
    {
        drop_what_was_due(scope);
    }
}

/// An event from before a pause may be replayed during it. The session keeps its journal's lines for a later turn.
pub fn spare_the_files(scope: &Scope, response: &mut Response, now: Timestamp) {
    if scope.pauses.is_off(&scope.project.id, now) {
        response.effects.retain(|effect| !effect.writes_in_the_project());
    }
}

fn drop_what_was_due(scope: &mut Scope) {
    scope.context.fall_silent();
    let is_owed_a_note = scope.event.subagent.is_empty() && scope.session().lock().owed_start.is_some();
    if is_owed_a_note {
        scope.update_session(|session| session.owed_start = None);
    }
}

/// Nothing is kept of a session that runs wholly while wolfd is off. One that is on record must not stay open for good.
fn follow_the_session(scope: &mut Scope) {
    let has_ended = match scope.event.kind {
        Kind::SessionStart(_) => false,
        Kind::SessionEnd => true,
        _ => return,
    };
    let is_on_record = scope.session().lock().updated_at != 0;
    if is_on_record {
        scope.update_session(|session| session.has_ended = has_ended);
    }
}
