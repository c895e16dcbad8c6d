//! One project's receipts in memory, and the tables that keep them.

use std::sync::{Arc, Weak};

use anyhow::{Context, Result};
use indexmap::IndexSet;
use rusqlite::{Connection, OptionalExtension};

use super::receipt::{Fingerprint, Receipt};
use super::state::{Claim, State};
use crate::error::OrWarn;

/// How many of the latest receipts are known again when their evidence returns.
const MOST_IDS: usize = 8192;

#[derive(Clone, Copy, Default, PartialEq)]
pub enum Stage {
    #[default]
    Unread,
    Open,
    /// It has left the shelf. Whoever still holds it takes the project's book again.
    Released,
}

#[derive(Default)]
pub struct Book {
    pub project: String,
    pub stage: Stage,
    pub state: State,
    ids: IndexSet<Fingerprint>,
    /// Of the latest id.
    serial: i64,
    /// How often it has changed since it was read.
    pub changes: u64,
    /// Alive while a reply that shows a receipt is on its way.
    claim: Weak<Claim>,
    /// Alive while a write of the state waits for its first run.
    pub waiting_write: Weak<()>,
}

impl Book {
    /// A state that cannot be decoded is an error, so that it is never overwritten with an empty one.
    pub fn read(db: &Connection, project: &str) -> Result<Self> {
        let mut book = Self {
            project: project.to_owned(),
            stage: Stage::Open,
            state: decode(state_json(db, project)?)?,
            ..Self::default()
        };
        let mut select = db.prepare("SELECT serial, id FROM receipt_ids WHERE project = ? ORDER BY serial")?;
        let mut rows = select.query([project])?;
        while let Some(row) = rows.next()? {
            book.serial = row.get(0)?;
            book.ids.insert(Fingerprint(row.get(1)?));
        }
        Ok(book)
    }

    /// The row that remembers the receipt. `None` for a repeat.
    pub fn add(&mut self, receipt: Receipt) -> Option<IdRow> {
        if !self.ids.insert(receipt.id) {
            return None;
        }
        if self.ids.len() >= 2 * MOST_IDS {
            self.ids.drain(..MOST_IDS);
        }
        self.serial += 1;
        self.state.add(receipt);
        Some(IdRow {
            project: self.project.clone(),
            serial: self.serial,
            id: receipt.id,
        })
    }

    pub fn is_being_shown(&self) -> bool {
        self.claim.strong_count() > 0
    }

    /// The book is being shown for as long as the result lives.
    pub fn show(&mut self, claim: Claim) -> Arc<Claim> {
        let claim = Arc::new(claim);
        self.claim = Arc::downgrade(&claim);
        claim
    }
}

pub struct IdRow {
    project: String,
    serial: i64,
    id: Fingerprint,
}

impl IdRow {
    pub fn write(&self, db: &Connection) -> rusqlite::Result<()> {
        db.prepare_cached("DELETE FROM receipt_ids WHERE project = ? AND serial <= ?")?
            .execute((&self.project, self.serial - MOST_IDS as i64))?;
        db.prepare_cached("INSERT OR REPLACE INTO receipt_ids VALUES (?, ?, ?)")?
            .execute((&self.project, self.serial, self.id.0))?;
        Ok(())
    }
}

pub fn write_state(db: &Connection, project: &str, state: &State) -> rusqlite::Result<()> {
    let json = serde_json::to_string(state).map_err(|error| rusqlite::Error::ToSqlConversionFailure(error.into()))?;
    db.execute("INSERT OR REPLACE INTO receipts VALUES (?, ?)", (project, json))?;
    Ok(())
}

/// What is committed, for a report.
pub fn stored(db: &Connection, project: &str) -> rusqlite::Result<State> {
    let state = decode(state_json(db, project)?);
    Ok(state.or_warn("no receipts are reported").unwrap_or_default())
}

fn state_json(db: &Connection, project: &str) -> rusqlite::Result<Option<String>> {
    db.query_row("SELECT state FROM receipts WHERE project = ?", [project], |row| {
        row.get(0)
    })
    .optional()
}

fn decode(json: Option<String>) -> Result<State> {
    match json {
        Some(json) => serde_json::from_str(&json).context("the stored receipts are damaged"),
        None => Ok(State::default()),
    }
}
