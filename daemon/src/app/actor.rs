//! The thread that takes one worktree's events, in the order of their arrival. It may block: only its own
//! worktree waits.

use std::path::PathBuf;
use std::sync::Arc;

use parking_lot::Mutex;
use wolf_protocol::project::find_root;
use wolf_protocol::spill;

use super::intake::Intake;
use super::mailbox::{Mailbox, Message, Origin};
use super::seen_events::Stored;
use super::services::Services;
use super::state::WorktreeState;
use super::worktree::Worktree;
use crate::error::OrWarn;
use crate::platform;

pub struct Actor {
    pub services: Arc<Services>,
    /// Canonical.
    pub root: PathBuf,
    pub mailbox: Arc<Mailbox>,
    pub worktree: Option<Arc<Worktree>>,
}

impl Actor {
    /// Runs until the mailbox is closed. The state stays locked meanwhile, so a successor waits its turn.
    pub fn run(mut self, state: &Mutex<WorktreeState>) {
        let mut state = state.lock();
        let panics = self.services.panics.clone();
        while let Some(message) = self.mailbox.next() {
            panics.shield_and_go_on("Taking in an event", || self.receive(message, &mut state));
        }
        drop(state);

        if let Some(worktree) = self.worktree.take() {
            worktree.chores.finish();
            self.services.receipts.release(&worktree.project.id);
        }
        platform::give_back_memory();
    }

    fn receive(&mut self, message: Message, state: &mut WorktreeState) {
        let worktree = self.current_worktree(state);
        let intake = worktree.as_ref().map(|worktree| Intake {
            services: &self.services,
            worktree,
            mailbox: &self.mailbox,
            state,
        });
        // A send fails only where the other side has stopped waiting.
        match (message, intake) {
            (Message::Barrier(done), _) => _ = done.send(()),
            (Message::Event { envelope, origin }, Some(mut intake)) => intake.take(&envelope, origin),
            (Message::Settle { reply, was_delivered }, Some(mut intake)) => intake.settle(*reply, was_delivered),
            (Message::Event { origin, .. }, None) => self.give_up_event(origin),
            (Message::Settle { .. }, None) => {}
        }
    }

    fn give_up_event(&self, origin: Origin) {
        let project = self.root.display();
        if find_root(&self.root) == Some(&self.root) {
            tracing::warn!(%project, "dropped an event, because its project cannot be opened");
            spill::count_drop(&self.services.home).or_warn("cannot count a dropped event");
        } else {
            tracing::warn!(%project, "dropped an event of a project that is gone or no longer enrolled");
        }
        if let Origin::Spill(done) = origin {
            _ = done.send(Stored::Nothing);
        }
    }

    fn current_worktree(&mut self, state: &mut WorktreeState) -> Option<Arc<Worktree>> {
        let is_current = self.worktree.as_ref().is_some_and(|open| open.project.is_current());
        if !is_current {
            self.worktree = self.services.open_worktree(&self.root);
        }
        let worktree = self.worktree.clone()?;
        if state.project_id != worktree.project.id {
            *state = WorktreeState {
                project_id: worktree.project.id.clone(),
                ..WorktreeState::default()
            };
        }
        Some(worktree)
    }
}
