//! Calls whose last result was shortened. A marker promises that repeating one gives the whole, so they are stored.

use crate::store::Store;

/// `call` is a hash of the context and the call.
pub fn remember(store: &Store, call: String, at: i64) {
    let sql = "INSERT OR REPLACE INTO shortened_calls VALUES (?, ?)";
    store
        .writer
        .queue(move |db| db.prepare_cached(sql)?.execute((&call, at)).map(drop));
}

pub fn forget(store: &Store, call: String) {
    let sql = "DELETE FROM shortened_calls WHERE call = ?";
    store
        .writer
        .queue(move |db| db.prepare_cached(sql)?.execute([&call]).map(drop));
}

/// In doubt it was, since a whole result does no harm.
pub fn was_shortened(store: &Store, call: &str) -> bool {
    let sql = "SELECT 1 FROM shortened_calls WHERE call = ?";
    store
        .read()
        .prepare_cached(sql)
        .and_then(|mut statement| statement.exists([call]))
        .unwrap_or(true)
}
