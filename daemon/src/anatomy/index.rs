//! Reading a worktree's index.

use std::fmt::Write;
use std::path::{Path, PathBuf};

use anyhow::Result;
use rusqlite::{Connection, OptionalExtension};
use serde::{Deserialize, Serialize};
use wolf_protocol::Home;

use crate::project::watched::Stamp;
use crate::project::{Project, files};
use crate::syntax::{self, Kind};
use crate::{store, text};

/// Part of the file's name, so that releases with different layouts never share a file.
pub const VERSION: u32 = 1;

pub fn path(home: &Home, project: &Project) -> PathBuf {
    path_of(home, &project.id, &project.root)
}

pub fn path_of(home: &Home, project: &str, root: &Path) -> PathBuf {
    let name = text::short_hash(format!("{project}:{}", root.display()));
    home.dir().join("indexes").join(format!("{name}-v{VERSION}.db"))
}

pub struct Index {
    pub(super) db: Connection,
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

#[derive(Clone, Debug, PartialEq, Serialize, ts_rs::TS)]
pub struct Symbol {
    pub kind: Kind,
    pub name: String,
    pub owner: String,
    pub start: i64,
    pub end: i64,
    /// An estimate.
    pub tokens: i64,
    pub is_local: bool,
    pub signature: String,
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

impl Index {
    /// `None` before the first scan.
    pub fn open(home: &Home, project: &Project) -> Result<Option<Self>> {
        let path = path(home, project);
        let db = path.exists().then(|| store::open_read_only(&path)).transpose()?;
        let is_created = db.as_ref().map_or(Ok(0), store::schema_version)? > 0;
        Ok(db.filter(|_| is_created).map(|db| Self { db }))
    }

    pub fn state(&self) -> Result<State> {
        let stored: Option<String> = self
            .db
            .query_row("SELECT value FROM meta WHERE key = 'state'", [], |row| row.get(0))
            .optional()?;
        Ok(stored.map_or_else(|| Ok(State::default()), |json| serde_json::from_str(&json))?)
    }

    /// The entries that satisfy `condition`.
    pub(super) fn select(&self, condition: &str, parameters: impl rusqlite::Params) -> Result<Vec<Entry>> {
        let sql = format!(
            "SELECT id, path, description, tokens, lines, hash, ifnull(importance, 0), unparsed, size, changed
             FROM files LEFT JOIN graph ON file = id WHERE NOT hidden AND {condition}"
        );
        let mut statement = self.db.prepare_cached(&sql)?;
        let rows = statement.query_map(parameters, |row| {
            let (id, path, description, tokens, lines, hash, importance, unparsed, size, changed_nanos) =
                row.try_into()?;
            Ok(Entry {
                id,
                path,
                description,
                tokens,
                lines,
                hash,
                importance,
                unparsed,
                stamp: Stamp { size, changed_nanos },
            })
        })?;
        Ok(rows.collect::<Result<_, _>>()?)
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
        Ok(stored.unwrap_or_default().lines().filter_map(Symbol::decode).collect())
    }

    /// The files that this one imports.
    pub fn imports(&self, entry: &Entry) -> Result<Vec<String>> {
        let sql = "SELECT files.path FROM graph, json_each(targets) AS target, files WHERE file = ? AND files.id = target.value ORDER BY 1";
        Ok(self
            .db
            .prepare_cached(sql)?
            .query_map([entry.id], |row| row.get(0))?
            .collect::<Result<_, _>>()?)
    }

    pub fn folders(&self) -> Result<Vec<String>> {
        Ok(self
            .db
            .prepare("SELECT path FROM folders")?
            .query_map([], |row| row.get(0))?
            .collect::<Result<_, _>>()?)
    }
}

impl Entry {
    /// Whether the file still has the content that was indexed.
    pub fn is_current(&self, root: &Path) -> bool {
        let path = root.join(&self.path);
        Stamp::of(&path).is_some_and(|now| {
            now == self.stamp || now.size == self.stamp.size && files::hash(&path).is_ok_and(|hash| hash == self.hash)
        })
    }
}

impl Symbol {
    pub fn qualified_name(&self) -> String {
        if self.owner.is_empty() {
            self.name.clone()
        } else {
            format!("{}.{}", self.owner, self.name)
        }
    }

    pub(super) fn encode(symbols: &[syntax::Symbol]) -> String {
        let mut out = String::new();
        for syntax::Symbol {
            kind,
            name,
            owner,
            start,
            end,
            bytes,
            is_local,
            signature,
            ..
        } in symbols
        {
            let tokens = (bytes.len() as f64 / text::CHARS_PER_CODE_TOKEN).ceil() as u64;
            _ = writeln!(
                out,
                "{}\t{name}\t{owner}\t{start}\t{end}\t{tokens}\t{}\t{signature}",
                kind.name(),
                u8::from(*is_local)
            );
        }
        out
    }

    fn decode(line: &str) -> Option<Self> {
        let mut fields = line.split('\t');
        Some(Self {
            kind: Kind::from_name(fields.next()?)?,
            name: fields.next()?.to_owned(),
            owner: fields.next()?.to_owned(),
            start: fields.next()?.parse().ok()?,
            end: fields.next()?.parse().ok()?,
            tokens: fields.next()?.parse().ok()?,
            is_local: fields.next()? == "1",
            signature: fields.next()?.to_owned(),
        })
    }
}
