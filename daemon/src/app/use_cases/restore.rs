//! What a context is given back after a compaction.

use super::digest::{Room, files_in_flight};
use super::scope::Scope;
use crate::memory::instructions;

/// What a compaction took away: the session's checkpoint, and the instructions for the files in flight.
pub fn restored_parts(scope: &Scope, room: &mut Room) -> Vec<String> {
    let event = scope.event;
    // A subagent has a task of its own.
    let facts = if event.subagent.is_empty() {
        scope.session().lock().checkpoint.lines()
    } else {
        Vec::new()
    };
    let dropped = instructions::dropped(scope.project, &event.agent.instructions, &files_in_flight(scope));
    let mut share = if dropped.is_empty() { *room } else { room.half() };
    let checkpoint = share.section("wolfd: this session's checkpoint, from before the compaction:", facts);
    room.spend(&checkpoint);

    let mut parts = vec![checkpoint];
    for (name, body) in dropped {
        let mut part = room.section(&format!("wolfd: {name} applies to files in flight:"), [body]);
        if part.is_empty() {
            part = room.line(format!(
                "wolfd: {name} applies to files in flight, and is too long to repeat here."
            ));
        }
        parts.push(part);
    }
    parts
}
