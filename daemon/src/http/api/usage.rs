//! The routes behind Usage.

use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use jiff::civil::Date;
use jiff::tz::TimeZone;
use parking_lot::Mutex;
use serde::Deserialize;
use ts_rs::TS;
use wolf_protocol::Home;

use crate::app::jobs;
use crate::app::reports::usage::{self, By, Session, Timeline, Usage};
use crate::error::{Error, OrWarn};
use crate::http::call::Call;
use crate::http::input::Nothing;
use crate::http::paging::{self, Page};
use crate::ledger::query::Filter;

/// An import is a process, and a page may read twice a second.
const FRESH_FOR: Duration = Duration::from_secs(5);

/// When the last import ended. It is held during one, so that a long import takes up no second worker.
static LAST_IMPORT: Mutex<Option<Instant>> = Mutex::new(None);

#[derive(Deserialize, TS)]
#[ts(optional_fields)]
pub struct Period {
    since: Option<String>,
    until: Option<String>,
    /// The browser's, because the daemon's environment has none.
    zone: Option<String>,
    by: Option<By>,
    then_by: Option<By>,
    page: Option<u16>,
}

impl Period {
    fn zone(&self) -> TimeZone {
        if let Some(name) = &self.zone
            && let Some(zone) = TimeZone::get(name).or_warn("days are in the daemon's time zone")
        {
            return zone;
        }
        TimeZone::system()
    }

    fn filter(&self, call: &Call, zone: &TimeZone) -> Result<Filter> {
        let of_project = usage::of_project(call.project()?);
        let since = self.since.as_deref().map(day).transpose()?;
        let until = self.until.as_deref().map(day).transpose()?;
        usage::dated(of_project, since, until, zone)
    }
}

fn day(text: &str) -> Result<Date> {
    text.parse().context(Error::usage("write a day as 2026-12-01"))
}

pub fn totals(call: &Call, period: Period) -> Result<Usage> {
    let zone = period.zone();
    let filter = period.filter(call, &zone)?;
    let by = period.by.unwrap_or(By::Day);
    let mut usage = usage::usage(call.home(), &filter, by, period.then_by, &zone)?;
    // These name the logs of any project.
    if call.access.project.is_none() {
        usage.notes.extend(usage::gaps(call.home())?);
    }
    Ok(usage)
}

pub fn sessions(call: &Call, period: Period) -> Result<Page<Session>> {
    let filter = period.filter(call, &period.zone())?;
    let sessions = usage::sessions(call.home(), &filter, paging::offset(period.page), paging::ITEMS_READ)?;
    Ok(Page::first_of(sessions))
}

#[derive(Deserialize, TS)]
pub struct SessionName {
    agent: String,
    session: String,
}

pub fn timeline(call: &Call, name: SessionName) -> Result<Timeline> {
    let filter = Filter {
        agent: Some(name.agent),
        session: Some(name.session),
        ..usage::of_project(call.project()?)
    };
    usage::timeline(call.home(), &filter)
}

pub fn refresh(call: &Call, _: Nothing) -> Result<()> {
    import_if_older_than(call.home(), Duration::ZERO)
}

pub fn import_unless_fresh(home: &Home) -> Result<()> {
    import_if_older_than(home, FRESH_FOR)
}

/// It does not wait for an import that is under way.
fn import_if_older_than(home: &Home, age: Duration) -> Result<()> {
    let Some(mut last_import) = LAST_IMPORT.try_lock() else {
        return Ok(());
    };
    if last_import.is_some_and(|ended| ended.elapsed() < age) {
        return Ok(());
    }
    let outcome = jobs::import_usage(home);
    *last_import = Some(Instant::now());
    outcome
}
