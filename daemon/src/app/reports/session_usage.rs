//! What sessions cost: all those of some days, and one of them request by request.

use std::cmp::Reverse;
use std::collections::BTreeSet;

use anyhow::Result;
use jiff::{Timestamp, ZonedDateTime};
use rusqlite::Connection;
use serde::Serialize;
use wolf_protocol::Home;

use super::usage::{self, By, Group};
use crate::ledger::prices::Prices;
use crate::ledger::query::{self, Filter, Step, Totals};
use crate::ledger::rebuilds::{self, Rebuild};
use crate::ledger::sessions::{self, SessionTotals};
use crate::records::estimates;
use crate::{ledger, store};

const MOST_STEPS: usize = 2000;

/// All but what was kept out is of its requests in the dates that were asked for.
#[derive(Serialize, ts_rs::TS)]
pub struct Session {
    pub agent: String,
    pub id: String,
    /// Its worktree. Outside any project, the folder that it started in.
    pub root: String,
    #[ts(as = "String")]
    pub first_at: Timestamp,
    #[ts(as = "String")]
    pub last_at: Timestamp,
    /// It has no request outside those dates.
    pub is_whole: bool,
    pub models: BTreeSet<String>,
    pub totals: Totals,
    /// Estimated: tokens kept out of its context, less those injected and fetched again. They have no dates.
    pub net_kept_out: i64,
    /// See [`share_kept_out`]. `None` unless it is whole.
    pub net_percent: Option<f64>,
}

/// In percent of what the input would have been without wolfd. A net loss is part of the measured input itself.
/// `None` where the logs hold too little to be of the same work.
pub fn share_kept_out(net: i64, measured_input: i64) -> Option<f64> {
    let whole = measured_input + net.max(0);
    (measured_input > 0 && net.abs() <= whole).then(|| 100.0 * net as f64 / whole as f64)
}

/// Each session with a request in the filter's dates, the latest first.
pub fn list(home: &Home, filter: &Filter) -> Result<Vec<Session>> {
    let ledger = ledger::snapshot(home)?;
    let mut sums = SessionTotals::default();
    query::slices(&ledger, &Prices::load(home), filter, |slice| sums.add(slice))?;
    let mut sessions = from_sums(&store::snapshot(home)?, &ledger, filter, sums)?;
    sessions.sort_by_key(|session| Reverse(session.last_at));
    Ok(sessions)
}

/// `sums` are of the filter's slices.
pub fn from_sums(main: &Connection, ledger: &Connection, filter: &Filter, sums: SessionTotals) -> Result<Vec<Session>> {
    let spans = sessions::spans(ledger, filter)?;
    let net_by_session = estimates::net_by_session(main, filter.project.as_deref())?;
    let mut sessions = Vec::new();
    for (name, sum) in sums.0 {
        let span = spans.get(&name).copied().unwrap_or_default();
        let net_kept_out = net_by_session.get(&name).copied().unwrap_or(0);
        let (agent, id) = name;
        sessions.push(Session {
            agent,
            id,
            root: sum.root,
            first_at: span.first_at,
            last_at: span.last_at,
            is_whole: span.is_whole,
            net_percent: share_kept_out(net_kept_out, sum.totals.context()).filter(|_| span.is_whole),
            models: sum.models,
            totals: sum.totals,
            net_kept_out,
        });
    }
    Ok(sessions)
}

#[derive(Serialize, ts_rs::TS)]
pub struct SessionDetail {
    pub session: Session,
    pub models: Vec<Group>,
    pub days: Vec<Group>,
    /// Its main conversation and each subagent, as `wolfctl usage --by subagent` names them.
    pub conversations: Vec<Group>,
    /// What the figures leave out.
    pub notes: Vec<String>,
}

/// The filter names one session. `None` if that has made no request.
pub fn detail(home: &Home, filter: &Filter, now: &ZonedDateTime) -> Result<Option<SessionDetail>> {
    let Some(session) = list(home, filter)?.pop() else {
        return Ok(None);
    };
    let grouped = |by| usage::usage(home, filter, by, None, now);
    let by_model = grouped(By::Model)?;
    Ok(Some(SessionDetail {
        session,
        models: by_model.rows,
        days: grouped(By::Day)?.rows,
        conversations: grouped(By::Subagent)?.rows,
        notes: by_model.notes,
    }))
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
