//! One worktree's view of past fixes: its own bug log, and what the repository has seen elsewhere.

use std::collections::HashSet;
use std::sync::Arc;

use parking_lot::Mutex;

use super::known::Removal;
use super::known::Sighting;
use super::recall::{KeyedBug, Recall};
use super::seen::RepositoryFixes;
use crate::error::OrWarn;
use crate::memory::buglog::{self, Bug, Buglog};
use crate::memory::last_good::LastGood;
use crate::project::watched::{Stamp, Watched};
use crate::project::{Project, head};
use crate::store::Store;
use crate::text;

/// An event waits for a log up to this size, which takes about half of a hook's deadline to read. For a larger one,
/// the previous reading serves meanwhile.
const MOST_AWAITED_BYTES: i64 = 768 << 10;
const MOST_AWAITED_FIXES: usize = 2000;

pub struct Fixes {
    shared: Arc<RepositoryFixes>,
    log: Watched<LastGood<Buglog>>,
    /// Held while the log is taken in, so that an older reading cannot overtake a newer one.
    taking_in: Mutex<()>,
    taken_in: Mutex<TakenIn>,
}

#[derive(Clone, Default)]
struct TakenIn {
    log: Option<Arc<Buglog>>,
    /// `None` if the branch was not looked at. Outside a repository there is no stamp.
    head: Option<Option<Stamp>>,
    keys: Arc<HashSet<String>>,
}

/// What there is to take in from the bug log.
#[derive(Debug, PartialEq)]
pub enum Backlog {
    None,
    /// An event can wait for it.
    Quick,
    /// The fixes can be, but only git can tell which branch they are on.
    QuickButForGit,
    Slow,
}

/// What git says of a worktree. The default is that nothing is known.
#[derive(Default)]
struct Checkout {
    head: Option<Option<Stamp>>,
    /// As git's HEAD names it. Empty outside a repository.
    branch: Option<String>,
    /// The bug log is the branch's own, and not one that a rebase or the like is passing through.
    is_settled: bool,
}

impl Checkout {
    /// It may run git.
    fn of(project: &Project) -> Self {
        let head = Some(head_stamp(project));
        let branch = match &project.git {
            Some(git) => head::name(git).or_warn("no fix counts as deleted, because git's HEAD cannot be read"),
            None => Some(String::new()),
        };
        Self {
            head,
            is_settled: branch.is_some() && !project.is_mid_operation(),
            branch,
        }
    }
}

impl Fixes {
    pub fn new(project: &Project, shared: Arc<RepositoryFixes>) -> Self {
        Self {
            shared,
            log: Watched::new(project.state_root(), buglog::FILE),
            taking_in: Mutex::default(),
            taken_in: Mutex::default(),
        }
    }

    pub fn backlog(&self, project: &Project) -> Backlog {
        if project.is_guest() {
            return Backlog::None;
        }
        let stamp = self.log.stamp();
        let has_log = self.has_taken_in(stamp);
        if has_log && self.taken_in.lock().head == Some(head_stamp(project)) {
            return Backlog::None;
        }
        let is_small = stamp.is_none_or(|stamp| stamp.size <= MOST_AWAITED_BYTES);
        if !is_small || self.shared.count() > MOST_AWAITED_FIXES {
            return Backlog::Slow;
        }
        if !project.git.as_ref().is_some_and(head::needs_git) {
            return Backlog::Quick;
        }
        if has_log {
            Backlog::Slow
        } else {
            Backlog::QuickButForGit
        }
    }

    /// Reads the bug log, and tells the repository's other worktrees of it. It may run git.
    pub fn take_in(&self, project: &Project, store: &Store) {
        self.take_in_on(Checkout::of(project), project, store);
    }

    /// The log's fixes can then be recalled. None counts as deleted before the next [`Self::take_in`].
    pub fn take_in_without_git(&self, project: &Project, store: &Store) {
        if !self.has_taken_in(self.log.stamp()) {
            self.take_in_on(Checkout::default(), project, store);
        }
    }

    /// For a fix that this worktree's log does not hold. The logs that hold it are left as they are.
    pub fn stop_sharing(&self, project: &Project, store: &Store, bug: &Bug) {
        self.shared.remove(store, &project.id, &Removal::elsewhere(bug));
    }

    fn take_in_removals(&self, project: &Project, store: &Store) {
        for (file, removal) in Removal::waiting(project) {
            self.shared.remove(store, &project.id, &removal);
            if store.writer.commit().or_warn("a removal stays in the inbox").is_some() {
                std::fs::remove_file(file).or_warn("cannot take a removal out of the inbox");
            }
        }
    }

    fn take_in_on(&self, checkout: Checkout, project: &Project, store: &Store) {
        // The database may hold fixes from before the project became a guest.
        if project.is_guest() {
            return;
        }
        let Checkout {
            head,
            branch,
            is_settled,
        } = checkout;
        let _one_at_a_time = self.taking_in.lock();
        // First, so that a fix which has been put back since is seen to be.
        self.take_in_removals(project, store);
        let log = self
            .log
            .get(|text, previous| LastGood::update(buglog::FILE, text, previous, buglog::parse));
        let is_on_that_branch = is_settled && head == Some(head_stamp(project));
        let is_complete = is_on_that_branch && log.problem.is_none() && project.root.join(buglog::FILE).exists();
        let recorded = log.value.bugs.iter().filter(|bug| !bug.is_guess);
        let sighting = Sighting {
            place: branch.map(|branch| place(project, &branch)),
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
        let TakenIn {
            log, keys: own_keys, ..
        } = self.taken_in.lock().clone();
        let chosen: Vec<&KeyedBug> = choose(&recall).into_iter().map(|at| recall.fix(at)).collect();
        let has_own_version = |id: &str| chosen.iter().any(|(key, bug)| bug.id == id && own_keys.contains(key));
        let is_id_taken = |id: &str| log.iter().flat_map(|log| &log.bugs).any(|own| own.id == id);
        let mut fixes = Vec::new();
        for (key, bug) in &chosen {
            if own_keys.contains(key) {
                fixes.push((key.clone(), bug.clone()));
            } else if self.shared.is_shared(key) && !has_own_version(&bug.id) {
                let mut bug = bug.clone();
                if is_id_taken(&bug.id) {
                    // Removing it by that id would remove this worktree's entry.
                    Arc::make_mut(&mut bug).id = key.clone();
                }
                fixes.push((key.clone(), bug));
            }
        }
        fixes
    }

    fn has_taken_in(&self, log: Option<Stamp>) -> bool {
        let Some(current) = self.log.if_current(log) else {
            return false;
        };
        let taken_in = self.taken_in.lock();
        taken_in
            .log
            .as_ref()
            .is_some_and(|log| Arc::ptr_eq(log, &current.value))
    }
}

/// `None` if the branch is not known. It may run git.
pub(super) fn current_place(project: &Project) -> Option<String> {
    Checkout::of(project).branch.map(|branch| place(project, &branch))
}

fn place(project: &Project, branch: &str) -> String {
    text::short_hash(format!("{}\n{branch}", project.root.display()))
}

fn head_stamp(project: &Project) -> Option<Stamp> {
    head::stamp(project.git.as_ref()?)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_event_waits_for_a_thousand_fixes_but_not_for_a_huge_log() {
        let (_dir, project) = crate::project::throwaway();
        let fixes = Fixes::new(&project, Arc::default());
        for (count, backlog) in [(1000, Backlog::Quick), (2500, Backlog::Slow)] {
            let bug = serde_json::json!({"error_message": "Widget exploded", "fix": "mend ".repeat(110)});
            let log = serde_json::json!({"bugs": vec![bug; count]});
            crate::project::files::replace(&project.root.join(buglog::FILE), &log.to_string()).unwrap();
            assert_eq!(fixes.backlog(&project), backlog);
        }
    }
}
