//! Receipts: rare, factual notes to the person about operations that were completed.

mod advice;
mod book;
mod receipt;
mod state;

use std::collections::{BTreeMap, HashMap};
use std::sync::{Arc, Weak};

use jiff::Timestamp;
use parking_lot::Mutex;
use rusqlite::Connection;

use crate::error::OrWarn;
use crate::store::Store;
pub use advice::{Advice, Period};
pub use book::stored;
use book::{Book, Stage};
pub use receipt::{Fingerprint, Operation, Receipt};
use state::Claim;
pub use state::Surface;

type SharedBook = Arc<Mutex<Book>>;

pub struct Receipts {
    store: Arc<Store>,
    /// By project. This lock is shared by all of them, so it is held only to find, add or remove a book.
    shelf: Arc<Mutex<HashMap<String, SharedBook>>>,
}

/// Dropping it gives the receipt back.
pub struct Showing {
    claim: Arc<Claim>,
    book: SharedBook,
}

impl Receipts {
    pub fn new(store: Arc<Store>) -> Self {
        Self {
            store,
            shelf: Arc::default(),
        }
    }

    /// Only for an operation that has been committed or acknowledged.
    pub fn record(&self, project: &str, receipt: Receipt) {
        self.with_book(project, |shared, book| {
            if let Some(row) = book.add(receipt) {
                self.store.writer.queue(move |db| row.write(db));
                self.save(shared, book);
            }
        });
    }

    pub fn inherit(&self, project: &str, counts: BTreeMap<Operation, u64>) {
        self.with_book(project, |shared, book| {
            book.state.inherit(counts);
            self.save(shared, book);
        });
    }

    pub fn begin_turn(&self, project: &str, session: Fingerprint) {
        self.with_book(project, |shared, book| {
            if book.state.begin_turn(session) {
                self.save(shared, book);
            }
        });
    }

    pub fn has_room_for_advice(&self, project: &str, session: Fingerprint, surface: Surface, now: Timestamp) -> bool {
        let has_room = |book: &Book| !book.is_being_shown() && book.state.has_room_for_advice(session, surface, now);
        self.with_book(project, |_, book| has_room(book)) == Some(true)
    }

    /// The session's receipts of this kind no longer hold, so they are not shown. They stay in the history.
    pub fn withdraw(&self, project: &str, session: Fingerprint, operation: Operation) {
        self.with_book(project, |shared, book| {
            if book.state.withdraw(session, operation) {
                self.save(shared, book);
            }
        });
    }

    /// The text to show, and the claim on it if it is new. While another claim is open, there is none.
    pub fn claim(
        &self,
        project: &str,
        session: Fingerprint,
        surface: Surface,
        now: Timestamp,
    ) -> Option<(String, Option<Showing>)> {
        self.with_book(project, |shared, book| {
            if surface == Surface::StatusLine
                && let Some(current) = book.state.segment(session, now)
            {
                return Some((surface.text_of(&current), None));
            }
            if book.is_being_shown() {
                return None;
            }
            let claim = book.state.choose(session, surface, now)?;
            let text = surface.text_of(&claim.shown);
            let showing = Showing {
                claim: book.show(claim),
                book: shared.clone(),
            };
            Some((text, Some(showing)))
        })?
    }

    pub fn settle(&self, showing: Showing) {
        let mut book = showing.book.lock();
        book.state.settle(&showing.claim);
        self.save(&showing.book, &mut book);
    }

    /// Drops the project's book from memory, once all of it is committed. It does not wait for that.
    /// The book stays if it changes meanwhile, or if one of its receipts is being shown.
    pub fn release(&self, project_id: &str) {
        let Some(shared) = self.shelf.lock().get(project_id).cloned() else {
            return;
        };
        let changes = shared.lock().changes;
        let drop_book = {
            let (shelf, shared, project) = (self.shelf.clone(), shared.clone(), project_id.to_owned());
            move || {
                let mut book = shared.lock();
                if book.stage != Stage::Released && book.changes == changes && !book.is_being_shown() {
                    book.stage = Stage::Released;
                    shelf.lock().remove(&project);
                }
            }
        };
        if changes == 0 {
            drop_book();
        } else {
            self.store.writer.queue_then(move |db| write(db, &shared), drop_book);
        }
    }

    /// `None` if the stored state cannot be read: losing a receipt is better than losing the counts.
    fn with_book<T>(&self, project: &str, work: impl FnOnce(&SharedBook, &mut Book) -> T) -> Option<T> {
        loop {
            let shared = self.shelf.lock().entry(project.to_owned()).or_default().clone();
            let mut book = shared.lock();
            match book.stage {
                Stage::Released => continue,
                Stage::Unread => *book = Book::read(&self.store.read(), project).or_warn("receipts are not kept")?,
                Stage::Open => {}
            }
            return Some(work(&shared, &mut book));
        }
    }

    /// Many changes in one batch cost one write.
    fn save(&self, shared: &SharedBook, book: &mut Book) {
        book.changes += 1;
        if book.waiting_write.strong_count() > 0 {
            return;
        }
        // If the writer gives up on the write, this goes with it, and the next change queues another.
        let waiting = Arc::new(());
        book.waiting_write = Arc::downgrade(&waiting);
        let shared = shared.clone();
        self.store.writer.queue(move |db| {
            let _lives_as_long_as_the_write = &waiting;
            write(db, &shared)
        });
    }
}

/// Stores the state as it stands, so it may run any number of times.
fn write(db: &Connection, shared: &SharedBook) -> rusqlite::Result<()> {
    let mut book = shared.lock();
    if book.stage == Stage::Released {
        // All of it is stored, and its successor may have stored more.
        return Ok(());
    }
    book.waiting_write = Weak::new();
    let (project, state) = (book.project.clone(), book.state.clone());
    drop(book);
    book::write_state(db, &project, &state)
}

#[cfg(test)]
mod tests {
    use super::*;

    const PROJECT: &str = "project";
    const NOW: Timestamp = Timestamp::UNIX_EPOCH;

    fn receipts() -> (tempfile::TempDir, Receipts) {
        let dir = tempfile::tempdir().unwrap();
        let store = Store::open(&wolf_protocol::Home::at(dir.path().to_owned())).unwrap();
        (dir, Receipts::new(Arc::new(store)))
    }

    fn record(receipts: &Receipts, evidence: &str) {
        receipts.record(PROJECT, Receipt::new(Operation::FixRetrieved, &[evidence], NOW));
    }

    /// How many books are in memory afterwards.
    fn release(receipts: &Receipts) -> usize {
        receipts.release(PROJECT);
        receipts.store.writer.commit().unwrap();
        receipts.store.writer.commit().unwrap();
        receipts.shelf.lock().len()
    }

    #[test]
    fn a_released_book_comes_back_with_its_counts_and_knows_a_repeat() {
        let (_dir, receipts) = receipts();
        record(&receipts, "first");
        assert_eq!(release(&receipts), 0);
        record(&receipts, "first");
        record(&receipts, "second");
        assert_eq!(release(&receipts), 0);
        let state = stored(&receipts.store.read(), PROJECT).unwrap();
        assert_eq!(state.counts[&Operation::FixRetrieved], 2);
    }

    #[test]
    fn a_book_stays_while_one_of_its_receipts_is_being_shown() {
        let (_dir, receipts) = receipts();
        record(&receipts, "first");
        let claim = || receipts.claim(PROJECT, Fingerprint::of(&["session"]), Surface::Toast, NOW);
        let (_, showing) = claim().unwrap();
        assert_eq!(release(&receipts), 1);
        receipts.settle(showing.unwrap());
        assert_eq!(release(&receipts), 0);
        assert!(claim().is_none());
    }

    #[test]
    fn a_state_that_cannot_be_decoded_is_not_overwritten() {
        let (_dir, receipts) = receipts();
        let damage = |db: &Connection| db.execute_batch("INSERT INTO receipts VALUES ('project', '{\"counts\": ')");
        receipts.store.writer.store(damage).unwrap();
        record(&receipts, "first");
        assert_eq!(release(&receipts), 0);
        let db = receipts.store.read();
        let kept: String = db
            .query_row("SELECT state FROM receipts", [], |row| row.get(0))
            .unwrap();
        assert_eq!(kept, "{\"counts\": ");
    }
}
