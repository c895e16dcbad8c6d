//! A session or a subagent starts, or a session goes on after a compaction.

use super::digest::{self, Room};
use super::response::Response;
use super::scope::{Arrival, Scope};
use super::{handover, receipts, restore};
use crate::app::handoffs;
use crate::app::state::effect::Effect;
use crate::app::state::note::{Note, Validity};
use crate::harness::event::{Kind, Start};
use crate::memory::sessions::StartNote;
use crate::receipts::Operation;

pub fn start_session(scope: &mut Scope, start: Start) -> Response {
    let mut response = Response {
        effects: vec![
            Effect::CheckIndex,
            Effect::RefreshFixes,
            Effect::RefreshLessons(scope.worktree.rules.get().value.clone()),
            Effect::SelfTest,
        ],
        ..Response::default()
    };
    if let Some(folder) = scope.event.native_memory.clone() {
        response.effects.push(Effect::SyncNativeMemory { folder });
    }
    scope.update_session(|session| session.has_ended = false);
    // It cannot wait for the effects: the inbox may hold this session's packet or checkpoint.
    handoffs::drain_inbox(scope.services, scope.project);

    if start != Start::Continued {
        scope.context.start_afresh();
    }
    scope.context.is_owed_a_packet |= start == Start::Fresh;
    handover::offer_packet(scope, &mut response);
    match start {
        Start::Fresh => give_start_note(scope, &mut response, StartNote::Digest),
        Start::Compacted => give_start_note(scope, &mut response, StartNote::Restore),
        Start::Continued if scope.event.agent.keeps_start_note_on_resume => {}
        Start::Continued => give_start_note(scope, &mut response, StartNote::Digest),
    }
    response
}

/// A note that waited in memory is gone after the daemon's restart, but the session still knows that it is owed.
pub fn make_up_for_a_lost_note(scope: &mut Scope, response: &mut Response) {
    let is_main_conversation = scope.event.subagent.is_empty();
    if scope.context.knows_its_start || !is_main_conversation || !scope.is_heard() || !scope.event.carries_notes {
        return;
    }
    if matches!(scope.event.kind, Kind::SessionStart(Start::Fresh)) {
        return;
    }
    scope.context.knows_its_start = true;
    let owed = scope.session().lock().owed_start;
    if let Some(kind) = owed {
        give_start_note(scope, response, kind);
    }
}

fn give_start_note(scope: &mut Scope, response: &mut Response, kind: StartNote) {
    let mut note = start_note(scope, kind);
    scope.context.knows_its_start = true;
    if scope.event.subagent.is_empty() {
        let is_owed = !note.text.is_empty() && scope.arrival != Arrival::Replay;
        scope.update_session(|session| session.owed_start = is_owed.then_some(kind));
        note.on_delivery.push(Effect::MarkStartNoteDelivered);
    }
    response.note(note);
}

/// The start that an agent has no event for: a context's after a compaction, or a subagent's.
pub fn start_if_unannounced(scope: &mut Scope) -> Response {
    let history = scope.context.holdings.history.as_mut();
    if history.is_some_and(|history| history.take_compaction()) {
        return start_session(scope, Start::Compacted);
    }
    let event = scope.event;
    if !event.agent.announces_subagents && !event.subagent.is_empty() && scope.context.steps == 0 {
        return start_subagent(scope);
    }
    Response::default()
}

pub fn start_subagent(scope: &mut Scope) -> Response {
    let mut response = Response::default();
    let rules = digest::top_rules(scope, Room::at_start(scope));
    if !rules.is_empty() && scope.reserve("top-rules") {
        response.note(Note::new("start", rules, Validity::Context));
    }
    response
}

/// The rules are sure of half the room, and also get whatever the other parts leave.
fn start_note(scope: &mut Scope, kind: StartNote) -> Note {
    let mut room = Room::at_start(scope);
    let pointer = digest::find_pointer(&mut room);
    let set_aside_for_rules = digest::top_rules(scope, room.half()).len();
    room.0 -= set_aside_for_rules;

    let mut note = Note::new("start", String::new(), Validity::Context);
    let mut parts = Vec::new();
    if kind == StartNote::Restore {
        note.source = "restore";
        parts = restore::restored_parts(scope, &mut room);
        let restored = parts.concat();
        if !restored.is_empty() {
            let evidence = [scope.event.session.as_str(), &restored];
            note.on_delivery
                .extend(receipts::record(scope, Operation::ContextRestored, &evidence));
        }
    } else if !scope.review().is_strict {
        parts.push(digest::next_step(scope, &mut room));
    }
    let rules = digest::top_rules(scope, Room(room.0 + set_aside_for_rules));
    parts.extend([rules, pointer]);
    parts.retain(|part| !part.is_empty());
    note.text = parts.join("\n");
    note
}
