//! Work that no answer should wait for, done in order on a thread that exists only while there is any.

use std::collections::VecDeque;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::{Condvar, Mutex, MutexGuard};
use tracing::Span;

use super::panics::Panics;
use crate::error::OrWarn;

const LONGEST_WAIT: Duration = Duration::from_secs(5);

struct Chore {
    /// What it is, as the subject of a sentence.
    name: &'static str,
    work: Box<dyn FnOnce() -> anyhow::Result<()> + Send>,
    /// That of the event which it follows from.
    span: Span,
}

#[derive(Default)]
struct Queue {
    waiting: VecDeque<Chore>,
    added: u64,
    done: u64,
    has_thread: bool,
}

struct Shared {
    queue: Mutex<Queue>,
    progressed: Condvar,
    panics: Arc<Panics>,
}

#[derive(Clone)]
pub struct Chores(Arc<Shared>);

impl Chores {
    pub fn new(panics: Arc<Panics>) -> Self {
        Self(Arc::new(Shared {
            queue: Mutex::default(),
            progressed: Condvar::new(),
            panics,
        }))
    }

    pub fn add(&self, name: &'static str, work: impl FnOnce() -> anyhow::Result<()> + Send + 'static) {
        let mut queue = self.0.queue.lock();
        queue.waiting.push_back(Chore {
            name,
            work: Box::new(work),
            span: Span::current(),
        });
        queue.added += 1;
        if !queue.has_thread {
            let shared = self.0.clone();
            let thread = std::thread::Builder::new().spawn(move || shared.work_while_needed());
            queue.has_thread = thread.or_warn("a chore has to wait for the next one").is_some();
        }
    }

    /// Returns once those added so far are done, or after a few seconds.
    pub fn finish(&self) {
        self.finish_within(LONGEST_WAIT);
    }

    pub fn finish_within(&self, limit: Duration) {
        let mut queue = self.0.queue.lock();
        let awaited = queue.added;
        self.0
            .progressed
            .wait_while_for(&mut queue, |queue| queue.done < awaited, limit);
    }
}

impl Shared {
    fn work_while_needed(&self) {
        let mut queue = self.queue.lock();
        while let Some(Chore { name, work, span }) = queue.waiting.pop_front() {
            MutexGuard::unlocked(&mut queue, || {
                let _entered = span.enter();
                self.panics.shield_and_go_on(name, || {
                    work().or_warn(&format!("{name} failed"));
                });
            });
            queue.done += 1;
            self.progressed.notify_all();
        }
        queue.has_thread = false;
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn chores_run_in_order_and_one_that_panics_stops_no_other() {
        let panics = Arc::<Panics>::default();
        let chores = Chores::new(panics.clone());
        let done = Arc::new(Mutex::new(Vec::new()));
        for number in 0..3 {
            let done = done.clone();
            chores.add("Counting", move || {
                assert_ne!(number, 1);
                done.lock().push(number);
                Ok(())
            });
        }
        chores.finish_within(Duration::from_secs(60));
        assert_eq!(*done.lock(), [0, 2]);
        assert!(panics.problem().unwrap().starts_with("Counting failed"));
    }
}
