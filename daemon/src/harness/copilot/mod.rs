//! GitHub Copilot CLI. It has hooks of its own, and also runs those in a project's settings for Claude Code.

mod events;
mod grouped;
mod host;
mod payload;
mod profile;
mod registration;
mod reply;
mod sessions;
mod todos;
mod tools;
mod usage;

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::Value;

use super::event::{Event, Reply};
use super::hook_call::HookCall;
use super::interface::Harness;
use super::log_reading::{Listener, Variables};
use super::managed::ManagedFile;
use super::profile::Profile;
use super::setup::{GlobalHooks, Registration, Setup};
use crate::handover::Source;
use crate::ledger::import::Log;
use crate::project::Project;

pub struct Copilot;

impl Harness for Copilot {
    fn profile(&self) -> &'static Profile {
        &profile::PROFILE
    }

    fn recognises(&self, call: HookCall) -> bool {
        payload::recognises(call)
    }

    fn decode(&self, call: HookCall, project: &Project) -> Option<Event> {
        payload::decode(call, project)
    }

    fn key_that_hooks_change(&self) -> Option<&'static str> {
        Some("tool_result")
    }

    fn encode(&self, _event: &Event, payload: &Value, reply: Reply) -> Option<Vec<u8>> {
        reply::encode(payload, reply)
    }

    fn files(&self, setup: &Setup) -> Vec<ManagedFile> {
        registration::files(setup)
    }

    fn global_hooks(&self, client: &Path, variables: Variables) -> Option<GlobalHooks> {
        Some(registration::global_hooks(client, variables))
    }

    fn next_step(&self, _setup: &Setup) -> Option<String> {
        Some(registration::ADVICE.to_owned())
    }

    fn inspect(&self, project: &Project, problems: &mut Vec<String>) -> Vec<Registration> {
        Vec::from_iter(registration::inspect(project, problems))
    }

    fn log_place(&self, variables: Variables) -> Option<PathBuf> {
        Some(events::place(variables))
    }

    fn usage_logs(&self, place: &Path) -> Vec<Log> {
        usage::logs(place)
    }

    fn sessions(&self, place: &Path, project: &Project) -> Result<Vec<Source>> {
        Ok(sessions::list(place, project))
    }

    fn read_session(&self, file: &Path, _id: &str, listener: Listener) -> Result<()> {
        sessions::read(file, listener)
    }
}
