//! The routes behind Memory's rules.

use anyhow::Result;
use jiff::Timestamp;
use serde::Deserialize;
use ts_rs::TS;

use crate::app::reports::rules::{self, RuleView};
use crate::http::call::Call;
use crate::http::input::Id;
use crate::http::paging::{Page, Window};
use crate::http::refusal::Refusal;
use crate::memory::cerebrum::{self, Section};
use crate::memory::review::Review;

pub fn list(call: &Call, window: Window) -> Result<Page<RuleView>> {
    let mut rules = rules::all(call.home(), call.project()?)?;
    rules.sort_by_key(|rule| rule.entry.section as usize);
    Ok(window.cut(rules))
}

#[derive(Deserialize, TS)]
pub struct NewRule {
    section: Section,
    text: String,
}

pub fn add(call: &Call, new: NewRule) -> Result<()> {
    rules::add(call.project()?, new.section, &new.text)?;
    Ok(())
}

#[derive(Deserialize, TS)]
pub struct RuleEdit {
    id: String,
    text: String,
}

pub fn edit(call: &Call, edit: RuleEdit) -> Result<()> {
    rules::replace(call.project()?, &edit.id, &edit.text)?;
    Ok(())
}

pub fn remove(call: &Call, Id { id }: Id) -> Result<()> {
    cerebrum::remove(call.project()?, &id)?;
    Ok(())
}

#[derive(Deserialize, TS)]
pub struct Approval {
    id: String,
    blocks: bool,
}

pub fn approve(call: &Call, Approval { id, blocks }: Approval) -> Result<()> {
    let review = review(call)?;
    let rule = rules::one(call.home(), call.project()?, &id)?;
    if blocks {
        rule.ensure_can_block()?;
    }
    review.approve(&rule.entry, blocks, "the dashboard", Timestamp::now())
}

pub fn revoke(call: &Call, Id { id }: Id) -> Result<()> {
    review(call)?.revoke(&id)?;
    Ok(())
}

fn review(call: &Call) -> Result<Review> {
    if !call.access.may_review {
        let advice = "This link cannot approve or revoke. Run `wolfctl dashboard` in your own terminal.";
        return Err(Refusal::forbidden(advice).into());
    }
    Ok(rules::review(call.home(), call.project()?))
}
