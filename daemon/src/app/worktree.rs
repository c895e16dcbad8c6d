//! A project as the daemon holds it.

use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use anyhow::{Context, Result, bail, ensure};
use jiff::Timestamp;
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use wolf_protocol::{Home, launch};

use super::Engine;
use crate::anatomy::live::LiveIndex;
use crate::handover::arrivals::{self, Arrival, Claims};
use crate::memory::checkpoint::{Checkpoint, Task};
use crate::memory::fixes::{self, Fixes};
use crate::memory::inbox;
use crate::memory::rules::Rulebook;
use crate::memory::sessions::{self, SharedSession};
use crate::project::Project;
use crate::project::config::Visibility;
use crate::receipts::{Operation, Receipt};

pub struct Worktree {
    pub project: Arc<Project>,
    pub index: Arc<LiveIndex>,
    pub rules: Rulebook,
    pub arrivals: Claims,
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

/// A change that wolfctl hands to the daemon: over the socket, or else through the inbox.
#[derive(Debug, Serialize, Deserialize)]
pub struct Letter {
    pub checkpoint: Option<Statement>,
    pub import: Option<Arrival>,
    /// Its process asked for no receipts.
    pub is_unseen: bool,
}

impl Worktree {
    pub fn new(home: &Home, project: Arc<Project>, shared: Arc<fixes::Shared>) -> Self {
        let (rules, fixes) = (Rulebook::new(&project), Fixes::new(&project, shared));
        Self {
            index: LiveIndex::new(home, project.clone()),
            rules,
            fixes,
            project,
            arrivals: Claims::default(),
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
        let wolfctl = launch::bin_dir()
            .map(|dir| launch::binary(&dir, "wolfctl"))
            .ok()
            .filter(|path| !path.exists());
        let wolfctl = wolfctl.map(|path| {
            format!(
                "Self-test: {} is gone. Install wolfd again, then run `wolfctl daemon restart`.",
                path.display()
            )
        });
        *self.faults.lock() = cache.into_iter().chain(wolfctl).collect();
    }

    pub fn problems(&self) -> Vec<String> {
        [self.index.problems(), self.faults.lock().clone()].concat()
    }
}

impl Engine {
    pub fn problems(&self) -> Vec<String> {
        self.store
            .writer
            .failure()
            .iter()
            .map(|error| format!("The database cannot be written: {error}"))
            .collect()
    }

    pub fn record_receipt(&self, project: &Project, receipt: Receipt) {
        if project.config().visibility() != Visibility::Off {
            self.receipts.record(&project.id, receipt);
        }
    }

    fn session_for(&self, project: &Project, statement: &Statement, at: i64) -> Result<SharedSession> {
        let (agent, id) = (statement.agent.as_deref(), statement.session.as_deref());
        let known = sessions::load(&self.store.read(), project, agent, id)?.map(|session| (session.agent, session.id));
        let named = agent.zip(id).map(|(agent, id)| (agent.to_owned(), id.to_owned()));
        let (agent, id) = known
            .or(named)
            .context("no such session has run in this worktree. Name one with --agent and --session")?;
        let shared = self.sessions.of(&self.store, project, &agent, &id);
        shared.lock().checkpoint.state(&statement.task);
        shared.lock().updated_at = at;
        Ok(shared)
    }

    /// Returns once the change is committed, with the checkpoint as it then stands.
    pub fn take_letter(&self, project: &Project, letter: Letter, now: Timestamp) -> Result<Option<Checkpoint>> {
        let saved = |evidence: &[&str]| Receipt::new(Operation::CheckpointSaved, evidence, now);
        let (receipt, checkpoint) = match (letter.checkpoint, letter.import) {
            (Some(statement), _) => {
                self.store.writer.commit()?;
                let shared = self.session_for(project, &statement, now.as_microsecond())?;
                self.store.writer.store(sessions::write(project, &shared))?;
                let session = shared.lock().clone();
                (
                    saved(&[&session.id, &session.checkpoint.lines().concat()]).in_session(&session.agent, &session.id),
                    Some(session.checkpoint),
                )
            }
            (_, Some(arrival)) => {
                self.store.writer.store(arrivals::write(project, &arrival))?;
                let stored = arrivals::waiting(
                    &self.store.read(),
                    project,
                    &arrival.agent,
                    &arrival.session,
                    true,
                    arrival.at,
                )?;
                ensure!(
                    stored.as_ref() == Some(&arrival),
                    "the import did not read back as it was written"
                );
                (
                    saved(&["import", &arrival.packet, &arrival.agent, &arrival.session]),
                    None,
                )
            }
            _ => bail!("the request is empty"),
        };
        (!letter.is_unseen).then(|| self.record_receipt(project, receipt));
        Ok(checkpoint)
    }

    /// Takes in what a wolfctl that could not reach us left behind. Taking a letter twice changes nothing.
    pub fn drain_inbox(&self, project: &Project) {
        for (file, letter) in inbox::waiting::<Letter>(project) {
            match self.take_letter(project, letter, Timestamp::now()) {
                Ok(_) => drop(std::fs::remove_file(file)),
                Err(error) => tracing::warn!("a request in the inbox has to wait: {error:#}"),
            }
        }
    }
}
