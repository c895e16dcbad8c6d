//! When each agent last ran with `WOLF_OFF`. Only its own hooks can see that variable, so `status` learns of it here.

use std::collections::BTreeMap;

use jiff::Timestamp;
use rusqlite::{Connection, Result};

use crate::store::Store;

/// `at` is in microseconds.
pub fn record(store: &Store, project: String, agent: &'static str, at: i64) {
    store.writer.queue(move |db| {
        let sql = "INSERT INTO runs_off VALUES (?1, ?2, ?3) ON CONFLICT DO UPDATE SET last_at = max(last_at, ?3)";
        db.prepare_cached(sql)?.execute((&project, agent, at)).map(drop)
    });
}

/// By agent, unless it has since sent an event without the variable.
pub fn latest(db: &Connection, project: &str) -> Result<BTreeMap<String, Timestamp>> {
    let mut select = db.prepare(
        "SELECT agent, last_at FROM runs_off AS run
         WHERE project = ?1
           AND last_at >= (SELECT max(last_at) FROM hook_health WHERE project = ?1 AND agent = run.agent)",
    )?;
    let rows = select.query_map([project], |row| {
        let at = Timestamp::from_microsecond(row.get("last_at")?).unwrap_or_default();
        Ok((row.get("agent")?, at))
    })?;
    rows.collect()
}
