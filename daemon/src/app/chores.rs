//! Slow work that follows from an event, done in order on a thread of its own.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::mpsc;
use std::time::Duration;

type Chore = Box<dyn FnOnce() + Send>;

const LONGEST_WAIT: Duration = Duration::from_secs(5);

pub struct Chores(mpsc::Sender<Chore>);

impl Chores {
    pub fn start() -> Self {
        let (sender, chores) = mpsc::channel::<Chore>();
        std::thread::spawn(move || {
            chores
                .into_iter()
                .for_each(|chore| drop(catch_unwind(AssertUnwindSafe(chore))))
        });
        Self(sender)
    }

    pub fn add(&self, chore: impl FnOnce() -> anyhow::Result<()> + Send + 'static) {
        let _ = self
            .0
            .send(Box::new(|| chore().unwrap_or_else(|error| tracing::warn!("{error:#}"))));
    }

    /// Returns once those added so far are done.
    pub fn finish(&self) {
        let (done, wait) = mpsc::channel();
        self.add(move || Ok(_ = done.send(())));
        let _ = wait.recv_timeout(LONGEST_WAIT);
    }
}
