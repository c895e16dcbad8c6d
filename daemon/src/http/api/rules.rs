//! The routes behind Memory's rules.

use anyhow::Result;
use serde::{Deserialize, Serialize};
use ts_rs::TS;

use crate::app::reports::rule_reach;
use crate::app::reports::rules::{self, RuleView};
use crate::http::call::Call;
use crate::http::input::Id;
use crate::http::paging::{Page, Window};
use crate::memory::cerebrum::{self, Section, Written};

/// With a search, those that hold each of its words, in any letter case.
pub fn list(call: &Call, window: Window) -> Result<Page<RuleView>> {
    let mut rules = rules::all(call.home(), call.project()?)?;
    let search = window.query_or_empty().to_lowercase();
    rules.retain(|rule| {
        let text = rule.entry.text.to_lowercase();
        search.split_whitespace().all(|word| text.contains(word))
    });
    rules.sort_by_key(|rule| rule.entry.section as usize);
    Ok(window.cut(rules))
}

/// Whether the file still holds the entry with this key, on whichever page.
pub fn is_saved(call: &Call, Id { id }: Id) -> Result<bool> {
    let rules = rules::all(call.home(), call.project()?)?;
    Ok(rules.iter().any(|rule| rule.entry.key == id))
}

#[derive(Deserialize, TS)]
pub struct NewRule {
    section: Section,
    text: String,
}

#[derive(Serialize, TS)]
pub struct AddedRule {
    /// False if it was there already, and nothing has changed.
    is_new: bool,
    line: usize,
    warnings: Vec<String>,
}

pub fn add(call: &Call, new: NewRule) -> Result<AddedRule> {
    let (home, project) = (call.home(), call.project()?);
    let original = cerebrum::borrowed_file(project);
    let Written { entry, is_new, .. } = rules::add(home, project, new.section, &new.text)?;
    let line = entry.line;
    let mut warnings = rule_reach::warnings_for(home, project, entry);
    if is_new {
        warnings.extend(original.as_deref().map(cerebrum::copy_warning));
    }
    Ok(AddedRule { is_new, line, warnings })
}

#[derive(Deserialize, TS)]
#[ts(optional_fields)]
pub struct RuleEdit {
    id: String,
    text: String,
    section: Option<Section>,
}

pub fn edit(call: &Call, edit: RuleEdit) -> Result<()> {
    rules::replace(call.home(), call.project()?, &edit.id, &edit.text, edit.section)?;
    Ok(())
}

pub fn remove(call: &Call, Id { id }: Id) -> Result<()> {
    rules::remove(call.home(), call.project()?, &id)?;
    Ok(())
}

#[derive(Deserialize, TS)]
pub struct Approval {
    id: String,
    blocks: bool,
}

pub fn approve(call: &Call, Approval { id, blocks }: Approval) -> Result<()> {
    call.ensure_person_may("approve or revoke")?;
    let rule = rules::one(call.home(), call.project()?, &id)?;
    if blocks {
        rule.ensure_can_block()?;
    }
    rules::approve(call.home(), call.project()?, &rule.entry, blocks, "the dashboard")
}

pub fn revoke(call: &Call, Id { id }: Id) -> Result<()> {
    call.ensure_person_may("approve or revoke")?;
    rules::revoke(call.home(), call.project()?, &id)?;
    Ok(())
}
