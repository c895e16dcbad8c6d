//! Reading a worktree's index.

use std::io::ErrorKind;
use std::path::{Path, PathBuf};

use anyhow::Result;
use rusqlite::{Connection, OptionalExtension, Row};
use serde::{Deserialize, Serialize};
use wolf_protocol::Home;

use super::fingerprint;
pub use super::symbol::Symbol;
use crate::error::OrWarn;
use crate::project::Project;
use crate::project::watched::Stamp;
use crate::{store, text};

/// Part of the file's name, so that releases with different layouts never share a file.
pub const VERSION: u32 = 2;

pub fn path(home: &Home, project: &Project) -> PathBuf {
    path_of(home, &project.id, &project.root)
}

pub fn path_of(home: &Home, project: &str, root: &Path) -> PathBuf {
    let name = text::short_hash(format!("{project}:{}", root.display()));
    home.dir().join("indexes").join(format!("{name}-v{VERSION}.db"))
}

/// Of every file's path and content hash, in any order.
pub(super) fn root_hash<'a>(files: impl Iterator<Item = (&'a str, &'a str)>) -> String {
    let mut pairs: Vec<String> = files.map(|(path, hash)| format!("{path}:{hash}")).collect();
    pairs.sort_unstable();
    text::short_hash(pairs.join("\n"))
}

/// Whether the file has this hash. One that is gone, or that cannot be read, does not.
pub(super) fn has_hash(path: &Path, hash: &str) -> bool {
    match fingerprint::of(path) {
        Err(error) if error.kind() == ErrorKind::NotFound => false,
        hashed => hashed
            .or_warn("cannot compare a file with the index")
            .is_some_and(|found| found == hash),
    }
}

pub struct Index {
    pub(super) db: Connection,
    /// Of its worktree.
    pub(super) root: PathBuf,
}

#[derive(Clone, Debug, Serialize, ts_rs::TS)]
pub struct Entry {
    #[serde(skip)]
    pub id: i64,
    pub path: String,
    pub description: String,
    /// An estimate.
    pub tokens: i64,
    pub lines: i64,
    pub hash: String,
    pub importance: f64,
    pub unparsed: Option<String>,
    #[serde(skip)]
    pub stamp: Stamp,
}

/// What the latest scan left behind.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize, ts_rs::TS)]
#[serde(default)]
pub struct State {
    pub files: usize,
    /// Over every path and content hash, as in `anatomy-index.json`.
    pub root_hash: String,
    /// Why the index may lack files, if it may.
    pub partial: Option<String>,
    /// Parses since the index was created.
    pub parsed: u64,
}

impl State {
    pub(super) fn stored_in(db: &Connection) -> Result<Self> {
        let sql = "SELECT value FROM meta WHERE key = 'state'";
        let stored: Option<String> = db.query_row(sql, [], |row| row.get(0)).optional()?;
        match stored {
            Some(json) => Ok(serde_json::from_str(&json)?),
            None => Ok(Self::default()),
        }
    }
}

impl Index {
    /// `None` before the first scan.
    pub fn open(home: &Home, project: &Project) -> Result<Option<Self>> {
        let path = path(home, project);
        if !path.exists() {
            return Ok(None);
        }
        let db = store::open_read_only(&path)?;
        let has_tables = store::schema_version(&db)? > 0;
        let root = project.root.clone();
        Ok(has_tables.then_some(Self { db, root }))
    }

    pub fn state(&self) -> Result<State> {
        State::stored_in(&self.db)
    }

    /// The entries that satisfy `condition`.
    pub(super) fn select(&self, condition: &str, parameters: impl rusqlite::Params) -> Result<Vec<Entry>> {
        let mut select = self.db.prepare_cached(&format!(
            "SELECT id, path, description, tokens, lines, hash, ifnull(importance, 0), unparsed, size, changed
             FROM files LEFT JOIN graph ON file = id
             WHERE NOT hidden AND {condition}"
        ))?;
        let entries = select.query_map(parameters, Entry::from_row)?;
        Ok(entries.collect::<Result<_, _>>()?)
    }

    pub(super) fn all_entries(&self) -> Result<Vec<Entry>> {
        self.select("TRUE", [])
    }

    pub fn entry(&self, path: &str) -> Result<Option<Entry>> {
        Ok(self.select("path = ?", [path])?.pop())
    }

    pub(super) fn entry_by_id(&self, id: i64) -> Result<Option<Entry>> {
        Ok(self.select("id = ?", [id])?.pop())
    }

    pub fn unparsed(&self) -> Result<Vec<Entry>> {
        self.select("unparsed NOTNULL ORDER BY path", [])
    }

    pub fn symbols(&self, entry: &Entry) -> Result<Vec<Symbol>> {
        let mut statement = self.db.prepare_cached("SELECT symbols FROM outlines WHERE file = ?")?;
        let stored: Option<String> = statement.query_row([entry.id], |row| row.get(0)).optional()?;
        Ok(Symbol::decode_all(&entry.path, stored.as_deref().unwrap_or("")))
    }

    pub fn is_described_by_hand(&self, entry: &Entry) -> Result<bool> {
        let mut select = self.db.prepare("SELECT 1 FROM files WHERE path = ? AND by_hand")?;
        Ok(select.exists([&entry.path])?)
    }

    /// What its description would be if no person had written one.
    pub fn generated_description(&self, entry: &Entry) -> Result<String> {
        let sql = "SELECT outlines.description FROM files JOIN outlines ON file = id WHERE path = ?";
        Ok(self.db.query_row(sql, [&entry.path], |row| row.get(0))?)
    }

    /// The files that this one imports.
    pub fn imports(&self, entry: &Entry) -> Result<Vec<String>> {
        let mut select = self.db.prepare_cached(
            "SELECT files.path FROM graph, json_each(targets) AS target, files
             WHERE file = ? AND files.id = target.value
             ORDER BY files.path",
        )?;
        let paths = select.query_map([entry.id], |row| row.get(0))?;
        Ok(paths.collect::<Result<_, _>>()?)
    }

    pub fn folders(&self) -> Result<Vec<String>> {
        let mut select = self.db.prepare("SELECT path FROM folders")?;
        let paths = select.query_map([], |row| row.get(0))?;
        Ok(paths.collect::<Result<_, _>>()?)
    }
}

impl Entry {
    /// In the order of [`Index::select`]'s columns.
    fn from_row(row: &Row) -> rusqlite::Result<Self> {
        Ok(Self {
            id: row.get(0)?,
            path: row.get(1)?,
            description: row.get(2)?,
            tokens: row.get(3)?,
            lines: row.get(4)?,
            hash: row.get(5)?,
            importance: row.get(6)?,
            unparsed: row.get(7)?,
            stamp: Stamp {
                size: row.get(8)?,
                changed_nanos: row.get(9)?,
            },
        })
    }

    /// Whether the file still has the content that was indexed.
    pub fn is_current(&self, root: &Path) -> bool {
        let path = root.join(&self.path);
        let Some(now) = Stamp::of(&path) else {
            return false;
        };
        let has_same_size = fingerprint::rough_size(now.size) == fingerprint::rough_size(self.stamp.size);
        now == self.stamp || (has_same_size && has_hash(&path, &self.hash))
    }
}
