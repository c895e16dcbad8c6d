//! The routes behind Projects and Overview.

use anyhow::Result;
use jiff::Timestamp;
use serde::Deserialize;
use ts_rs::TS;

use super::usage;
use crate::app::Worktree;
use crate::app::reports::DaemonInfo;
use crate::app::reports::activity::{self, Activity};
use crate::app::reports::status::{self, Status, Summary};
use crate::error::OrWarn;
use crate::http::call::Call;
use crate::http::input::Nothing;
use crate::http::paging::{Page, Window};
use crate::http::sorting::{Column, Key, Order, Sortable};
use crate::ledger::import;

#[derive(Deserialize, TS)]
#[ts(optional_fields)]
pub struct ProjectsPage {
    page: Option<u16>,
    sort: Option<String>,
    order: Option<Order>,
    /// The browser's, because the daemon's environment has none.
    zone: Option<String>,
}

impl Sortable for Summary {
    const COLUMNS: &'static [Column<Self>] = &[
        ("name", |one| Some(Key::text(&one.name))),
        ("problems", |one| Some(Key::Number(one.problems.len() as f64))),
        ("last", |one| one.last_at.map(Key::Time)),
        ("cost", |one| one.recent.as_ref()?.cost_usd.map(Key::Number)),
    ];
}

pub fn projects(call: &Call, wanted: ProjectsPage) -> Result<Page<Summary>> {
    let home = call.home();
    usage::catch_up(home);
    let is_importing = import::is_under_way(home);
    let now = usage::now_in(wanted.zone.as_deref());
    let mut summaries = Vec::new();
    for worktree in call.visible_projects()?.iter().filter_map(|known| call.open(known)) {
        let daemon = daemon(call, &worktree);
        summaries.push(status::summary(home, &worktree.project, daemon, is_importing, &now)?);
    }
    let window = Window {
        query: None,
        page: wanted.page,
        sort: wanted.sort,
        order: wanted.order,
    };
    window.sort_and_cut(summaries)
}

pub fn activity(call: &Call, _: Nothing) -> Result<Activity> {
    call.app
        .services
        .store
        .writer
        .commit()
        .or_warn("the activity may be behind");
    activity::activity(call.home(), call.project()?)
}

pub fn status(call: &Call, _: Nothing) -> Result<Status> {
    let worktree = call.worktree()?;
    // Only its log shows a session that sends no event.
    usage::catch_up(call.home());
    status::status(call.home(), &worktree.project, daemon(call, worktree), Timestamp::now())
}

fn daemon(call: &Call, worktree: &Worktree) -> DaemonInfo {
    let mut problems = call.app.services.problems();
    problems.extend(worktree.problems());
    DaemonInfo::own(problems)
}
