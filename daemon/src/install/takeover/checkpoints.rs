//! The checkpoints that OpenWolf kept of its sessions.

use std::collections::BTreeMap;
use std::path::Path;

use serde::Deserialize;
use serde_json::Value;

use super::project_files::{micros, names_in, read_json};
use crate::error::OrWarn;
use crate::harness::lenient;
use crate::memory::checkpoint::{Checkpoint, Task};
use crate::memory::sessions::Session;

/// A session's own file, which also has the fields of a [`Task`], or one of its unmerged events.
#[derive(Default, Deserialize)]
#[serde(default)]
struct Record<'a> {
    agent: &'a str,
    session: &'a str,
    updated_at: &'a str,
    event: RecordedEvent<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct RecordedEvent<'a> {
    kind: &'a str,
    text: &'a str,
    at: &'a str,
    /// Some fields of a [`Task`].
    patch: Value,
}

pub fn sessions(root: &Path) -> Vec<Session> {
    let mut by_agent_and_id = BTreeMap::new();
    // A session's own file sorts before the folder of its unmerged events.
    for name in names_in(root, ".wolf/handoff/active") {
        let document = read_json(root, &name);
        let record: Record = lenient::read(&document);
        let key = (record.agent.to_owned(), record.session.to_owned());
        let session = by_agent_and_id.entry(key).or_insert_with(|| record.empty_session());
        session.checkpoint.apply_stated(&task_in(&document));
        record.add_to(session);
    }
    let mut sessions: Vec<Session> = by_agent_and_id.into_values().collect();
    sessions.retain(|session| !session.id.is_empty() && session.checkpoint != Checkpoint::default());
    sessions
}

impl Record<'_> {
    fn empty_session(&self) -> Session {
        Session {
            agent: self.agent.to_owned(),
            id: self.session.to_owned(),
            has_ended: true,
            ..Session::default()
        }
    }

    fn add_to(&self, session: &mut Session) {
        let event = &self.event;
        session.checkpoint.apply_stated(&task_in(&event.patch));
        if event.kind == "request" && session.checkpoint.task.objective.is_empty() {
            session.checkpoint.on_prompt(event.text);
        }
        session.updated_at = session.updated_at.max(micros(self.updated_at)).max(micros(event.at));
    }
}

fn task_in(fields: &Value) -> Task {
    if fields.is_null() {
        return Task::default();
    }
    Task::deserialize(fields)
        .or_warn("a checkpoint of OpenWolf's was passed over")
        .unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::harness::testing::Scratch;

    #[test]
    fn an_unmerged_event_joins_its_session_and_a_session_that_says_nothing_is_left_out() {
        let scratch = Scratch::new();
        let write = |name: &str, record: Value| scratch.write(&format!(".wolf/handoff/active/{name}"), record);
        let event = json!({ "kind": "checkpoint", "at": "2026-01-01T00:00:00Z", "patch": { "objective": "Later" } });
        write(
            "a.json",
            json!({ "agent": "x", "session": "a", "objective": "Earlier" }),
        );
        write(
            "a.json.events/1.json",
            json!({ "agent": "x", "session": "a", "event": event }),
        );
        write("b.json", json!({ "agent": "x", "session": "b" }));
        let sessions = sessions(&scratch.project.root);
        assert_eq!(sessions.len(), 1);
        assert_eq!(sessions[0].checkpoint.task.objective, "Later");
        assert_eq!(sessions[0].updated_at, 1_767_225_600_000_000);
    }
}
