//! Measured usage, grouped as a person asks for it.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use anyhow::{Context, Result};
use indicatif::ProgressBar;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{Timestamp, ToSpan};
use serde::{Deserialize, Serialize};
use wolf_protocol::Home;

use super::price_notes::PriceNotes;
use crate::error::Error;
use crate::harness::logs;
use crate::ledger::import;
use crate::ledger::prices::Prices;
use crate::ledger::query::{self, Filter, Slice, Step, Totals};
use crate::ledger::rebuilds::{self, Rebuild};
use crate::project::Project;
use crate::records::estimates;
use crate::{ledger, store};

const MOST_STEPS: usize = 2000;

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, clap::ValueEnum, ts_rs::TS)]
#[serde(rename_all = "lowercase")]
pub enum By {
    Day,
    Week,
    Month,
    Session,
    Subagent,
    Model,
    Agent,
    Project,
    Worktree,
}

#[derive(Serialize, ts_rs::TS)]
pub struct Usage {
    /// Always "measured".
    pub basis: &'static str,
    pub by: By,
    pub totals: Totals,
    pub rows: Vec<Group>,
    pub prices_date: &'static str,
    /// What the figures leave out.
    pub notes: Vec<String>,
}

#[derive(Serialize, ts_rs::TS)]
pub struct Group {
    pub name: String,
    /// Its share under the second grouping, if one was asked for.
    #[serde(skip_serializing_if = "BTreeMap::is_empty")]
    pub parts: BTreeMap<String, Totals>,
    #[serde(flatten)]
    pub totals: Totals,
}

/// Takes in whatever is new in the agents' logs. Whether anything was.
pub fn refresh(home: &Home, progress: &ProgressBar) -> Result<bool> {
    let logs = logs::usage_logs(&logs::folders(&store::snapshot(home)?)?);
    import::run(home, &logs, &[], progress).context("the agents' logs could not be imported")
}

/// The logs of any project that were not read whole.
pub fn gaps(home: &Home) -> Result<Vec<String>> {
    query::gaps(&ledger::snapshot(home)?)
}

/// Asks an up-to-date ledger. One that turns out to be damaged is set aside, and `refresh` fills it again.
pub fn ask<T>(home: &Home, refresh: impl Fn(), question: impl Fn() -> Result<T>) -> Result<T> {
    refresh();
    match question() {
        Err(error) if store::is_corruption(&error) && import::set_aside_if_damaged(home)? => {
            refresh();
            question()
        }
        outcome => outcome,
    }
}

/// All the usage of the repository, in any of its worktrees.
pub fn of_project(project: &Project) -> Filter {
    Filter {
        project: Some(project.id.clone()),
        ..Filter::default()
    }
}

/// From the start of one local day to the end of another.
pub fn dated(mut filter: Filter, first: Option<Date>, last: Option<Date>, zone: &TimeZone) -> Result<Filter> {
    if let (Some(first), Some(last)) = (first, last)
        && first > last
    {
        return Err(Error::usage("the first day is after the last").hint("Swap them").into());
    }
    if let Some(last) = last {
        filter.until = Some(start_of(last.tomorrow()?, zone)?);
    }
    if let Some(first) = first {
        filter.since = Some(start_of(first, zone)?);
    }
    Ok(filter)
}

fn start_of(day: Date, zone: &TimeZone) -> Result<Timestamp> {
    Ok(day.to_zoned_datetime(zone.clone())?.timestamp())
}

fn monday_of(day: Date) -> Date {
    day.saturating_sub(day.weekday().to_monday_zero_offset().days())
}

impl By {
    fn is_time(self) -> bool {
        matches!(self, Self::Day | Self::Week | Self::Month)
    }

    /// The group that a slice falls into.
    fn key(self, slice: &Slice, zone: &TimeZone) -> String {
        let day = || zone.to_datetime(slice.at).date();
        match self {
            Self::Day => day().to_string(),
            Self::Week => monday_of(day()).to_string(),
            Self::Month => day().strftime("%Y-%m").to_string(),
            Self::Session => format!("{} {}", slice.agent, slice.session),
            Self::Subagent => format!("{} {} {}", slice.agent, slice.session, slice.subagent)
                .trim_end()
                .to_owned(),
            Self::Model => slice.rate.model.to_owned(),
            Self::Agent => slice.agent.to_owned(),
            Self::Project if !slice.project.is_empty() => slice.project.to_owned(),
            Self::Project | Self::Worktree => slice.root.to_owned(),
        }
    }

    /// A project is told by its id, and shown by the folder that it is first seen in.
    fn empty_group(self, key: &str, slice: &Slice) -> Group {
        let name = if self == Self::Project { slice.root } else { key };
        Group {
            name: name.to_owned(),
            parts: BTreeMap::new(),
            totals: Totals::default(),
        }
    }
}

/// Days, weeks and months come in order, and any other groups the costliest first.
pub fn usage(home: &Home, filter: &Filter, by: By, then_by: Option<By>, zone: &TimeZone) -> Result<Usage> {
    let prices = Prices::load(home);
    let mut totals = Totals::default();
    let mut price_notes = PriceNotes::default();
    let mut groups = BTreeMap::<String, Group>::new();
    query::slices(&ledger::snapshot(home)?, &prices, filter, |slice| {
        totals.add(slice);
        price_notes.add(slice);
        let group = groups
            .entry(by.key(slice, zone))
            .or_insert_with_key(|key| by.empty_group(key, slice));
        group.totals.add(slice);
        if let Some(then_by) = then_by {
            group.parts.entry(then_by.key(slice, zone)).or_default().add(slice);
        }
    })?;
    let mut rows: Vec<Group> = groups.into_values().collect();
    if !by.is_time() {
        rows.sort_by_key(|row| Reverse(row.totals.weight()));
    }
    let notes = price_notes.in_words(&totals, &prices);
    Ok(Usage {
        basis: "measured",
        by,
        totals,
        rows,
        prices_date: prices.date(),
        notes,
    })
}

#[derive(Serialize, ts_rs::TS)]
pub struct Session {
    pub agent: String,
    pub id: String,
    #[ts(as = "String")]
    pub last_at: Timestamp,
    pub totals: Totals,
    /// Estimated: tokens kept out of its context, less those injected and fetched again.
    pub net_kept_out: i64,
    /// That, against its measured input.
    pub net_percent: Option<f64>,
}

pub fn percent(part: i64, whole: i64) -> Option<f64> {
    (whole > 0).then(|| 100.0 * part as f64 / whole as f64)
}

/// One page of a project's sessions, the latest first, each with all of its usage.
pub fn sessions(home: &Home, filter: &Filter, offset: usize, limit: usize) -> Result<Vec<Session>> {
    let ledger = ledger::snapshot(home)?;
    let main = store::snapshot(home)?;
    let prices = Prices::load(home);
    let project = filter.project.as_deref().unwrap_or_default();
    let mut sessions = Vec::new();
    for query::LoggedSession { agent, id, last_at } in query::sessions(&ledger, filter, offset, limit)? {
        let of_session = Filter {
            project: filter.project.clone(),
            agent: Some(agent.clone()),
            session: Some(id.clone()),
            ..Filter::default()
        };
        let totals = query::totals(&ledger, &prices, &of_session)?;
        let net_kept_out = estimates::net_of_session(&main, project, &agent, &id)?;
        sessions.push(Session {
            agent,
            id,
            last_at: Timestamp::from_microsecond(last_at)?,
            net_percent: percent(net_kept_out, totals.context()),
            totals,
            net_kept_out,
        });
    }
    Ok(sessions)
}

#[derive(Serialize, ts_rs::TS)]
pub struct Timeline {
    pub steps: Vec<Step>,
    /// Each with the position of its request in `steps`, unless it is an earlier one or a subagent's.
    pub rebuilds: Vec<(Option<usize>, Rebuild)>,
    /// `steps` holds only the latest requests.
    pub is_cut: bool,
}

/// The filter names one session.
pub fn timeline(home: &Home, filter: &Filter) -> Result<Timeline> {
    let db = ledger::snapshot(home)?;
    let steps = query::steps(&db, filter, MOST_STEPS)?;
    let mut placed = Vec::new();
    for rebuild in rebuilds::list(&db, &Prices::load(home), filter)? {
        let position = steps.iter().position(|step| step.key == rebuild.request);
        placed.push((position, rebuild));
    }
    Ok(Timeline {
        rebuilds: placed,
        is_cut: steps.len() == MOST_STEPS,
        steps,
    })
}

#[cfg(test)]
mod tests {
    use jiff::civil::date;

    use super::*;
    use crate::error::{Kind, kind_of};

    #[test]
    fn a_range_ends_with_its_last_local_day_even_as_the_clocks_change() {
        let new_york = TimeZone::posix("EST5EDT,M3.2.0,M11.1.0").unwrap();
        let day = Some(date(2026, 11, 1));
        let filter = dated(Filter::default(), day, day, &new_york).unwrap();
        assert_eq!(filter.since.unwrap().to_string(), "2026-11-01T04:00:00Z");
        assert_eq!(filter.until.unwrap().to_string(), "2026-11-02T05:00:00Z");
    }

    #[test]
    fn a_range_may_be_open_but_not_backwards() {
        let (earlier, later) = (Some(date(2026, 12, 1)), Some(date(2026, 12, 2)));
        assert_eq!(
            dated(Filter::default(), later, None, &TimeZone::UTC).unwrap().until,
            None
        );
        let refusal = dated(Filter::default(), later, earlier, &TimeZone::UTC).err().unwrap();
        assert_eq!(kind_of(&refusal), Kind::Usage);
    }

    #[test]
    fn a_week_starts_on_monday_even_in_the_year_before() {
        assert_eq!(monday_of(date(2027, 1, 3)), date(2026, 12, 28));
        assert_eq!(monday_of(date(2027, 1, 4)), date(2027, 1, 4));
    }

    #[test]
    fn a_share_of_nothing_is_unknown() {
        assert_eq!([percent(-5, 200), percent(5, 0)], [Some(-2.5), None]);
    }
}
