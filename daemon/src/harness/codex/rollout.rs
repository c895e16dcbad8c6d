//! Codex's rollouts: where they are, and the shape of their rows.

use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use crate::harness::content::Content;
use crate::harness::lenient::Maybe;
use crate::text::logfile;

/// `P` is the part of the payload that a reader has a use for.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Row<'a, P: Default> {
    #[serde(rename = "type")]
    pub kind: &'a str,
    pub timestamp: &'a str,
    pub payload: P,
}

/// The payload of a rollout's first row.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct SessionMeta<'a> {
    pub id: Maybe<&'a str>,
    pub session_id: Maybe<&'a str>,
    pub forked_from_id: Maybe<&'a str>,
    pub cwd: &'a str,
    pub cli_version: &'a str,
    /// An object for a subagent, and a word for a session that a person started.
    pub source: Maybe<Spawned<'a>>,
    /// Only in the versions that write a record of usage for each response.
    pub history_base: Maybe<IndexMap<&'a str, IgnoredAny>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Spawned<'a> {
    #[serde(borrow)]
    subagent: Subagent<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Subagent<'a> {
    #[serde(borrow)]
    thread_spawn: ThreadSpawn<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ThreadSpawn<'a> {
    #[serde(borrow)]
    parent_thread_id: Maybe<&'a str>,
}

/// The payload of an `event_msg` row. Older versions have a message where newer ones have an item.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct EventMessage<'a> {
    #[serde(rename = "type")]
    pub kind: &'a str,
    pub message: &'a str,
    pub item: Item<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Item<'a> {
    #[serde(rename = "type")]
    pub kind: Maybe<&'a str>,
    pub id: &'a str,
    pub content: Content<'a>,
    /// The shell, its flags, and last the command.
    pub command: Vec<&'a str>,
    pub exit_code: Value,
    pub aggregated_output: &'a str,
    /// By path.
    pub changes: IndexMap<&'a str, IgnoredAny>,
}

impl<'a> SessionMeta<'a> {
    pub fn parent_thread(&self) -> Option<&'a str> {
        self.source.as_ref()?.subagent.thread_spawn.parent_thread_id.get()
    }
}

pub fn files(home: &Path) -> impl Iterator<Item = PathBuf> + use<> {
    let current = logfile::files_under(&home.join("sessions"));
    let archived = logfile::files_under(&home.join("archived_sessions"));
    current
        .chain(archived)
        .filter(|file| file.to_string_lossy().trim_end_matches(".zst").ends_with(".jsonl"))
}
