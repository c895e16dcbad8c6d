//! Giving a session the packet that waits for it.

use super::receipts;
use super::response::Response;
use super::scope::{Arrival, Scope};
use crate::app::state::effect::Effect;
use crate::app::state::note::{Note, Validity};
use crate::error::OrWarn;
use crate::handover::arrivals;
use crate::receipts::Operation;

pub fn offer_packet(scope: &mut Scope, response: &mut Response) {
    let event = scope.event;
    if scope.arrival == Arrival::Replay {
        scope.context.is_owed_a_packet = false;
    }
    if !scope.is_heard() || !event.subagent.is_empty() {
        return;
    }
    let is_for_new_session = std::mem::take(&mut scope.context.is_owed_a_packet);
    let waiting = arrivals::waiting(
        &scope.services.store.read(),
        scope.project,
        event.agent.name,
        &event.session,
        is_for_new_session,
        event.at,
    );
    let mut waiting = waiting
        .or_warn("cannot look for a waiting packet")
        .into_iter()
        .flatten();
    let claims = &scope.worktree.packet_claims;
    let Some((claim, packet)) = waiting.find_map(|packet| Some((claims.claim(&packet)?, packet))) else {
        return;
    };

    let receipt = receipts::record(scope, Operation::ContextRestored, &[&packet.packet, &event.session]);
    let mut note = Note::new("handover", packet.text.clone(), Validity::Packet { is_for_new_session });
    note.on_delivery.push(Effect::TakeInPacket {
        packet: Box::new(packet),
        claim,
    });
    note.on_delivery.extend(receipt);
    response.note(note);
}
