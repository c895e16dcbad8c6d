//! Which commands filled the context, and the latest results that were condensed.

use jiff::Timestamp;
use rusqlite::{Connection, OptionalExtension, Result, Row, params};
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
    pub delivery: Delivery,
}

/// Whether a replacement reached the model.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, ts_rs::TS)]
#[serde(rename_all = "lowercase")]
pub enum Delivery {
    /// The agent showed that the model received it.
    Verified,
    /// The agent never shows what the model received. It counts as a saving.
    Assumed,
    /// The agent was to show what the model received, and has not. It counts as no saving.
    Unconfirmed,
    /// The model received something else.
    Discarded,
    /// An earlier release listed it.
    Unknown,
}

impl Delivery {
    const RECORDED: [Self; 4] = [Self::Verified, Self::Assumed, Self::Unconfirmed, Self::Discarded];

    pub fn name(self) -> &'static str {
        match self {
            Self::Verified => "verified",
            Self::Assumed => "assumed",
            Self::Unconfirmed => "unconfirmed",
            Self::Discarded => "discarded",
            Self::Unknown => "unknown",
        }
    }
}

impl Replacement {
    fn from_row(row: &Row) -> Result<Self> {
        let at = Timestamp::from_microsecond(row.get("at")?).or_warn("a replacement has an impossible time");
        let name: String = row.get("delivery")?;
        let delivery = Delivery::RECORDED.into_iter().find(|known| known.name() == name);
        Ok(Self {
            id: row.get("id")?,
            at: at.unwrap_or_default(),
            family: row.get("family")?,
            command: row.get("command")?,
            baseline: row.get("baseline")?,
            entered: row.get("entered")?,
            delivery: delivery.unwrap_or(Delivery::Unknown),
        })
    }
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
            "INSERT INTO replacements (root, at, family, command, baseline, entered, text, delivery)
             VALUES (?, ?, ?, ?, ?, ?, ?, ?)",
            params![
                root,
                replacement.at.as_microsecond(),
                replacement.family,
                secrets::label(&replacement.command, LONGEST_COMMAND),
                replacement.baseline,
                replacement.entered,
                text,
                replacement.delivery.name()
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

/// For the replacement that was listed at this time. A discarded one loses its text, which may hold what another
/// hook took out.
pub fn settle(store: &Store, project: &Project, listed_at: Timestamp, delivery: Delivery) {
    let root = project.root.to_string_lossy().into_owned();
    store.writer.queue(move |db| {
        let sql = "UPDATE replacements SET delivery = ?, text = iif(?, '', text) WHERE root = ? AND at = ?";
        let is_discarded = delivery == Delivery::Discarded;
        db.execute(sql, (delivery.name(), is_discarded, &root, listed_at.as_microsecond()))?;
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

/// The latest first, without those that were discarded.
pub fn replacements(db: &Connection, project: &Project) -> Result<Vec<Replacement>> {
    let mut select = db.prepare(
        "SELECT id, at, family, command, baseline, entered, delivery FROM replacements
         WHERE root = ? AND delivery != ?
         ORDER BY id DESC",
    )?;
    let wanted = (project.root.to_string_lossy(), Delivery::Discarded.name());
    select.query_map(wanted, Replacement::from_row)?.collect()
}

pub fn replacement_with_text(db: &Connection, project: &Project, id: i64) -> Result<Option<(Replacement, String)>> {
    let sql = "SELECT * FROM replacements WHERE root = ? AND id = ?";
    let with_text = |row: &Row| Ok((Replacement::from_row(row)?, row.get("text")?));
    db.query_row(sql, (project.root.to_string_lossy(), id), with_text)
        .optional()
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_replacement_from_an_earlier_release_is_listed_with_an_unknown_delivery() {
        let (_dir, project) = crate::project::throwaway();
        let db = Connection::open_in_memory().unwrap();
        db.execute_batch(include_str!("../../../migrations/006_outputs.sql"))
            .unwrap();
        let sql = "INSERT INTO replacements VALUES (1, ?, 1, 'listing', 'ls', 900, 100, 'shorter')";
        db.execute(sql, [project.root.to_string_lossy()]).unwrap();
        db.execute_batch(include_str!("../../../migrations/012_delivery.sql"))
            .unwrap();
        assert_eq!(replacements(&db, &project).unwrap()[0].delivery, Delivery::Unknown);
        assert_eq!(replacement_with_text(&db, &project, 1).unwrap().unwrap().1, "shorter");
    }
}
