//! Measured usage, grouped as a person asks for it.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Context, Result};
use indicatif::ProgressBar;
use jiff::ZonedDateTime;
use jiff::tz::TimeZone;
use serde::{Deserialize, Serialize};
use wolf_protocol::Home;

use super::blocks::{self, CurrentBlock};
use super::days;
use super::price_notes::PriceNotes;
use crate::harness::logs;
use crate::ledger::import;
use crate::ledger::limits::ReportedLimit;
use crate::ledger::prices::Prices;
use crate::ledger::query::{self, Filter, Slice, Totals};
use crate::ledger::windows::Windows;
use crate::project::Project;
use crate::{ledger, store};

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

    /// A project is told by its id, and shown by one of its worktrees.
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
        // A linked worktree usually lies in the main one, or is named after it.
        if by == By::Project && slice.root.len() < group.name.len() {
            slice.root.clone_into(&mut group.name);
        }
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

/// The part of a repository's usage that was in the worktrees whose roots pass the test.
pub fn in_worktrees(home: &Home, filter: &Filter, is_counted: impl Fn(&Path) -> bool) -> Result<Totals> {
    let mut totals = Totals::default();
    query::slices(&ledger::snapshot(home)?, &Prices::load(home), filter, |slice| {
        if is_counted(Path::new(slice.root)) {
            totals.add(slice);
        }
    })?;
    Ok(totals)
}
