//! What the agents report of their plans' limits. A log's reports are in the ledger, and a hook's in `wolf.db`.

use jiff::Timestamp;
use rusqlite::{Connection, Result};
use serde::Serialize;

use super::finding::PlanLimit;
use crate::text;

const LONGEST_NAME: usize = 64;

#[derive(Serialize, ts_rs::TS)]
pub struct ReportedLimit {
    pub agent: String,
    /// Empty for the plan's main allowance.
    pub name: String,
    pub window_minutes: i64,
    pub used_percent: f64,
    #[ts(as = "String")]
    pub resets_at: Timestamp,
    #[ts(as = "String")]
    pub reported_at: Timestamp,
}

/// From a log, which says when it was true. `at` is in microseconds.
pub fn record_logged(db: &Connection, agent: &str, limit: &PlanLimit, at: i64) -> Result<()> {
    record(db, agent, limit, at, "?6 >= at")
}

/// From a hook. An idle session repeats what it heard long ago, so only a later window or a higher share is news.
pub fn record_repeated(db: &Connection, agent: &str, limit: &PlanLimit, at: i64) -> Result<()> {
    let is_news = "?5 > resets_at + 600 OR (?5 >= resets_at - 600 AND ?4 > used_percent)";
    record(db, agent, limit, at, is_news)
}

fn record(db: &Connection, agent: &str, limit: &PlanLimit, at: i64, is_news: &str) -> Result<()> {
    if limit.minutes <= 0 || limit.used_percent < 0.0 || Timestamp::from_second(limit.resets_at).is_err() {
        return Ok(());
    }
    let mut upsert = db.prepare_cached(&format!(
        "INSERT INTO plan_limits VALUES (?1, ?2, ?3, ?4, ?5, ?6)
         ON CONFLICT DO UPDATE SET used_percent = ?4, resets_at = ?5, at = ?6 WHERE {is_news}"
    ))?;
    let name = text::clip(&limit.name, LONGEST_NAME);
    upsert.execute((agent, name, limit.minutes, limit.used_percent, limit.resets_at, at))?;
    Ok(())
}

/// Those whose window has not ended.
pub fn current(db: &Connection, now: Timestamp) -> Result<Vec<ReportedLimit>> {
    let mut select = db.prepare("SELECT * FROM plan_limits WHERE resets_at > ? ORDER BY agent, name, minutes")?;
    let rows = select.query_map([now.as_second()], |row| {
        Ok(ReportedLimit {
            agent: row.get("agent")?,
            name: row.get("name")?,
            window_minutes: row.get("minutes")?,
            used_percent: row.get("used_percent")?,
            resets_at: Timestamp::from_second(row.get("resets_at")?).unwrap_or_default(),
            reported_at: Timestamp::from_microsecond(row.get("at")?).unwrap_or_default(),
        })
    })?;
    rows.collect()
}
