//! What a repository's worktrees share of past fixes, kept in step with its tables and its index.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use parking_lot::Mutex;

use super::known::{Changes, Known, Removal, Sighting};
use super::recall::Recall;
use crate::error::OrWarn;
use crate::store::Store;

/// No file or database is read under its locks.
#[derive(Default)]
pub struct RepositoryFixes {
    /// Held from a change until the index and the writer's queue have it, so that all three keep one order.
    changing: Mutex<()>,
    seen: Mutex<Seen>,
    count: AtomicUsize,
    recall: Mutex<Arc<Recall>>,
}

#[derive(Default)]
struct Seen {
    known: Known,
    includes_stored: bool,
}

impl RepositoryFixes {
    pub(super) fn recall(&self) -> Arc<Recall> {
        self.recall.lock().clone()
    }

    pub(super) fn count(&self) -> usize {
        self.count.load(Ordering::Relaxed)
    }

    pub(super) fn is_shared(&self, key: &str) -> bool {
        self.seen.lock().known.is_shared(key)
    }

    pub(super) fn take_in(&self, store: &Store, project: &str, sighting: &Sighting) {
        self.change(store, project, |known| known.apply(sighting));
    }

    pub(super) fn remove(&self, store: &Store, project: &str, removal: &Removal) {
        self.change(store, project, |known| known.remove(removal));
    }

    fn change(&self, store: &Store, project: &str, change: impl FnOnce(&mut Known) -> Changes) {
        let needs_stored = !self.seen.lock().includes_stored;
        let stored = if needs_stored {
            Known::stored(&store.read(), project).or_warn("fixes from other branches are not recalled yet")
        } else {
            None
        };

        let _one_at_a_time = self.changing.lock();
        let mut seen = self.seen.lock();
        // Another worktree may have been quicker.
        let stored = stored.filter(|_| !seen.includes_stored);
        let has_loaded = stored.is_some();
        if let Some(stored) = stored {
            seen.known.include(stored);
            seen.includes_stored = true;
        }
        let changes = change(&mut seen.known);
        self.count.store(seen.known.all().len(), Ordering::Relaxed);
        if has_loaded || changes.needs_new_index {
            let fixes: Vec<_> = seen.known.all().map(|(key, bug)| (key.clone(), bug.clone())).collect();
            drop(seen);
            let recall = Arc::new(Recall::of(fixes.into_iter()));
            *self.recall.lock() = recall;
        }
        if changes.has_rows() {
            let project = project.to_owned();
            store.writer.queue(move |db| changes.write(db, &project));
        }
    }
}
