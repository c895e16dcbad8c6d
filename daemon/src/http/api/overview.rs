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
use crate::ledger::import;

#[derive(Deserialize, TS)]
#[ts(optional_fields)]
pub struct ProjectsPage {
    page: Option<u16>,
    /// The browser's, because the daemon's environment has none.
    zone: Option<String>,
}

pub fn projects(call: &Call, ProjectsPage { page, zone }: ProjectsPage) -> Result<Page<Summary>> {
    usage::catch_up(call.home());
    let is_importing = import::is_under_way(call.home());
    let now = usage::now_in(zone.as_deref());
    let page = Window {
        page,
        ..Window::default()
    }
    .cut(call.visible_projects()?);
    let mut summaries = Vec::new();
    for worktree in page.items.iter().filter_map(|known| call.open(known)) {
        let daemon = daemon(call, &worktree);
        summaries.push(status::summary(
            call.home(),
            &worktree.project,
            daemon,
            is_importing,
            &now,
        )?);
    }
    Ok(Page {
        items: summaries,
        has_more: page.has_more,
    })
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
