//! Where each agent keeps its logs, and the sessions in them.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Result;
use rusqlite::Connection;

use super::log_reading::Listener;
use super::{claude, codex, grok, opencode};
use crate::handover::Source;
use crate::ledger::import::Log;
use crate::project::Project;
use crate::store::Store;

/// An agent's name, and a folder or database of its logs.
pub type Folders = BTreeSet<(String, PathBuf)>;

fn located(variable: impl Fn(&str) -> Option<String>) -> Folders {
    let all = [
        ("claude", claude::usage::place(&variable)),
        ("codex", codex::usage::place(&variable)),
        ("opencode", opencode::usage::place(&variable)),
        ("grok", grok::usage::place(&variable)),
    ];
    all.into_iter().map(|(agent, path)| (agent.to_owned(), path)).collect()
}

/// Notes the places that a caller's variables point to.
pub fn remember(store: &Store, variable: impl Fn(&str) -> Option<String>) {
    for (agent, path) in &located(variable) - &located(|_| None) {
        store.writer.queue(move |db| {
            db.execute(
                "INSERT OR IGNORE INTO log_folders VALUES (?, ?)",
                (&agent, path.to_string_lossy()),
            )
            .map(drop)
        });
    }
}

/// The usual places, those that this process's variables point to, and those on record.
pub fn folders(db: &Connection) -> Result<Folders> {
    let mut select = db.prepare("SELECT agent, path FROM log_folders")?;
    let recorded = select
        .query_map([], |row| Ok((row.get(0)?, row.get::<_, String>(1)?.into())))?
        .collect::<Result<Folders, _>>()?;
    let all = recorded
        .into_iter()
        .chain(located(|_| None))
        .chain(located(|name| std::env::var(name).ok()));
    Ok(all
        .filter_map(|(agent, path)| Some((agent, path.canonicalize().ok()?)))
        .collect())
}

pub fn sessions(folders: &Folders, project: &Project) -> Vec<Source> {
    let of = |(agent, path): &(String, PathBuf)| match agent.as_str() {
        "claude" => claude::sessions::list(path, project),
        "codex" => codex::sessions::list(path, project),
        "opencode" => opencode::sessions::list(path, project).unwrap_or_default(),
        _ => Vec::new(),
    };
    folders.iter().flat_map(of).collect()
}

/// Every file that may hold usage.
pub fn usage_logs(folders: &Folders) -> Vec<Log> {
    let of = |(agent, place): &(String, PathBuf)| match agent.as_str() {
        "claude" => claude::usage::logs(place),
        "codex" => codex::usage::logs(place),
        "grok" => grok::usage::logs(place),
        "opencode" => opencode::usage::logs(place),
        _ => Vec::new(),
    };
    folders.iter().flat_map(of).collect()
}

pub fn read(source: &Source, listener: Listener) -> Result<()> {
    match (source.agent.as_str(), &source.file) {
        ("claude", Some(file)) => claude::sessions::read(file, listener),
        ("codex", Some(file)) => codex::sessions::read(file, listener),
        ("opencode", Some(file)) => opencode::sessions::read(file, &source.id, listener),
        _ => Ok(()),
    }
}
