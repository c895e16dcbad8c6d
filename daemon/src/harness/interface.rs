//! All that wolfd needs of an agent. Each agent's folder implements it once.

use serde_json::Value;

use super::event::{Event, Reply};
use super::hook_call::HookCall;
use crate::project::Project;

pub type Agent = &'static dyn Harness;

/// An agent keeps the default for whatever it does not have.
pub trait Harness: Sync {
    // Payloads and replies

    /// Whether this agent made the call.
    fn recognises(&self, _call: HookCall) -> bool {
        false
    }

    /// `None` for a call that another registration of ours handles.
    fn decode(&self, call: HookCall, _project: &Project) -> Option<Event> {
        Some(call.event_of_unknown_agent())
    }

    /// What the client prints, if anything.
    fn encode(&self, _event: &Event, _payload: &Value, _reply: Reply) -> Option<Vec<u8>> {
        None
    }
}
