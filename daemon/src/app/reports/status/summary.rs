//! One project's status in a line, for a list of all of them.

use std::collections::BTreeSet;
use std::path::PathBuf;

use anyhow::Result;
use jiff::{Timestamp, ToSpan, ZonedDateTime};
use serde::Serialize;
use wolf_protocol::Home;

use super::findings::Health;
use super::report::status;
use crate::app::reports::{DaemonInfo, days, projects, usage};
use crate::app::switch::Off;
use crate::error::OrWarn;
use crate::ledger;
use crate::ledger::prices::Prices;
use crate::ledger::query::{self, Totals};
use crate::project::Project;
use crate::project::standing::Standing;

#[derive(Serialize, ts_rs::TS)]
pub struct Summary {
    pub key: String,
    pub name: String,
    pub root: PathBuf,
    pub standing: Standing,
    pub agents: BTreeSet<String>,
    #[ts(as = "Option<String>")]
    pub last_at: Option<Timestamp>,
    pub health: Health,
    pub off: Vec<Off>,
    pub problems: Vec<String>,
    /// Of the whole repository, today and in the six days before. `None` if that is not known yet.
    pub recent: Option<Totals>,
}

pub fn summary(
    home: &Home,
    project: &Project,
    daemon: DaemonInfo,
    is_importing: bool,
    now: &ZonedDateTime,
) -> Result<Summary> {
    let status = status(home, project, daemon, now.timestamp())?;
    let is_known = |totals: &Totals| totals.requests > 0 || !is_importing;
    Ok(Summary {
        key: projects::key(&project.root),
        name: projects::name(&project.root),
        root: status.project,
        standing: status.standing,
        last_at: status.hooks.iter().map(|hook| hook.last_at).max(),
        agents: status.hooks.into_iter().map(|hook| hook.agent).collect(),
        health: status.health,
        off: status.off,
        problems: status.problems,
        recent: last_seven_days(home, project, now)
            .or_warn("the week's usage cannot be read")
            .filter(is_known),
    })
}

fn last_seven_days(home: &Home, project: &Project, now: &ZonedDateTime) -> Result<Totals> {
    let first_day = days::first_of_last(7.days(), now.date());
    let filter = days::dated(usage::of_project(project), Some(first_day), None, now.time_zone())?;
    query::totals(&ledger::snapshot(home)?, &Prices::load(home), &filter)
}
