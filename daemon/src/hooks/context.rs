//! What one model context (agent, session, subagent) has seen and been told. It lives in memory:
//! forgetting it only ever means saying less or letting more through.

use std::collections::HashSet;
use std::sync::Arc;

use indexmap::IndexMap;
use parking_lot::Mutex;

use super::Event;
use super::shell::ShellMemory;
use super::turn::Note;

const MOST_CONTEXTS: usize = 512;

#[derive(Default)]
pub struct Context {
    /// Keys of the things that are said only once.
    pub said: HashSet<String>,
    /// Notes that wait for an event that reaches the model.
    pub waiting: Vec<Note>,
    pub shell: ShellMemory,
}

pub type SharedContext = Arc<Mutex<Context>>;

#[derive(PartialEq, Eq, Hash)]
struct Key {
    project: String,
    agent: &'static str,
    session: String,
    subagent: String,
}

#[derive(Default)]
pub struct Contexts(Mutex<IndexMap<Key, SharedContext>>);

impl Contexts {
    pub fn of(&self, project: &str, event: &Event) -> SharedContext {
        let (session, subagent) = (event.session.clone(), event.subagent.clone());
        let key = Key { project: project.to_owned(), agent: event.agent.name, session, subagent };
        let mut contexts = self.0.lock();
        let context = contexts.shift_remove(&key).unwrap_or_default();
        contexts.insert(key, context.clone());
        if contexts.len() > MOST_CONTEXTS {
            contexts.shift_remove_index(0);
        }
        context
    }

    pub fn end_session(&self, event: &Event) {
        self.0.lock().retain(|key, _| (key.agent, &key.session) != (event.agent.name, &event.session));
    }
}
