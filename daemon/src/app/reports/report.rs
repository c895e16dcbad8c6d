//! Where a project's tokens went, what wolfd kept out of its contexts, and what wolfd cost.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use anyhow::Result;
use rusqlite::Connection;
use serde::Serialize;
use wolf_protocol::Home;

use super::governor::{self, KeptOut};
use super::usage::{self, Session};
use crate::anatomy::touches::{self, Reread};
use crate::governor::history::{self, Command};
use crate::ledger::prices::Prices;
use crate::ledger::query::{self, Filter, Sightings, Totals};
use crate::ledger::rebuilds::{self, Rebuild};
use crate::project::Project;
use crate::records::{estimates, health};
use crate::{ledger, store};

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

pub fn report(home: &Home, project: &Project) -> Result<Report> {
    let main = store::snapshot(home)?;
    let ledger = ledger::snapshot(home)?;
    let prices = Prices::load(home);
    let filter = usage::of_project(project);
    let kept_out = governor::kept_out(home, project)?;
    let totals = query::totals(&ledger, &prices, &filter)?;
    Ok(Report {
        net_percent: usage::percent(kept_out.net, totals.context()),
        kept_out,
        totals,
        sessions: costliest_sessions(home, &filter)?,
        rebuilds: by_cause(rebuilds::list(&ledger, &prices, &filter)?),
        commands: history::costliest_commands(&main, &project.id, MOST_LISTED)?,
        rereads: touches::rereads(&main, &project.id, MOST_LISTED)?,
        hooks: hooks_by_agent(&main, &ledger, project)?,
    })
}

fn costliest_sessions(home: &Home, filter: &Filter) -> Result<Vec<Session>> {
    let mut sessions = usage::sessions(home, filter, 0, SESSIONS_COMPARED)?;
    sessions.sort_by_key(|session| Reverse(session.totals.weight()));
    sessions.truncate(MOST_LISTED as usize);
    Ok(sessions)
}

fn by_cause(rebuilds: Vec<Rebuild>) -> BTreeMap<String, Rebuilds> {
    let mut by_cause = BTreeMap::<String, Rebuilds>::new();
    for rebuild in rebuilds {
        let sum = by_cause.entry(rebuild.cause).or_default();
        sum.count += 1;
        sum.tokens += rebuild.tokens;
        match rebuild.extra_usd {
            Some(extra) => *sum.extra_usd.get_or_insert(0.0) += extra,
            None => sum.unpriced += 1,
        }
    }
    by_cause
}

fn hooks_by_agent(main: &Connection, ledger: &Connection, project: &Project) -> Result<BTreeMap<String, Hooks>> {
    let mut by_agent = BTreeMap::<String, Hooks>::new();
    for hook in health::hooks(main, &project.id)? {
        let sum = by_agent.entry(hook.agent).or_default();
        sum.fired += hook.count;
        sum.errors += hook.errors;
        sum.missed_deadlines += hook.missed_deadlines;
        sum.total_ms += hook.mean_latency_ms.unwrap_or(0.0) * hook.count as f64;
    }
    for (agent, tokens) in estimates::injected(main, &project.id)? {
        by_agent.entry(agent).or_default().injected_tokens = tokens;
    }
    for (agent, seen) in query::sightings(ledger, &project.id)? {
        if seen.answers + seen.failures + seen.notes > 0 {
            by_agent.entry(agent).or_default().verified = Some(seen);
        }
    }
    Ok(by_agent)
}
