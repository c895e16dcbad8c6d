//! The routes that switch wolfd off and on, as `wolfctl off` and `wolfctl on` do.

use anyhow::{Context, Result};
use jiff::{Timestamp, ZonedDateTime};
use serde::Deserialize;
use ts_rs::TS;

use crate::app::switch::{self, Off};
use crate::http::call::Call;
use crate::http::input::Nothing;
use crate::http::refusal::Refusal;

#[derive(Clone, Copy, Deserialize, TS)]
#[serde(rename_all = "lowercase")]
pub enum SwitchScope {
    Project,
    All,
}

#[derive(Deserialize, TS)]
pub struct SwitchOff {
    scope: SwitchScope,
    /// Such as "1h". Without it, wolfd stays off until someone switches it on.
    #[ts(optional)]
    length: Option<String>,
}

#[derive(Deserialize, TS)]
pub struct SwitchOn {
    scope: SwitchScope,
}

/// The pause of all projects, if there is one. A project's `status` has all that bear on it.
pub fn of_all(call: &Call, _: Nothing) -> Result<Vec<Off>> {
    Ok(switch::in_force(&call.app.services.personal, None, Timestamp::now()))
}

pub fn off(call: &Call, SwitchOff { scope, length }: SwitchOff) -> Result<()> {
    let project = project_id(call, scope)?;
    // What happened before the pause is dealt with before it.
    call.app.catch_up();
    let now = ZonedDateTime::now();
    let until = length.map(|length| switch::end_after(&length, &now)).transpose()?;
    switch::off(&call.app.services.personal, project, until, now.timestamp()).context("wolfd was not switched off")
}

pub fn on(call: &Call, SwitchOn { scope }: SwitchOn) -> Result<()> {
    let project = project_id(call, scope)?;
    switch::on(&call.app.services.personal, project, Timestamp::now()).context("wolfd was not switched on")?;
    Ok(())
}

/// `None` for all projects.
fn project_id(call: &Call, scope: SwitchScope) -> Result<Option<&str>> {
    match scope {
        SwitchScope::Project => Ok(Some(&call.project()?.id)),
        SwitchScope::All if call.access.project.is_none() => Ok(None),
        SwitchScope::All => {
            let advice = "This link opens one project. Run `wolfctl dashboard` for one that can switch them all.";
            Err(Refusal::forbidden(advice).into())
        }
    }
}
