//! Every worktree that the daemon has served.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use serde::Serialize;
use wolf_protocol::Home;
use wolf_protocol::project::find_root;

use super::DaemonInfo;
use crate::ledger::prices::Prices;
use crate::ledger::query::{self, Filter, Totals};
use crate::project::Project;
use crate::store::database::LEDGER;
use crate::{store, text};

const RECENT: SignedDuration = SignedDuration::from_hours(7 * 24);

pub struct Enrolled {
    pub root: PathBuf,
    pub project: String,
}

/// Names a worktree in a link, without giving its path away.
pub fn key(root: &Path) -> String {
    text::short_hash(root.as_os_str().as_encoded_bytes())
}

impl Enrolled {
    pub fn exists(&self) -> bool {
        find_root(&self.root) == Some(&self.root)
    }
}

/// Those that still exist.
pub fn enrolled(home: &Home) -> Result<Vec<Enrolled>> {
    Ok(recorded(home)?.into_iter().filter(Enrolled::exists).collect())
}

/// The most recently active first.
pub fn recorded(home: &Home) -> Result<Vec<Enrolled>> {
    let db = store::snapshot(home)?;
    let mut select = db.prepare(
        "SELECT root, project FROM worktrees
         ORDER BY (SELECT max(last_at) FROM hook_health WHERE project = worktrees.project) DESC, length(root)",
    )?;
    let rows = select.query_map([], |row| {
        Ok(Enrolled {
            root: row.get::<_, String>(0)?.into(),
            project: row.get(1)?,
        })
    })?;
    Ok(rows.collect::<Result<_, _>>()?)
}

pub fn name(root: &Path) -> String {
    root.file_name().unwrap_or_default().to_string_lossy().into_owned()
}

#[derive(Serialize, ts_rs::TS)]
pub struct Summary {
    pub key: String,
    pub name: String,
    pub root: PathBuf,
    pub agents: BTreeSet<String>,
    #[ts(as = "Option<String>")]
    pub last_at: Option<Timestamp>,
    pub problems: Vec<String>,
    /// Of the whole repository, over seven days. `None` if the ledger cannot be read.
    pub recent: Option<Totals>,
}

pub fn summary(home: &Home, project: &Project, daemon: DaemonInfo, now: Timestamp) -> Result<Summary> {
    let status = super::status::status(home, project, daemon, now)?;
    let filter = Filter {
        project: Some(project.id.clone()),
        since: Some(now - RECENT),
        ..Filter::default()
    };
    Ok(Summary {
        key: key(&project.root),
        name: name(&project.root),
        root: status.project,
        last_at: status.hooks.iter().map(|hook| hook.last_at).max(),
        agents: status.hooks.into_iter().map(|hook| hook.agent).collect(),
        problems: status.problems,
        recent: LEDGER
            .snapshot(home)
            .and_then(|db| query::totals(&db, &Prices::load(home), &filter))
            .ok(),
    })
}
