//! One project's status in a line, for a list of all of them.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use serde::Serialize;
use wolf_protocol::Home;

use super::findings::Health;
use super::report::status;
use crate::app::reports::{DaemonInfo, projects, usage};
use crate::error::OrWarn;
use crate::ledger;
use crate::ledger::prices::Prices;
use crate::ledger::query::{self, Filter, Totals};
use crate::project::Project;

const WEEK: SignedDuration = SignedDuration::from_hours(7 * 24);

#[derive(Serialize, ts_rs::TS)]
pub struct Summary {
    pub key: String,
    pub name: String,
    pub root: PathBuf,
    pub agents: BTreeSet<String>,
    #[ts(as = "Option<String>")]
    pub last_at: Option<Timestamp>,
    pub health: Health,
    pub problems: Vec<String>,
    /// Of the whole repository, over seven days. `None` if the ledger cannot be read.
    pub recent: Option<Totals>,
}

pub fn summary(home: &Home, project: &Project, daemon: DaemonInfo, now: Timestamp) -> Result<Summary> {
    let status = status(home, project, daemon, now)?;
    Ok(Summary {
        key: projects::key(&project.root),
        name: projects::name(&project.root),
        root: status.project,
        last_at: status.hooks.iter().map(|hook| hook.last_at).max(),
        agents: status.hooks.into_iter().map(|hook| hook.agent).collect(),
        health: status.health,
        problems: status.problems,
        recent: usage_since(home, project, now - WEEK).or_warn("the week's usage cannot be read"),
    })
}

fn usage_since(home: &Home, project: &Project, since: Timestamp) -> Result<Totals> {
    let filter = Filter {
        since: Some(since),
        ..usage::of_project(project)
    };
    query::totals(&ledger::snapshot(home)?, &Prices::load(home), &filter)
}
