//! What was done with each recent event, and why.

use jiff::Timestamp;
use rusqlite::{Connection, Result};
use serde::Serialize;

use crate::store::Store;
use crate::text::secrets;

pub const MOST_KEPT: u32 = 1000;
const LONGEST_SUBJECT: usize = 120;
const LONGEST_REASON: usize = 240;

#[derive(Clone, Debug, Serialize, ts_rs::TS)]
pub struct Decision {
    #[ts(as = "String")]
    pub at: Timestamp,
    /// The agent's own name for it.
    pub event: String,
    /// The command, file or search. Never a prompt or a result.
    pub subject: String,
    pub outcome: String,
    pub reason: String,
}

pub fn record(store: &Store, project: &str, decision: Decision) {
    let project = project.to_owned();
    store.writer.queue(move |db| {
        let Decision {
            at,
            event,
            subject,
            outcome,
            reason,
        } = &decision;
        let (subject, reason) = (
            secrets::label(subject, LONGEST_SUBJECT),
            secrets::label(reason, LONGEST_REASON),
        );
        let latest = "SELECT ifnull(max(number), 0) FROM decisions WHERE project = ?";
        let number = db
            .prepare_cached(latest)?
            .query_row([&project], |row| row.get::<_, i64>(0))?
            + 1;
        let row = (&project, number, at.as_microsecond(), event, subject, outcome, reason);
        db.prepare_cached("INSERT INTO decisions VALUES (?, ?, ?, ?, ?, ?, ?)")?
            .execute(row)?;
        let outdated = "DELETE FROM decisions WHERE project = ? AND number <= ?";
        db.prepare_cached(outdated)?
            .execute((&project, number - i64::from(MOST_KEPT)))
            .map(drop)
    });
}

/// The latest first.
pub fn latest(db: &Connection, project: &str, most: u32) -> Result<Vec<Decision>> {
    let sql = "SELECT at, event, subject, outcome, reason FROM decisions WHERE project = ? ORDER BY at DESC, number DESC LIMIT ?";
    let mut statement = db.prepare(sql)?;
    let decisions = statement.query_map((project, most), |row| {
        Ok(Decision {
            at: Timestamp::from_microsecond(row.get(0)?).unwrap_or_default(),
            event: row.get(1)?,
            subject: row.get(2)?,
            outcome: row.get(3)?,
            reason: row.get(4)?,
        })
    })?;
    decisions.collect()
}
