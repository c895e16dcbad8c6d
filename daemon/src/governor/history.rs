//! Which commands filled the context, and the latest results that were condensed.

use jiff::Timestamp;
use rusqlite::{Connection, OptionalExtension, Result};
use serde::Serialize;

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
    let (project, command) = (project.id.clone(), command.to_owned());
    let sql = "INSERT INTO commands VALUES (?1, ?2, 1, ?3, ?4) ON CONFLICT DO UPDATE SET runs = runs + 1, tokens = tokens + ?3, last_at = ?4";
    store.writer.queue(move |db| {
        db.prepare_cached(sql)?
            .execute((&project, secrets::label(&command, LONGEST_COMMAND), tokens, at))
            .map(drop)
    });
}

pub fn record_replacement(store: &Store, project: &Project, replacement: Replacement, text: String) {
    let root = project.root.to_string_lossy().into_owned();
    store.writer.queue(move |db| {
        let Replacement { at, family, command, baseline, entered, .. } = &replacement;
        let row = (&root, at.as_microsecond(), family, secrets::label(command, LONGEST_COMMAND), baseline, entered, &text);
        db.execute("INSERT INTO replacements VALUES (NULL, ?, ?, ?, ?, ?, ?, ?)", row)?;
        let sql = "DELETE FROM replacements WHERE root = ?1 AND id <= (SELECT id FROM replacements WHERE root = ?1 ORDER BY id DESC LIMIT 1 OFFSET ?2)";
        db.execute(sql, (&root, MOST_REPLACEMENTS)).map(drop)
    });
}

pub fn costliest_commands(db: &Connection, project: &str, limit: u32) -> Result<Vec<Command>> {
    db.prepare("SELECT command, runs, tokens FROM commands WHERE project = ? ORDER BY tokens DESC LIMIT ?")?
        .query_map((project, limit), |row| {
            Ok(Command {
                command: row.get(0)?,
                runs: row.get(1)?,
                tokens: row.get(2)?,
            })
        })?
        .collect()
}

/// The latest first.
pub fn replacements(db: &Connection, project: &Project) -> Result<Vec<Replacement>> {
    db.prepare("SELECT id, at, family, command, baseline, entered FROM replacements WHERE root = ? ORDER BY id DESC")?
        .query_map([project.root.to_string_lossy()], |row| {
            let (id, at, family, command, baseline, entered) = row.try_into()?;
            Ok(Replacement {
                id,
                at: Timestamp::from_microsecond(at).unwrap_or_default(),
                family,
                command,
                baseline,
                entered,
            })
        })?
        .collect()
}

pub fn replacement_text(db: &Connection, project: &Project, id: i64) -> Result<Option<String>> {
    let sql = "SELECT text FROM replacements WHERE root = ? AND id = ?";
    db.query_row(sql, (project.root.to_string_lossy(), id), |row| row.get(0))
        .optional()
}
