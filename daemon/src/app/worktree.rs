//! One worktree's cached files and its index. Its actor holds it, and requests and jobs share it meanwhile.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;
use wolf_protocol::{Home, launch};

use super::chores::Chores;
use crate::anatomy::live::LiveIndex;
use crate::handover::arrivals::Claims;
use crate::memory::fixes::{self, Backlog, Fixes};
use crate::memory::rules::Rulebook;
use crate::project::Project;
use crate::store::Store;

pub struct Worktree {
    pub project: Arc<Project>,
    pub index: Arc<LiveIndex>,
    pub rules: Rulebook,
    pub packet_claims: Claims,
    pub chores: Chores,
    fixes: Fixes,
    is_reading_fixes: AtomicBool,
    /// What the latest self-test found wrong.
    faults: Mutex<Vec<String>>,
}

impl Worktree {
    pub fn new(home: &Home, project: Arc<Project>, shared_fixes: Arc<fixes::RepositoryFixes>, chores: Chores) -> Self {
        Self {
            index: LiveIndex::new(home, project.clone()),
            rules: Rulebook::new(&project),
            packet_claims: Claims::default(),
            chores,
            fixes: Fixes::new(&project, shared_fixes),
            is_reading_fixes: AtomicBool::new(false),
            faults: Mutex::default(),
            project,
        }
    }

    /// As the log stands now; a large log that has just changed, as it stood before.
    pub fn fixes(self: &Arc<Self>, store: &Arc<Store>) -> &Fixes {
        match self.fixes.backlog(&self.project) {
            Backlog::None => {}
            Backlog::Quick => self.fixes.take_in(&self.project, store),
            Backlog::QuickButForGit => {
                self.fixes.take_in_without_git(&self.project, store);
                self.read_fixes_as_a_chore(store.clone());
            }
            Backlog::Slow => self.read_fixes_as_a_chore(store.clone()),
        }
        &self.fixes
    }

    fn read_fixes_as_a_chore(self: &Arc<Self>, store: Arc<Store>) {
        if self.is_reading_fixes.swap(true, Ordering::Relaxed) {
            return;
        }
        let worktree = self.clone();
        self.chores.add("Reading the past fixes", move || {
            worktree.is_reading_fixes.store(false, Ordering::Relaxed);
            worktree.fixes.take_in(&worktree.project, &store);
            Ok(())
        });
    }

    /// Tries what a session will depend on. Faults go to `status`, never to the model.
    pub fn self_test(&self) {
        let mut faults = Vec::new();
        if let Err(error) = self.project.cache("bash").and_then(tempfile::tempfile_in) {
            faults.push(format!(
                "Self-test: .wolf/cache cannot be written ({error}), so no output is condensed."
            ));
        }
        if let Ok(folder) = launch::bin_dir() {
            let wolfctl = launch::binary(&folder, "wolfctl");
            if !wolfctl.exists() {
                faults.push(format!(
                    "Self-test: {} is gone. Install wolfd again, then run `wolfctl daemon restart`.",
                    wolfctl.display()
                ));
            }
        }
        *self.faults.lock() = faults;
    }

    pub fn problems(&self) -> Vec<String> {
        let mut problems = self.index.problems();
        problems.extend(self.faults.lock().iter().cloned());
        problems
    }
}

impl Drop for Worktree {
    fn drop(&mut self) {
        self.index.close();
    }
}
