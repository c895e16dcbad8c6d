//! What is kept of each session, across compactions and restarts of the daemon.

use std::collections::BTreeSet;
use std::sync::Arc;

use indexmap::IndexMap;
use parking_lot::Mutex;
use rusqlite::{Connection, OptionalExtension, params};
use serde::{Deserialize, Serialize};

use super::checkpoint::Checkpoint;
use super::journal::Row;
use crate::project::Project;
use crate::store::Store;

const MOST_IN_MEMORY: usize = 256;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Session {
    pub agent: String,
    pub id: String,
    pub updated_at: i64,
    pub has_ended: bool,
    pub checkpoint: Checkpoint,
    /// Keys of the things that are said once in a session.
    pub said: BTreeSet<String>,
    /// What has yet to go into `memory.md`.
    pub unwritten: Vec<Row>,
    /// Since the last summary there.
    pub edits: u64,
    pub reads: u64,
}

pub type SharedSession = Arc<Mutex<Session>>;

#[derive(Default)]
pub struct Sessions(Mutex<IndexMap<[String; 3], SharedSession>>);

impl Sessions {
    pub fn of(&self, store: &Store, project: &Project, agent: &str, id: &str) -> SharedSession {
        let key = [project.id.as_str(), agent, id].map(str::to_owned);
        let mut sessions = self.0.lock();
        let session = sessions.shift_remove(&key).unwrap_or_else(|| {
            let known = load(&store.read(), project, Some(agent), Some(id)).ok().flatten();
            Arc::new(
                known
                    .unwrap_or_else(|| Session {
                        agent: agent.to_owned(),
                        id: id.to_owned(),
                        ..Session::default()
                    })
                    .into(),
            )
        });
        sessions.insert(key, session.clone());
        if sessions.len() > MOST_IN_MEMORY {
            sessions.shift_remove_index(0);
        }
        session
    }
}

pub fn save(store: &Store, project: &Project, session: &SharedSession) {
    store.writer.queue(write(project, session));
}

/// It stores the session as it stands when the writer gets to it.
pub fn write(
    project: &Project,
    session: &SharedSession,
) -> impl Fn(&Connection) -> rusqlite::Result<()> + Send + use<> {
    let (project, root, session) = (
        project.id.clone(),
        project.root.to_string_lossy().into_owned(),
        session.clone(),
    );
    move |db| {
        let session = session.lock().clone();
        let row = params![
            project,
            session.agent,
            session.id,
            root,
            session.updated_at,
            serde_json::json!(session).to_string()
        ];
        db.prepare_cached("INSERT OR REPLACE INTO sessions VALUES (?, ?, ?, ?, ?, ?)")?
            .execute(row)
            .map(drop)
    }
}

fn decode(row: &rusqlite::Row) -> rusqlite::Result<Session> {
    Ok(serde_json::from_str(row.get_ref(0)?.as_str()?).unwrap_or_default())
}

/// Without an id, the worktree's latest session.
pub fn load(
    db: &Connection,
    project: &Project,
    agent: Option<&str>,
    id: Option<&str>,
) -> rusqlite::Result<Option<Session>> {
    let (filter, value) = id.map_or(("root", project.root.to_string_lossy()), |id| ("session", id.into()));
    let sql = format!(
        "SELECT state FROM sessions WHERE project = ? AND {filter} = ? AND agent = ifnull(?, agent) ORDER BY updated_at DESC LIMIT 1"
    );
    db.prepare_cached(&sql)?
        .query_row((&project.id, value, agent), decode)
        .optional()
}

pub fn latest(db: &Connection, project: &Project, limit: usize) -> rusqlite::Result<Vec<Session>> {
    let mut statement = db.prepare("SELECT state FROM sessions WHERE root = ? ORDER BY updated_at DESC LIMIT ?")?;
    statement
        .query_map((project.root.to_string_lossy(), limit as i64), decode)?
        .collect()
}

/// The worktree's sessions, the latest first.
pub fn since(db: &Connection, project: &Project, micros: i64) -> rusqlite::Result<Vec<Session>> {
    let mut statement =
        db.prepare("SELECT state FROM sessions WHERE root = ? AND updated_at >= ? ORDER BY updated_at DESC")?;
    statement
        .query_map((project.root.to_string_lossy(), micros), decode)?
        .collect()
}
