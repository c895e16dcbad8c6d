//! The five-hour windows that are open now, and what the agents report of their plans' limits.

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::Connection;
use serde::Serialize;
use wolf_protocol::Home;

use crate::ledger::limits::{self, ReportedLimit};
use crate::ledger::prices::Prices;
use crate::ledger::query::{self, Filter, Totals};
use crate::ledger::windows::{self, Windows};
use crate::store;

/// The first moments of a window say little of its pace.
const LEAST_MINUTES_FOR_A_PROJECTION: f64 = 10.0;

#[derive(Serialize, ts_rs::TS)]
pub struct CurrentBlock {
    pub agent: String,
    #[ts(as = "String")]
    pub starts_at: Timestamp,
    #[ts(as = "String")]
    pub ends_at: Timestamp,
    pub totals: Totals,
    /// From its first request until now.
    pub tokens_per_minute: f64,
    pub usd_per_hour: Option<f64>,
    /// Its cost at its end, if that pace holds.
    pub projected_usd: Option<f64>,
}

impl CurrentBlock {
    fn new(agent: &str, starts_at: Timestamp, totals: Totals, first_request_at: Timestamp, now: Timestamp) -> Self {
        let ends_at = starts_at + windows::LENGTH;
        let minutes = (now.duration_since(first_request_at).as_secs_f64() / 60.0).max(1.0);
        let minutes_left = ends_at.duration_since(now).as_secs_f64() / 60.0;
        let cost_to_project = totals.cost_usd.filter(|_| minutes >= LEAST_MINUTES_FOR_A_PROJECTION);
        Self {
            agent: agent.to_owned(),
            starts_at,
            ends_at,
            tokens_per_minute: (totals.context() + totals.output) as f64 / minutes,
            usd_per_hour: totals.cost_usd.map(|cost| cost / minutes * 60.0),
            projected_usd: cost_to_project.map(|cost| cost + cost / minutes * minutes_left),
            totals,
        }
    }
}

/// At most one for each agent. Each is whole, and there is none for dates that are past.
pub fn current(
    db: &Connection,
    prices: &Prices,
    filter: &Filter,
    windows: &Windows,
    now: Timestamp,
) -> Result<Vec<CurrentBlock>> {
    let mut blocks = Vec::new();
    if filter.until.is_some_and(|until| until <= now) {
        return Ok(blocks);
    }
    for agent in windows.agents().filter(|agent| filter.allows_agent(agent)) {
        let Some(starts_at) = windows.start(agent, now) else {
            continue;
        };
        let of_block = Filter {
            agent: Some(agent.to_owned()),
            since: Some(starts_at),
            until: Some(starts_at + windows::LENGTH),
            ..filter.clone()
        };
        if let Some(first_request_at) = windows::first_request_at(db, &of_block)? {
            let totals = query::totals(db, prices, &of_block)?;
            blocks.push(CurrentBlock::new(agent, starts_at, totals, first_request_at, now));
        }
    }
    Ok(blocks)
}

pub fn plan_limits(home: &Home, ledger: &Connection, filter: &Filter, now: Timestamp) -> Result<Vec<ReportedLimit>> {
    let mut reported = limits::current(&store::snapshot(home)?, now)?;
    reported.extend(limits::current(ledger, now)?);
    reported.retain(|limit| filter.allows_agent(&limit.agent));
    Ok(reported)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_pace_counts_from_the_first_request_and_is_projected_only_after_ten_minutes() {
        let minute = |number: i64| Timestamp::from_second(number * 60).unwrap();
        let totals = Totals {
            input: 5000,
            output: 1000,
            cost_usd: Some(3.0),
            ..Totals::default()
        };
        let at = |now| CurrentBlock::new("a", minute(0), totals.clone(), minute(30), minute(now));
        assert_eq!((at(60).tokens_per_minute, at(60).usd_per_hour), (200.0, Some(6.0)));
        assert_eq!((at(60).projected_usd, at(39).projected_usd), (Some(27.0), None));
    }
}
