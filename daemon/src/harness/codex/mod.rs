//! Codex.

mod payload;
mod profile;
pub mod registration;
mod reply;
mod rollout;
pub mod sessions;
pub mod usage;

use serde_json::Value;

use super::event::{Event, Reply};
use super::hook_call::HookCall;
use super::interface::Harness;
use crate::project::Project;

pub struct Codex;

impl Harness for Codex {
    fn recognises(&self, call: HookCall) -> bool {
        call.argument() == profile::NAME
    }

    fn decode(&self, call: HookCall, _project: &Project) -> Option<Event> {
        Some(payload::decode(call))
    }

    fn encode(&self, event: &Event, _payload: &Value, reply: Reply) -> Option<Vec<u8>> {
        reply::encode(event, reply)
    }
}
