//! The routes behind Usage.

use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use jiff::civil::{Date, DateTime};
use jiff::tz::TimeZone;
use jiff::{Timestamp, ZonedDateTime};
use parking_lot::Mutex;
use serde::Deserialize;
use ts_rs::TS;
use wolf_protocol::Home;

use crate::app::importing;
use crate::app::reports::days;
use crate::app::reports::usage::{self, By, Session, Timeline, Usage};
use crate::error::{Error, OrWarn};
use crate::http::call::Call;
use crate::http::input::Nothing;
use crate::http::paging::{self, Page};
use crate::ledger::import;
use crate::ledger::query::Filter;

/// An import is a process, and a page may read twice a second.
const FRESH_FOR: Duration = Duration::from_secs(5);
const PATIENCE: Duration = Duration::from_millis(500);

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

/// In the zone with this name, or else in the daemon's.
pub fn now_in(zone: Option<&str>) -> ZonedDateTime {
    let named = zone.and_then(|name| TimeZone::get(name).or_warn("days are in the daemon's time zone"));
    Timestamp::now().to_zoned_datetime(named.unwrap_or_else(TimeZone::system))
}

impl Period {
    fn filter(&self, call: &Call, now: &ZonedDateTime) -> Result<Filter> {
        let day = |text: &Option<String>, read: fn(&str, DateTime) -> Option<Date>| {
            let read = |text| read(text, now.datetime()).context(Error::usage(days::HOW_TO_WRITE));
            text.as_deref().map(read).transpose()
        };
        let (since, until) = (day(&self.since, days::first_day)?, day(&self.until, days::last_day)?);
        days::dated(usage::of_project(call.project()?), since, until, now.time_zone())
    }
}

pub fn totals(call: &Call, period: Period) -> Result<Usage> {
    let now = now_in(period.zone.as_deref());
    let filter = period.filter(call, &now)?;
    catch_up(call.home());
    let by = period.by.unwrap_or(By::Day);
    let mut usage = usage::usage(call.home(), &filter, by, period.then_by, &now)?;
    // The gaps name the logs of any project, and the limits are of the whole account.
    match call.access.project {
        None => usage.notes.extend(usage::gaps(call.home())?),
        Some(_) => usage.limits.clear(),
    }
    Ok(usage)
}

pub fn sessions(call: &Call, period: Period) -> Result<Page<Session>> {
    let filter = period.filter(call, &now_in(period.zone.as_deref()))?;
    catch_up(call.home());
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

/// Takes in what is new in the logs, unless that was done just now.
pub fn catch_up(home: &Home) {
    import_if_older_than(home, FRESH_FOR).or_warn("the agents' logs were not imported");
}

/// It waits only briefly for an import that is under way.
fn import_if_older_than(home: &Home, age: Duration) -> Result<()> {
    let Some(mut last_import) = LAST_IMPORT.try_lock_for(PATIENCE) else {
        return Ok(());
    };
    if last_import.is_some_and(|ended| ended.elapsed() < age) || import::is_under_way(home) {
        return Ok(());
    }
    let outcome = importing::import_usage(home);
    *last_import = Some(Instant::now());
    outcome
}
