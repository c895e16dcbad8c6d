//! Where the agents keep their logs, and reading them whichever agent wrote them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use rusqlite::Connection;
use wolf_protocol::platform::real_path;

use super::agents::{AGENTS, agent_named};
use super::disk;
use super::log_reading::{Listener, Variables};
use super::logged_calls::LoggedStep;
use crate::error::OrWarn;
use crate::handover::Source;
use crate::ledger::CallPlace;
use crate::ledger::import::Log;
use crate::project::Project;
use crate::store::Store;
use crate::text::logfile::Lines;

/// A folder or database of one agent's logs.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct LogPlace {
    /// One on record may be that of an agent that only a later release knows.
    pub agent: String,
    pub path: PathBuf,
}

pub type Folders = BTreeSet<LogPlace>;

fn places(variables: Variables) -> Folders {
    let mut places = Folders::new();
    for agent in AGENTS {
        if let Some(path) = agent.log_place(variables) {
            let agent = agent.name().to_owned();
            places.insert(LogPlace { agent, path });
        }
    }
    places
}

fn usual_places() -> Folders {
    places(&|_| None)
}

/// Notes the places that a caller's variables point to.
pub fn remember(store: &Store, variable: impl Fn(&str) -> Option<String>) {
    for LogPlace { agent, path } in &places(&variable) - &usual_places() {
        store.writer.queue(move |db| {
            let row = (&agent, path.to_string_lossy());
            db.execute("INSERT OR IGNORE INTO log_folders VALUES (?, ?)", row)?;
            Ok(())
        });
    }
}

fn remembered(db: &Connection) -> rusqlite::Result<Folders> {
    let mut select = db.prepare("SELECT agent, path FROM log_folders")?;
    let rows = select.query_map([], |row| {
        Ok(LogPlace {
            agent: row.get("agent")?,
            path: row.get::<_, String>("path")?.into(),
        })
    })?;
    rows.collect()
}

/// Of the usual places, those that this process's variables point to, and those on record: the ones that exist.
pub fn folders(db: &Connection) -> Result<Folders> {
    Ok(folders_with(remembered(db)?))
}

/// The same without those on record, so that no database is opened.
pub fn folders_of_this_process() -> Folders {
    folders_with(Folders::new())
}

fn folders_with(mut candidates: Folders) -> Folders {
    candidates.extend(usual_places());
    candidates.extend(places(&|name| std::env::var(name).ok()));
    let mut existing = Folders::new();
    for LogPlace { agent, path } in candidates {
        let Some(known) = agent_named(&agent) else { continue };
        for path in known.with_related_places(path) {
            if let Some(path) = disk::if_present(real_path(&path), &path) {
                let agent = agent.clone();
                existing.insert(LogPlace { agent, path });
            }
        }
    }
    existing
}

/// One agent's unreadable logs do not hide another's sessions.
pub fn sessions(folders: &Folders, project: &Project) -> Vec<Source> {
    let mut sessions = Vec::new();
    for place in folders {
        let Some(agent) = agent_named(&place.agent) else {
            continue;
        };
        let failure = format!("the sessions in {} cannot be listed", place.path.display());
        sessions.extend(
            agent
                .sessions(&place.path, project)
                .or_warn(&failure)
                .unwrap_or_default(),
        );
    }
    sessions
}

/// Every file that may hold usage.
pub fn usage_logs(folders: &Folders) -> Vec<Log> {
    let mut logs = Vec::new();
    for place in folders {
        if let Some(agent) = agent_named(&place.agent) {
            logs.extend(agent.usage_logs(&place.path));
        }
    }
    logs
}

pub fn read(source: &Source, listener: Listener) -> Result<()> {
    match (agent_named(&source.agent), &source.file) {
        (Some(agent), Some(file)) => agent.read_session(file, &source.id, listener),
        _ => Ok(()),
    }
}

/// The tool and the main argument of a call, not masked. `None` once the log is gone.
pub fn description_of_call(agent: &str, place: &CallPlace) -> Option<String> {
    // A call stands just before its result, unless others were made along with it.
    let bytes_before_result = [16 << 10, 1 << 20];
    bytes_before_result
        .into_iter()
        .find_map(|bytes| description_within(agent, place, bytes))
}

fn description_within(agent: &str, place: &CallPlace, bytes_before_result: u64) -> Option<String> {
    let mut reader = agent_named(agent)?.call_reader()?;
    let log = Path::new(&place.log);
    let mut lines = disk::if_present(Lines::open(log, place.offset.saturating_sub(bytes_before_result)), log)?;
    let id = memchr::memmem::Finder::new(&place.call);
    while lines.offset <= place.offset {
        let line = disk::if_present(lines.next_line(), log)??;
        if id.find(line).is_none() {
            continue;
        }
        for step in reader.steps_in(line) {
            if let LoggedStep::Call(call) = step
                && call.id == place.call
            {
                return Some(call.description);
            }
        }
    }
    None
}
