//! For agents that give a subagent a session of its own, and name its parent only once.

use indexmap::IndexMap;
use parking_lot::Mutex;

use super::event::Event;

const MOST_SUBAGENTS: usize = 1024;

/// The main session of each of the latest subagents.
#[derive(Default)]
pub struct SubagentSessions(Mutex<IndexMap<String, String>>);

impl SubagentSessions {
    pub fn record(&self, subagent: &str, parent: &str) {
        let mut main_sessions = self.0.lock();
        let main_session = main_sessions.get(parent).map_or(parent, String::as_str).to_owned();
        main_sessions.insert(subagent.to_owned(), main_session);
        let excess = main_sessions.len().saturating_sub(MOST_SUBAGENTS);
        main_sessions.drain(..excess);
    }

    /// Leaves the event of a main session as it is.
    pub fn file_under_main_session(&self, event: &mut Event) {
        if let Some(main_session) = self.0.lock().get(&event.session) {
            event.subagent = std::mem::replace(&mut event.session, main_session.clone());
        }
    }
}
