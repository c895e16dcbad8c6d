//! The record of each event, and the totals that show whether an agent's hooks work.

use rusqlite::{Connection, Result, params};
use serde::Serialize;
use wolf_protocol::EventId;

use crate::store::Store;

pub struct EventRecord {
    pub id: EventId,
    pub project: String,
    pub agent: &'static str,
    pub session: String,
    pub subagent: String,
    pub name: String,
    pub at: i64,
    /// From the client's send to the finished answer. `None` for an event from the spill.
    pub latency: Option<i64>,
    pub error: Option<String>,
}

/// Big-endian, so that the table is in time order.
fn key(id: EventId) -> [u8; 16] {
    id.0.to_be_bytes()
}

pub fn record(store: &Store, event: EventRecord) {
    // The spill keeps its own copy until the commit, so such an event is not lost with its write.
    let is_from_spill = event.latency.is_none();
    let write = move |db: &Connection| insert(db, &event);
    if is_from_spill {
        store.writer.queue(write);
    } else {
        store.writer.queue_event(write);
    }
}

fn insert(db: &Connection, event: &EventRecord) -> Result<()> {
    let EventRecord {
        project,
        agent,
        name,
        at,
        ..
    } = event;
    let inserted = db
        .prepare_cached("INSERT OR IGNORE INTO events VALUES (?, ?, ?, ?, ?, ?, ?, 0)")?
        .execute(params![
            key(event.id),
            project,
            agent,
            event.session,
            event.subagent,
            name,
            at
        ])?;
    if inserted == 0 {
        return Ok(());
    }
    db.prepare_cached(
        "INSERT INTO hook_health
             (project, agent, name, events, last_at, timed, latency_total, latency_max,
              errors, last_error, last_error_at)
         VALUES (?1, ?2, ?3, 1, ?4, ?5 NOTNULL, ifnull(?5, 0), ifnull(?5, 0),
                 ?6 NOTNULL, ?6, iif(?6 NOTNULL, ?4, NULL))
         ON CONFLICT DO UPDATE SET
             events = events + 1,
             last_at = iif(?5 ISNULL, max(last_at, ?4), ?4),
             timed = timed + excluded.timed,
             latency_total = latency_total + excluded.latency_total,
             latency_max = max(latency_max, excluded.latency_max),
             errors = errors + excluded.errors,
             last_error = ifnull(?6, last_error),
             last_error_at = ifnull(excluded.last_error_at, last_error_at)",
    )?
    .execute(params![project, agent, name, at, event.latency, event.error])?;
    Ok(())
}

/// Counts a missed deadline against an event that is already recorded, once.
pub fn record_miss(store: &Store, id: EventId) {
    store.writer.queue(move |db| {
        db.execute(
            "UPDATE hook_health SET missed = missed + 1, last_missed_at = max(ifnull(last_missed_at, 0), e.at)
             FROM (SELECT * FROM events WHERE id = ? AND NOT late) AS e
             WHERE (hook_health.project, hook_health.agent, hook_health.name) = (e.project, e.agent, e.name)",
            [key(id)],
        )?;
        db.execute("UPDATE events SET late = 1 WHERE id = ?", [key(id)])
            .map(drop)
    });
}

pub fn record_rejection(store: &Store, project: String, id: EventId, reason: String) {
    store.writer.queue(move |db| {
        let sql = "INSERT INTO rejected_input VALUES (?1, ?2, 1, ?3)
                   ON CONFLICT DO UPDATE SET count = count + 1, last_id = ?3 WHERE last_id != ?3";
        db.execute(sql, params![project, reason, key(id)]).map(drop)
    });
}

pub fn is_recorded(db: &Connection, id: EventId) -> Result<bool> {
    db.prepare_cached("SELECT 1 FROM events WHERE id = ?")?
        .exists([key(id)])
}

#[derive(Debug, Serialize, ts_rs::TS)]
pub struct HookHealth {
    pub agent: String,
    pub event: String,
    pub count: i64,
    #[ts(as = "String")]
    pub last_at: jiff::Timestamp,
    pub mean_latency_ms: Option<f64>,
    pub max_latency_ms: Option<f64>,
    pub errors: i64,
    pub last_error: Option<String>,
    #[ts(as = "Option<String>")]
    pub last_error_at: Option<jiff::Timestamp>,
    pub missed_deadlines: i64,
    #[ts(as = "Option<String>")]
    pub last_missed_at: Option<jiff::Timestamp>,
}

pub fn hooks(db: &Connection, project: &str) -> Result<Vec<HookHealth>> {
    let time = |micros| jiff::Timestamp::from_microsecond(micros).unwrap_or_default();
    db.prepare(
        "SELECT agent, name, events, last_at, round(latency_total / 1000.0 / timed, 2),
                iif(timed, round(latency_max / 1000.0, 2), NULL), errors, last_error, last_error_at, missed, last_missed_at
         FROM hook_health WHERE project = ? ORDER BY agent, name",
    )?
    .query_map([project], |row| {
        Ok(HookHealth {
            agent: row.get(0)?,
            event: row.get(1)?,
            count: row.get(2)?,
            last_at: time(row.get(3)?),
            mean_latency_ms: row.get(4)?,
            max_latency_ms: row.get(5)?,
            errors: row.get(6)?,
            last_error: row.get(7)?,
            last_error_at: row.get::<_, Option<i64>>(8)?.map(time),
            missed_deadlines: row.get(9)?,
            last_missed_at: row.get::<_, Option<i64>>(10)?.map(time),
        })
    })?
    .collect()
}

pub fn rejections(db: &Connection, project: &str) -> Result<std::collections::BTreeMap<String, i64>> {
    db.prepare("SELECT reason, count FROM rejected_input WHERE project = ?")?
        .query_map([project], |row| Ok((row.get(0)?, row.get(1)?)))?
        .collect()
}
