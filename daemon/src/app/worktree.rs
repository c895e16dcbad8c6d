//! One worktree's cached files and its index. Its actor holds it, and requests and jobs share it meanwhile.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use parking_lot::Mutex;
use wolf_protocol::project::WOLF_DIR;
use wolf_protocol::{Home, launch};

use super::chores::Chores;
use super::file_watch::{FileWatch, Subscription};
use super::lessons::Lessons;
use crate::anatomy::live::LiveIndex;
use crate::error::OrWarn;
use crate::handover::arrivals::Claims;
use crate::memory::buglog::{self, Bug};
use crate::memory::fixes::{self, Backlog, Fixes, Removal};
use crate::memory::rules::Rulebook;
use crate::project::Project;
use crate::store::Store;

pub struct Worktree {
    pub project: Arc<Project>,
    pub index: Arc<LiveIndex>,
    pub rules: Rulebook,
    pub lessons: Lessons,
    pub packet_claims: Claims,
    pub chores: Chores,
    fixes: Fixes,
    is_reading_fixes: AtomicBool,
    bug_log_watch: Mutex<Option<Subscription>>,
    /// What the latest self-test found wrong.
    faults: Mutex<Vec<String>>,
}

impl Worktree {
    pub fn new(home: &Home, project: Arc<Project>, shared_fixes: Arc<fixes::RepositoryFixes>, chores: Chores) -> Self {
        let index = LiveIndex::new(home, project.clone());
        Self {
            lessons: Lessons::new(&project.root, index.clone(), chores.clone()),
            index,
            rules: Rulebook::new(&project),
            packet_claims: Claims::default(),
            chores,
            fixes: Fixes::new(&project, shared_fixes),
            is_reading_fixes: AtomicBool::new(false),
            bug_log_watch: Mutex::default(),
            faults: Mutex::default(),
            project,
        }
    }

    /// As the log stands now; a huge log that has just changed, as it stood before.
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

    /// For one that only other branches or worktrees hold.
    pub fn forget_fix(&self, store: &Store, bug: &Bug) -> anyhow::Result<()> {
        self.fixes.stop_sharing(&self.project, store, bug);
        store.writer.commit()
    }

    /// Gets them ready for a later event, which does not wait meanwhile.
    pub fn refresh_fixes(self: &Arc<Self>, store: &Arc<Store>) {
        if self.fixes.backlog(&self.project) != Backlog::None || !Removal::waiting(&self.project).is_empty() {
            self.read_fixes_as_a_chore(store.clone());
        }
    }

    /// Reads the bug log now, and whenever it changes. A checkout writes the log before it moves HEAD, so what branch
    /// the log belongs to is left for the next event to see.
    pub fn follow_bug_log(self: &Arc<Self>, watch: &Arc<FileWatch>, store: Arc<Store>) {
        let (worktree, chores) = (Arc::downgrade(self), self.chores.clone());
        let is_due = Arc::new(AtomicBool::new(false));
        let read_soon = move || {
            if is_due.swap(true, Ordering::Relaxed) {
                return;
            }
            let (worktree, store, is_due) = (worktree.clone(), store.clone(), is_due.clone());
            chores.add("Reading the past fixes", move || {
                is_due.store(false, Ordering::Relaxed);
                if let Some(worktree) = worktree.upgrade() {
                    worktree.fixes.take_in_without_git(&worktree.project, &store);
                }
                Ok(())
            });
        };
        read_soon();

        let log = self.project.root.join(buglog::FILE);
        let subscription = watch.subscribe(self.project.root.join(WOLF_DIR), move |event| {
            if event.paths.contains(&log) {
                read_soon();
            }
        });
        *self.bug_log_watch.lock() = subscription.or_warn("the bug log is read only when it is needed");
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
