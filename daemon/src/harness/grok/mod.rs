//! Grok, which runs the hooks that are registered for Claude Code, with its own tools and results.

mod host;
mod payload;
mod profile;
mod reply;
mod tools;
pub mod usage;

use serde_json::Value;

use super::event::{Event, Reply};
use super::hook_call::HookCall;
use super::interface::Harness;
use crate::project::Project;

pub struct Grok;

impl Harness for Grok {
    fn recognises(&self, call: HookCall) -> bool {
        payload::recognises(call)
    }

    fn decode(&self, call: HookCall, project: &Project) -> Option<Event> {
        payload::decode(call, project)
    }

    fn encode(&self, event: &Event, payload: &Value, reply: Reply) -> Option<Vec<u8>> {
        reply::encode(event, payload, reply)
    }
}
