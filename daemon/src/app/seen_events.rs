//! The events that were handled lately. One that misses its deadline arrives twice: by socket and by spill.

use indexmap::IndexMap;
use parking_lot::Mutex;
use wolf_protocol::EventId;

const MOST_KEPT: usize = 16_384;

/// What handling an envelope left in the database.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Stored {
    /// A row in `events`, once the writer has committed it.
    Row,
    /// It was no event, or none of ours.
    Nothing,
}

#[derive(Default)]
pub struct SeenEvents(Mutex<IndexMap<EventId, Stored>>);

impl SeenEvents {
    pub fn get(&self, id: EventId) -> Option<Stored> {
        self.0.lock().get(&id).copied()
    }

    pub fn add(&self, id: EventId, stored: Stored) {
        let mut seen = self.0.lock();
        if seen.len() == MOST_KEPT {
            seen.drain(..MOST_KEPT / 2);
        }
        seen.insert(id, stored);
    }

    /// For an event that was not stored after all, so that its copy in the spill is no duplicate.
    pub fn forget(&self, id: EventId) {
        self.0.lock().swap_remove(&id);
    }
}
