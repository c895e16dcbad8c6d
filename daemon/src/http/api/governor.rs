//! The routes behind Governor.

use anyhow::Result;
use serde::Deserialize;
use ts_rs::TS;

use crate::app::reports::explain;
use crate::app::reports::governor::{self, Comparison, KeptOut};
use crate::app::settings::{GovernorSettings, Places};
use crate::governor::history::Replacement;
use crate::governor::track_record::Stage;
use crate::http::call::Call;
use crate::http::input::Nothing;
use crate::http::paging::{Page, Window};
use crate::http::sorting::{Column, Key, Sortable};
use crate::records::decisions::{self, Decision};

pub fn kept_out(call: &Call, _: Nothing) -> Result<KeptOut> {
    governor::kept_out(call.home(), call.project()?)
}

impl Sortable for Replacement {
    const COLUMNS: &'static [Column<Self>] = &[
        ("command", |row| Some(Key::text(&row.command))),
        ("family", |row| Some(Key::text(&row.family))),
        ("at", |row| Some(Key::Time(row.at))),
        ("baseline", |row| Some(Key::Number(row.baseline as f64))),
        ("entered", |row| Some(Key::Number(row.entered as f64))),
        ("delivery", |row| Some(Key::text(row.delivery.name()))),
    ];
}

pub fn replacements(call: &Call, window: Window) -> Result<Page<Replacement>> {
    window.sort_and_cut(governor::replacements(call.home(), call.project()?)?)
}

#[derive(Deserialize, TS)]
pub struct ReplacementId {
    id: i64,
}

pub fn comparison(call: &Call, ReplacementId { id }: ReplacementId) -> Result<Comparison> {
    governor::comparison(call.home(), call.project()?, id)
}

impl Sortable for Decision {
    const COLUMNS: &'static [Column<Self>] = &[
        ("at", |row| Some(Key::Time(row.at))),
        ("event", |row| Some(Key::text(&row.event))),
        ("subject", |row| Some(Key::text(&row.subject))),
        ("outcome", |row| Some(Key::text(&row.outcome))),
    ];
}

pub fn decisions(call: &Call, window: Window) -> Result<Page<Decision>> {
    let explanation = explain::explain(call.home(), call.project()?, decisions::MOST_KEPT)?;
    window.sort_and_cut(explanation.decisions)
}

pub fn settings(call: &Call, _: Nothing) -> Result<GovernorSettings> {
    Ok(Places::new(call.home(), Some(call.project()?)).governor_settings())
}

#[derive(Deserialize, TS)]
pub struct GovernorChange {
    key: String,
    /// As `wolfctl config set` takes it. Null removes the person's own value.
    #[serde(deserialize_with = "Option::deserialize")]
    value: Option<String>,
}

pub fn set(call: &Call, GovernorChange { key, value }: GovernorChange) -> Result<()> {
    let sees_all_projects = call.access.project.is_none();
    Places::new(call.home(), Some(call.project()?)).change_governor_setting(&key, value, sees_all_projects)?;
    // It has to hold for the very next event.
    call.app.services.personal.forget();
    Ok(())
}

#[derive(Deserialize, TS)]
pub struct BackedOff {
    family: String,
    stage: Stage,
}

/// `wolfctl` cannot do this, so neither can a link that an agent may have.
pub fn resume(call: &Call, BackedOff { family, stage }: BackedOff) -> Result<()> {
    call.ensure_person_may("end a back-off")?;
    let services = &call.app.services;
    services
        .track_records
        .forget(&services.store, &call.project()?.id, &family, stage)
}
