//! Claude Code.

pub mod folders;
mod history;
pub mod hook_places;
mod host;
pub mod payload;
mod plugins;
pub mod profile;
pub mod registration;
mod reply;
pub mod sessions;
pub mod status_line;
mod tools;
pub mod usage;

use serde_json::Value;

use super::event::{Event, Reply};
use super::hook_call::HookCall;
use super::interface::Harness;
use crate::project::Project;

pub struct Claude;

impl Harness for Claude {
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
