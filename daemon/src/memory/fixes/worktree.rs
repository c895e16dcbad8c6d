//! One worktree's view of past fixes: its own bug log, and what the repository has seen elsewhere.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;

use super::recall::{KeyedBug, Recall};
use super::seen::{RepositoryFixes, Sighting};
use crate::error::OrWarn;
use crate::memory::buglog::{self, Buglog};
use crate::memory::last_good::LastGood;
use crate::project::watched::{Stamp, Watched};
use crate::project::{Project, files};
use crate::store::Store;
use crate::text;

/// A larger log is read in the background, and the previous reading serves meanwhile.
const READ_AT_ONCE_BYTES: i64 = 64 << 10;

pub struct Fixes {
    shared: Arc<RepositoryFixes>,
    log: Watched<LastGood<Buglog>>,
    /// Held while the log is taken in, so that an older reading cannot overtake a newer one.
    taking_in: Mutex<()>,
    taken_in: Mutex<TakenIn>,
}

#[derive(Default)]
struct TakenIn {
    log: Option<Arc<Buglog>>,
    head: Option<Stamp>,
    keys: Arc<HashSet<String>>,
}

/// What there is to take in from the bug log.
#[derive(Debug, PartialEq)]
pub enum Backlog {
    None,
    /// It can be done within a hook's deadline.
    Quick,
    Slow,
}

impl Fixes {
    pub fn new(project: &Project, shared: Arc<RepositoryFixes>) -> Self {
        Self {
            shared,
            log: Watched::new(&project.root, buglog::FILE),
            taking_in: Mutex::default(),
            taken_in: Mutex::default(),
        }
    }

    pub fn backlog(&self, project: &Project) -> Backlog {
        let stamp = self.log.stamp();
        if self.is_taken_in(stamp, head_stamp(project)) {
            return Backlog::None;
        }
        let is_small = stamp.is_none_or(|stamp| stamp.size <= READ_AT_ONCE_BYTES);
        if is_small && !self.taking_in.is_locked() && self.shared.is_free_and_small() {
            Backlog::Quick
        } else {
            Backlog::Slow
        }
    }

    /// Reads the bug log, and tells the repository's other worktrees of it.
    pub fn take_in(&self, project: &Project, store: &Store) {
        let _one_at_a_time = self.taking_in.lock();
        let log = self
            .log
            .get(|text, previous| LastGood::update(buglog::FILE, text, previous, buglog::parse));
        let head = head_stamp(project);
        let branch = branch(project).or_warn("no fix counts as deleted, because git's HEAD cannot be read");
        let is_complete = branch.is_some()
            && log.problem.is_none()
            && project.root.join(buglog::FILE).exists()
            && !project.is_mid_operation();
        let recorded = log.value.bugs.iter().filter(|bug| !bug.is_guess);
        let sighting = Sighting {
            place: text::short_hash(format!("{}\n{}", project.root.display(), branch.unwrap_or_default())),
            fixes: recorded.map(|bug| (bug.key(), bug)).collect(),
            is_complete,
        };
        self.shared.take_in(store, &project.id, &sighting);
        *self.taken_in.lock() = TakenIn {
            log: Some(log.value.clone()),
            head,
            keys: Arc::new(sighting.fixes.into_keys().collect()),
        };
    }

    /// The fixes that `choose` picks, in its order. Where worktrees differ about one bug, this one's version wins.
    pub fn recall(&self, choose: impl FnOnce(&Recall) -> Vec<usize>) -> Vec<KeyedBug> {
        let recall = self.shared.recall();
        let own_keys = self.taken_in.lock().keys.clone();
        let chosen: Vec<&KeyedBug> = choose(&recall).into_iter().map(|at| recall.fix(at)).collect();
        let has_own_version = |id: &str| chosen.iter().any(|(key, bug)| bug.id == id && own_keys.contains(key));
        let mut fixes = Vec::new();
        for (key, bug) in &chosen {
            if own_keys.contains(key) || !has_own_version(&bug.id) {
                fixes.push((key.clone(), bug.clone()));
            }
        }
        fixes
    }

    fn is_taken_in(&self, log: Option<Stamp>, head: Option<Stamp>) -> bool {
        let Some(current) = self.log.if_current(log) else {
            return false;
        };
        let taken_in = self.taken_in.lock();
        let is_same_log = taken_in
            .log
            .as_ref()
            .is_some_and(|log| Arc::ptr_eq(log, &current.value));
        is_same_log && taken_in.head == head
    }
}

fn head_file(project: &Project) -> Option<PathBuf> {
    Some(project.git.as_ref()?.own.join("HEAD"))
}

fn head_stamp(project: &Project) -> Option<Stamp> {
    Stamp::of(&head_file(project)?)
}

/// As git's HEAD names it. Empty outside a repository.
fn branch(project: &Project) -> std::io::Result<String> {
    match head_file(project) {
        Some(file) => Ok(files::read(&file)?.unwrap_or_default()),
        None => Ok(String::new()),
    }
}
