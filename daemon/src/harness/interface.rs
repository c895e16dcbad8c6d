//! All that wolfd needs of an agent. Each agent's folder implements it once.

use std::path::{Path, PathBuf};

use anyhow::Result;
use serde_json::Value;

use super::event::{Event, Reply};
use super::hook_call::HookCall;
use super::log_reading::{Listener, Variables};
use super::logged_calls::CallReader;
use super::managed::ManagedFile;
use super::openwolf::OpenWolfFiles;
use super::profile::Profile;
use super::setup::{GlobalHooks, Registration, Setup};
use crate::handover::Source;
use crate::ledger::import::Log;
use crate::project::Project;

pub type Agent = &'static dyn Harness;

/// An agent keeps the default for whatever it does not have.
pub trait Harness: Sync {
    // Abilities

    fn profile(&self) -> &'static Profile;

    /// In flags, in reports and in stored rows.
    fn name(&self) -> &'static str {
        self.profile().abilities.name
    }

    /// The folder of the agent's own memory for a project, by this process's environment.
    fn native_memory(&self, _project: &Project) -> Option<PathBuf> {
        None
    }

    // Payloads and replies

    /// Whether this agent made the call.
    fn recognises(&self, _call: HookCall) -> bool {
        false
    }

    /// `None` for a call that another registration of ours handles.
    fn decode(&self, call: HookCall, _project: &Project) -> Option<Event> {
        Some(call.event_of_unknown_agent())
    }

    /// A top-level key in whose value two registrations' payloads for one event may differ.
    fn key_that_hooks_change(&self) -> Option<&'static str> {
        None
    }

    /// Whether no two of its events have the same payload.
    fn stamps_its_payloads(&self) -> bool {
        false
    }

    /// What the client prints, if anything.
    fn encode(&self, _event: &Event, _payload: &Value, _reply: Reply) -> Option<Vec<u8>> {
        None
    }

    // Registration

    /// What `init` writes: hooks, skills and context files.
    fn files(&self, setup: &Setup) -> Vec<ManagedFile>;

    /// What `init --global` writes, where these variables are set.
    fn global_hooks(&self, _client: &Path, _variables: Variables) -> Option<GlobalHooks> {
        None
    }

    /// What an earlier `init` may have written, although [`Self::files`] would not write it now.
    fn earlier_files(&self, _root: &Path) -> Vec<ManagedFile> {
        Vec::new()
    }

    /// Whether a release that had no hooks for it set it up here. `init` and `update` then add them.
    fn was_set_up_without_hooks(&self, _root: &Path) -> bool {
        false
    }

    /// What a person has yet to do after `init`.
    fn next_step(&self, _setup: &Setup) -> Option<String> {
        None
    }

    /// Its hook registrations in a project. What is wrong with them is added to `problems`.
    fn inspect(&self, _project: &Project, _problems: &mut Vec<String>) -> Vec<Registration> {
        Vec::new()
    }

    /// `config` is the `openwolf` object of the project's `config.json`.
    fn openwolf_files(&self, _config: &Value) -> OpenWolfFiles {
        OpenWolfFiles::default()
    }

    // Logs

    /// The folder or database of its logs, where these variables are set.
    fn log_place(&self, _variables: Variables) -> Option<PathBuf> {
        None
    }

    /// That place, and any beside it that the agent uses as well. They need not exist.
    fn with_related_places(&self, place: PathBuf) -> Vec<PathBuf> {
        vec![place]
    }

    /// Every file there that may hold usage, each with its reader.
    fn usage_logs(&self, _place: &Path) -> Vec<Log> {
        Vec::new()
    }

    /// For one of those files, if they hold the results of tools.
    fn call_reader(&self) -> Option<Box<dyn CallReader>> {
        None
    }

    /// The sessions there that ran in this worktree.
    fn sessions(&self, _place: &Path, _project: &Project) -> Result<Vec<Source>> {
        Ok(Vec::new())
    }

    /// Tells what was said in one of them, in order.
    fn read_session(&self, _file: &Path, _id: &str, _listener: Listener) -> Result<()> {
        Ok(())
    }
}
