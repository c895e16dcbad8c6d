//! What each session used, and when. Its subagents count as part of it.

use std::collections::{BTreeSet, HashMap};

use anyhow::Result;
use indexmap::IndexMap;
use jiff::Timestamp;
use rusqlite::Connection;

use super::query::{Filter, Slice, Totals};

/// An agent, and its id for the session.
pub type SessionName = (String, String);

#[derive(Default)]
pub struct SessionTotals(pub IndexMap<SessionName, SessionSum>);

#[derive(Default)]
pub struct SessionSum {
    pub totals: Totals,
    pub models: BTreeSet<String>,
    /// The worktree of its main conversation, or else of a subagent. Outside any project, the folder it started in.
    pub root: String,
}

impl SessionTotals {
    pub fn add(&mut self, slice: &Slice) {
        // A conversation's slices come in a row, so most need no search.
        let sum = match self.0.last_mut() {
            Some(((agent, session), sum)) if agent == slice.agent && session == slice.session => sum,
            _ => self
                .0
                .entry((slice.agent.to_owned(), slice.session.to_owned()))
                .or_default(),
        };
        sum.totals.add(slice);
        if !sum.models.contains(slice.rate.model) {
            sum.models.insert(slice.rate.model.to_owned());
        }
        if sum.root.is_empty() || slice.subagent.is_empty() {
            slice.root.clone_into(&mut sum.root);
        }
    }
}

/// A session's first and last request in a filter's dates.
#[derive(Clone, Copy, Default)]
pub struct Span {
    pub first_at: Timestamp,
    pub last_at: Timestamp,
    /// It has no request outside those dates.
    pub is_whole: bool,
}

/// Of each session that has a request in the filter's dates.
pub fn spans(db: &Connection, filter: &Filter) -> Result<HashMap<SessionName, Span>> {
    let in_dates = "FROM requests WHERE thread = threads.id AND at >= ?4 AND at < ?5";
    let mut select = db.prepare(&format!(
        "SELECT agent, session, min((SELECT min(at) {in_dates})), max((SELECT max(at) {in_dates})) AS latest,
            NOT EXISTS (
                SELECT 1 FROM threads AS part
                WHERE part.session = threads.session AND part.agent = threads.agent AND (
                    part.last_at >= ?5 OR EXISTS (SELECT 1 FROM requests WHERE thread = part.id AND at < ?4)))
         FROM threads WHERE {} AND last_at >= ?4
         GROUP BY agent, session HAVING latest NOTNULL",
        filter.threads()
    ))?;
    let mut rows = select.query(filter.dated_parameters())?;
    let mut spans = HashMap::new();
    while let Some(row) = rows.next()? {
        let span = Span {
            first_at: Timestamp::from_microsecond(row.get(2)?)?,
            last_at: Timestamp::from_microsecond(row.get(3)?)?,
            is_whole: row.get(4)?,
        };
        spans.insert((row.get(0)?, row.get(1)?), span);
    }
    Ok(spans)
}

#[cfg(test)]
mod tests {
    use wolf_protocol::Home;

    use super::*;
    use crate::store::database::LEDGER;

    /// Of a session with requests at 10 and 30, whose subagent has one at 50.
    fn span_within(since: i64, until: i64) -> Option<(i64, i64, bool)> {
        let dir = tempfile::tempdir().unwrap();
        let db = LEDGER.snapshot(&Home::at(dir.path())).unwrap();
        for (thread, subagent, last_at) in [(1, "", 30), (2, "helper", 50)] {
            let sql = "INSERT INTO threads VALUES (?, 'a', 's', ?, '', '', '', ?, 0, 0)";
            db.execute(sql, (thread, subagent, last_at)).unwrap();
        }
        for (thread, at) in [(1, 10), (1, 30), (2, 50)] {
            let sql = "INSERT INTO requests VALUES (?2, ?1, 0, ?2, 'turn', 'm', '', 0, '', 0, 1, 1, 0, 0, 0, 1, NULL)";
            db.execute(sql, (thread, at)).unwrap();
        }
        let filter = Filter {
            since: Timestamp::from_microsecond(since).ok(),
            until: Timestamp::from_microsecond(until).ok(),
            ..Filter::default()
        };
        let span = spans(&db, &filter).unwrap().into_values().next()?;
        let [first, last] = [span.first_at, span.last_at].map(Timestamp::as_microsecond);
        Some((first, last, span.is_whole))
    }

    #[test]
    fn a_span_holds_only_the_requests_in_its_dates_and_says_whether_there_are_others() {
        assert_eq!(span_within(10, 51), Some((10, 50, true)));
        assert_eq!(span_within(10, 30), Some((10, 10, false)));
        assert_eq!(span_within(10, 50), Some((10, 30, false)));
        assert_eq!(span_within(40, 60), Some((50, 50, false)));
        assert_eq!(span_within(11, 30), None);
    }
}
