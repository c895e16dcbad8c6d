//! Measured usage, grouped as a person asks for it.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use anyhow::{Context, Result};
use indicatif::ProgressBar;
use jiff::tz::TimeZone;
use jiff::{Timestamp, ZonedDateTime};
use serde::{Deserialize, Serialize};
use wolf_protocol::Home;

use super::blocks::{self, CurrentBlock};
use super::days;
use super::price_notes::PriceNotes;
use crate::harness::logs;
use crate::ledger::import;
use crate::ledger::limits::ReportedLimit;
use crate::ledger::prices::Prices;
use crate::ledger::query::{self, Filter, Slice, Step, Totals};
use crate::ledger::rebuilds::{self, Rebuild};
use crate::ledger::windows::Windows;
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
    Block,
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
    /// There are no rows yet, and the logs are still being read.
    pub is_importing: bool,
    /// Only by block.
    pub current_blocks: Vec<CurrentBlock>,
    /// Only by block. They are of the whole account.
    pub limits: Vec<ReportedLimit>,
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

impl By {
    fn is_time(self) -> bool {
        matches!(self, Self::Block | Self::Day | Self::Week | Self::Month)
    }

    /// The group that a slice falls into.
    fn key(self, slice: &Slice, zone: &TimeZone, windows: &Windows) -> String {
        let day = || zone.to_datetime(slice.at).date();
        match self {
            Self::Day => day().to_string(),
            Self::Block => {
                let start = windows.start(slice.agent, slice.at).unwrap_or(slice.at);
                format!("{} {}", zone.to_datetime(start).strftime("%F %H:%M"), slice.agent)
            }
            Self::Week => days::monday_of(day()).to_string(),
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

/// Blocks, days, weeks and months come in order, and any other groups the costliest first.
pub fn usage(home: &Home, filter: &Filter, by: By, then_by: Option<By>, now: &ZonedDateTime) -> Result<Usage> {
    let (zone, now) = (now.time_zone(), now.timestamp());
    let db = ledger::snapshot(home)?;
    let prices = Prices::load(home);
    let mut windows = Windows::default();
    let mut limits = Vec::new();
    if by == By::Block || then_by == Some(By::Block) {
        windows = Windows::of(&db)?;
        limits = blocks::plan_limits(home, &db, filter, now)?;
    }
    let mut totals = Totals::default();
    let mut price_notes = PriceNotes::default();
    let mut groups = BTreeMap::<String, Group>::new();
    query::slices(&db, &prices, filter, |slice| {
        totals.add(slice);
        price_notes.add(slice);
        let group = groups
            .entry(by.key(slice, zone, &windows))
            .or_insert_with_key(|key| by.empty_group(key, slice));
        group.totals.add(slice);
        if let Some(then_by) = then_by {
            group
                .parts
                .entry(then_by.key(slice, zone, &windows))
                .or_default()
                .add(slice);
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
        is_importing: rows.is_empty() && import::is_under_way(home),
        rows,
        prices_date: prices.date(),
        notes,
        current_blocks: blocks::current(&db, &prices, filter, &windows, now)?,
        limits,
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
    /// See [`share_kept_out`].
    pub net_percent: Option<f64>,
}

/// In percent of what the input would have been without wolfd. A net loss is part of the measured input itself.
/// `None` where the logs hold too little to be of the same work.
pub fn share_kept_out(net: i64, measured_input: i64) -> Option<f64> {
    let whole = measured_input + net.max(0);
    (measured_input > 0 && net.abs() <= whole).then(|| 100.0 * net as f64 / whole as f64)
}

impl Session {
    pub fn new(agent: String, id: String, last_at: Timestamp, totals: Totals, net_kept_out: i64) -> Self {
        Self {
            agent,
            id,
            last_at,
            net_percent: share_kept_out(net_kept_out, totals.context()),
            totals,
            net_kept_out,
        }
    }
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
        let last_at = Timestamp::from_microsecond(last_at)?;
        sessions.push(Session::new(agent, id, last_at, totals, net_kept_out));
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
    use super::*;

    #[test]
    fn a_share_is_of_a_whole_that_holds_it() {
        assert_eq!(
            [share_kept_out(-5, 200), share_kept_out(300, 100)],
            [Some(-2.5), Some(75.0)]
        );
        assert_eq!([share_kept_out(5, 0), share_kept_out(-201, 200)], [None, None]);
    }
}
