//! A session or a subagent starts, or a session goes on after a compaction.

use super::digest::{self, Room};
use super::response::Response;
use super::scope::Scope;
use super::{handover, receipts};
use crate::app::handoffs;
use crate::app::state::effect::Effect;
use crate::app::state::note::{Note, Validity};
use crate::harness::event::Start;
use crate::receipts::Operation;

pub fn start_session(scope: &mut Scope, start: Start) -> Response {
    let mut response = Response {
        effects: vec![Effect::CheckIndex, Effect::RefreshFixes, Effect::SelfTest],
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
    if start != Start::Continued {
        response.note(start_note(scope, start));
    }
    response
}

pub fn start_subagent(scope: &mut Scope) -> Response {
    let mut response = Response::default();
    let rules = digest::top_rules(scope, Room::at_start(scope));
    if !rules.is_empty() && scope.reserve("top-rules") {
        response.note(Note::new("start", rules, Validity::Context));
    }
    response
}

/// The parts take their room in the opposite order to that in which they are read.
fn start_note(scope: &Scope, start: Start) -> Note {
    let mut room = Room::at_start(scope);
    let pointer = digest::find_pointer(&mut room);
    let rules = digest::top_rules(scope, room.half());
    room.spend(&rules);

    let mut note = Note::new("start", String::new(), Validity::Context);
    let mut parts = Vec::new();
    if start == Start::Compacted {
        note.source = "restore";
        parts = digest::restored_parts(scope, &mut room);
        let restored = parts.concat();
        if !restored.is_empty() {
            let evidence = [scope.event.session.as_str(), &restored];
            note.on_delivery
                .extend(receipts::record(scope, Operation::ContextRestored, &evidence));
        }
    } else if !scope.review().is_strict {
        parts.push(digest::next_step(scope, &mut room));
    }
    parts.extend([rules, pointer]);
    parts.retain(|part| !part.is_empty());
    note.text = parts.join("\n");
    note
}
