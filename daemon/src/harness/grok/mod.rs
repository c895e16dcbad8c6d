//! Grok, which runs the hooks that are registered for Claude Code, with its own tools and results.

mod host;
mod payload;
mod profile;
mod registration;
mod reply;
mod todos;
mod tools;
mod usage;

use std::path::{Path, PathBuf};

use serde_json::Value;

use super::event::{Event, Reply};
use super::hook_call::HookCall;
use super::interface::Harness;
use super::log_reading::Variables;
use super::managed::ManagedFile;
use super::profile::Profile;
use super::setup::{GlobalHooks, Setup};
use crate::ledger::import::Log;
use crate::project::Project;

pub struct Grok;

impl Harness for Grok {
    fn profile(&self) -> &'static Profile {
        &profile::PROFILE
    }

    fn recognises(&self, call: HookCall) -> bool {
        payload::recognises(call)
    }

    fn decode(&self, call: HookCall, project: &Project) -> Option<Event> {
        payload::decode(call, project)
    }

    /// It matters here, since Grok runs one handler twice where two files give it different matchers.
    fn stamps_its_payloads(&self) -> bool {
        true
    }

    fn encode(&self, event: &Event, payload: &Value, reply: Reply) -> Option<Vec<u8>> {
        reply::encode(event, payload, reply)
    }

    fn files(&self, setup: &Setup) -> Vec<ManagedFile> {
        registration::files(setup)
    }

    fn global_hooks(&self, client: &Path, variables: Variables) -> Option<GlobalHooks> {
        Some(registration::global_hooks(client, variables))
    }

    fn next_step(&self, _setup: &Setup) -> Option<String> {
        Some(registration::NEXT_STEP.to_owned())
    }

    fn log_place(&self, variables: Variables) -> Option<PathBuf> {
        Some(usage::place(variables))
    }

    fn usage_logs(&self, place: &Path) -> Vec<Log> {
        usage::logs(place)
    }
}
