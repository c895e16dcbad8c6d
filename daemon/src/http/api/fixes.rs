//! The routes behind Memory's fixes.

use anyhow::Result;
use serde::Deserialize;
use ts_rs::TS;

use crate::app::reports::fixes::{self, BugView};
use crate::http::call::Call;
use crate::http::input::Id;
use crate::http::paging::{Page, Window};
use crate::memory::buglog;

/// Without a search, the latest first.
pub fn list(call: &Call, window: Window) -> Result<Page<BugView>> {
    let mut bugs = fixes::bugs(call.home(), call.project()?, window.query.as_deref())?.bugs;
    if window.query.is_none() {
        bugs.reverse();
    }
    Ok(window.cut(bugs))
}

#[derive(Deserialize, TS)]
pub struct FixEdit {
    id: String,
    error: String,
    cause: String,
    fix: String,
}

pub fn edit(call: &Call, edit: FixEdit) -> Result<()> {
    let project = call.project()?;
    change_log(call, || {
        buglog::update(project, &edit.id, &edit.error, &edit.cause, &edit.fix)
    })
}

pub fn remove(call: &Call, Id { id }: Id) -> Result<()> {
    let project = call.project()?;
    let elsewhere = fixes::only_elsewhere(call.home(), project, &id)?;
    if elsewhere.is_empty() {
        return change_log(call, || buglog::remove(project, &id));
    }
    for bug in &elsewhere {
        call.worktree()?.forget_fix(&call.app.services.store, bug)?;
    }
    Ok(())
}

/// The daemon looks before and after, and so knows the change for a person's and not a checkout's.
fn change_log<T>(call: &Call, change: impl FnOnce() -> Result<T>) -> Result<()> {
    take_in_log(call)?;
    change()?;
    take_in_log(call)?;
    call.app.services.store.writer.commit()
}

fn take_in_log(call: &Call) -> Result<()> {
    let worktree = call.worktree()?;
    worktree.fixes(&call.app.services.store);
    worktree.chores.finish();
    Ok(())
}
