//! Imported packets that wait for their session, and reach it once.

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use parking_lot::Mutex;
use rusqlite::{Connection, OptionalExtension, Result};
use serde::{Deserialize, Serialize};

use crate::memory::checkpoint::Task;
use crate::project::Project;
use crate::store::Store;

/// After a week, the next session is about something else.
const WAITS_MICROS: i64 = 7 * 24 * 3600 * 1_000_000;

#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Arrival {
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
    pub fn claim(&self, arrival: &Arrival) -> Option<Claim> {
        let (mut open, claim) = (self.0.lock(), Arc::new(()));
        open.retain(|_, held| held.strong_count() > 0);
        (!open.contains_key(&arrival.at)).then(|| {
            open.insert(arrival.at, Arc::downgrade(&claim));
            Claim(claim)
        })
    }
}

/// A later import for the same session takes the place of an earlier one.
pub fn write(project: &Project, arrival: &Arrival) -> impl Fn(&Connection) -> Result<()> + Send + use<> {
    let row = (
        project.root.to_string_lossy().into_owned(),
        arrival.agent.clone(),
        arrival.session.clone(),
        arrival.at,
        serde_json::json!(arrival).to_string(),
    );
    move |db| {
        db.execute("INSERT OR REPLACE INTO handovers VALUES (?, ?, ?, ?, ?)", row.clone())
            .map(drop)
    }
}

pub fn waiting(
    db: &Connection,
    project: &Project,
    agent: &str,
    session: &str,
    is_new: bool,
    now: i64,
) -> Result<Option<Arrival>> {
    let sql = "SELECT arrival FROM handovers WHERE root = ? AND agent = ? AND (session = ? OR ? AND session = '') AND at > ? ORDER BY session DESC";
    let row = (
        project.root.to_string_lossy(),
        agent,
        session,
        is_new,
        now - WAITS_MICROS,
    );
    let found: Option<String> = db.prepare_cached(sql)?.query_row(row, |row| row.get(0)).optional()?;
    Ok(found.and_then(|json| serde_json::from_str(&json).ok()))
}

/// The claim lasts until the row is gone.
pub fn delivered(store: &Store, project: &Project, arrival: Arrival, claim: Claim) {
    let row = (
        project.root.to_string_lossy().into_owned(),
        arrival.agent,
        arrival.session,
        arrival.at,
    );
    let sql = "DELETE FROM handovers WHERE root = ? AND agent = ? AND session = ? AND at = ?";
    store
        .writer
        .queue_then(move |db| db.execute(sql, row.clone()).map(drop), move || drop(claim));
}

/// The agent that each waiting packet is for.
pub fn all_waiting(db: &Connection, project: &Project, now: i64) -> Result<Vec<String>> {
    let mut select = db.prepare("SELECT agent FROM handovers WHERE root = ? AND at > ?")?;
    select
        .query_map((project.root.to_string_lossy(), now - WAITS_MICROS), |row| row.get(0))?
        .collect()
}

pub fn cancel(store: &Store, project: &Project) -> anyhow::Result<()> {
    let root = project.root.to_string_lossy().into_owned();
    store
        .writer
        .store(move |db| db.execute("DELETE FROM handovers WHERE root = ?", [&root]).map(drop))
}
