//! OpenCode, which has no hooks of its own. A plugin of ours calls the client.

mod host;
mod payload;
mod profile;
pub mod registration;
mod reply;
pub mod sessions;
mod tools;
pub mod usage;

use serde_json::Value;

use super::event::{Event, Reply};
use super::hook_call::HookCall;
use super::interface::Harness;
use crate::project::Project;

pub struct OpenCode;

impl Harness for OpenCode {
    fn recognises(&self, call: HookCall) -> bool {
        call.argument() == profile::NAME
    }

    fn decode(&self, call: HookCall, project: &Project) -> Option<Event> {
        Some(payload::decode(call, project))
    }

    fn encode(&self, _event: &Event, payload: &Value, reply: Reply) -> Option<Vec<u8>> {
        reply::encode(payload, reply)
    }
}
