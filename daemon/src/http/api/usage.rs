//! The routes behind Usage.

use std::path::Path;
use std::time::{Duration, Instant};

use anyhow::{Context, Result};
use jiff::civil::{Date, DateTime};
use jiff::tz::TimeZone;
use jiff::{Timestamp, ZonedDateTime};
use parking_lot::Mutex;
use serde::{Deserialize, Serialize};
use ts_rs::TS;
use wolf_protocol::Home;

use crate::app::importing;
use crate::app::reports::days::{self, ReadyRange};
use crate::app::reports::projects;
use crate::app::reports::report::{self, Conclusion};
use crate::app::reports::session_usage::{self, Session, SessionDetail, Timeline};
use crate::app::reports::usage::{self, By, Usage};
use crate::error::{Error, OrWarn};
use crate::http::call::Call;
use crate::http::input::Nothing;
use crate::http::paging::{Page, Window};
use crate::http::sorting::{Column, Key, Order, Sortable};
use crate::ledger::import;
use crate::ledger::query::{Filter, Totals};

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
    /// Every folder that the caller may see, and not only the project.
    all: Option<bool>,
    by: Option<By>,
    then_by: Option<By>,
    page: Option<u16>,
    sort: Option<String>,
    order: Option<Order>,
}

/// In the zone with this name, or else in the daemon's.
pub fn now_in(zone: Option<&str>) -> ZonedDateTime {
    let named = zone.and_then(|name| TimeZone::get(name).or_warn("days are in the daemon's time zone"));
    Timestamp::now().to_zoned_datetime(named.unwrap_or_else(TimeZone::system))
}

/// To a link for one project, all folders are those of that project.
fn folders(call: &Call, all: Option<bool>) -> Result<Filter> {
    if all == Some(true) {
        return Ok(Filter {
            project: call.access.project.clone(),
            ..Filter::default()
        });
    }
    Ok(usage::of_project(call.project()?))
}

impl Period {
    fn now(&self) -> ZonedDateTime {
        now_in(self.zone.as_deref())
    }

    /// The first and the last.
    fn days(&self, now: &ZonedDateTime) -> Result<(Option<Date>, Option<Date>)> {
        let day = |text: &Option<String>, read: fn(&str, DateTime) -> Option<Date>| {
            let unreadable = |text| Error::usage(format!("{text:?} is not a day: {}", days::HOW_TO_WRITE));
            let read = |text| read(text, now.datetime()).with_context(|| unreadable(text));
            text.as_deref().map(read).transpose()
        };
        Ok((day(&self.since, days::first_day)?, day(&self.until, days::last_day)?))
    }

    fn filter(&self, call: &Call, now: &ZonedDateTime) -> Result<Filter> {
        let (since, until) = self.days(now)?;
        days::dated(folders(call, self.all)?, since, until, now.time_zone())
    }
}

#[derive(Serialize, TS)]
pub struct Ranges {
    ready: Vec<ReadyRange>,
    /// The days that were asked about, as dates however they were written.
    #[ts(as = "Option<String>")]
    since: Option<Date>,
    #[ts(as = "Option<String>")]
    until: Option<Date>,
}

pub fn ranges(_: &Call, period: Period) -> Result<Ranges> {
    let now = period.now();
    let (since, until) = period.days(&now)?;
    Ok(Ranges {
        ready: days::ready_ranges(now.date()),
        since,
        until,
    })
}

pub fn totals(call: &Call, period: Period) -> Result<Usage> {
    let now = period.now();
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

/// The chosen worktree's part of [`totals`].
pub fn worktree(call: &Call, period: Period) -> Result<Totals> {
    let filter = period.filter(call, &period.now())?;
    let own_root = &call.project()?.root;
    catch_up(call.home());
    usage::in_worktrees(call.home(), &filter, |root| root == own_root)
}

pub fn advice(call: &Call, period: Period) -> Result<Conclusion> {
    let now = period.now();
    let filter = period.filter(call, &now)?;
    catch_up(call.home());
    report::conclusion(call.home(), &filter, now.time_zone())
}

impl Sortable for Session {
    const COLUMNS: &'static [Column<Self>] = &[
        ("session", |one| Some(Key::text(&format!("{} {}", one.agent, one.id)))),
        ("folder", |one| Some(Key::text(&projects::name(Path::new(&one.root))))),
        ("models", |one| one.models.first().map(|model| Key::text(model))),
        ("last", |one| Some(Key::Time(one.last_at))),
        ("requests", |one| Some(Key::Number(one.totals.requests as f64))),
        ("tokens", |one| {
            Some(Key::Number((one.totals.context() + one.totals.output) as f64))
        }),
        ("cost", |one| one.totals.cost_usd.map(Key::Number)),
        ("kept-out", |one| {
            one.is_whole.then_some(Key::Number(one.net_kept_out as f64))
        }),
    ];
}

pub fn sessions(call: &Call, period: Period) -> Result<Page<Session>> {
    let filter = period.filter(call, &period.now())?;
    catch_up(call.home());
    let window = Window {
        query: None,
        page: period.page,
        sort: period.sort,
        order: period.order,
    };
    window.sort_and_cut(session_usage::list(call.home(), &filter)?)
}

#[derive(Deserialize, TS)]
#[ts(optional_fields)]
pub struct SessionName {
    agent: String,
    /// A log may leave it empty.
    #[serde(default)]
    session: String,
    /// As in [`Period`].
    all: Option<bool>,
    zone: Option<String>,
}

impl SessionName {
    fn filter(self, call: &Call) -> Result<Filter> {
        Ok(Filter {
            agent: Some(self.agent),
            session: Some(self.session),
            ..folders(call, self.all)?
        })
    }
}

pub fn session(call: &Call, name: SessionName) -> Result<Option<SessionDetail>> {
    let now = now_in(name.zone.as_deref());
    catch_up(call.home());
    session_usage::detail(call.home(), &name.filter(call)?, &now)
}

pub fn timeline(call: &Call, name: SessionName) -> Result<Timeline> {
    session_usage::timeline(call.home(), &name.filter(call)?)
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
