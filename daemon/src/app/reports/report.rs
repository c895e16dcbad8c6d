//! Where the tokens went, what could have been avoided, what wolfd kept out of context, and what wolfd cost.

use std::cmp::Reverse;
use std::collections::BTreeMap;

use anyhow::Result;
use jiff::Timestamp;
use jiff::tz::TimeZone;
use rusqlite::Connection;
use serde::Serialize;
use wolf_protocol::Home;

use super::avoidable::{Avoidable, Tally};
use super::experiment::{self, Experiment};
use super::governor::{self, KeptOut};
use super::price_notes::PriceNotes;
use super::session_usage::{self, Session};
use crate::anatomy::touches::{self, Reread};
use crate::governor::history::{self, Command};
use crate::harness::logs;
use crate::ledger::long_results;
use crate::ledger::openings::UsualOpenings;
use crate::ledger::prices::Prices;
use crate::ledger::query::{self, Filter, Sightings, Totals};
use crate::ledger::rebuilds::{self, Rebuild};
use crate::ledger::sessions::SessionTotals;
use crate::project::settings::UserSettings;
use crate::records::{estimates, health};
use crate::text::secrets;
use crate::{ledger, store};

const MOST_LISTED: usize = 5;
/// The results that cost most are chosen among this many of those with the most tokens sent again.
const RESULTS_COMPARED: usize = 40;
const LONGEST_CALL: usize = 200;

/// wolfd's own records have no dates, so `kept_out`, `commands`, `rereads` and `hooks` are of all time. The last three
/// are empty unless the report is of one project.
#[derive(Serialize)]
pub struct Report {
    /// The costliest first.
    pub avoidable: Vec<Avoidable>,
    pub largest_results: Vec<LargeResult>,
    /// `None` unless the governor's experiment is on, or has been.
    pub experiment: Option<Experiment>,
    #[serde(flatten)]
    pub kept_out: KeptOut,
    /// As [`session_usage::share_kept_out`] gives it, of the sessions that are in the logs. `None` for a range of dates.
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
    /// What the figures leave out.
    pub notes: Vec<String>,
}

#[derive(Serialize)]
pub struct LargeResult {
    pub agent: String,
    pub session: String,
    pub at: Timestamp,
    /// The tool and its main argument, masked. `None` once the log is gone.
    pub call: Option<String>,
    /// Estimated.
    pub tokens: i64,
    pub times_sent_again: i64,
    /// Of sending it again.
    pub usd: Option<f64>,
}

#[derive(Default, Serialize, ts_rs::TS)]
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

/// The conclusion with which a [`Report`] opens.
#[derive(Serialize, ts_rs::TS)]
pub struct Conclusion {
    pub totals: Totals,
    /// The costliest first.
    pub avoidable: Vec<Avoidable>,
    /// The rebuilds of which no cause is known, so that they are not ranked.
    pub unexplained: Option<Rebuilds>,
}

/// It reads no log, so it is much quicker than the whole report.
pub fn conclusion(home: &Home, filter: &Filter, zone: &TimeZone) -> Result<Conclusion> {
    let ledger = ledger::snapshot(home)?;
    let prices = Prices::load(home);
    let mut totals = Totals::default();
    let mut tally = Tally::new(&prices, UsualOpenings::of(&ledger, filter)?);
    query::slices(&ledger, &prices, filter, |slice| {
        totals.add(slice);
        tally.add(slice);
    })?;
    let rebuilds = rebuilds::list(&ledger, &prices, filter)?;
    Ok(Conclusion {
        totals,
        avoidable: tally.ranked(&rebuilds, zone),
        unexplained: by_cause(rebuilds).remove("unattributed"),
    })
}

pub fn report(home: &Home, filter: &Filter, zone: &TimeZone) -> Result<Report> {
    // Naming the results takes reading their logs, which goes on beside the sums.
    std::thread::scope(|scope| {
        let naming = scope.spawn(|| largest_results(home, filter));
        let mut report = without_results(home, filter, zone)?;
        report.largest_results = naming.join().unwrap_or_else(|panic| std::panic::resume_unwind(panic))?;
        Ok(report)
    })
}

fn without_results(home: &Home, filter: &Filter, zone: &TimeZone) -> Result<Report> {
    let main = store::snapshot(home)?;
    let ledger = ledger::snapshot(home)?;
    let prices = Prices::load(home);
    let project = filter.project.as_deref();

    let mut totals = Totals::default();
    let mut by_session = SessionTotals::default();
    let mut price_notes = PriceNotes::default();
    let mut tally = Tally::new(&prices, UsualOpenings::of(&ledger, filter)?);
    query::slices(&ledger, &prices, filter, |slice| {
        totals.add(slice);
        by_session.add(slice);
        price_notes.add(slice);
        tally.add(slice);
    })?;
    let rebuilds = rebuilds::list(&ledger, &prices, filter)?;
    let mut sessions = session_usage::from_sums(&main, &ledger, filter, by_session)?;
    let net_of_logged_sessions = sessions.iter().map(|session| session.net_kept_out).sum();
    let net_percent = session_usage::share_kept_out(net_of_logged_sessions, totals.context());
    sessions.sort_by_key(|session| Reverse(session.totals.weight()));
    sessions.truncate(MOST_LISTED);

    let is_experiment_on = UserSettings::new(home).get().governor.experiment;
    let mut report = Report {
        avoidable: tally.ranked(&rebuilds, zone),
        largest_results: Vec::new(),
        experiment: experiment::compare(&main, &ledger, &prices, filter, is_experiment_on)?,
        kept_out: governor::kept_out_of(&main, project)?,
        net_percent,
        notes: price_notes.in_words(&totals, &prices),
        totals,
        sessions,
        rebuilds: by_cause(rebuilds),
        commands: Vec::new(),
        rereads: Vec::new(),
        hooks: BTreeMap::new(),
    };
    if filter.has_dates() {
        // What was kept out may be from other days than the input.
        report.net_percent = None;
        for session in &mut report.sessions {
            session.net_percent = None;
        }
    }
    if let Some(project) = project {
        report.commands = history::costliest_commands(&main, project, MOST_LISTED as u32)?;
        report.rereads = touches::rereads(&main, project, MOST_LISTED as u32)?;
        report.hooks = hooks_by_agent(&main, &ledger, project)?;
    }
    Ok(report)
}

fn largest_results(home: &Home, filter: &Filter) -> Result<Vec<LargeResult>> {
    let mut resent =
        long_results::most_resent(&ledger::snapshot(home)?, &Prices::load(home), filter, RESULTS_COMPARED)?;
    resent.sort_by_key(|result| Reverse((result.dollars.unwrap_or(0.0) * 1e6) as i64));
    let mut largest = Vec::new();
    for result in resent.into_iter().take(MOST_LISTED) {
        let call = logs::description_of_call(&result.agent, &result.place);
        largest.push(LargeResult {
            call: call.map(|call| secrets::label(&call, LONGEST_CALL)),
            agent: result.agent,
            session: result.session,
            at: result.at,
            tokens: result.tokens,
            times_sent_again: result.resends,
            usd: result.dollars,
        });
    }
    Ok(largest)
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

fn hooks_by_agent(main: &Connection, ledger: &Connection, project: &str) -> Result<BTreeMap<String, Hooks>> {
    let mut by_agent = BTreeMap::<String, Hooks>::new();
    for hook in health::hooks(main, project)? {
        let sum = by_agent.entry(hook.agent).or_default();
        sum.fired += hook.count;
        sum.errors += hook.errors;
        sum.missed_deadlines += hook.missed_deadlines;
        sum.total_ms += hook.mean_latency_ms.unwrap_or(0.0) * hook.count as f64;
    }
    for (agent, tokens) in estimates::injected(main, project)? {
        by_agent.entry(agent).or_default().injected_tokens = tokens;
    }
    for (agent, seen) in query::sightings(ledger, project)? {
        if seen.answers + seen.failures + seen.notes > 0 {
            by_agent.entry(agent).or_default().verified = Some(seen);
        }
    }
    Ok(by_agent)
}
