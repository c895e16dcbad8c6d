//! Writing an index. Nothing is written until there is a change, and from then until the end the
//! index calls itself partial, so that a scan that is killed leaves the truth behind.

use std::collections::{HashMap, HashSet};
use std::path::Path;

use anyhow::Result;
use rusqlite::params;

use super::analyse::Analysis;
use super::left_out;
use super::reason::Reason;
use super::sweep::Suspect;
use super::walk::Scope;
use crate::anatomy::index::{Index, State};
use crate::anatomy::paths::folders_above;
use crate::store;

const FILES_PER_COMMIT: usize = 4000;
const UNFINISHED: &str = "a scan has not finished";

pub struct Writer {
    pub index: Index,
    pub state: State,
    stored_state: State,
    /// Changes since the last commit.
    uncommitted: usize,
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
    pub fn begin(&mut self) -> Result<&rusqlite::Connection> {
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
        self.state.parsed += u64::from(analysis.was_parsed);
        let db = self.begin()?;
        let known_id = file.known.as_ref().map(|known| known.id);
        if let Some(id) = known_id {
            db.prepare_cached("DELETE FROM search WHERE rowid = ?")?.execute([id])?;
            // A REPLACE would open a savepoint, at each of which FTS5 writes out all that it has gathered.
            db.prepare_cached("DELETE FROM files WHERE id = ?")?.execute([id])?;
        }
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
            analysis.unparsed,
            analysis.imports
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
        for delete in [
            "DELETE FROM files WHERE id = ?",
            "DELETE FROM outlines WHERE file = ?",
            "DELETE FROM graph WHERE file = ?",
            "DELETE FROM search WHERE rowid = ?",
        ] {
            db.prepare_cached(delete)?.execute([id])?;
        }
        Ok(())
    }

    /// Whether the list of folders changed.
    pub fn store_folders(&mut self, scope: &Scope, found: Vec<String>) -> Result<bool> {
        let stored: HashSet<String> = self.index.folders()?.into_iter().collect();
        let found: HashSet<String> = found.into_iter().collect();
        let mut has_changed = false;
        for new in found.difference(&stored) {
            self.begin()?
                .prepare_cached("INSERT INTO folders VALUES (?)")?
                .execute([new])?;
            has_changed = true;
        }
        for gone in stored.difference(&found).filter(|folder| scope.covers(folder)) {
            self.begin()?
                .prepare_cached("DELETE FROM folders WHERE path = ?")?
                .execute([gone])?;
            has_changed = true;
        }
        Ok(has_changed)
    }

    /// Whether the index had no such record until now.
    pub fn start_recording_left_out(&mut self) -> Result<bool> {
        if left_out::is_recorded(&self.index.db)? {
            return Ok(false);
        }
        self.begin()?.execute_batch(include_str!("left_out.sql"))?;
        Ok(true)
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
        let mut unseen = self.left_out_within(scope)?;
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

    /// Each path with the code of its reason.
    fn left_out_within(&self, scope: &Scope) -> Result<HashMap<String, i64>> {
        let select_all = "SELECT path, reason FROM left_out";
        let pair = |row: &rusqlite::Row| -> rusqlite::Result<(String, i64)> { Ok((row.get(0)?, row.get(1)?)) };
        let Some(targets) = scope.targets() else {
            let mut select = self.index.db.prepare(select_all)?;
            let rows = select.query_map([], pair)?;
            return Ok(rows.collect::<Result<_, _>>()?);
        };
        // '0' is the character after '/'.
        let mut select_under = self.index.db.prepare(&format!(
            "{select_all} WHERE path = ?1 OR (path >= ?1 || '/' AND path < ?1 || '0')"
        ))?;
        let mut stored = HashMap::new();
        for target in targets {
            for row in select_under.query_map([target], pair)? {
                stored.extend([row?]);
            }
        }
        Ok(stored)
    }
}
