//! The little that is known about a session across worktrees, since it can move from one to another.

use std::hash::{BuildHasher, RandomState};
use std::path::Path;

use indexmap::IndexMap;
use parking_lot::Mutex;

use super::state::{ContextKey, Recent};

const MOST_CONTEXTS: usize = 2048;

#[derive(Default)]
pub struct Sightings {
    hasher: RandomState,
    /// By a hash of the context: a hash of the root that it was last heard in.
    last_roots: Mutex<IndexMap<u64, u64>>,
    /// The sessions in which a result arrived in a form that neither the tool nor wolfd gave it.
    with_rewriting_hook: Mutex<Recent<()>>,
}

impl Sightings {
    /// Notes where the context is, and says whether it may have been elsewhere, and so compacted unseen.
    pub fn has_moved(&self, context: &ContextKey, root: &Path) -> bool {
        let root = self.hasher.hash_one(root.as_os_str());
        let mut last_roots = self.last_roots.lock();
        let last_root = last_roots.insert(self.hasher.hash_one(context), root);
        if last_roots.len() > MOST_CONTEXTS {
            last_roots.drain(..MOST_CONTEXTS / 2);
        }
        last_root != Some(root)
    }

    pub fn note_rewriting_hook(&self, session: &str) {
        self.with_rewriting_hook.lock().put(session, ());
    }

    pub fn has_rewriting_hook(&self, session: &str) -> bool {
        self.with_rewriting_hook.lock().contains_key(session)
    }
}
