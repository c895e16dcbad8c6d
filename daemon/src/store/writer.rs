//! The one thread that writes `wolf.db`. Writes queue without waiting and commit in batches.
//!
//! A batch that fails for a reason that may pass, such as a full disk, is kept and tried again. So a write may run
//! more than once, though it is committed once at most.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicBool, AtomicUsize, Ordering};
use std::sync::{Arc, mpsc};
use std::time::Duration;

use anyhow::{Result, anyhow};
use parking_lot::{Condvar, Mutex};
use rusqlite::{Connection, ErrorCode};

use super::connection::is_corruption;
use crate::error::Error;

/// How long a write may wait for others to share its commit.
const BATCH_WINDOW: Duration = Duration::from_millis(25);
const RETRY_AFTER: Duration = Duration::from_secs(1);
/// Past this, the oldest writes that wait for the database are given up.
const MOST_KEPT: usize = 20_000;

type Statements = Box<dyn Fn(&Connection) -> rusqlite::Result<()> + Send>;
type Outcome = Result<(), String>;

struct Write {
    statements: Statements,
    purpose: Purpose,
}

enum Purpose {
    Plain,
    /// The only record of an event, which is counted if it is lost.
    Event,
    /// This runs once the write is committed.
    Then(Box<dyn FnOnce() + Send>),
    /// Someone waits to hear how it went. What they are told has failed is not tried again.
    Awaited(mpsc::Sender<Outcome>),
}

#[derive(Default)]
struct Queue {
    writes: Vec<Write>,
    /// They wait for everything that was queued before them.
    waiters: Vec<mpsc::Sender<Outcome>>,
    is_urgent: bool,
    is_closed: bool,
}

#[derive(Default)]
struct Shared {
    queue: Mutex<Queue>,
    changed: Condvar,
    last_failure: Mutex<Option<String>>,
    found_damage: AtomicBool,
    is_holding: AtomicBool,
    waiting_events: AtomicUsize,
}

pub struct Writer(Arc<Shared>);

impl Writer {
    pub fn start(connection: Connection, count_lost_event: impl Fn() + Send + 'static) -> Self {
        let shared = Arc::<Shared>::default();
        let thread = WriterThread {
            connection,
            shared: shared.clone(),
            kept: Vec::new(),
            count_lost_event: Box::new(count_lost_event),
        };
        std::thread::spawn(move || thread.run());
        Self(shared)
    }

    pub fn queue(&self, write: impl Fn(&Connection) -> rusqlite::Result<()> + Send + 'static) {
        self.push(Box::new(write), Purpose::Plain);
    }

    /// For the only record of an event. If it cannot be stored, the event counts as dropped.
    pub fn queue_event(&self, write: impl Fn(&Connection) -> rusqlite::Result<()> + Send + 'static) {
        self.push(Box::new(write), Purpose::Event);
    }

    /// `sequel` runs only if the write is committed. It must not wait for the writer.
    pub fn queue_then(
        &self,
        write: impl Fn(&Connection) -> rusqlite::Result<()> + Send + 'static,
        sequel: impl FnOnce() + Send + 'static,
    ) {
        self.push(Box::new(write), Purpose::Then(Box::new(sequel)));
    }

    /// Returns once this write is on disk, or says why it is not.
    pub fn store(&self, write: impl Fn(&Connection) -> rusqlite::Result<()> + Send + 'static) -> Result<()> {
        let (waiter, outcome) = mpsc::channel();
        self.push(Box::new(write), Purpose::Awaited(waiter));
        wait_for(&outcome)
    }

    /// Returns once everything queued so far is on disk.
    pub fn commit(&self) -> Result<()> {
        self.flush(|_| {})
    }

    /// The last commit. The events that cannot be stored even now are counted as dropped.
    pub fn close(&self) -> Result<()> {
        self.flush(|queue| queue.is_closed = true)
    }

    fn flush(&self, prepare: impl FnOnce(&mut Queue)) -> Result<()> {
        let (waiter, outcome) = mpsc::channel();
        let mut queue = self.0.queue.lock();
        prepare(&mut queue);
        queue.waiters.push(waiter);
        queue.is_urgent = true;
        drop(queue);
        self.0.changed.notify_one();
        wait_for(&outcome)
    }

    fn push(&self, statements: Statements, purpose: Purpose) {
        let mut queue = self.0.queue.lock();
        queue.is_urgent |= matches!(purpose, Purpose::Awaited(_));
        queue.writes.push(Write { statements, purpose });
        if queue.writes.len() == 1 || queue.is_urgent {
            self.0.changed.notify_one();
        }
    }

    pub fn found_damage(&self) -> bool {
        self.0.found_damage.load(Ordering::Relaxed)
    }

    /// Why the latest batch was not stored, if it was not.
    pub fn failure(&self) -> Option<String> {
        self.0.last_failure.lock().clone()
    }

    /// Whether no write of a failed batch waits to be tried again.
    pub fn holds_nothing(&self) -> bool {
        !self.0.is_holding.load(Ordering::Relaxed)
    }

    /// How many events wait in memory until the database can be written.
    pub fn waiting_events(&self) -> usize {
        self.0.waiting_events.load(Ordering::Relaxed)
    }
}

fn wait_for(outcome: &mpsc::Receiver<Outcome>) -> Result<()> {
    outcome
        .recv()?
        .map_err(|cause| Error::environment(format!("cannot write the database: {cause}")).into())
}

struct WriterThread {
    connection: Connection,
    shared: Arc<Shared>,
    /// The writes of failed batches, the oldest first.
    kept: Vec<Write>,
    count_lost_event: Box<dyn Fn() + Send>,
}

impl WriterThread {
    fn run(mut self) {
        loop {
            let queue = self.next_batch();
            let mut writes = std::mem::take(&mut self.kept);
            writes.extend(queue.writes);
            let outcome = if writes.is_empty() { Ok(()) } else { self.write(writes) };

            let room = if queue.is_closed { 0 } else { MOST_KEPT };
            let excess = self.kept.len().saturating_sub(room);
            for write in self.kept.drain(..excess).collect::<Vec<_>>() {
                self.conclude(write, Err("too much waits for it".to_owned()));
            }
            self.shared.is_holding.store(!self.kept.is_empty(), Ordering::Relaxed);
            let waiting = self.kept.iter().filter(|write| matches!(write.purpose, Purpose::Event));
            self.shared.waiting_events.store(waiting.count(), Ordering::Relaxed);
            for waiter in queue.waiters {
                // The waiter may have gone.
                let _ = waiter.send(outcome.clone());
            }
        }
    }

    fn next_batch(&self) -> Queue {
        let Shared { queue, changed, .. } = &*self.shared;
        let mut queue = queue.lock();
        let mut window = RETRY_AFTER;
        if self.kept.is_empty() {
            changed.wait_while(&mut queue, |queue| queue.writes.is_empty() && !queue.is_urgent);
            window = BATCH_WINDOW;
        }
        changed.wait_while_for(&mut queue, |queue| !queue.is_urgent, window);
        std::mem::take(&mut *queue)
    }

    /// Returns the first failure.
    fn write(&mut self, writes: Vec<Write>) -> Outcome {
        let outcomes = match commit_all(&mut self.connection, &writes) {
            Ok(outcomes) => outcomes,
            Err(error) => return self.keep_for_later(writes, &error),
        };
        let mut failures = outcomes.iter().filter_map(|outcome| outcome.as_ref().err());
        let outcome = self.note_failure(failures.next());
        for error in failures {
            tracing::warn!(%error, "another write of the batch failed too");
        }
        for (write, outcome) in writes.into_iter().zip(outcomes) {
            self.conclude(write, outcome.map_err(|error| error.to_string()));
        }
        outcome
    }

    fn keep_for_later(&mut self, writes: Vec<Write>, error: &anyhow::Error) -> Outcome {
        let outcome = self.note_failure(Some(error));
        for write in writes {
            match write.purpose {
                Purpose::Awaited(_) => self.conclude(write, outcome.clone()),
                _ => self.kept.push(write),
            }
        }
        outcome
    }

    fn note_failure(&self, error: Option<&anyhow::Error>) -> Outcome {
        if error.is_some_and(is_corruption) {
            self.shared.found_damage.store(true, Ordering::Relaxed);
        }
        let failure = error.map(ToString::to_string);
        let earlier = std::mem::replace(&mut *self.shared.last_failure.lock(), failure.clone());
        let Some(cause) = failure else {
            if earlier.is_some() {
                tracing::info!("the database is being written again");
            }
            return Ok(());
        };
        if earlier.as_ref() != Some(&cause) {
            tracing::error!("cannot write the database: {cause}");
        }
        Err(cause)
    }

    fn conclude(&self, write: Write, outcome: Outcome) {
        match write.purpose {
            Purpose::Event if outcome.is_err() => (self.count_lost_event)(),
            // The panic hook logs a panic.
            Purpose::Then(sequel) if outcome.is_ok() => drop(catch_unwind(AssertUnwindSafe(sequel))),
            Purpose::Awaited(waiter) => drop(waiter.send(outcome)),
            _ => {}
        }
    }
}

/// One write that is at fault itself does not cost the others. An error means that nothing was stored.
fn commit_all(connection: &mut Connection, writes: &[Write]) -> Result<Vec<Result<()>>> {
    let transaction = connection.transaction()?;
    let mut outcomes = Vec::with_capacity(writes.len());
    for write in writes {
        match catch_unwind(AssertUnwindSafe(|| (write.statements)(&transaction))) {
            // Some errors end the transaction, and later writes would then be committed one by one.
            Ok(Err(error)) if may_pass(&error) || transaction.is_autocommit() => return Err(error.into()),
            Ok(outcome) => outcomes.push(outcome.map_err(Into::into)),
            Err(_) => outcomes.push(Err(anyhow!("a write panicked"))),
        }
    }
    transaction.commit()?;
    Ok(outcomes)
}

fn may_pass(error: &rusqlite::Error) -> bool {
    use ErrorCode::{CannotOpen, DatabaseBusy, DatabaseLocked, DiskFull, OutOfMemory, ReadOnly, SystemIoFailure};
    matches!(
        error.sqlite_error_code(),
        Some(CannotOpen | DatabaseBusy | DatabaseLocked | DiskFull | OutOfMemory | ReadOnly | SystemIoFailure)
    )
}

#[cfg(test)]
mod tests {
    use super::*;

    struct Rig {
        writer: Writer,
        is_full: Arc<AtomicBool>,
        lost: Arc<AtomicUsize>,
    }

    impl Rig {
        fn new() -> Self {
            let connection = Connection::open_in_memory().unwrap();
            connection.execute_batch("CREATE TABLE numbers (n UNIQUE)").unwrap();
            let lost = Arc::new(AtomicUsize::new(0));
            let counter = lost.clone();
            let writer = Writer::start(connection, move || _ = counter.fetch_add(1, Ordering::Relaxed));
            Self {
                writer,
                is_full: Arc::default(),
                lost,
            }
        }

        fn insert(&self, number: i64) -> impl Fn(&Connection) -> rusqlite::Result<()> + Send + use<> {
            let is_full = self.is_full.clone();
            move |db| {
                if is_full.load(Ordering::Relaxed) {
                    let full = rusqlite::ffi::Error::new(rusqlite::ffi::SQLITE_FULL);
                    return Err(rusqlite::Error::SqliteFailure(full, None));
                }
                db.execute("INSERT INTO numbers VALUES (?)", [number]).map(drop)
            }
        }

        fn stored(&self) -> String {
            let (sender, numbers) = mpsc::channel();
            let sql = "SELECT ifnull(group_concat(n), '') FROM numbers";
            let read = move |db: &Connection| db.query_row(sql, [], |row| row.get(0)).map(|all| _ = sender.send(all));
            self.writer.store(read).unwrap();
            numbers.recv().unwrap()
        }
    }

    #[test]
    fn writes_wait_out_a_full_disk_and_no_commit_says_otherwise_meanwhile() {
        let rig = Rig::new();
        rig.is_full.store(true, Ordering::Relaxed);
        rig.writer.queue_event(rig.insert(1));
        assert!(rig.writer.commit().is_err());
        assert!(rig.writer.commit().is_err());
        assert!(rig.writer.store(rig.insert(2)).is_err());
        assert_eq!(rig.writer.waiting_events(), 1);

        rig.is_full.store(false, Ordering::Relaxed);
        rig.writer.commit().unwrap();
        assert_eq!(rig.stored(), "1");
        assert_eq!((rig.lost.load(Ordering::Relaxed), rig.writer.failure()), (0, None));
    }

    #[test]
    fn an_event_that_is_never_stored_is_counted() {
        let rig = Rig::new();
        for number in [1, 1, 2] {
            rig.writer.queue_event(rig.insert(number));
        }
        assert_eq!((rig.stored(), rig.lost.load(Ordering::Relaxed)), ("1,2".to_owned(), 1));

        rig.is_full.store(true, Ordering::Relaxed);
        rig.writer.queue_event(rig.insert(3));
        assert!(rig.writer.close().is_err());
        assert_eq!(rig.lost.load(Ordering::Relaxed), 2);
    }
}
