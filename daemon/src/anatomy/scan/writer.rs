//! Writing an index. Nothing is written until there is a change, and from then until the end the
//! index calls itself partial, so that a scan that is killed leaves the truth behind.

use std::collections::HashSet;
use std::fs::{File, TryLockError};
use std::path::Path;

use anyhow::Result;
use rusqlite::params;
use wolf_protocol::platform;

use super::analyse::Analysis;
use super::sweep::Suspect;
use super::walk::Scope;
use crate::anatomy::index::{Index, State};
use crate::store;

const FILES_PER_COMMIT: usize = 4000;
pub const UNFINISHED: &str = "a scan has not finished";

pub struct Writer {
    pub index: Index,
    pub state: State,
    stored_state: State,
    uncommitted: usize,
}

/// Held by the one scan that may write this index.
pub fn lock(path: &Path) -> Result<File> {
    path.parent().map(platform::create_private_dir).transpose()?;
    let lock = platform::private_file()
        .append(true)
        .create(true)
        .open(path.with_extension("lock"))?;
    lock.lock()?;
    Ok(lock)
}

/// Also whether a scan is at work. If none is, none starts until `read` is done.
pub fn between_scans<T>(path: &Path, read: impl FnOnce() -> T) -> (T, bool) {
    let lock = File::open(path.with_extension("lock"));
    let is_scanning = lock
        .as_ref()
        .is_ok_and(|lock| matches!(lock.try_lock_shared(), Err(TryLockError::WouldBlock)));
    (read(), is_scanning)
}

impl Writer {
    pub fn open(path: &Path) -> Result<Self> {
        let db = store::open_writable(path)?;
        // An index can be rebuilt, so it is not worth waiting for the disk.
        db.execute_batch("PRAGMA synchronous = OFF; PRAGMA cache_size = -32768;")?;
        let index = Index { db };
        let is_new = store::schema_version(&index.db)? == 0;
        let state = if is_new { State::default() } else { index.state()? };
        let mut writer = Self {
            index,
            stored_state: state.clone(),
            state,
            uncommitted: 0,
        };
        if is_new {
            writer.index.db.execute_batch(concat!(
                "BEGIN;",
                include_str!("../schema.sql"),
                "PRAGMA user_version = 1;"
            ))?;
            writer.state.partial = Some(UNFINISHED.to_owned());
            writer.commit()?;
        }
        Ok(writer)
    }

    /// Call before each change.
    pub fn begin(&mut self) -> Result<&rusqlite::Connection> {
        if self.uncommitted == FILES_PER_COMMIT {
            self.state.partial = Some(UNFINISHED.to_owned());
            self.commit()?;
        }
        if self.index.db.is_autocommit() {
            self.index.db.execute_batch("BEGIN IMMEDIATE")?;
        }
        self.uncommitted += 1;
        Ok(&self.index.db)
    }

    pub fn commit(&mut self) -> Result<()> {
        if self.state != self.stored_state {
            self.index.db.execute(
                "INSERT OR REPLACE INTO meta VALUES ('state', ?)",
                [serde_json::to_string(&self.state)?],
            )?;
            self.stored_state = self.state.clone();
        }
        if !self.index.db.is_autocommit() {
            self.index.db.execute_batch("COMMIT")?;
        }
        self.uncommitted = 0;
        Ok(())
    }

    /// Stores the file's new metadata and, if its content is new, its analysis. Returns its id.
    pub fn store(&mut self, file: &Suspect, analysis: Option<&Analysis>) -> Result<i64> {
        self.state.parsed += u64::from(analysis.is_some_and(|analysis| analysis.was_parsed));
        let db = self.begin()?;
        let (known_id, size, changed) = (
            file.known.as_ref().map(|known| known.id),
            file.stamp.size,
            file.stamp.changed_nanos,
        );
        let Some(analysis) = analysis else {
            db.prepare_cached("UPDATE files SET size = ?, changed = ? WHERE id = ?")?
                .execute((size, changed, known_id))?;
            return Ok(known_id.unwrap_or_default());
        };
        if let Some(id) = known_id {
            db.prepare_cached("DELETE FROM search WHERE rowid = ?")?.execute([id])?;
            // A REPLACE would open a savepoint, at each of which FTS5 writes out all that it has gathered.
            db.prepare_cached("DELETE FROM files WHERE id = ?")?.execute([id])?;
        }
        let Analysis {
            hash,
            is_hidden,
            tokens,
            lines,
            description,
            is_described_by_hand,
            unparsed,
            imports,
            ..
        } = analysis;
        db.prepare_cached("INSERT INTO files VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)")?
            .execute(params![
                known_id,
                file.path,
                size,
                changed,
                hash,
                is_hidden,
                tokens,
                lines,
                description,
                is_described_by_hand,
                unparsed,
                imports
            ])?;
        let id = db.last_insert_rowid();
        db.prepare_cached("INSERT OR REPLACE INTO outlines VALUES (?, ?)")?
            .execute((id, &analysis.symbols))?;
        db.prepare_cached("INSERT INTO search (rowid, tokens) VALUES (?, ?)")?
            .execute((id, &analysis.search_tokens))?;
        Ok(id)
    }

    pub fn remove(&mut self, id: i64) -> Result<()> {
        let db = self.begin()?;
        for (table, key) in [
            ("files", "id"),
            ("outlines", "file"),
            ("graph", "file"),
            ("search", "rowid"),
        ] {
            db.prepare_cached(&format!("DELETE FROM {table} WHERE {key} = ?"))?
                .execute([id])?;
        }
        Ok(())
    }

    /// Whether the list of folders changed.
    pub fn store_folders(&mut self, scope: &Scope, found: Vec<String>) -> Result<bool> {
        let stored: HashSet<String> = self.index.folders()?.into_iter().collect();
        let found: HashSet<String> = found.into_iter().collect();
        let changes = found
            .difference(&stored)
            .map(|folder| ("INSERT INTO folders VALUES (?)", folder));
        let removals = stored
            .difference(&found)
            .filter(|folder| scope.covers(folder))
            .map(|folder| ("DELETE FROM folders WHERE path = ?", folder));
        let mut has_changed = false;
        for (sql, folder) in changes.chain(removals) {
            self.begin()?.prepare_cached(sql)?.execute([folder])?;
            has_changed = true;
        }
        Ok(has_changed)
    }
}
