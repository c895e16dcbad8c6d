//! Where each agent keeps its logs, and the sessions in them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use rusqlite::Connection;
use serde_json::Value;
use wolf_protocol::project::find_root;

use super::{claude, codex, grok, opencode};
use crate::handover::{Said, Source};
use crate::ledger::import::Log;
use crate::project::watched::Stamp;
use crate::project::{Project, user_home};
use crate::store::Store;
use crate::text::json::{items, string};
use crate::text::logfile::files_under;

/// An agent's name, and a folder or database of its logs.
pub type Folders = BTreeSet<(String, PathBuf)>;
/// It gets each thing's time, and the thing.
pub type Listener<'a> = &'a mut dyn FnMut(&str, Said);

fn located(variable: impl Fn(&str) -> Option<String>) -> Folders {
    let folder = |name: &str, usual: &str| {
        variable(name)
            .map(PathBuf::from)
            .filter(|path| path.is_absolute())
            .unwrap_or_else(|| user_home().join(usual))
    };
    let opencode = folder("XDG_DATA_HOME", ".local/share")
        .join("opencode")
        .join(variable("OPENCODE_DB").as_deref().unwrap_or("opencode.db"));
    let all = [
        ("claude", folder("CLAUDE_CONFIG_DIR", ".claude").join("projects")),
        ("codex", folder("CODEX_HOME", ".codex")),
        ("opencode", opencode),
        ("grok", folder("GROK_HOME", ".grok").join("sessions")),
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
        "claude" => claude::transcript::sessions(path, project),
        "codex" => codex::rollout::sessions(path, project),
        "opencode" => opencode::database::sessions(path, project).unwrap_or_default(),
        _ => Vec::new(),
    };
    folders.iter().flat_map(of).collect()
}

/// Every file that may hold usage.
pub fn usage_logs(folders: &Folders) -> Vec<Log> {
    let mut logs = Vec::new();
    for (agent, place) in folders {
        let mut add = |path: PathBuf, read| logs.extend(Stamp::of(&path).map(|stamp| Log { path, stamp, read }));
        match agent.as_str() {
            "claude" => files_under(place)
                .filter(|file| claude::usage::is_log(file))
                .for_each(|file| add(file, claude::usage::read)),
            "codex" => codex::rollout::files(place).for_each(|file| add(file, codex::usage::read)),
            "grok" => {
                let entries = |folder: &Path| {
                    std::fs::read_dir(folder)
                        .into_iter()
                        .flatten()
                        .flatten()
                        .map(|entry| entry.path())
                };
                let sessions = entries(place).flat_map(|folder| entries(&folder));
                sessions.for_each(|session| add(session.join("usage.json"), grok::usage::read));
            }
            "opencode" => {
                // Until a checkpoint, a commit changes only the write-ahead log.
                let wal = PathBuf::from(format!("{}-wal", place.display()));
                let stamp = Stamp::of(place)
                    .into_iter()
                    .chain(Stamp::of(&wal).filter(|wal| wal.size > 0))
                    .max_by_key(|stamp| stamp.changed_nanos);
                logs.extend(stamp.map(|stamp| Log {
                    path: place.clone(),
                    stamp,
                    read: opencode::usage::read,
                }));
            }
            _ => {}
        }
    }
    logs
}

/// An estimate of those of the texts that are our notes, if any is.
pub(super) fn note_tokens<'a>(texts: impl Iterator<Item = &'a str>) -> Option<i64> {
    texts
        .filter(|text| text.starts_with("wolfd: "))
        .map(crate::text::tokens)
        .reduce(|sum, tokens| sum + tokens)
}

pub fn read(source: &Source, listener: Listener) -> Result<()> {
    match (source.agent.as_str(), &source.file) {
        ("claude", Some(file)) => Ok(claude::transcript::read(file, listener)?),
        ("codex", Some(file)) => Ok(codex::rollout::read(file, listener)?),
        ("opencode", Some(file)) => opencode::database::read(file, &source.id, listener),
        _ => Ok(()),
    }
}

pub(super) fn is_in(cwd: &str, project: &Project) -> bool {
    find_root(Path::new(cwd))
        .and_then(|root| root.canonicalize().ok())
        .is_some_and(|root| root == project.root)
}

/// `None` unless the session ran in this worktree.
pub(super) fn source(agent: &str, id: &str, file: &Path, cwd: &str, project: &Project) -> Option<Source> {
    let updated_at = file.metadata().ok()?.modified().ok()?.try_into().ok()?;
    is_in(cwd, project).then(|| Source {
        agent: agent.to_owned(),
        id: id.to_owned(),
        updated_at,
        file: Some(file.to_owned()),
    })
}

/// A tool's name, with the argument that says most about the call.
pub(super) fn call(name: &str, input: &Value) -> String {
    let argument = ["command", "file_path", "filePath", "pattern", "query", "description"]
        .iter()
        .find_map(|key| input[key].as_str());
    format!("{name} {}", argument.unwrap_or_default())
}

/// A string, or the texts of a list of blocks.
pub(super) fn text_of(content: &Value) -> String {
    items(content)
        .map(|block| string(&block["text"]))
        .chain(content.as_str())
        .collect::<Vec<_>>()
        .join("\n")
}

/// Finds a JSON string that ends with one of `words`. With the opening quote too, the search would stop at every quote.
pub(super) fn markers(words: &[&str]) -> regex::bytes::Regex {
    let endings: Vec<String> = words.iter().map(|word| format!("{}\"", regex::escape(word))).collect();
    regex::bytes::Regex::new(&endings.join("|")).expect("the words are escaped")
}
