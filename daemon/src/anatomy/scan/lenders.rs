//! Looking among the project's indexes for a parse that one of them has already made.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use parking_lot::Mutex;
use rusqlite::{Connection, OptionalExtension};
use wolf_protocol::Home;

use super::parse::{COLUMNS, Parse};
use super::shelf;
use super::sweep::Gone;
use crate::anatomy::index;
use crate::error::OrWarn;
use crate::project::Project;
use crate::store;
use crate::syntax::Outline;

/// Each one that is asked in vain costs every changed file a little.
const MOST_SIBLINGS: usize = 8;

/// The indexes of the project's other worktrees, the one that was written last first.
pub fn siblings(home: &Home, project: &Project) -> Vec<PathBuf> {
    let roots = project.other_worktrees();
    let mut indexes: Vec<PathBuf> = roots
        .iter()
        .map(|root| index::path_of(home, &project.id, root))
        .filter(|index| index.exists())
        .collect();
    indexes.sort_by_cached_key(|index| {
        let written = |ending| index.with_extension(ending).metadata().ok()?.modified().ok();
        Reverse(written("db").max(written("db-wal")))
    });
    indexes.truncate(MOST_SIBLINGS);
    indexes
}

/// `None` for one that is damaged, or that its first scan has only just created.
pub fn open(index: &Path) -> Option<Connection> {
    let db = store::open_read_only(index).or_warn("cannot open an index to borrow from")?;
    let version = store::schema_version(&db).or_warn("cannot read an index to borrow from")?;
    (version > 0).then_some(db)
}

pub struct Lenders<'a> {
    indexes: Mutex<Vec<Connection>>,
    /// By hash and name, the paths that have gone. A new file may be one of them, moved.
    gone: HashMap<(&'a str, &'a str), &'a str>,
}

impl<'a> Lenders<'a> {
    pub fn new<'p>(indexes: impl Iterator<Item = &'p PathBuf>, gone: &'a [Gone]) -> Self {
        let by_content = |gone: &'a Gone| {
            (
                (gone.known.hash.as_str(), Outline::naming_part(&gone.path)),
                gone.path.as_str(),
            )
        };
        Self {
            indexes: Mutex::new(indexes.filter_map(|index| open(index)).collect()),
            gone: gone.iter().map(by_content).collect(),
        }
    }

    /// An index that fails is not asked again.
    pub fn find(&self, path: &str, hash: &str) -> Option<Parse> {
        let mut found = None;
        self.indexes.lock().retain(|db| {
            if found.is_some() {
                return true;
            }
            let answer = self.find_in(db, path, hash).or_warn("cannot borrow from an index");
            answer.map(|parse| found = parse).is_some()
        });
        found
    }

    fn find_in(&self, db: &Connection, path: &str, hash: &str) -> Result<Option<Parse>> {
        let mut select = db.prepare_cached(&format!("SELECT {COLUMNS} FROM parses WHERE path = ? AND hash = ?"))?;
        let former_path = self.gone.get(&(hash, Outline::naming_part(path))).copied();
        for path in former_path.into_iter().chain([path]) {
            let found = select.query_row((path, hash), |row| Ok(Parse::from_row(row)));
            if let Some(parse) = found.optional()?.flatten() {
                return Ok(Some(parse));
            }
        }
        shelf::find(db, path, hash)
    }
}
