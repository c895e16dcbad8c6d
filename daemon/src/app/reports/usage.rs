//! Measured usage, grouped as a person asks for it.

use std::collections::BTreeMap;

use anyhow::{Context, Result, ensure};
use indicatif::ProgressBar;
use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{Timestamp, ToSpan};
use serde::{Deserialize, Serialize};
use wolf_protocol::Home;

use crate::harness::logs;
use crate::ledger::import;
use crate::ledger::prices::Prices;
use crate::ledger::query::{self, Filter, Slice, Step, Totals};
use crate::ledger::rebuilds::{self, Rebuild};
use crate::records::estimates;
use crate::store::{self, database::LEDGER};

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
    query::gaps(&LEDGER.snapshot(home)?)
}

/// From the start of one local day to the end of another.
pub fn dated(filter: Filter, since: Option<Date>, until: Option<Date>, zone: &TimeZone) -> Result<Filter> {
    ensure!(
        since.zip(until).is_none_or(|(since, until)| since <= until),
        "the first day is after the last. Swap them"
    );
    let start = |day: Date| anyhow::Ok(day.to_zoned_datetime(zone.clone())?.timestamp());
    let until = until.map(|day| start(day.tomorrow()?)).transpose()?;
    Ok(Filter {
        since: since.map(start).transpose()?,
        until,
        ..filter
    })
}

impl By {
    fn is_time(self) -> bool {
        matches!(self, Self::Day | Self::Week | Self::Month)
    }

    fn name(self, slice: &Slice, zone: &TimeZone) -> String {
        let day = || zone.to_datetime(slice.at).date();
        match self {
            Self::Day => day().to_string(),
            Self::Week => day()
                .saturating_sub(day().weekday().to_monday_zero_offset().days())
                .to_string(),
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
}

pub fn usage(home: &Home, filter: &Filter, by: By, then_by: Option<By>, zone: &TimeZone) -> Result<Usage> {
    let (db, prices) = (LEDGER.snapshot(home)?, Prices::load(home));
    let (mut totals, mut groups) = (Totals::default(), BTreeMap::<String, Group>::new());
    query::slices(&db, &prices, filter, |slice| {
        totals.add(slice);
        let group = groups.entry(by.name(slice, zone)).or_insert_with_key(|name| Group {
            name: if by == By::Project {
                slice.root.to_owned()
            } else {
                name.clone()
            },
            parts: BTreeMap::new(),
            totals: Totals::default(),
        });
        group.totals.add(slice);
        then_by
            .into_iter()
            .for_each(|inner| group.parts.entry(inner.name(slice, zone)).or_default().add(slice));
    })?;
    let mut rows: Vec<Group> = groups.into_values().collect();
    if !by.is_time() {
        rows.sort_by_key(|row| std::cmp::Reverse(row.totals.weight()));
    }
    let mut notes = Vec::from_iter(prices.problem.clone());
    notes.extend(totals.unpriced.first().map(|first| {
        let example = r#"{"input": 5, "output": 25, "cache_read": 0.5, "cache_write": 6.25, "cache_write_1h": 10}"#;
        format!(
            "The cost leaves out what has no price: {}. Add dollars per million tokens to {}, as in {{\"models\": {{{:?}: {example}}}}}",
            Vec::from_iter(totals.unpriced.iter().map(String::as_str)).join(", "),
            prices.own_file.display(),
            first.split(' ').next().unwrap_or_default()
        )
    }));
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
    let (db, main, prices) = (LEDGER.snapshot(home)?, store::snapshot(home)?, Prices::load(home));
    let session = |(agent, id, last_at): (String, String, i64)| {
        let own = Filter {
            project: filter.project.clone(),
            agent: Some(agent.clone()),
            session: Some(id.clone()),
            ..Filter::default()
        };
        let totals = query::totals(&db, &prices, &own)?;
        let net_kept_out =
            estimates::net_of_session(&main, filter.project.as_deref().unwrap_or_default(), &agent, &id)?;
        let net_percent = percent(net_kept_out, totals.context());
        Ok(Session {
            agent,
            id,
            last_at: Timestamp::from_microsecond(last_at)?,
            totals,
            net_kept_out,
            net_percent,
        })
    };
    query::sessions(&db, filter, offset, limit)?
        .into_iter()
        .map(session)
        .collect()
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
    let db = LEDGER.snapshot(home)?;
    let steps = query::steps(&db, filter, MOST_STEPS)?;
    let placed = |rebuild: Rebuild| (steps.iter().position(|step| step.key == rebuild.request), rebuild);
    Ok(Timeline {
        rebuilds: rebuilds::list(&db, &Prices::load(home), filter)?
            .into_iter()
            .map(placed)
            .collect(),
        is_cut: steps.len() == MOST_STEPS,
        steps,
    })
}
