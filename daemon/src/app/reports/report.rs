//! Where a project's tokens went, what wolfd kept out of its contexts, and what wolfd cost.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::Serialize;
use wolf_protocol::Home;

use super::usage::{self, Session};
use crate::anatomy::touches::{self, Reread};
use crate::governor::history::{self, Command};
use crate::governor::track_record::{BackOff, TrackRecord};
use crate::ledger::prices::Prices;
use crate::ledger::query::{self, Filter, Sightings, Totals};
use crate::ledger::rebuilds;
use crate::project::Project;
use crate::records::estimates::{self, Figures};
use crate::records::health;
use crate::store::{self, database::LEDGER};

const MOST_LISTED: u32 = 5;
/// The costliest sessions are chosen among this many of the latest.
const SESSIONS_COMPARED: usize = 1000;

#[derive(Serialize)]
pub struct Report {
    #[serde(flatten)]
    pub kept_out: KeptOut,
    /// `net`, against the measured input.
    pub net_percent: Option<f64>,
    /// Measured.
    pub totals: Totals,
    pub sessions: Vec<Session>,
    /// Measured, by cause.
    pub rebuilds: BTreeMap<String, Rebuilds>,
    pub commands: Vec<Command>,
    pub rereads: Vec<Reread>,
    /// By agent.
    pub hooks: BTreeMap<String, Hooks>,
}

#[derive(Serialize, ts_rs::TS)]
pub struct KeptOut {
    /// Always "estimated": these are character counts, not a tokeniser's.
    pub basis: &'static str,
    pub families: Vec<Family>,
    /// Tokens kept out, less those injected and those fetched again. It can be negative.
    pub net: i64,
    /// The families that pass whole for now, because their results kept being fetched again.
    pub backed_off: Vec<BackOff>,
}

#[derive(Serialize, ts_rs::TS)]
pub struct Family {
    pub family: String,
    #[serde(flatten)]
    pub figures: Figures,
    pub net: i64,
}

#[derive(Default, Serialize)]
pub struct Rebuilds {
    pub count: i64,
    pub tokens: i64,
    /// Of those that have a price.
    pub extra_usd: Option<f64>,
    pub unpriced: i64,
}

/// Our own record of an agent's hooks, beside what its logs show.
#[derive(Default, Serialize)]
pub struct Hooks {
    pub fired: i64,
    pub errors: i64,
    pub missed_deadlines: i64,
    pub total_ms: f64,
    /// Estimated.
    pub injected_tokens: i64,
    /// `None` if its logs show nothing of our hooks.
    pub verified: Option<Sightings>,
}

pub fn kept_out(home: &Home, project: &Project) -> Result<KeptOut> {
    let db = store::snapshot(home)?;
    let rows = estimates::by_source(&db, &project.id)?;
    let backed_off = TrackRecord::load(&db, &project.id)?.backed_off(jiff::Timestamp::now());
    let families: Vec<Family> = rows
        .into_iter()
        .map(|(family, figures)| Family {
            family,
            figures,
            net: figures.net(),
        })
        .collect();
    Ok(KeptOut {
        basis: "estimated",
        net: families.iter().map(|row| row.net).sum(),
        families,
        backed_off,
    })
}

pub fn report(home: &Home, project: &Project) -> Result<Report> {
    let (main, ledger, prices) = (store::snapshot(home)?, LEDGER.snapshot(home)?, Prices::load(home));
    let filter = Filter {
        project: Some(project.id.clone()),
        ..Filter::default()
    };
    let mut sessions = usage::sessions(home, &filter, 0, SESSIONS_COMPARED)?;
    sessions.sort_by_key(|session| std::cmp::Reverse(session.totals.weight()));
    sessions.truncate(MOST_LISTED as usize);

    let mut by_cause = BTreeMap::<String, Rebuilds>::new();
    for rebuild in rebuilds::list(&ledger, &prices, &filter)? {
        let sum = by_cause.entry(rebuild.cause).or_default();
        sum.count += 1;
        sum.tokens += rebuild.tokens;
        match rebuild.extra_usd {
            Some(extra) => *sum.extra_usd.get_or_insert(0.0) += extra,
            None => sum.unpriced += 1,
        }
    }

    let mut hooks = BTreeMap::<String, Hooks>::new();
    for hook in health::hooks(&main, &project.id)? {
        let sum = hooks.entry(hook.agent).or_default();
        sum.fired += hook.count;
        sum.errors += hook.errors;
        sum.missed_deadlines += hook.missed_deadlines;
        sum.total_ms += hook.mean_latency_ms.unwrap_or(0.0) * hook.count as f64;
    }
    for (agent, tokens) in estimates::injected(&main, &project.id)? {
        hooks.entry(agent).or_default().injected_tokens = tokens;
    }
    for (agent, seen) in query::sightings(&ledger, &project.id)?
        .into_iter()
        .filter(|(_, seen)| seen.answers + seen.failures + seen.notes > 0)
    {
        hooks.entry(agent).or_default().verified = Some(seen);
    }

    let (kept_out, totals) = (kept_out(home, project)?, query::totals(&ledger, &prices, &filter)?);
    Ok(Report {
        net_percent: usage::percent(kept_out.net, totals.context()),
        kept_out,
        totals,
        sessions,
        rebuilds: by_cause,
        commands: history::costliest_commands(&main, &project.id, MOST_LISTED)?,
        rereads: touches::rereads(&main, &project.id, MOST_LISTED)?,
        hooks,
    })
}
