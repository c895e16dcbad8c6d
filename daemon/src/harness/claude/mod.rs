//! Claude Code.

mod auto_memory;
mod calls;
mod counts;
pub mod folders;
mod gauge;
mod history;
pub mod hook_places;
mod host;
mod openwolf;
pub mod payload;
mod plugins;
pub mod profile;
pub mod registration;
mod reply;
mod sessions;
mod status_line;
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
use super::logged_calls::CallReader;
use super::managed::ManagedFile;
use super::openwolf::OpenWolfFiles;
use super::profile::Profile;
use super::setup::{GlobalHooks, Registration, Setup};
use crate::handover::Source;
use crate::ledger::import::Log;
use crate::project::Project;

pub struct Claude;

impl Harness for Claude {
    fn profile(&self) -> &'static Profile {
        &profile::PROFILE
    }

    fn native_memory(&self, project: &Project) -> Option<PathBuf> {
        auto_memory::folder(project, &|name| std::env::var(name).ok())
    }

    fn recognises(&self, call: HookCall) -> bool {
        payload::recognises(call)
    }

    fn decode(&self, call: HookCall, project: &Project) -> Option<Event> {
        payload::decode(call, project)
    }

    fn encode(&self, event: &Event, payload: &Value, reply: Reply) -> Option<Vec<u8>> {
        reply::encode(event, payload, reply)
    }

    fn files(&self, setup: &Setup) -> Vec<ManagedFile> {
        registration::files(setup)
    }

    fn earlier_files(&self, root: &Path) -> Vec<ManagedFile> {
        status_line::in_any_file(root)
    }

    fn global_hooks(&self, client: &Path, variables: Variables) -> Option<GlobalHooks> {
        Some(registration::global_hooks(client, variables))
    }

    fn next_step(&self, setup: &Setup) -> Option<String> {
        status_line::is_taken(setup.root).then(|| status_line::how_to_compose(setup))
    }

    fn inspect(&self, project: &Project, problems: &mut Vec<String>) -> Vec<Registration> {
        registration::inspect(project, problems)
    }

    fn openwolf_files(&self, config: &Value) -> OpenWolfFiles {
        openwolf::files(config)
    }

    fn log_place(&self, variables: Variables) -> Option<PathBuf> {
        Some(usage::place(variables))
    }

    fn usage_logs(&self, place: &Path) -> Vec<Log> {
        usage::logs(place)
    }

    fn call_reader(&self) -> Option<Box<dyn CallReader>> {
        Some(Box::new(calls::Calls::default()))
    }

    fn sessions(&self, place: &Path, project: &Project) -> Result<Vec<Source>> {
        Ok(sessions::list(place, project))
    }

    fn read_session(&self, file: &Path, _id: &str, listener: Listener) -> Result<()> {
        sessions::read(file, listener)
    }
}
