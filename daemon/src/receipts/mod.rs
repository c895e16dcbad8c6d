//! Receipts: rare, factual notes to the person about operations that were completed.

mod receipt;
mod state;

use std::collections::HashMap;
use std::sync::{Arc, Weak};

use indexmap::IndexSet;
use jiff::Timestamp;
use parking_lot::Mutex;
use rusqlite::{Connection, OptionalExtension};

use crate::store::Store;
pub use receipt::{Digest, Operation, Receipt};
use state::Claim;
pub use state::{State, Surface};

/// How many of the latest receipts are known again when their evidence returns.
const MOST_IDS: usize = 8192;

struct Book {
    project: String,
    state: State,
    ids: IndexSet<Digest>,
    serial: i64,
    /// Alive while a reply that shows a receipt is on its way.
    claim: Weak<Claim>,
    is_queued: bool,
}

type SharedBook = Arc<Mutex<Book>>;

pub struct Receipts {
    store: Arc<Store>,
    books: Mutex<HashMap<String, SharedBook>>,
}

/// Dropping it gives the receipt back.
pub struct Showing(Arc<Claim>, SharedBook);

pub fn stored(db: &Connection, project: &str) -> rusqlite::Result<State> {
    let state: Option<String> = db
        .query_row("SELECT state FROM receipts WHERE project = ?", [project], |row| {
            row.get(0)
        })
        .optional()?;
    Ok(state
        .and_then(|state| serde_json::from_str(&state).ok())
        .unwrap_or_default())
}

impl Receipts {
    pub fn new(store: Arc<Store>) -> Self {
        Self {
            store,
            books: Mutex::default(),
        }
    }

    /// `None` if the stored state cannot be read: losing a receipt is better than losing the counts.
    fn book(&self, project: &str) -> Option<SharedBook> {
        let mut books = self.books.lock();
        if !books.contains_key(project) {
            let db = self.store.read();
            let mut select = db
                .prepare("SELECT serial, id FROM receipt_ids WHERE project = ? ORDER BY serial")
                .ok()?;
            let rows: Vec<(i64, i64)> = select
                .query_map([project], |row| row.try_into())
                .ok()?
                .collect::<Result<_, _>>()
                .ok()?;
            let (serial, ids) = (
                rows.last().map_or(0, |row| row.0),
                rows.iter().map(|row| Digest(row.1)).collect(),
            );
            let book = Book {
                project: project.to_owned(),
                state: stored(&db, project).ok()?,
                ids,
                serial,
                claim: Weak::new(),
                is_queued: false,
            };
            books.insert(project.to_owned(), Arc::new(book.into()));
        }
        books.get(project).cloned()
    }

    /// Many changes in one batch cost one write.
    fn save(&self, shared: &SharedBook, book: &mut Book) {
        if !std::mem::replace(&mut book.is_queued, true) {
            let shared = shared.clone();
            self.store.writer.queue(move |db| {
                let (project, state) = {
                    let mut book = shared.lock();
                    book.is_queued = false;
                    (book.project.clone(), book.state.clone())
                };
                db.execute(
                    "INSERT OR REPLACE INTO receipts VALUES (?, ?)",
                    (project, serde_json::to_string(&state).unwrap_or_default()),
                )
                .map(drop)
            });
        }
    }

    /// Only for an operation that has been committed or acknowledged.
    pub fn record(&self, project: &str, receipt: Receipt) {
        let Some(shared) = self.book(project) else { return };
        let mut book = shared.lock();
        if !book.ids.insert(receipt.id) {
            return;
        }
        if book.ids.len() >= 2 * MOST_IDS {
            book.ids.drain(..MOST_IDS);
        }
        book.serial += 1;
        book.state.add(receipt);
        let (project, serial) = (project.to_owned(), book.serial);
        self.store.writer.queue(move |db| {
            db.prepare_cached("DELETE FROM receipt_ids WHERE project = ? AND serial <= ?")?
                .execute((&project, serial - MOST_IDS as i64))?;
            db.prepare_cached("INSERT OR REPLACE INTO receipt_ids VALUES (?, ?, ?)")?
                .execute((&project, serial, receipt.id.0))
                .map(drop)
        });
        self.save(&shared, &mut book);
    }

    pub fn inherit(&self, project: &str, counts: std::collections::BTreeMap<Operation, u64>) {
        let Some(shared) = self.book(project) else { return };
        let mut book = shared.lock();
        book.state.inherit(counts);
        self.save(&shared, &mut book);
    }

    pub fn begin_turn(&self, project: &str, session: Digest) {
        let Some(shared) = self.book(project) else { return };
        let mut book = shared.lock();
        if book.state.begin_turn(session) {
            self.save(&shared, &mut book);
        }
    }

    /// The text to show, and the claim on it if it is new. While another claim is open, there is none.
    pub fn claim(
        &self,
        project: &str,
        session: Digest,
        surface: Surface,
        now: Timestamp,
    ) -> Option<(String, Option<Showing>)> {
        let shared = self.book(project)?;
        let mut book = shared.lock();
        if let Some(current) = book
            .state
            .segment(session, now)
            .filter(|_| surface == Surface::StatusLine)
        {
            return Some((current.text(), None));
        }
        let claim = Arc::new(
            book.state
                .choose(session, surface, now)
                .filter(|_| book.claim.strong_count() == 0)?,
        );
        book.claim = Arc::downgrade(&claim);
        Some((claim.shown.text(), Some(Showing(claim, shared.clone()))))
    }

    pub fn settle(&self, Showing(claim, shared): Showing) {
        let mut book = shared.lock();
        book.state.settle(&claim);
        self.save(&shared, &mut book);
    }
}
