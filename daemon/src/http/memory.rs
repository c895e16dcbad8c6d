//! The routes behind Memory.

use anyhow::{Result, anyhow};
use axum::http::StatusCode;
use jiff::Timestamp;
use serde::Deserialize;
use ts_rs::TS;

use super::call::{Call, Id, Page, Refusal, Window};
use crate::app::reports::fixes::{self, BugView};
use crate::app::reports::journal::{self, Block};
use crate::app::reports::rules::{self, RuleView};
use crate::memory::cerebrum::{self, Section};
use crate::memory::review::Review;
use crate::memory::{archive, buglog};

pub fn rules(call: &Call, window: Window) -> Result<Page<RuleView>> {
    let mut rules = rules::all(call.home(), call.project()?)?;
    rules.sort_by_key(|rule| rule.entry.section as usize);
    Ok(window.of(rules))
}

#[derive(Deserialize, TS)]
pub struct NewRule {
    section: Section,
    text: String,
}

pub fn add_rule(call: &Call, new: NewRule) -> Result<()> {
    rules::add(call.project()?, new.section, &new.text).map(drop)
}

#[derive(Deserialize, TS)]
pub struct RuleEdit {
    id: String,
    text: String,
}

pub fn edit_rule(call: &Call, edit: RuleEdit) -> Result<()> {
    rules::replace(call.project()?, &edit.id, &edit.text).map(drop)
}

pub fn remove_rule(call: &Call, Id { id }: Id) -> Result<()> {
    cerebrum::remove(call.project()?, &id).map(drop)
}

fn review(call: &Call) -> Result<Review> {
    if !call.access.may_review {
        let advice = "This link cannot approve or revoke. Run `wolfctl dashboard` in your own terminal.";
        return Err(anyhow!(Refusal(StatusCode::FORBIDDEN, advice.to_owned())));
    }
    Ok(rules::review(call.home(), call.project()?))
}

#[derive(Deserialize, TS)]
pub struct Approval {
    id: String,
    blocks: bool,
}

pub fn approve_rule(call: &Call, Approval { id, blocks }: Approval) -> Result<()> {
    let (review, rule) = (review(call)?, rules::one(call.home(), call.project()?, &id)?);
    blocks.then(|| rule.ensure_can_block()).transpose()?;
    review.approve(&rule.entry, blocks, "the dashboard", Timestamp::now())
}

pub fn revoke_rule(call: &Call, Id { id }: Id) -> Result<()> {
    review(call)?.revoke(&id).map(drop)
}

/// Without a search, the latest first.
pub fn fixes(call: &Call, window: Window) -> Result<Page<BugView>> {
    let mut bugs = fixes::bugs(call.home(), call.project()?, window.query.as_deref())?.bugs;
    if window.query.is_none() {
        bugs.reverse();
    }
    Ok(window.of(bugs))
}

#[derive(Deserialize, TS)]
pub struct FixEdit {
    id: String,
    error: String,
    cause: String,
    fix: String,
}

/// The daemon looks before and after, and so knows the change for a person's and not a checkout's.
fn change_fixes<T>(call: &Call, change: impl FnOnce() -> Result<T>) -> Result<()> {
    let worktree = call.worktree()?;
    let look = || {
        worktree.fixes(&call.engine);
        call.engine.chores.finish();
    };
    look();
    change()?;
    look();
    call.engine.store.writer.commit()
}

pub fn edit_fix(call: &Call, edit: FixEdit) -> Result<()> {
    change_fixes(call, || {
        buglog::update(call.project()?, &edit.id, &edit.error, &edit.cause, &edit.fix)
    })
}

pub fn remove_fix(call: &Call, Id { id }: Id) -> Result<()> {
    change_fixes(call, || buglog::remove(call.project()?, &id))
}

pub fn journal(call: &Call, window: Window) -> Result<Page<Block>> {
    Ok(window.of(journal::blocks(call.project()?, window.reach())?))
}

pub fn restore_block(call: &Call, Id { id }: Id) -> Result<()> {
    archive::restore(call.project()?, &id).map(drop)
}
