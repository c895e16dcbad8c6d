//! What a context is given back after a compaction.

use std::time::Duration;

use super::digest::{Room, files_in_flight};
use super::response::Response;
use super::scope::{Arrival, Scope};
use crate::app::state::note::{Note, Validity};
use crate::harness::event::{Event, Kind};
use crate::memory::briefing::Briefing;
use crate::memory::instructions;
use crate::project::changes::{Answer, Changes, Lookup};

const HEADING: &str = "wolfd: this session's checkpoint, from before the compaction:";
const LATE_HEADING: &str = "wolfd: what has changed, according to git:";
/// Well within the second that a start may take, and the 100 ms of any other event.
const WAIT_AT_A_START: Duration = Duration::from_millis(250);
const WAIT_OTHERWISE: Duration = Duration::from_millis(40);
const LONGEST_WAIT: Duration = Duration::from_secs(2);

/// What a compaction took away: the session's checkpoint, and the instructions for the files in flight.
pub fn restored_parts(scope: &mut Scope, room: &mut Room) -> Vec<String> {
    let event = scope.event;
    // A subagent has a task of its own.
    let briefing = if event.subagent.is_empty() {
        let changes = changes_if_git_is_quick(scope);
        Briefing::of(&scope.session().lock().checkpoint, changes.as_ref())
    } else {
        Briefing::default()
    };
    let dropped = instructions::dropped(scope.project, &event.agent.instructions, &files_in_flight(scope));
    let share = if dropped.is_empty() { *room } else { room.half() };
    let checkpoint = under_heading(HEADING, briefing, share);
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

fn under_heading(heading: &str, briefing: Briefing, mut room: Room) -> String {
    let lines = briefing.lines_within(room.0.saturating_sub(heading.len() + 1));
    room.section(heading, lines)
}

fn changes_if_git_is_quick(scope: &mut Scope) -> Option<Changes> {
    if scope.project.git.is_none() || scope.arrival == Arrival::Replay {
        return None;
    }
    let session = scope.session().lock().clone();
    let lookup = Lookup::start(&scope.project.root, session.began_at, session.checkpoint.files_modified);
    match lookup.wait(time_for_git(scope.event)) {
        Answer::Ready(changes) => return Some(changes),
        Answer::NotYet => scope.context.late_changes = Some(lookup),
        Answer::Never => {}
    }
    None
}

fn time_for_git(event: &Event) -> Duration {
    match (event.chosen_deadline, &event.kind) {
        (Some(deadline), _) => LONGEST_WAIT.min(deadline / 4),
        (None, Kind::SessionStart(_)) => WAIT_AT_A_START,
        (None, _) => WAIT_OTHERWISE,
    }
}

/// Where git was too slow for the restore, its answer goes with the first event after it has come.
pub fn add_late_changes(scope: &mut Scope, response: &mut Response) {
    let Some(lookup) = scope.context.late_changes.take() else {
        return;
    };
    match lookup.wait(Duration::ZERO) {
        Answer::Ready(changes) => {
            let text = under_heading(LATE_HEADING, Briefing::of_files(&changes), Room::at_start(scope).half());
            response.note(Note::new("restore", text, Validity::Context));
        }
        Answer::NotYet => scope.context.late_changes = Some(lookup),
        Answer::Never => {}
    }
}
