//! All of one worktree's contexts.

use std::collections::HashSet;

use indexmap::IndexMap;

use super::context::Context;
use crate::harness::event::Event;

const MOST_CONTEXTS: usize = 512;
/// Finished subagents announce nothing, so only the contexts that were used last keep a mirror.
const MOST_MIRRORS: usize = 64;

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct ContextKey {
    pub agent: &'static str,
    pub session: String,
    /// Empty in the main conversation.
    pub subagent: String,
}

impl ContextKey {
    pub fn of(event: &Event) -> Self {
        Self {
            agent: event.agent.name,
            session: event.session.clone(),
            subagent: event.subagent.clone(),
        }
    }
}

/// What outlasts an actor, so that a pause costs a session nothing.
#[derive(Default)]
pub struct WorktreeState {
    /// Whose state it is. Another repository may take the folder.
    pub project_id: String,
    pub contexts: Contexts,
    /// The files that agents have edited, which the end of a turn exports.
    pub edited: HashSet<String>,
}

/// The one that was used last comes last.
#[derive(Default)]
pub struct Contexts(IndexMap<ContextKey, Box<Context>>);

impl Contexts {
    pub fn of(&mut self, key: &ContextKey) -> &mut Context {
        match self.0.get_index_of(key) {
            Some(position) => self.0.move_index(position, self.0.len() - 1),
            None => self.make_room(),
        }
        if let Some(first_without_mirror) = self.0.len().checked_sub(MOST_MIRRORS + 1) {
            self.0[first_without_mirror].holdings.forget();
        }
        self.0.entry(key.clone()).or_default()
    }

    fn make_room(&mut self) {
        if self.0.len() == MOST_CONTEXTS {
            self.0.shift_remove_index(0);
        }
    }

    /// Gives back nearly all of their memory.
    pub fn forget_results(&mut self) {
        for context in self.0.values_mut() {
            context.forget_results();
        }
    }

    pub fn end_session(&mut self, ended: &ContextKey) {
        self.0
            .retain(|key, _| key.agent != ended.agent || key.session != ended.session);
    }
}
