//! What is kept of each session, across compactions and restarts of the daemon.

use std::collections::BTreeSet;
use std::sync::Arc;

use indexmap::IndexMap;
use parking_lot::Mutex;
use rusqlite::types::Type;
use rusqlite::{Connection, OptionalExtension, Rows, params};
use serde::{Deserialize, Serialize};

use super::checkpoint::Checkpoint;
use super::journal_row::Row;
use crate::error::OrWarn;
use crate::project::Project;
use crate::store::Store;

const MOST_IN_MEMORY: usize = 256;
const MOST_EDITS_ELSEWHERE: usize = 100;

#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Session {
    pub agent: String,
    pub id: String,
    /// The time of its first event. `None` if an earlier release began it.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub began_at: Option<i64>,
    pub updated_at: i64,
    pub has_ended: bool,
    pub checkpoint: Checkpoint,
    /// Keys of the things that are said once in a session.
    pub said: BTreeSet<String>,
    /// The note of its latest start, until that has arrived.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub owed_start: Option<StartNote>,
    /// The size of the context when a compaction was suggested, until it has shrunk.
    #[serde(skip_serializing_if = "Option::is_none")]
    pub costly_context: Option<i64>,
    /// What has yet to go into `memory.md`.
    pub unwritten: Vec<Row>,
    /// Since the last summary there.
    pub edits: u64,
    pub reads: u64,
    /// Git's name for the worktree that the session is in, once that is known. The checkpoint is about that one.
    pub worktree: Option<String>,
    /// The latest edits in other worktrees. They count only if the session moves there.
    pub edits_elsewhere: Vec<Edit>,
    /// Why the stored session could not be read. This one then stands in for it, and is never stored in its place.
    #[serde(skip)]
    pub read_failure: Option<String>,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum StartNote {
    Digest,
    Restore,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Edit {
    pub worktree: String,
    pub path: String,
    pub tokens: i64,
    pub at: i64,
}

pub type SharedSession = Arc<Mutex<Session>>;

#[derive(Clone, PartialEq, Eq, Hash)]
struct Key {
    project: String,
    agent: String,
    id: String,
}

/// The sessions that were used last, the latest last. They are ahead of the database.
#[derive(Default)]
pub struct Sessions(Mutex<IndexMap<Key, SharedSession>>);

impl Sessions {
    pub fn of(&self, store: &Store, project: &Project, agent: &str, id: &str) -> SharedSession {
        let key = Key {
            project: project.id.clone(),
            agent: agent.to_owned(),
            id: id.to_owned(),
        };
        let known = self.0.lock().get(&key).cloned();
        let session = match known {
            Some(known) => {
                if known.lock().read_failure.is_some() {
                    let stored = stored_or_new(store, project, &key);
                    known.lock().give_way_to(stored);
                }
                known
            }
            // No lock is held meanwhile, since every project shares it.
            None => Arc::new(Mutex::new(stored_or_new(store, project, &key))),
        };
        self.keep(key, session)
    }

    fn keep(&self, key: Key, session: SharedSession) -> SharedSession {
        let mut sessions = self.0.lock();
        let session = sessions.shift_remove(&key).unwrap_or(session);
        sessions.insert(key, session.clone());
        let mut excess = sessions.len().saturating_sub(MOST_IN_MEMORY);
        if excess > 0 {
            // One that is still held, as by a queued write, would be read back as it was before.
            sessions.retain(|_, session| {
                let goes = excess > 0 && Arc::strong_count(session) == 1;
                excess -= usize::from(goes);
                !goes
            });
        }
        session
    }
}

fn stored_or_new(store: &Store, project: &Project, key: &Key) -> Session {
    let new = Session {
        agent: key.agent.clone(),
        id: key.id.clone(),
        ..Session::default()
    };
    match load(&store.read(), project, Some(&key.agent), Some(&key.id)) {
        Ok(stored) => stored.unwrap_or(new),
        Err(error) => {
            tracing::warn!(
                session = key.id,
                "a stored session cannot be read, and is left as it is: {error}"
            );
            Session {
                read_failure: Some(error.to_string()),
                ..new
            }
        }
    }
}

impl Session {
    pub fn is_in(&self, project: &Project) -> bool {
        self.is_in_worktree(&project.worktree_name())
    }

    fn is_in_worktree(&self, name: &str) -> bool {
        self.worktree.as_ref().is_none_or(|own| own == name)
    }

    /// Says whether the edit is in the session's own worktree.
    pub fn record_edit(&mut self, edit: Edit) -> bool {
        if self.worktree.as_ref() == Some(&edit.worktree) {
            self.checkpoint.on_edit(&edit.path);
            self.log_edit(&edit.path, edit.tokens, edit.at);
            return true;
        }
        if self.edits_elsewhere.len() >= MOST_EDITS_ELSEWHERE {
            self.edits_elsewhere.remove(0);
        }
        self.edits_elsewhere.push(edit);
        false
    }

    pub fn settle_in(&mut self, worktree: String) {
        self.worktree = Some(worktree);
        for edit in std::mem::take(&mut self.edits_elsewhere) {
            self.record_edit(edit);
        }
    }

    /// For a stand-in: becomes the stored session, if that could now be read, and adds what it has gathered.
    fn give_way_to(&mut self, mut stored: Session) {
        if stored.read_failure.is_some() {
            return;
        }
        stored.updated_at = stored.updated_at.max(self.updated_at);
        stored.said.append(&mut self.said);
        stored.unwritten.append(&mut self.unwritten);
        stored.edits += self.edits;
        stored.reads += self.reads;
        *self = stored;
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
    let worktree = project.worktree_name();
    let (project, root, session) = (
        project.id.clone(),
        project.root.to_string_lossy().into_owned(),
        session.clone(),
    );
    move |db| {
        let session = session.lock().clone();
        if session.read_failure.is_some() {
            return Ok(());
        }
        let row = params![
            project,
            session.agent,
            session.id,
            root,
            session.updated_at,
            serde_json::json!(session).to_string(),
            session.is_in_worktree(&worktree)
        ];
        // A visit to another worktree leaves the session listed in its own.
        let sql = "INSERT INTO sessions VALUES (?1, ?2, ?3, ?4, ?5, ?6)
                   ON CONFLICT DO UPDATE SET root = iif(?7, ?4, root), updated_at = ?5, state = ?6";
        db.prepare_cached(sql)?.execute(row).map(drop)
    }
}

fn decode(row: &rusqlite::Row) -> rusqlite::Result<Session> {
    serde_json::from_str(row.get_ref(0)?.as_str()?)
        .map_err(|error| rusqlite::Error::FromSqlConversionFailure(0, Type::Text, error.into()))
}

/// One session that cannot be read does not hide the others.
fn readable(mut rows: Rows) -> rusqlite::Result<Vec<Session>> {
    let mut sessions = Vec::new();
    while let Some(row) = rows.next()? {
        sessions.extend(decode(row).or_warn("a stored session cannot be read"));
    }
    Ok(sessions)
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

/// The worktree's sessions, the latest first.
pub fn since(db: &Connection, project: &Project, micros: i64) -> rusqlite::Result<Vec<Session>> {
    let sql = "SELECT state FROM sessions WHERE project = ? AND root = ? AND updated_at >= ? ORDER BY updated_at DESC";
    let mut statement = db.prepare(sql)?;
    readable(statement.query((&project.id, project.root.to_string_lossy(), micros))?)
}

#[cfg(test)]
mod tests {
    use wolf_protocol::Home;

    use super::*;

    #[test]
    fn an_edit_in_another_worktree_counts_once_the_session_has_moved_there() {
        let mut session = Session::default();
        session.settle_in(String::new());
        let edit = Edit {
            worktree: "x".to_owned(),
            path: "a.py".to_owned(),
            tokens: 1,
            at: 1,
        };
        assert!(!session.record_edit(edit));
        session.settle_in(String::new());
        assert_eq!((session.edits, session.unwritten.len()), (0, 0));
        session.settle_in("x".to_owned());
        assert_eq!((session.edits, session.unwritten[0].files.as_str()), (1, "a.py"));
    }

    #[test]
    fn a_session_that_cannot_be_read_is_not_overwritten() {
        let dir = tempfile::tempdir().unwrap();
        let store = Store::open(&Home::at(dir.path())).unwrap();
        let project = Project::open(dir.path()).unwrap();
        let first = Sessions::default().of(&store, &project, "agent", "s");
        first.lock().edits = 7;
        save(&store, &project, &first);
        let run = |sql: &'static str| store.writer.store(move |db| db.execute_batch(sql)).unwrap();
        run("UPDATE sessions SET state = '!' || state");

        let sessions = Sessions::default();
        let stand_in = sessions.of(&store, &project, "agent", "s");
        stand_in.lock().edits += 1;
        store.writer.store(write(&project, &stand_in)).unwrap();
        run("UPDATE sessions SET state = ltrim(state, '!')");

        assert_eq!(sessions.of(&store, &project, "agent", "s").lock().edits, 8);
        assert_eq!(stand_in.lock().read_failure, None);
    }
}
