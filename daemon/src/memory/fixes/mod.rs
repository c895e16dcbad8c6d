//! Past fixes across a repository's worktrees: keeping them, recalling them and searching them.

mod recall;
pub mod signature;

use std::collections::{BTreeMap, HashSet};
use std::sync::Arc;

use anyhow::Result;
use parking_lot::Mutex;
use rusqlite::Connection;

use super::LastGood;
use super::buglog::{self, Bug, Buglog};
use crate::project::Project;
use crate::project::watched::{Stamp, Watched};
use crate::store::Store;
use crate::text;
pub use recall::Recall;

/// A larger log is read in the background, and the previous reading serves meanwhile.
const READ_AT_ONCE_BYTES: i64 = 64 << 10;
const MOST_FOUND: u32 = 20;

/// By key: the place where each fix was last seen, and the fix.
type Seen = BTreeMap<String, (String, Arc<Bug>)>;

/// What a repository's worktrees share.
#[derive(Default)]
pub struct Shared {
    seen: Mutex<Option<Seen>>,
    recall: Mutex<Arc<Recall>>,
}

/// One worktree's view.
pub struct Fixes {
    shared: Arc<Shared>,
    log: Watched<LastGood<Buglog>>,
    taken_in: Mutex<TakenIn>,
}

#[derive(Default)]
struct TakenIn {
    log: Option<Arc<Buglog>>,
    head: Option<Stamp>,
    keys: Arc<HashSet<String>>,
}

fn head_file(project: &Project) -> Option<std::path::PathBuf> {
    project.git.as_ref().map(|git| git.own.join("HEAD"))
}

impl Fixes {
    pub fn new(project: &Project, shared: Arc<Shared>) -> Self {
        Self {
            shared,
            log: Watched::new(&project.root, buglog::FILE),
            taken_in: Mutex::default(),
        }
    }

    /// `None` if there is nothing new to read; otherwise whether that can be done within a hook's deadline.
    pub fn pending_is_quick(&self, project: &Project) -> Option<bool> {
        let (stamp, head) = (self.log.stamp(), head_file(project).and_then(|file| Stamp::of(&file)));
        let (current, taken_in) = (self.log.if_current(stamp), self.taken_in.lock());
        let is_taken_in = current
            .zip(taken_in.log.as_ref())
            .is_some_and(|(now, then)| Arc::ptr_eq(&now.value, then))
            && taken_in.head == head;
        let is_free_and_small = || {
            self.shared
                .seen
                .try_lock()
                .is_some_and(|seen| seen.as_ref().is_none_or(|seen| seen.len() < 300))
        };
        (!is_taken_in).then(|| stamp.is_none_or(|stamp| stamp.size <= READ_AT_ONCE_BYTES) && is_free_and_small())
    }

    /// A fix that left the file on the branch where it was last seen was deleted. One that left with a checkout was not.
    pub fn take_in(&self, project: &Project, store: &Store) {
        let mut seen = self.shared.seen.lock();
        let log = self
            .log
            .get(|text, previous| LastGood::update(buglog::FILE, text, previous, buglog::parse));
        let head = head_file(project);
        let branch = head
            .as_ref()
            .and_then(|file| std::fs::read_to_string(file).ok())
            .unwrap_or_default();
        let place = text::short_hash(format!("{}\n{branch}", project.root.display()));
        let mut has_changed = seen.is_none();
        let seen = seen.get_or_insert_with(|| stored(&store.read(), &project.id).unwrap_or_default());
        let present: BTreeMap<String, &Bug> = log
            .value
            .bugs
            .iter()
            .filter(|bug| !bug.is_guess)
            .map(|bug| (bug.key(), bug))
            .collect();
        let may_delete =
            log.problem.is_none() && project.root.join(buglog::FILE).exists() && !project.is_mid_operation();
        let deleted: Vec<String> = seen
            .extract_if(.., |key, (last, _)| {
                may_delete && *last == place && !present.contains_key(key)
            })
            .map(|(key, _)| key)
            .collect();
        let mut moved = Vec::new();
        for (key, &bug) in &present {
            if seen.get(key).is_none_or(|(last, _)| *last != place) {
                let bug = Arc::new(bug.clone());
                has_changed |= seen.insert(key.clone(), (place.clone(), bug.clone())).is_none();
                moved.push((key.clone(), bug));
            }
        }
        if has_changed || !deleted.is_empty() {
            let recall = Recall::of(seen.iter().map(|(key, (_, bug))| (key.clone(), bug.clone())));
            *self.shared.recall.lock() = recall.into();
        }
        if !deleted.is_empty() || !moved.is_empty() {
            let id = project.id.clone();
            store.writer.queue(move |db| {
                deleted.iter().try_for_each(|key| {
                    db.execute("DELETE FROM fixes WHERE project = ? AND key = ?", (&id, key))
                        .map(drop)
                })?;
                let mut insert = db.prepare_cached("INSERT OR REPLACE INTO fixes VALUES (?, ?, ?, ?)")?;
                moved.iter().try_for_each(|(key, bug)| {
                    insert
                        .execute((&id, key, &place, serde_json::json!(**bug).to_string()))
                        .map(drop)
                })
            });
        }
        let keys = Arc::new(present.into_keys().collect());
        *self.taken_in.lock() = TakenIn {
            log: Some(log.value.clone()),
            head: head.and_then(|file| Stamp::of(&file)),
            keys,
        };
    }

    /// The fixes that `choose` picks, in its order. Where worktrees differ about one bug, this one's version wins.
    pub fn recall(&self, choose: impl FnOnce(&Recall) -> Vec<usize>) -> Vec<(String, Arc<Bug>)> {
        let (recall, own) = (self.shared.recall.lock().clone(), self.taken_in.lock().keys.clone());
        let chosen: Vec<_> = choose(&recall).into_iter().map(|at| recall.fix(at)).collect();
        let is_outdone = |key: &String, bug: &Bug| {
            !own.contains(key)
                && chosen
                    .iter()
                    .any(|(other, version)| version.id == bug.id && own.contains(other))
        };
        chosen
            .iter()
            .filter(|(key, bug)| !is_outdone(key, bug))
            .map(|&fix| fix.clone())
            .collect()
    }
}

pub fn stored(db: &Connection, project: &str) -> rusqlite::Result<Seen> {
    let read = |row: &rusqlite::Row| {
        let (key, place, bug): (String, String, String) = row.try_into()?;
        Ok((key, (place, Arc::new(serde_json::from_str(&bug).unwrap_or_default()))))
    };
    db.prepare("SELECT key, place, bug FROM fixes WHERE project = ?")?
        .query_map([project], read)?
        .collect()
}

/// The positions of the best matches. The query is only ever words, never FTS syntax.
pub fn search<'a>(bugs: impl Iterator<Item = &'a Bug>, query: &str) -> Result<Vec<usize>> {
    let words = query
        .split(|c: char| !c.is_alphanumeric())
        .filter(|word| !word.is_empty())
        .take(32);
    let phrases: Vec<String> = words
        .map(|word| format!("\"{word}\"{}", if word.len() > 3 { "*" } else { "" }))
        .collect();
    anyhow::ensure!(!phrases.is_empty(), "the query has no words");
    let db = Connection::open_in_memory()?;
    db.execute_batch(
        "CREATE VIRTUAL TABLE bugs USING fts5(error, rest, content = '', tokenize = 'porter unicode61'); BEGIN",
    )?;
    let mut insert = db.prepare("INSERT INTO bugs (rowid, error, rest) VALUES (?, ?, ?)")?;
    for (at, bug) in (0u32..).zip(bugs) {
        insert.execute((
            at,
            &bug.error_message,
            [
                &*bug.id,
                &bug.fix,
                &bug.root_cause,
                &bug.files.join(" "),
                &bug.tags.join(" "),
            ]
            .join(" "),
        ))?;
    }
    let mut select = db.prepare("SELECT rowid FROM bugs WHERE bugs MATCH ? ORDER BY bm25(bugs, 2, 1) LIMIT ?")?;
    Ok(select
        .query_map((phrases.join(" OR "), MOST_FOUND), |row| {
            row.get(0).map(|at: u32| at as usize)
        })?
        .collect::<Result<_, _>>()?)
}
