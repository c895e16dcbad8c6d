//! Every fix that a repository's worktrees have held, where each was seen, and which were removed.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::sync::Arc;

use rusqlite::Connection;

use serde::{Deserialize, Serialize};

use crate::error::OrWarn;
use crate::memory::buglog::Bug;

const MOST_PLACES: usize = 16;
/// For a removal that no place can undo.
pub const NOWHERE: &str = "";

/// A fix that `bug remove` took away.
#[derive(Serialize, Deserialize)]
pub struct Removal {
    pub(super) key: String,
    /// `None` if other versions of the fix stay.
    pub(super) lineage: Option<String>,
    pub(super) place: String,
}

/// What one worktree's bug log holds.
pub struct Sighting<'a> {
    /// A hash of the worktree and its branch. `None` if the branch is not known.
    pub place: Option<String>,
    /// By key.
    pub fixes: BTreeMap<String, &'a Bug>,
    /// False if fixes may be missing for another reason than that someone removed them.
    pub is_complete: bool,
}

#[derive(Clone)]
struct Held {
    bug: Arc<Bug>,
    /// Empty until a branch is known to hold it. Meanwhile it is neither shared nor stored.
    places: Vec<String>,
}

#[derive(Default)]
pub struct Known {
    /// By key.
    fixes: BTreeMap<String, Held>,
    /// The place of each removal, by a fix's key or its [`Bug::lineage`].
    removals: HashMap<String, String>,
}

/// What the tables have to follow. `None` deletes a row.
#[derive(Default)]
pub struct Changes {
    fixes: Vec<(String, Option<Held>)>,
    removals: Vec<(String, Option<String>)>,
    /// A fix has come or gone.
    pub needs_new_index: bool,
}

impl Known {
    pub fn stored(db: &Connection, project: &str) -> rusqlite::Result<Self> {
        let mut known = Self::default();
        let mut select = db.prepare("SELECT key, place, bug FROM fixes WHERE project = ?")?;
        let mut rows = select.query([project])?;
        while let Some(row) = rows.next()? {
            let places = row.get_ref(1)?.as_str()?.split(' ').map(str::to_owned).collect();
            let bug = serde_json::from_str(row.get_ref(2)?.as_str()?);
            if let Some(bug) = bug.or_warn("a stored fix is passed over") {
                let bug = Arc::new(bug);
                known.fixes.insert(row.get(0)?, Held { bug, places });
            }
        }
        let mut select = db.prepare("SELECT mark, place FROM removed_fixes WHERE project = ?")?;
        for removal in select.query_map([project], |row| Ok((row.get(0)?, row.get(1)?)))? {
            let (mark, place) = removal?;
            known.removals.insert(mark, place);
        }
        Ok(known)
    }

    /// Where both know of a fix, this one is the newer.
    pub fn include(&mut self, mut older: Self) {
        older.fixes.append(&mut self.fixes);
        older.removals.extend(self.removals.drain());
        *self = older;
    }

    /// Each after its key.
    pub fn all(&self) -> impl ExactSizeIterator<Item = (&String, &Arc<Bug>)> {
        self.fixes.iter().map(|(key, held)| (key, &held.bug))
    }

    /// Whether a fix is for worktrees whose own log lacks it.
    pub fn is_shared(&self, key: &str) -> bool {
        self.fixes.get(key).is_some_and(|held| {
            let is_removed = self.removals.contains_key(key) || self.removals.contains_key(&held.bug.lineage());
            !held.places.is_empty() && !is_removed
        })
    }

    /// A fix that is gone from a place that held it was removed. One that left with a checkout was not.
    pub fn apply(&mut self, sighting: &Sighting) -> Changes {
        let mut changes = Changes::default();
        for (key, &bug) in &sighting.fixes {
            if !self.fixes.contains_key(key) {
                let (bug, places) = (Arc::new(bug.clone()), Vec::new());
                self.fixes.insert(key.clone(), Held { bug, places });
                changes.needs_new_index = true;
            }
        }
        let Some(place) = &sighting.place else {
            return changes;
        };
        for key in sighting.fixes.keys() {
            self.note_place(key, place, &mut changes);
        }
        if sighting.is_complete {
            self.note_removals(sighting, place, &mut changes);
        }
        let count = self.fixes.len();
        self.fixes.retain(|_, held| !held.places.is_empty());
        changes.needs_new_index |= self.fixes.len() < count;
        changes
    }

    /// The place no longer counts as holding the fix, so a later sighting there undoes the removal.
    pub fn remove(&mut self, Removal { key, lineage, place }: &Removal) -> Changes {
        let mut changes = Changes::default();
        if let Some(held) = self.fixes.get_mut(key) {
            held.places.retain(|known| known != place);
            let remaining = (!held.places.is_empty()).then(|| held.clone());
            changes.fixes.push((key.clone(), remaining));
        }
        for mark in lineage.iter().chain([key]) {
            self.mark_as_removed(mark.clone(), place, &mut changes);
        }
        changes
    }

    fn note_place(&mut self, key: &str, place: &str, changes: &mut Changes) {
        let Some(held) = self.fixes.get_mut(key) else { return };
        if held.places.iter().any(|known| known == place) {
            return;
        }
        if held.places.len() >= MOST_PLACES {
            // The first are the likeliest to be lasting branches, and the last to be in use.
            held.places.remove(MOST_PLACES / 2);
        }
        held.places.push(place.to_owned());
        changes.fixes.push((key.to_owned(), Some(held.clone())));

        // It is back where it was removed, as after `git stash pop`.
        for mark in [key.to_owned(), held.bug.lineage()] {
            if self.removals.get(&mark).is_some_and(|removed_at| removed_at == place) {
                self.removals.remove(&mark);
                changes.removals.push((mark, None));
            }
        }
    }

    fn note_removals(&mut self, sighting: &Sighting, place: &str, changes: &mut Changes) {
        let mut removed = Vec::new();
        for (key, held) in &mut self.fixes {
            if !sighting.fixes.contains_key(key) && held.places.iter().any(|known| known == place) {
                held.places.retain(|known| known != place);
                let remaining = (!held.places.is_empty()).then(|| held.clone());
                changes.fixes.push((key.clone(), remaining));
                removed.push((key.clone(), held.bug.lineage()));
            }
        }
        if removed.is_empty() {
            return;
        }
        // An edit removes one version of a fix, and not the fix.
        let living: HashSet<String> = sighting.fixes.values().map(|bug| bug.lineage()).collect();
        for (key, lineage) in removed {
            self.mark_as_removed(key, place, changes);
            if !living.contains(&lineage) {
                self.mark_as_removed(lineage, place, changes);
            }
        }
    }

    fn mark_as_removed(&mut self, mark: String, place: &str, changes: &mut Changes) {
        self.removals.insert(mark.clone(), place.to_owned());
        changes.removals.push((mark, Some(place.to_owned())));
    }
}

impl Changes {
    pub fn has_rows(&self) -> bool {
        !self.fixes.is_empty() || !self.removals.is_empty()
    }

    pub fn write(&self, db: &Connection, project: &str) -> rusqlite::Result<()> {
        let mut insert = db.prepare_cached("INSERT OR REPLACE INTO fixes VALUES (?, ?, ?, ?)")?;
        for (key, held) in &self.fixes {
            match held {
                Some(Held { bug, places }) => {
                    insert.execute((project, key, places.join(" "), serde_json::json!(**bug).to_string()))?
                }
                None => db.execute("DELETE FROM fixes WHERE project = ? AND key = ?", (project, key))?,
            };
        }
        for (mark, place) in &self.removals {
            match place {
                Some(place) => db.execute("REPLACE INTO removed_fixes VALUES (?, ?, ?)", (project, mark, place))?,
                None => db.execute(
                    "DELETE FROM removed_fixes WHERE project = ? AND mark = ?",
                    (project, mark),
                )?,
            };
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A fix is written as its id, which is one letter, and its version.
    fn shared_after(visits: &[(&str, &[&str])]) -> Vec<String> {
        let mut known = Known::default();
        for (place, fixes) in visits {
            let bug = |fix: &&str| Bug {
                id: fix[..1].to_owned(),
                fix: (*fix).to_owned(),
                ..Bug::default()
            };
            let bugs: Vec<Bug> = fixes.iter().map(bug).collect();
            known.apply(&Sighting {
                place: (*place != "unknown").then(|| (*place).to_owned()),
                fixes: bugs.iter().map(|bug| (bug.key(), bug)).collect(),
                is_complete: *place != "rebase",
            });
        }
        let shared = known.all().filter(|(key, _)| known.is_shared(key));
        shared.map(|(_, bug)| bug.fix.clone()).collect()
    }

    #[test]
    fn a_fix_that_leaves_with_a_checkout_stays() {
        assert_eq!(shared_after(&[("side", &["a1"]), ("main", &[])]), ["a1"]);
        assert_eq!(shared_after(&[("rebase", &["a1"]), ("rebase", &[])]), ["a1"]);
        assert_eq!(shared_after(&[("main", &["a1"]), ("unknown", &[])]), ["a1"]);
    }

    #[test]
    fn a_removal_holds_whatever_is_visited_and_whenever_it_is_noticed() {
        let (had, lacks): (&[&str], &[&str]) = (&["a2"], &[]);
        assert!(shared_after(&[("main", had), ("main", lacks), ("old", had)]).is_empty());
        assert!(shared_after(&[("main", had), ("old", had), ("main", lacks)]).is_empty());
        assert!(shared_after(&[("main", had), ("main", lacks), ("older", &["a1"])]).is_empty());
        assert!(shared_after(&[("unknown", had), ("main", lacks)]).is_empty());
    }

    #[test]
    fn an_edit_retires_one_version_and_a_removal_can_be_undone() {
        assert_eq!(
            shared_after(&[("main", &["a1"]), ("main", &["a2"]), ("old", &["a1"])]),
            ["a2"]
        );
        assert_eq!(
            shared_after(&[("main", &["a1"]), ("main", &[]), ("main", &["a1"])]),
            ["a1"]
        );
    }

    #[test]
    fn a_stated_removal_holds_on_a_branch_never_seen_until_the_fix_is_back_there() {
        let bug = Bug::default();
        let sighting = |place: &str| Sighting {
            place: Some(place.to_owned()),
            fixes: [(bug.key(), &bug)].into(),
            is_complete: true,
        };
        let mut known = Known::default();
        known.apply(&sighting("main"));
        known.remove(&Removal {
            key: bug.key(),
            lineage: Some(bug.lineage()),
            place: "feat".to_owned(),
        });
        known.apply(&sighting("main"));
        assert!(!known.is_shared(&bug.key()));
        known.apply(&sighting("feat"));
        assert!(known.is_shared(&bug.key()));
    }
}
