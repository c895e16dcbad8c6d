//! Imported packets that wait for their session, and reach it once.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use rusqlite::{Connection, OptionalExtension, Result};
use serde::{Deserialize, Serialize};

use crate::error::OrWarn;
use crate::memory::checkpoint::Task;
use crate::project::Project;
use crate::store::Store;

/// After a week, the next session is about something else.
const WAITS_MICROS: i64 = 7 * 24 * 3600 * 1_000_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct WaitingPacket {
    pub packet: String,
    pub agent: String,
    /// Empty for the agent's next new session.
    pub session: String,
    pub at: i64,
    pub text: String,
    /// It becomes part of the session's own checkpoint, and so travels on with the next handover.
    pub task: Task,
    #[serde(default)]
    pub files_modified: Vec<String>,
}

/// Keeps two sessions that start together from both getting one packet.
#[derive(Default)]
pub struct Claims(Mutex<HashMap<i64, Weak<()>>>);

/// Dropping it gives the packet back.
pub struct Claim(#[expect(dead_code, reason = "only its life matters")] Arc<()>);

impl Claims {
    pub fn claim(&self, arrival: &WaitingPacket) -> Option<Claim> {
        let mut open = self.0.lock();
        open.retain(|_, held| held.strong_count() > 0);
        if open.contains_key(&arrival.at) {
            return None;
        }
        let claim = Arc::new(());
        open.insert(arrival.at, Arc::downgrade(&claim));
        Some(Claim(claim))
    }
}

/// A packet waits in one worktree.
fn root_of(project: &Project) -> String {
    project.root.to_string_lossy().into_owned()
}

/// A later import for the same session takes the place of an earlier one.
pub fn write(project: &Project, arrival: &WaitingPacket) -> impl Fn(&Connection) -> Result<()> + Send + use<> {
    let root = root_of(project);
    let json = serde_json::json!(arrival).to_string();
    let WaitingPacket { agent, session, at, .. } = arrival.clone();
    move |db| {
        let sql = "INSERT OR REPLACE INTO handovers VALUES (?, ?, ?, ?, ?)";
        db.execute(sql, (&root, &agent, &session, at, &json))?;
        Ok(())
    }
}

/// One for this very session comes before one for any new session.
pub fn waiting(
    db: &Connection,
    project: &Project,
    agent: &str,
    session: &str,
    is_new: bool,
    now: i64,
) -> Result<Option<WaitingPacket>> {
    let mut select = db.prepare_cached(
        "SELECT arrival FROM handovers
         WHERE root = ? AND agent = ? AND (session = ? OR ? AND session = '') AND at > ?
         ORDER BY session DESC",
    )?;
    let parameters = (root_of(project), agent, session, is_new, now - WAITS_MICROS);
    let json: Option<String> = select.query_row(parameters, |row| row.get(0)).optional()?;
    Ok(json.and_then(|json| serde_json::from_str(&json).or_warn("a waiting packet is passed over")))
}

/// The claim lasts until the row is gone.
pub fn delivered(store: &Store, project: &Project, arrival: WaitingPacket, claim: Claim) {
    let root = root_of(project);
    let delete = move |db: &Connection| {
        let sql = "DELETE FROM handovers WHERE root = ? AND agent = ? AND session = ? AND at = ?";
        db.execute(sql, (&root, &arrival.agent, &arrival.session, arrival.at))?;
        Ok(())
    };
    store.writer.queue_then(delete, move || drop(claim));
}

/// The agent that each waiting packet is for.
pub fn all_waiting(db: &Connection, project: &Project, now: i64) -> Result<Vec<String>> {
    let mut select = db.prepare("SELECT agent FROM handovers WHERE root = ? AND at > ?")?;
    let agents = select.query_map((root_of(project), now - WAITS_MICROS), |row| row.get(0))?;
    agents.collect()
}

pub fn cancel(store: &Store, project: &Project) -> anyhow::Result<()> {
    let root = root_of(project);
    store.writer.store(move |db| {
        db.execute("DELETE FROM handovers WHERE root = ?", [&root])?;
        Ok(())
    })
}

#[cfg(test)]
mod tests {
    use super::*;

    fn for_any_new_session() -> WaitingPacket {
        WaitingPacket {
            packet: "packet".to_owned(),
            agent: "agent".to_owned(),
            session: String::new(),
            at: 1,
            text: String::new(),
            task: Task::default(),
            files_modified: Vec::new(),
        }
    }

    #[test]
    fn a_packet_waits_a_week_for_a_new_session_of_its_agent() {
        let (dir, project) = crate::project::throwaway();
        let db = crate::store::snapshot(&wolf_protocol::Home::at(dir.path())).unwrap();
        write(&project, &for_any_new_session())(&db).unwrap();
        let gets = |agent, is_new, now| waiting(&db, &project, agent, "s", is_new, now).unwrap().is_some();
        assert!(gets("agent", true, WAITS_MICROS));
        assert!(!gets("agent", true, WAITS_MICROS + 1));
        assert!(!gets("agent", false, 2));
        assert!(!gets("other", true, 2));
    }

    #[test]
    fn a_packet_has_one_claim_at_a_time() {
        let (claims, arrival) = (Claims::default(), for_any_new_session());
        let first = claims.claim(&arrival).unwrap();
        assert!(claims.claim(&arrival).is_none());
        drop(first);
        assert!(claims.claim(&arrival).is_some());
    }
}
