//! Comparing the tree with the index, by metadata alone.

use anyhow::Result;
use foldhash::HashMap;
use rusqlite::Connection;

use super::reason::Reason;
use super::walk::{self, Scope};
use crate::anatomy::paths::ancestors;
use crate::project::Project;
use crate::project::watched::Stamp;

/// In place of the change time of a file that has so far been seen only in another worktree.
pub const BORROWED: i64 = i64::MIN;

/// What the index holds of a file.
pub struct Known {
    pub id: i64,
    pub stamp: Stamp,
    pub hash: String,
    pub hand_description: Option<String>,
    pub is_hidden: bool,
}

impl Known {
    pub fn is_borrowed(&self) -> bool {
        self.stamp.changed_nanos == BORROWED
    }
}

/// A file that may have changed.
pub struct Suspect {
    pub path: String,
    pub stamp: Stamp,
    pub known: Option<Known>,
}

pub struct Gone {
    pub path: String,
    pub known: Known,
}

pub struct Sweep {
    /// In path order.
    pub suspects: Vec<Suspect>,
    /// Never one that the walk could not reach.
    pub gone: Vec<Gone>,
    /// How many indexed files lie where the walk could not reach.
    pub unreached: usize,
    pub folders: Vec<String>,
    pub left_out: Vec<(String, Reason)>,
    pub unreadable: Vec<String>,
}

/// `is_unchanged` may ask more of a file than that its metadata is the same.
pub fn sweep(
    db: &Connection,
    project: &Project,
    scope: &Scope,
    is_unchanged: impl Fn(&str, &Known) -> bool,
) -> Result<Sweep> {
    let mut unseen = known_files(db, scope)?;
    let found = walk::walk(project, scope)?;
    let mut suspects = Vec::new();
    for (path, stamp) in found.files {
        let known = unseen.remove(&path);
        let is_same = known
            .as_ref()
            .is_some_and(|known| known.stamp == stamp && is_unchanged(&path, known));
        if !is_same {
            suspects.push(Suspect { path, stamp, known });
        }
    }
    suspects.sort_unstable_by(|a, b| a.path.cmp(&b.path));

    let is_unreadable = |path: &str| found.unreadable.iter().any(|failed| failed == path);
    let mut gone = Vec::new();
    let mut unreached = 0;
    for (path, known) in unseen {
        if !known.is_borrowed() && ancestors(&path).any(is_unreadable) {
            unreached += 1;
        } else {
            gone.push(Gone { path, known });
        }
    }
    Ok(Sweep {
        suspects,
        gone,
        unreached,
        folders: found.folders,
        left_out: found.left_out,
        unreadable: found.unreadable,
    })
}

fn known_files(db: &Connection, scope: &Scope) -> Result<HashMap<String, Known>> {
    let select_all = "SELECT path, id, size, changed, hash, iif(by_hand, description, NULL), hidden FROM files";
    let mut known = HashMap::default();
    scope.for_each_row(db, select_all, |row| {
        let file = Known {
            id: row.get(1)?,
            stamp: Stamp {
                size: row.get(2)?,
                changed_nanos: row.get(3)?,
            },
            hash: row.get(4)?,
            hand_description: row.get(5)?,
            is_hidden: row.get(6)?,
        };
        known.insert(row.get(0)?, file);
        Ok(())
    })?;
    Ok(known)
}

pub fn unreadable_reason(unreadable: &[String]) -> Option<String> {
    let first = unreadable.iter().min()?;
    Some(match unreadable.len() - 1 {
        0 => format!("{first} could not be read"),
        others => format!("{first} and {others} more could not be read"),
    })
}
