//! Which commands filled the context, and the latest results that were condensed.

use jiff::Timestamp;
use rusqlite::{Connection, OptionalExtension, Result, params};
use serde::Serialize;

use crate::error::OrWarn;
use crate::project::Project;
use crate::store::Store;
use crate::text::secrets;

/// A shorter result is not worth a row.
pub const LONG_FROM_TOKENS: i64 = 500;
const MOST_REPLACEMENTS: u32 = 200;
const LONGEST_COMMAND: usize = 120;

/// Its token figures are estimates.
#[derive(Serialize, ts_rs::TS)]
pub struct Command {
    pub command: String,
    pub runs: i64,
    pub tokens: i64,
}

/// Its token figures are estimates.
#[derive(Serialize, ts_rs::TS)]
pub struct Replacement {
    pub id: i64,
    #[ts(as = "String")]
    pub at: Timestamp,
    pub family: String,
    pub command: String,
    pub baseline: i64,
    pub entered: i64,
}

pub fn record_command(store: &Store, project: &Project, command: &str, tokens: i64, at: i64) {
    let project = project.id.clone();
    let command = command.to_owned();
    store.writer.queue(move |db| {
        let mut upsert = db.prepare_cached(
            "INSERT INTO commands VALUES (?1, ?2, 1, ?3, ?4)
             ON CONFLICT DO UPDATE SET runs = runs + 1, tokens = tokens + ?3, last_at = ?4",
        )?;
        upsert.execute((&project, secrets::label(&command, LONGEST_COMMAND), tokens, at))?;
        Ok(())
    });
}

pub fn record_replacement(store: &Store, project: &Project, replacement: Replacement, text: String) {
    let root = project.root.to_string_lossy().into_owned();
    store.writer.queue(move |db| {
        db.execute(
            "INSERT INTO replacements (root, at, family, command, baseline, entered, text)
             VALUES (?, ?, ?, ?, ?, ?, ?)",
            params![
                root,
                replacement.at.as_microsecond(),
                replacement.family,
                secrets::label(&replacement.command, LONGEST_COMMAND),
                replacement.baseline,
                replacement.entered,
                text
            ],
        )?;
        db.execute(
            "DELETE FROM replacements
             WHERE root = ?1
               AND id <= (SELECT id FROM replacements WHERE root = ?1 ORDER BY id DESC LIMIT 1 OFFSET ?2)",
            (&root, MOST_REPLACEMENTS),
        )?;
        Ok(())
    });
}

pub fn costliest_commands(db: &Connection, project: &str, limit: u32) -> Result<Vec<Command>> {
    let mut select = db.prepare(
        "SELECT command, runs, tokens FROM commands
         WHERE project = ?
         ORDER BY tokens DESC LIMIT ?",
    )?;
    let rows = select.query_map((project, limit), |row| {
        Ok(Command {
            command: row.get("command")?,
            runs: row.get("runs")?,
            tokens: row.get("tokens")?,
        })
    })?;
    rows.collect()
}

/// The latest first.
pub fn replacements(db: &Connection, project: &Project) -> Result<Vec<Replacement>> {
    let mut select = db.prepare(
        "SELECT id, at, family, command, baseline, entered FROM replacements
         WHERE root = ?
         ORDER BY id DESC",
    )?;
    let rows = select.query_map([project.root.to_string_lossy()], |row| {
        let at = Timestamp::from_microsecond(row.get("at")?).or_warn("a replacement has an impossible time");
        Ok(Replacement {
            id: row.get("id")?,
            at: at.unwrap_or_default(),
            family: row.get("family")?,
            command: row.get("command")?,
            baseline: row.get("baseline")?,
            entered: row.get("entered")?,
        })
    })?;
    rows.collect()
}

pub fn replacement_text(db: &Connection, project: &Project, id: i64) -> Result<Option<String>> {
    let sql = "SELECT text FROM replacements WHERE root = ? AND id = ?";
    db.query_row(sql, (project.root.to_string_lossy(), id), |row| row.get(0))
        .optional()
}
