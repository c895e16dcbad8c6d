//! What can be asked about the agent that sent an event. The answers cost file reads, so they come on demand.

use std::fmt::Debug;

use crate::memory::todos::Todo;

pub trait Host: Debug {
    /// Other people's hooks that run on the result of this event's tool.
    fn other_hooks(&self) -> OtherHooks {
        OtherHooks::None
    }

    /// The prompt that the agent is working on, as its record names it.
    fn prompt_id(&self) -> Option<&str> {
        None
    }

    /// The latest to-do list in the last bytes of its log, for an agent whose to-do tool may reach no hook.
    fn logged_todos(&self, _last_bytes: u64) -> Option<Vec<Todo>> {
        None
    }

    /// The agent's record of this context, from now on.
    fn history(&self) -> Option<Box<dyn History>> {
        None
    }
}

/// An agent of which nothing more is known.
#[derive(Debug)]
pub struct UnknownHost;

impl Host for UnknownHost {}

/// Each names the place where the hook is set. They are in the order of their danger.
#[derive(Clone, Debug, PartialEq, PartialOrd, Eq, Ord)]
pub enum OtherHooks {
    None,
    /// There is one, and nothing shows that it rewrites results.
    Unclear(String),
    /// It does, or what it runs cannot be looked into.
    Rewriting(String),
}

pub trait History: Send {
    /// What, since the last call, has taken earlier results away from the model.
    fn loss(&mut self) -> Option<&'static str>;

    /// The same, once the record has caught up with this prompt. It counts as a loss if it does not soon.
    fn loss_up_to(&mut self, prompt_id: &str) -> Option<&'static str>;

    /// Whether the losses so far include a compaction that no event announced. It says so once.
    fn take_compaction(&mut self) -> bool {
        false
    }
}
