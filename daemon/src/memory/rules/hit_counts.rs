//! How often each rule has matched an edit, by the hash of its entry.

use std::collections::HashMap;

use rusqlite::Connection;

use crate::store::Store;

pub fn record_hit(store: &Store, project: String, rule: String) {
    store.writer.queue(move |db| {
        let sql = "INSERT INTO rule_hits VALUES (?, ?, 1) ON CONFLICT DO UPDATE SET hits = hits + 1";
        db.execute(sql, (&project, &rule))?;
        Ok(())
    });
}

pub fn hits(db: &Connection, project: &str) -> rusqlite::Result<HashMap<String, i64>> {
    db.prepare_cached("SELECT rule, hits FROM rule_hits WHERE project = ?")?
        .query_map([project], |row| row.try_into())?
        .collect()
}
