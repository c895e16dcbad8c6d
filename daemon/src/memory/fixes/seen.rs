//! Every fix that any of a repository's worktrees has held, and the table that keeps them.

use std::collections::BTreeMap;
use std::sync::Arc;

use parking_lot::Mutex;
use rusqlite::Connection;

use super::recall::Recall;
use crate::error::OrWarn;
use crate::memory::buglog::Bug;
use crate::store::Store;

/// Fewer fixes than this can be indexed again within a hook's deadline.
const QUICK_BELOW: usize = 300;

/// By key: the place where each fix was last seen, and the fix.
type ByKey = BTreeMap<String, (String, Arc<Bug>)>;

/// What one worktree's bug log holds.
pub struct Sighting<'a> {
    /// A hash of the worktree and its branch.
    pub place: String,
    /// By key.
    pub fixes: BTreeMap<String, &'a Bug>,
    /// False if fixes may be missing for another reason than that someone deleted them.
    pub is_complete: bool,
}

/// What a repository's worktrees share. No file or database is read under its locks.
#[derive(Default)]
pub struct RepositoryFixes {
    seen: Mutex<Seen>,
    recall: Mutex<Arc<Recall>>,
}

#[derive(Default)]
struct Seen {
    fixes: ByKey,
    includes_stored: bool,
}

impl RepositoryFixes {
    pub(super) fn recall(&self) -> Arc<Recall> {
        self.recall.lock().clone()
    }

    pub(super) fn is_free_and_small(&self) -> bool {
        self.seen.try_lock().is_some_and(|seen| seen.fixes.len() < QUICK_BELOW)
    }

    pub(super) fn take_in(&self, store: &Store, project: &str, sighting: &Sighting) {
        let needs_stored = !self.seen.lock().includes_stored;
        let stored = if needs_stored {
            stored(&store.read(), project).or_warn("fixes from other branches are not recalled yet")
        } else {
            None
        };

        let mut seen = self.seen.lock();
        let has_loaded = stored.is_some_and(|stored| seen.include(stored));
        let changes = seen.apply(sighting);
        if has_loaded || changes.has_new || !changes.deleted.is_empty() {
            let fixes = seen.fixes.iter().map(|(key, (_, bug))| (key.clone(), bug.clone()));
            let recall = Arc::new(Recall::of(fixes));
            *self.recall.lock() = recall;
        }
        // Queued under the lock, so that the table changes in the same order as the memory.
        if !changes.deleted.is_empty() || !changes.moved_here.is_empty() {
            let (project, place) = (project.to_owned(), sighting.place.clone());
            store.writer.queue(move |db| changes.write(db, &project, &place));
        }
    }
}

impl Seen {
    /// False if another worktree was quicker.
    fn include(&mut self, mut stored: ByKey) -> bool {
        if self.includes_stored {
            return false;
        }
        stored.append(&mut self.fixes);
        self.fixes = stored;
        self.includes_stored = true;
        true
    }

    /// A fix that left the file on the branch where it was last seen was deleted. One that left with a checkout
    /// was not.
    fn apply(&mut self, sighting: &Sighting) -> Changes {
        let mut changes = Changes::default();
        if sighting.is_complete {
            let deleted = self.fixes.extract_if(.., |key, (place, _)| {
                *place == sighting.place && !sighting.fixes.contains_key(key)
            });
            changes.deleted = deleted.map(|(key, _)| key).collect();
        }
        for (key, &bug) in &sighting.fixes {
            match self.fixes.get(key) {
                Some((place, _)) if *place == sighting.place => continue,
                Some(_) => {}
                None => changes.has_new = true,
            }
            let bug = Arc::new(bug.clone());
            self.fixes.insert(key.clone(), (sighting.place.clone(), bug.clone()));
            changes.moved_here.push((key.clone(), bug));
        }
        changes
    }
}

#[derive(Default)]
struct Changes {
    deleted: Vec<String>,
    /// New, or last seen in another place.
    moved_here: Vec<(String, Arc<Bug>)>,
    has_new: bool,
}

impl Changes {
    fn write(&self, db: &Connection, project: &str, place: &str) -> rusqlite::Result<()> {
        for key in &self.deleted {
            db.execute("DELETE FROM fixes WHERE project = ? AND key = ?", (project, key))?;
        }
        let mut insert = db.prepare_cached("INSERT OR REPLACE INTO fixes VALUES (?, ?, ?, ?)")?;
        for (key, bug) in &self.moved_here {
            insert.execute((project, key, place, serde_json::json!(**bug).to_string()))?;
        }
        Ok(())
    }
}

pub fn stored(db: &Connection, project: &str) -> rusqlite::Result<ByKey> {
    let mut select = db.prepare("SELECT key, place, bug FROM fixes WHERE project = ?")?;
    let mut rows = select.query([project])?;
    let mut fixes = ByKey::new();
    while let Some(row) = rows.next()? {
        let bug = serde_json::from_str(row.get_ref(2)?.as_str()?);
        if let Some(bug) = bug.or_warn("a stored fix is passed over") {
            fixes.insert(row.get(0)?, (row.get(1)?, Arc::new(bug)));
        }
    }
    Ok(fixes)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fix_is_deleted_only_by_a_complete_log_in_the_place_where_it_was_last_seen() {
        let bug = Bug::default();
        let mut seen = Seen::default();
        let mut deleted_by = |place: &str, keys: &[&str], is_complete| {
            let sighting = Sighting {
                place: place.to_owned(),
                fixes: keys.iter().map(|&key| (key.to_owned(), &bug)).collect(),
                is_complete,
            };
            seen.apply(&sighting).deleted
        };
        assert!(deleted_by("main", &["a", "b"], true).is_empty());
        assert!(deleted_by("branch", &["b"], true).is_empty());
        assert!(deleted_by("main", &[], false).is_empty());
        assert_eq!(deleted_by("main", &[], true), ["a"]);
    }
}
