//! Calls whose last result was shortened. A marker promises that repeating one gives the whole, so they are stored.

use indexmap::IndexMap;
use parking_lot::Mutex;

use crate::error::OrWarn;
use crate::store::Store;

const MOST_IN_MEMORY: usize = 512;

/// A `call` is a hash of the context and the call. The latest changes are also kept here, because the database
/// shows them only after its next commit.
#[derive(Default)]
pub struct ShortenedCalls(Mutex<IndexMap<String, bool>>);

impl ShortenedCalls {
    pub fn remember(&self, store: &Store, call: String, at: i64) {
        self.note(&call, true);
        let sql = "INSERT OR REPLACE INTO shortened_calls VALUES (?, ?)";
        store
            .writer
            .queue(move |db| db.prepare_cached(sql)?.execute((&call, at)).map(drop));
    }

    pub fn forget(&self, store: &Store, call: String) {
        self.note(&call, false);
        let sql = "DELETE FROM shortened_calls WHERE call = ?";
        store
            .writer
            .queue(move |db| db.prepare_cached(sql)?.execute([&call]).map(drop));
    }

    /// In doubt it was shortened, since a whole result does no harm.
    pub fn contains(&self, store: &Store, call: &str) -> bool {
        if let Some(&is_shortened) = self.0.lock().get(call) {
            return is_shortened;
        }
        let db = store.read();
        let found = db
            .prepare_cached("SELECT 1 FROM shortened_calls WHERE call = ?")
            .and_then(|mut statement| statement.exists([call]));
        found
            .or_warn("cannot tell whether a call was shortened")
            .unwrap_or(true)
    }

    fn note(&self, call: &str, is_shortened: bool) {
        let mut latest = self.0.lock();
        latest.shift_remove(call);
        latest.insert(call.to_owned(), is_shortened);
        if latest.len() > MOST_IN_MEMORY {
            latest.drain(..MOST_IN_MEMORY / 2);
        }
    }
}
