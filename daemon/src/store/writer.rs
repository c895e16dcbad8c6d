//! The one thread that writes `wolf.db`. Writes queue without waiting and commit in batches.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use anyhow::{Result, anyhow};
use parking_lot::{Condvar, Mutex};
use rusqlite::Connection;

/// How long a write may wait for others to share its commit.
const BATCH_WINDOW: Duration = Duration::from_millis(25);

type Write = Box<dyn Fn(&Connection) -> rusqlite::Result<()> + Send>;

#[derive(Default)]
struct Batch {
    writes: Vec<Write>,
    waiters: Vec<mpsc::Sender<Result<(), String>>>,
    sequels: Vec<Box<dyn FnOnce() + Send>>,
}

#[derive(Default)]
struct Shared {
    batch: Mutex<Batch>,
    changed: Condvar,
    last_failure: Mutex<Option<String>>,
    found_damage: AtomicBool,
    wakes_later: AtomicBool,
}

pub struct Writer(Arc<Shared>);

impl Writer {
    pub fn start(mut connection: Connection) -> Self {
        let shared = Arc::<Shared>::default();
        let writer = Self(shared.clone());
        std::thread::spawn(move || {
            loop {
                let Batch {
                    writes,
                    waiters,
                    sequels,
                } = shared.next_batch();
                let is_barrier = writes.is_empty();
                let outcome = apply(&mut connection, writes);
                shared
                    .found_damage
                    .fetch_or(outcome.as_ref().is_err_and(super::is_corruption), Ordering::Relaxed);
                let outcome = outcome.map_err(|error| error.to_string());
                if !is_barrier {
                    *shared.last_failure.lock() = outcome.clone().inspect_err(|error| tracing::error!(error)).err();
                }
                sequels
                    .into_iter()
                    .filter(|_| outcome.is_ok())
                    .for_each(|sequel| drop(catch_unwind(AssertUnwindSafe(sequel))));
                waiters
                    .into_iter()
                    .for_each(|waiter| drop(waiter.send(outcome.clone())));
            }
        });
        writer
    }

    pub fn queue(&self, write: impl Fn(&Connection) -> rusqlite::Result<()> + Send + 'static) {
        let mut batch = self.0.batch.lock();
        batch.writes.push(Box::new(write));
        if batch.writes.len() == 1 && !self.0.wakes_later.load(Ordering::Relaxed) {
            self.0.changed.notify_one();
        }
    }

    /// Waking the writer's thread is a measurable part of an answer's time, so it comes after `work`.
    pub fn waking_after(&self, work: impl FnOnce()) {
        let was_idle = self.0.batch.lock().writes.is_empty();
        self.0.wakes_later.store(was_idle, Ordering::Relaxed);
        work();
        let batch = self.0.batch.lock();
        if self.0.wakes_later.swap(false, Ordering::Relaxed) && !batch.writes.is_empty() {
            self.0.changed.notify_one();
        }
    }

    /// Returns once this write is on disk, or says why it is not.
    pub fn store(&self, write: impl Fn(&Connection) -> rusqlite::Result<()> + Send + 'static) -> Result<()> {
        self.await_batch(Some(Box::new(write)))
    }

    /// `sequel` runs only if the write is committed. It must not wait for the writer.
    pub fn queue_then(
        &self,
        write: impl Fn(&Connection) -> rusqlite::Result<()> + Send + 'static,
        sequel: impl FnOnce() + Send + 'static,
    ) {
        let mut batch = self.0.batch.lock();
        batch.writes.push(Box::new(write));
        batch.sequels.push(Box::new(sequel));
        self.0.changed.notify_one();
    }

    /// Returns once everything queued so far is on disk.
    pub fn commit(&self) -> Result<()> {
        self.await_batch(None)
    }

    fn await_batch(&self, write: Option<Write>) -> Result<()> {
        let (waiter, outcome) = mpsc::channel();
        let mut batch = self.0.batch.lock();
        batch.writes.extend(write);
        batch.waiters.push(waiter);
        drop(batch);
        self.0.changed.notify_one();
        outcome
            .recv()?
            .map_err(|error| anyhow!("cannot write the database: {error}"))
    }

    pub fn found_damage(&self) -> bool {
        self.0.found_damage.load(Ordering::Relaxed)
    }

    /// Why the latest batch was not stored, if it was not.
    pub fn failure(&self) -> Option<String> {
        self.0.last_failure.lock().clone()
    }
}

impl Shared {
    fn next_batch(&self) -> Batch {
        let mut batch = self.batch.lock();
        self.changed
            .wait_while(&mut batch, |batch| batch.writes.is_empty() && batch.waiters.is_empty());
        self.changed
            .wait_while_for(&mut batch, |batch| batch.waiters.is_empty(), BATCH_WINDOW);
        std::mem::take(&mut *batch)
    }
}

/// One write that fails does not cost the others, but fails the batch for whoever waits on it.
fn apply(connection: &mut Connection, writes: Vec<Write>) -> Result<()> {
    let transaction = connection.transaction()?;
    let mut first_failure = Ok(());
    for write in writes {
        let outcome = catch_unwind(AssertUnwindSafe(|| Ok(write(&transaction)?)));
        first_failure = first_failure.and(outcome.unwrap_or_else(|_| Err(anyhow!("a write panicked"))));
    }
    first_failure.and(transaction.commit().map_err(Into::into))
}
