//! OpenCode, which has no hooks of its own. A plugin of ours calls the client.

mod host;
mod openwolf;
mod payload;
mod profile;
mod registration;
mod reply;
mod sessions;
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
use super::openwolf::OpenWolfFiles;
use super::profile::Profile;
use super::setup::{GlobalHooks, Registration, Setup};
use crate::handover::Source;
use crate::ledger::import::Log;
use crate::project::Project;

pub struct OpenCode;

impl Harness for OpenCode {
    fn profile(&self) -> &'static Profile {
        &profile::PROFILE
    }

    fn recognises(&self, call: HookCall) -> bool {
        call.argument() == profile::NAME
    }

    fn decode(&self, call: HookCall, project: &Project) -> Option<Event> {
        Some(payload::decode(call, project))
    }

    /// Plugins run in turn, and each gets the result as the one before left it.
    fn key_that_hooks_change(&self) -> Option<&'static str> {
        Some("output")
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
        Some(registration::FIRST_START.to_owned())
    }

    fn inspect(&self, project: &Project, _problems: &mut Vec<String>) -> Vec<Registration> {
        Vec::from_iter(registration::inspect(project))
    }

    fn openwolf_files(&self, _config: &Value) -> OpenWolfFiles {
        openwolf::files()
    }

    fn log_place(&self, variables: Variables) -> Option<PathBuf> {
        Some(usage::place(variables))
    }

    fn with_related_places(&self, place: PathBuf) -> Vec<PathBuf> {
        usage::with_other_channels(place)
    }

    fn usage_logs(&self, place: &Path) -> Vec<Log> {
        usage::logs(place)
    }

    fn sessions(&self, place: &Path, project: &Project) -> Result<Vec<Source>> {
        sessions::list(place, project)
    }

    fn read_session(&self, file: &Path, id: &str, listener: Listener) -> Result<()> {
        sessions::read(file, id, listener)
    }
}
