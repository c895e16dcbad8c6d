//! One project's status in a line, for a list of all of them.

use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

use anyhow::Result;
use jiff::{Timestamp, ToSpan, ZonedDateTime};
use serde::Serialize;
use wolf_protocol::Home;

use super::findings::Health;
use super::report::status;
use crate::app::reports::{DaemonInfo, days, projects, usage};
use crate::app::switch::Off;
use crate::error::OrWarn;
use crate::ledger::query::Totals;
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
    /// False where a setting silences the project.
    pub enabled: bool,
    pub off: Vec<Off>,
    pub problems: Vec<String>,
    /// Of this worktree, today and in the six days before. `None` if that is not known yet.
    pub recent: Option<Totals>,
    /// The same, of the repository's worktrees that are in no list, such as removed ones. Only one summary of a
    /// repository has it, so that all of them add up to the repository's usage.
    pub recent_unlisted: Option<Totals>,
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
        enabled: status.enabled,
        off: status.off,
        problems: status.problems,
        recent: last_seven_days(home, project, now, |root| root == project.root)
            .or_warn("the week's usage cannot be read")
            .filter(is_known),
        recent_unlisted: in_unlisted_worktrees(home, project, now)
            .or_warn("the week's usage in other worktrees cannot be read")
            .flatten(),
    })
}

fn last_seven_days(
    home: &Home,
    project: &Project,
    now: &ZonedDateTime,
    is_counted: impl Fn(&Path) -> bool,
) -> Result<Totals> {
    let first_day = days::first_of_last(7.days(), now.date());
    let filter = days::dated(usage::of_project(project), Some(first_day), None, now.time_zone())?;
    usage::in_worktrees(home, &filter, is_counted)
}

/// It goes to the listed worktree with the shortest path, which is usually the main one.
fn in_unlisted_worktrees(home: &Home, project: &Project, now: &ZonedDateTime) -> Result<Option<Totals>> {
    let mut listed = projects::recorded(home)?;
    listed.retain(|known| known.project == project.id && known.exists());
    let roots = listed.iter().map(|known| &known.root);
    if roots.min_by_key(|root| (root.as_os_str().len(), *root)) != Some(&project.root) {
        return Ok(None);
    }
    let totals = last_seven_days(home, project, now, |root| listed.iter().all(|known| known.root != root))?;
    Ok((totals.requests > 0).then_some(totals))
}
