//! A project as the daemon holds it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::Result;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use wolf_protocol::{Home, launch};

use super::Engine;
use crate::anatomy::live::LiveIndex;
use crate::memory::checkpoint::{Checkpoint, Task};
use crate::memory::fixes::{self, Fixes};
use crate::memory::rules::Rulebook;
use crate::memory::{inbox, sessions};
use crate::project::Project;

pub struct Worktree {
    pub project: Arc<Project>,
    pub index: Arc<LiveIndex>,
    pub rules: Rulebook,
    fixes: Fixes,
    is_reading_fixes: AtomicBool,
    /// What the latest self-test found wrong.
    faults: Mutex<Vec<String>>,
}

/// What `wolfctl handoff checkpoint` states. Without a session, it means the worktree's latest.
#[derive(Debug, Serialize, Deserialize)]
pub struct Statement {
    pub agent: Option<String>,
    pub session: Option<String>,
    pub task: Task,
}

impl Worktree {
    pub fn new(home: &Home, project: Arc<Project>, shared: Arc<fixes::Shared>) -> Self {
        let (rules, fixes) = (Rulebook::new(&project), Fixes::new(&project, shared));
        Self {
            index: LiveIndex::new(home, project.clone()),
            rules,
            fixes,
            project,
            is_reading_fixes: false.into(),
            faults: Mutex::default(),
        }
    }

    /// As the log stands now; a large log that has just changed, as it stood before.
    pub fn fixes(self: &Arc<Self>, engine: &Engine) -> &Fixes {
        match self.fixes.pending_is_quick(&self.project) {
            Some(true) => self.fixes.take_in(&self.project, &engine.store),
            Some(false) if !self.is_reading_fixes.swap(true, Ordering::Relaxed) => {
                let (worktree, store) = (self.clone(), engine.store.clone());
                engine.chores.add(move || {
                    worktree.is_reading_fixes.store(false, Ordering::Relaxed);
                    worktree.fixes.take_in(&worktree.project, &store);
                    Ok(())
                });
            }
            _ => {}
        }
        &self.fixes
    }

    /// Tries what a session will depend on. Faults go to `status`, never to the model.
    pub fn self_test(&self) {
        let cache = self.project.cache("bash").and_then(tempfile::tempfile_in).err();
        let cache = cache
            .map(|error| format!("Self-test: .wolf/cache cannot be written ({error}), so no output is condensed."));
        let wolfctl = launch::bin_dir().map(|dir| launch::binary(&dir, "wolfctl")).ok().filter(|path| !path.exists());
        let wolfctl = wolfctl.map(|path| {
            format!("Self-test: {} is gone. Install wolfd again, then run `wolfctl daemon restart`.", path.display())
        });
        *self.faults.lock() = cache.into_iter().chain(wolfctl).collect();
    }

    pub fn problems(&self) -> Vec<String> {
        [self.index.problems(), self.faults.lock().clone()].concat()
    }
}

impl Engine {
    /// Queues the write; the caller commits.
    pub fn state_checkpoint(&self, project: &Project, statement: &Statement, at: i64) -> Result<Checkpoint> {
        let (agent, id) = (statement.agent.as_deref(), statement.session.as_deref());
        let known = sessions::load(&self.store.read(), project, agent, id)?.map(|session| (session.agent, session.id));
        let named = agent.zip(id).map(|(agent, id)| (agent.to_owned(), id.to_owned()));
        let (agent, id) = known.or(named).ok_or_else(|| {
            anyhow::anyhow!("no such session has run in this worktree. Name one with --agent and --session")
        })?;
        let shared = self.sessions.of(&self.store, project, &agent, &id);
        let mut session = shared.lock();
        session.checkpoint.state(&statement.task);
        session.updated_at = at;
        sessions::save(&self.store, project, &shared);
        Ok(session.checkpoint.clone())
    }

    /// Takes in what a sandboxed wolfctl left behind. Stating something twice changes nothing.
    pub fn drain_inbox(&self, project: &Project, at: i64) {
        for (file, statement) in inbox::waiting::<Statement>(project) {
            if self.state_checkpoint(project, &statement, at).is_ok() {
                let store = self.store.clone();
                self.chores.add(move || store.writer.commit().map(|()| _ = std::fs::remove_file(file)));
            }
        }
    }
}
