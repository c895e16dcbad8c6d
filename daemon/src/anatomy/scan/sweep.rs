//! Comparing the tree with the index, by metadata first.

use anyhow::Result;
use foldhash::HashMap;
use rusqlite::Connection;
use serde::Serialize;

use super::walk::{self, Found, Scope};
use crate::anatomy::index::Index;
use crate::project::watched::Stamp;
use crate::project::{Project, files};

pub struct Known {
    pub id: i64,
    pub stamp: Stamp,
    pub hash: String,
    pub hand_description: Option<String>,
}

/// A file that may have changed.
pub struct Suspect {
    pub path: String,
    pub stamp: Stamp,
    pub known: Option<Known>,
}

pub struct Sweep {
    pub suspects: Vec<Suspect>,
    /// Never one that the walk could not reach.
    pub gone: Vec<(String, i64)>,
    pub unreached: usize,
    pub folders: Vec<String>,
    pub unreadable: Vec<String>,
}

fn known(db: &Connection, scope: &Scope) -> Result<HashMap<String, Known>> {
    let columns = "SELECT path, id, size, changed, hash, iif(by_hand, description, NULL) FROM files";
    let read = |row: &rusqlite::Row| {
        let (path, id, size, changed_nanos, hash, hand_description) = row.try_into()?;
        Ok((
            path,
            Known {
                id,
                stamp: Stamp { size, changed_nanos },
                hash,
                hand_description,
            },
        ))
    };
    let Some(targets) = scope.targets() else {
        return Ok(db.prepare(columns)?.query_map([], read)?.collect::<Result<_, _>>()?);
    };
    // '0' is the character after '/'.
    let mut under = db.prepare(&format!(
        "{columns} WHERE path = ?1 OR path > ?1 || '/' AND path < ?1 || '0'"
    ))?;
    let mut known = HashMap::default();
    for target in targets {
        known.extend(under.query_map([target], read)?.collect::<Result<Vec<_>, _>>()?);
    }
    Ok(known)
}

/// `is_unchanged` may ask more of a file than that its metadata is the same.
pub fn sweep(
    db: &Connection,
    project: &Project,
    scope: &Scope,
    is_unchanged: impl Fn(&str, &Known) -> bool,
) -> Result<Sweep> {
    let mut known = known(db, scope)?;
    let Found {
        files,
        folders,
        unreadable,
    } = walk::walk(project, scope);
    let mut suspects: Vec<Suspect> = files
        .into_iter()
        .map(|(path, stamp)| Suspect {
            known: known.remove(&path),
            path,
            stamp,
        })
        .collect();
    suspects.retain(|file| {
        !file
            .known
            .as_ref()
            .is_some_and(|known| known.stamp == file.stamp && is_unchanged(&file.path, known))
    });
    suspects.sort_unstable_by(|a, b| a.path.cmp(&b.path));
    let was_reached = |path: &str| !walk::ancestors(path).any(|above| unreadable.iter().any(|failed| failed == above));
    let unreached = known.keys().filter(|path| !was_reached(path)).count();
    let gone = known
        .into_iter()
        .filter(|(path, _)| was_reached(path))
        .map(|(path, known)| (path, known.id))
        .collect();
    Ok(Sweep {
        suspects,
        gone,
        unreached,
        folders,
        unreadable,
    })
}

#[derive(Serialize)]
pub struct Check {
    pub stale: bool,
    pub partial: Option<String>,
    /// New, changed or removed.
    pub files: Vec<String>,
}

/// Writes nothing.
pub fn check(index: &Index, project: &Project) -> Result<Check> {
    let sweep = sweep(&index.db, project, &Scope::default(), |_, _| true)?;
    let differs = |file: &Suspect| {
        file.known
            .as_ref()
            .is_none_or(|known| files::hash(&project.root.join(&file.path)).ok().as_ref() != Some(&known.hash))
    };
    let changed = sweep.suspects.into_iter().filter(differs).map(|file| file.path);
    let mut files: Vec<String> = changed.chain(sweep.gone.into_iter().map(|(path, _)| path)).collect();
    files.sort_unstable();
    let partial = index.state()?.partial.or_else(|| unreadable_reason(&sweep.unreadable));
    Ok(Check {
        stale: !files.is_empty() || partial.is_some(),
        partial,
        files,
    })
}

pub fn unreadable_reason(unreadable: &[String]) -> Option<String> {
    let more = if unreadable.len() > 1 {
        format!(" and {} more", unreadable.len() - 1)
    } else {
        String::new()
    };
    Some(format!("{}{more} could not be read", unreadable.iter().min()?))
}
