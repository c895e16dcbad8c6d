//! Keeping a worktree's lessons ready: the library follows the rules, and the census follows the index.

use std::path::Path;
use std::sync::Arc;
use std::time::Duration;

use parking_lot::Mutex;

use super::chores::Chores;
use crate::anatomy::live::LiveIndex;
use crate::anatomy::sample;
use crate::memory::lessons::{Census, Library};
use crate::memory::rules::Rules;

/// A small project's census is taken within this. A large one's first events are judged without it.
const FIRST_CENSUS_WAIT: Duration = Duration::from_millis(25);

#[derive(Clone, Default)]
pub struct Ready {
    pub library: Arc<Library>,
    pub census: Arc<Census>,
}

#[derive(Default)]
struct State {
    ready: Ready,
    /// The index's root hash at the census. `None` until one was taken for this library.
    counted_at: Option<String>,
}

pub struct Lessons {
    state: Arc<Mutex<State>>,
    root: Arc<Path>,
    index: Arc<LiveIndex>,
    chores: Chores,
}

impl Lessons {
    pub fn new(root: &Path, index: Arc<LiveIndex>, chores: Chores) -> Self {
        Self {
            state: Arc::default(),
            root: root.into(),
            index,
            chores,
        }
    }

    pub fn of(&self, rules: &Arc<Rules>) -> Ready {
        if self.take_in(rules) {
            self.recount();
            self.chores.finish_within(FIRST_CENSUS_WAIT);
        }
        self.state.lock().ready.clone()
    }

    /// Empty where there are no entries.
    pub fn census(&self) -> Arc<Census> {
        self.state.lock().ready.census.clone()
    }

    /// Gets ready ahead of need.
    pub fn refresh(&self, rules: &Arc<Rules>) {
        self.take_in(rules);
        self.recount();
    }

    /// Whether there are new entries to take a census for. The old census serves meanwhile.
    fn take_in(&self, rules: &Arc<Rules>) -> bool {
        let mut state = self.state.lock();
        if Arc::ptr_eq(&state.ready.library.rules, rules) {
            return false;
        }
        state.ready.library = Arc::new(Library::of(rules.clone()));
        state.counted_at = None;
        !state.ready.library.is_empty()
    }

    /// As a chore, and only if the project's files have changed.
    pub fn recount(&self) {
        if self.state.lock().ready.library.is_empty() {
            return;
        }
        let (state, root, index) = (self.state.clone(), self.root.clone(), self.index.clone());
        self.chores.add("Counting the project's words", move || {
            count(&state, &root, &index);
            Ok(())
        });
    }
}

fn count(state: &Mutex<State>, root: &Path, index: &LiveIndex) {
    let root_hash = index.read(|index| Ok(Some(index.state()?.root_hash)));
    if root_hash == state.lock().counted_at {
        return;
    }
    let paths = index.read(|index| Ok(Some(sample::paths(index)?.paths)));
    let library = state.lock().ready.library.clone();
    let census = library.take_census(sample::texts(root, paths.unwrap_or_default()));

    let mut state = state.lock();
    state.ready.census = Arc::new(census);
    if Arc::ptr_eq(&state.ready.library, &library) {
        state.counted_at = root_hash;
    }
}
