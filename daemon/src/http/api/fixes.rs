//! The routes behind Memory's fixes.

use anyhow::Result;
use serde::Deserialize;
use ts_rs::TS;

use crate::app::reports::fixes::{self, BugView, RecordedFix};
use crate::http::call::Call;
use crate::http::input::{Id, Nothing};
use crate::http::paging::{Page, Window};
use crate::memory::buglog::{self, Bug, Revision};

/// Without a search, the latest first.
pub fn list(call: &Call, window: Window) -> Result<Page<BugView>> {
    let mut bugs = fixes::bugs(call.home(), call.project()?, window.query.as_deref())?.bugs;
    if window.query.is_none() {
        bugs.reverse();
    }
    Ok(window.cut(bugs))
}

/// Whether this worktree's log still holds the fix with this key, on whichever page.
pub fn is_saved(call: &Call, Id { id }: Id) -> Result<bool> {
    let log = fixes::in_this_worktree(call.project()?)?;
    Ok(log.bugs.iter().any(|bug| bug.key() == id))
}

/// The entries of the log that are passed over.
pub fn problems(call: &Call, _: Nothing) -> Result<Vec<String>> {
    Ok(fixes::in_this_worktree(call.project()?)?.problems)
}

#[derive(Deserialize, TS)]
#[ts(optional_fields)]
pub struct NewFix {
    error: String,
    fix: String,
    cause: Option<String>,
    files: Option<Vec<String>>,
    tags: Option<Vec<String>>,
}

pub fn add(call: &Call, new: NewFix) -> Result<RecordedFix> {
    let project = call.project()?;
    let typed = Bug {
        error_message: new.error,
        fix: new.fix,
        root_cause: new.cause.unwrap_or_default(),
        files: new.files.unwrap_or_default(),
        tags: new.tags.unwrap_or_default(),
        ..Bug::default()
    };
    change_log(call, || fixes::add(project, &project.root, typed))
}

#[derive(Deserialize, TS)]
#[ts(optional_fields)]
pub struct FixEdit {
    id: String,
    error: String,
    cause: String,
    fix: String,
    files: Option<Vec<String>>,
    tags: Option<Vec<String>>,
}

pub fn edit(call: &Call, edit: FixEdit) -> Result<()> {
    let project = call.project()?;
    let FixEdit {
        id,
        error,
        cause,
        fix,
        files,
        tags,
    } = edit;
    let revision = Revision {
        error,
        cause,
        fix,
        files,
        tags,
    };
    change_log(call, || fixes::revise(project, &id, revision))
}

pub fn remove(call: &Call, Id { id }: Id) -> Result<()> {
    let project = call.project()?;
    let elsewhere = fixes::only_elsewhere(call.home(), project, &id)?;
    if elsewhere.is_empty() {
        return change_log(call, || buglog::remove(project, &id)).map(drop);
    }
    for bug in &elsewhere {
        call.worktree()?.forget_fix(&call.app.services.store, bug)?;
    }
    Ok(())
}

/// The daemon looks before and after, and so knows the change for a person's and not a checkout's.
fn change_log<T>(call: &Call, change: impl FnOnce() -> Result<T>) -> Result<T> {
    take_in_log(call)?;
    let outcome = change()?;
    take_in_log(call)?;
    call.app.services.store.writer.commit()?;
    Ok(outcome)
}

fn take_in_log(call: &Call) -> Result<()> {
    let worktree = call.worktree()?;
    worktree.fixes(&call.app.services.store);
    worktree.chores.finish();
    Ok(())
}
