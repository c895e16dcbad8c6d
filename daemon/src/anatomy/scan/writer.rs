//! Writing an index. Nothing is written until there is a change, and from then until the end the
//! index calls itself partial, so that a scan that is killed leaves the truth behind.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use anyhow::Result;
use rusqlite::{Connection, OptionalExtension, params};
use wolf_protocol::envelope::now_micros;

use super::analyse::{Analysis, Origin};
use super::reason::Reason;
use super::shelf;
use super::sweep::{Known, Suspect};
use super::walk::Scope;
use crate::anatomy::index::{Index, State};
use crate::anatomy::paths::folders_above;
use crate::store;

const FILES_PER_COMMIT: usize = 4000;
pub const UNFINISHED: &str = "a scan has not finished";

pub fn create_tables(db: &Connection) -> Result<()> {
    Ok(db.execute_batch(concat!(include_str!("../schema.sql"), "PRAGMA user_version = 1;"))?)
}

pub fn store_state(db: &Connection, state: &State) -> Result<()> {
    let json = serde_json::to_string(state)?;
    db.execute("INSERT OR REPLACE INTO meta VALUES ('state', ?)", [json])?;
    Ok(())
}

/// It changes whenever the list of folders does.
pub fn folders_version(index: &Index) -> Result<Option<String>> {
    let sql = "SELECT value FROM meta WHERE key = 'version_of_folders'";
    Ok(index.db.query_row(sql, [], |row| row.get(0)).optional()?)
}

pub fn has_folder(index: &Index, path: &str) -> Result<bool> {
    let mut select = index.db.prepare_cached("SELECT 1 FROM folders WHERE path = ?")?;
    Ok(select.exists([path])?)
}

pub struct Writer {
    pub index: Index,
    pub state: State,
    stored_state: State,
    /// Changes since the last commit.
    uncommitted: usize,
}

impl Writer {
    pub fn open(path: &Path, root: &Path) -> Result<Self> {
        let db = store::open_writable(path)?;
        // An index can be rebuilt, so it is not worth waiting for the disk.
        db.execute_batch("PRAGMA synchronous = OFF; PRAGMA cache_size = -16384;")?;
        let root = root.to_owned();
        let index = Index { db, root };
        let is_new = store::schema_version(&index.db)? == 0;
        let state = if is_new { State::default() } else { index.state()? };
        let mut writer = Self {
            index,
            stored_state: state.clone(),
            state,
            uncommitted: 0,
        };
        if is_new {
            create_tables(writer.begin()?)?;
            writer.commit_as_unfinished()?;
        }
        Ok(writer)
    }

    pub fn is_unfinished(&self) -> bool {
        self.state.partial.as_deref() == Some(UNFINISHED)
    }

    pub fn commit_as_unfinished(&mut self) -> Result<()> {
        self.state.partial = Some(UNFINISHED.to_owned());
        self.commit()
    }

    /// Call before each change.
    pub fn begin(&mut self) -> Result<&Connection> {
        if self.uncommitted == FILES_PER_COMMIT {
            self.commit_as_unfinished()?;
        }
        if self.index.db.is_autocommit() {
            self.index.db.execute_batch("BEGIN IMMEDIATE")?;
        }
        self.uncommitted += 1;
        Ok(&self.index.db)
    }

    pub fn commit(&mut self) -> Result<()> {
        if self.state != self.stored_state {
            store_state(&self.index.db, &self.state)?;
            self.stored_state = self.state.clone();
        }
        if !self.index.db.is_autocommit() {
            self.index.db.execute_batch("COMMIT")?;
        }
        self.uncommitted = 0;
        Ok(())
    }

    /// For a file whose content is as it was.
    pub fn store_stamp(&mut self, file: &Suspect) -> Result<()> {
        let mut update = self
            .begin()?
            .prepare_cached("UPDATE files SET size = ?, changed = ? WHERE path = ?")?;
        update.execute((file.stamp.size, file.stamp.changed_nanos, &file.path))?;
        Ok(())
    }

    /// Returns the file's id, which a known file keeps.
    pub fn store_analysis(&mut self, file: &Suspect, analysis: &Analysis) -> Result<i64> {
        self.begin()?;
        self.state.parsed += u64::from(analysis.origin == Origin::Parsed);
        self.state.files += usize::from(analysis.hidden.is_none());
        match &file.known {
            Some(known) if analysis.hidden.is_some() => self.take_out_with_links(known)?,
            Some(known) => self.take_out(known)?,
            None => {}
        }
        let db = &self.index.db;
        let known_id = file.known.as_ref().map(|known| known.id);
        let (checksum, unparsed) = match analysis.origin {
            Origin::Parsed | Origin::Borrowed => (Some(analysis.parse.checksum(&analysis.hash)), None),
            Origin::Unparsed(reason) => (None, Some(reason)),
            Origin::NoSource => (None, None),
        };
        let mut insert = db.prepare_cached(
            "INSERT INTO files (id, path, size, changed, hash, hidden, tokens, lines, description, by_hand, unparsed, imports)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
        )?;
        insert.execute(params![
            known_id,
            file.path,
            file.stamp.size,
            file.stamp.changed_nanos,
            analysis.hash,
            analysis.hidden.map_or(0, Reason::code),
            analysis.tokens,
            analysis.lines,
            analysis.description,
            analysis.is_described_by_hand,
            unparsed,
            analysis.parse.imports
        ])?;
        let id = db.last_insert_rowid();
        let parse = &analysis.parse;
        db.prepare_cached("INSERT INTO outlines VALUES (?, ?, ?, ?, ?)")?
            .execute((id, checksum, &parse.description, &parse.symbols, &parse.facts))?;
        db.prepare_cached("INSERT INTO mentions VALUES (?, ?)")?
            .execute((id, &parse.mentions))?;
        db.prepare_cached("INSERT INTO search (rowid, tokens) VALUES (?, ?)")?
            .execute((id, &analysis.search_tokens))?;
        Ok(id)
    }

    pub fn remove(&mut self, file: &Known) -> Result<()> {
        self.begin()?;
        self.take_out_with_links(file)
    }

    fn take_out_with_links(&mut self, file: &Known) -> Result<()> {
        let db = &self.index.db;
        db.prepare_cached("DELETE FROM graph WHERE file = ?")?
            .execute([file.id])?;
        self.take_out(file)
    }

    /// All that follows from a file's content. A REPLACE in its stead would open a savepoint, at each of which
    /// FTS5 writes out all that it has gathered.
    fn take_out(&mut self, file: &Known) -> Result<()> {
        let db = &self.index.db;
        shelf::put(db, file.id, shelf::MOST_BYTES)?;
        for delete in [
            "DELETE FROM files WHERE id = ?",
            "DELETE FROM outlines WHERE file = ?",
            "DELETE FROM mentions WHERE file = ?",
            "DELETE FROM search WHERE rowid = ?",
        ] {
            db.prepare_cached(delete)?.execute([file.id])?;
        }
        self.state.files = self.state.files.saturating_sub(usize::from(!file.is_hidden));
        Ok(())
    }

    /// Whether the list of folders changed.
    pub fn store_folders(&mut self, scope: &Scope, found: Vec<String>) -> Result<bool> {
        let mut unseen = HashSet::new();
        scope.for_each_row(&self.index.db, "SELECT path FROM folders", |row| {
            unseen.insert(row.get::<_, String>(0)?);
            Ok(())
        })?;
        let mut changes = 0;
        for folder in found {
            if !unseen.remove(&folder) && !has_folder(&self.index, &folder)? {
                let mut insert = self.begin()?.prepare_cached("INSERT INTO folders VALUES (?)")?;
                changes += insert.execute([folder])?;
            }
        }
        for gone in unseen {
            let mut delete = self.begin()?.prepare_cached("DELETE FROM folders WHERE path = ?")?;
            changes += delete.execute([gone])?;
        }
        if changes > 0 {
            let sql = "INSERT OR REPLACE INTO meta VALUES ('version_of_folders', ?)";
            self.begin()?.execute(sql, [now_micros()])?;
        }
        Ok(changes > 0)
    }

    /// The targets, and each left-out folder that holds one. Such a folder comes in whole, or not at all.
    pub fn with_left_out_folders(&self, targets: &[String]) -> Result<Vec<String>> {
        let mut select = self.index.db.prepare("SELECT 1 FROM left_out WHERE path = ? || '/'")?;
        let above: HashSet<&str> = targets.iter().flat_map(|target| folders_above(target)).collect();
        let mut widened = targets.to_vec();
        for folder in above {
            if select.exists([folder])? {
                widened.push(folder.to_owned());
            }
        }
        Ok(widened)
    }

    /// `found` takes the place of all that was left out within the scope.
    pub fn store_left_out(&mut self, scope: &Scope, found: impl Iterator<Item = (String, Reason)>) -> Result<()> {
        let mut unseen: HashMap<String, i64> = HashMap::new();
        scope.for_each_row(&self.index.db, "SELECT path, reason FROM left_out", |row| {
            unseen.insert(row.get(0)?, row.get(1)?);
            Ok(())
        })?;
        for (path, reason) in found {
            if unseen.remove(&path) != Some(reason.code()) {
                self.begin()?
                    .prepare_cached("INSERT OR REPLACE INTO left_out VALUES (?, ?)")?
                    .execute((path, reason.code()))?;
            }
        }
        for path in unseen.into_keys() {
            self.begin()?
                .prepare_cached("DELETE FROM left_out WHERE path = ?")?
                .execute([path])?;
        }
        Ok(())
    }
}
