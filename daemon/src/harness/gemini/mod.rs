//! Gemini CLI.

mod chats;
mod host;
mod openwolf;
mod payload;
mod profile;
mod registration;
mod reply;
mod sessions;
mod settings;
mod stand_ins;
mod subagents;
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

pub struct Gemini;

impl Harness for Gemini {
    fn profile(&self) -> &'static Profile {
        &profile::PROFILE
    }

    fn recognises(&self, call: HookCall) -> bool {
        payload::recognises(call)
    }

    fn decode(&self, call: HookCall, _project: &Project) -> Option<Event> {
        payload::decode(call)
    }

    /// Where hooks are set to run in sequence, each gets the prompt with the notes of those before it.
    fn key_that_hooks_change(&self) -> Option<&'static str> {
        Some("prompt")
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

    fn was_set_up_without_hooks(&self, root: &Path) -> bool {
        registration::has_only_the_block(root)
    }

    fn next_step(&self, _setup: &Setup) -> Option<String> {
        Some(registration::ADVICE.to_owned())
    }

    fn inspect(&self, project: &Project, problems: &mut Vec<String>) -> Vec<Registration> {
        Vec::from_iter(registration::inspect(project, problems))
    }

    fn openwolf_files(&self, _config: &Value) -> OpenWolfFiles {
        openwolf::files()
    }

    fn log_place(&self, variables: Variables) -> Option<PathBuf> {
        Some(chats::place(variables))
    }

    fn with_related_places(&self, place: PathBuf) -> Vec<PathBuf> {
        chats::with_the_sandboxes_place(place)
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
