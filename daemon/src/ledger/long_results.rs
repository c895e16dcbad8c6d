//! Long tool results, and how often each was sent again.

use std::collections::HashMap;

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::{Connection, Row, params};

use super::finding::{CallPlace, Finding, QUARTER_MICROS};
use super::prices::{Prices, Rate};
use super::query::Filter;
use super::tokens::Tokens;
use crate::text;

/// As the governor counts a long result.
pub const LONG_FROM_TOKENS: i64 = 2000;
/// A shorter line of a log cannot hold one.
pub const SHORTEST_LINE: usize = (LONG_FROM_TOKENS as f64 * text::CHARS_PER_CODE_TOKEN) as usize;
const LONGEST_CALL_ID: usize = 128;

pub(super) fn record(db: &Connection, finding: &Finding, thread: i64, tokens: i64, place: &CallPlace) -> Result<()> {
    if tokens < LONG_FROM_TOKENS {
        return Ok(());
    }
    let mut upsert = db.prepare_cached(
        "INSERT INTO long_results (key, thread, rank, at, tokens, call, log, offset)
         VALUES (?1, ?2, ?3, ?4, ?5, ?6, ?7, ?8)
         ON CONFLICT DO UPDATE SET thread = ?2, rank = ?3, at = ?4, log = ?7, offset = ?8 WHERE ?3 < rank",
    )?;
    let (call, offset) = (text::clip(&place.call, LONGEST_CALL_ID), place.offset as i64);
    upsert.execute(params![
        finding.key,
        thread,
        finding.rank(),
        finding.at,
        tokens,
        call,
        place.log,
        offset
    ])?;
    Ok(())
}

#[derive(Default)]
struct Turn {
    key: i64,
    at: i64,
    context: i64,
    follows_compaction: bool,
    slice: SliceKey,
    /// The tokens of the long results that it sent again.
    resent: i64,
}

/// Names a row of `totals` in a thread.
#[derive(Default, PartialEq, Eq, Hash)]
struct SliceKey {
    quarter: i64,
    model: String,
    tier: String,
    band: i64,
}

#[derive(Default)]
struct LongResult {
    key: i64,
    at: i64,
    tokens: i64,
    /// The key of the first turn that held it.
    request: i64,
    resends: i64,
}

impl Turn {
    fn from_row(row: &Row) -> rusqlite::Result<Self> {
        let at = row.get(1)?;
        let slice = SliceKey {
            quarter: at / QUARTER_MICROS,
            model: row.get(3)?,
            tier: row.get(4)?,
            band: row.get(5)?,
        };
        Ok(Self {
            key: row.get(0)?,
            at,
            context: row.get(2)?,
            slice,
            ..Self::default()
        })
    }

    /// Agents also rewind, and clear old results. No log says which results went, so all count as gone.
    fn has_lost_results_since(&self, before: &Self) -> bool {
        self.follows_compaction || self.context < before.context * 4 / 5
    }
}

/// Both are in order of time.
fn count_resends(turns: &mut [Turn], results: &mut [LongResult]) {
    // `results[oldest_held..arrived]` are in the context.
    let (mut oldest_held, mut arrived) = (0, 0);
    for position in 0..turns.len() {
        let known = arrived;
        arrived = results.partition_point(|result| result.at <= turns[position].at);
        if position == 0 || turns[position].has_lost_results_since(&turns[position - 1]) {
            oldest_held = arrived;
            continue;
        }
        let turn = &mut turns[position];
        for result in &mut results[oldest_held..known] {
            result.resends += 1;
            turn.resent += result.tokens;
        }
        turn.resent = turn.resent.min(turn.context);
        for result in &mut results[known..arrived] {
            result.request = turn.key;
        }
    }
}

/// Works out the thread's resends afresh, and adds them to its new totals.
pub(super) fn follow(db: &Connection, thread: i64) -> Result<()> {
    let mut results = results_of(db, thread)?;
    if results.is_empty() {
        return Ok(());
    }
    let mut turns = turns_of(db, thread)?;
    count_resends(&mut turns, &mut results);

    let mut update = db.prepare_cached(
        "UPDATE long_results SET request = ?2, resends = ?3 WHERE key = ?1 AND (request, resends) != (?2, ?3)",
    )?;
    for result in &results {
        update.execute([result.key, result.request, result.resends])?;
    }
    let mut by_slice = HashMap::<SliceKey, i64>::new();
    for turn in turns {
        *by_slice.entry(turn.slice).or_default() += turn.resent;
    }
    let mut update =
        db.prepare_cached("UPDATE totals SET resent = ? WHERE (thread, quarter, model, tier, band) = (?, ?, ?, ?, ?)")?;
    for (slice, resent) in by_slice {
        update.execute((resent, thread, slice.quarter, slice.model, slice.tier, slice.band))?;
    }
    Ok(())
}

fn results_of(db: &Connection, thread: i64) -> rusqlite::Result<Vec<LongResult>> {
    let mut select = db.prepare_cached("SELECT key, at, tokens FROM long_results WHERE thread = ? ORDER BY at")?;
    let rows = select.query_map([thread], |row| {
        Ok(LongResult {
            key: row.get(0)?,
            at: row.get(1)?,
            tokens: row.get(2)?,
            ..LongResult::default()
        })
    })?;
    rows.collect()
}

fn turns_of(db: &Connection, thread: i64) -> rusqlite::Result<Vec<Turn>> {
    let mut select = db.prepare_cached(
        "SELECT key, at, (input + cache_read + write_5m + write_1h) / calls, model, tier, band
         FROM requests WHERE thread = ? AND kind = 'turn' ORDER BY at",
    )?;
    let mut turns: Vec<Turn> = select.query_map([thread], Turn::from_row)?.collect::<Result<_, _>>()?;
    let mut select = db.prepare_cached("SELECT at FROM marks WHERE thread = ? AND kind = 'compaction'")?;
    for compacted_at in select.query_map([thread], |row| row.get::<_, i64>(0))? {
        let compacted_at = compacted_at?;
        let next = turns.partition_point(|turn| turn.at < compacted_at);
        if let Some(turn) = turns.get_mut(next) {
            turn.follows_compaction = true;
        }
    }
    Ok(turns)
}

pub struct Resent {
    pub agent: String,
    pub session: String,
    pub at: Timestamp,
    /// Estimated.
    pub tokens: i64,
    pub resends: i64,
    /// Of the resends, as cache reads of the model that first got it.
    pub dollars: Option<f64>,
    pub place: CallPlace,
}

/// Of the results that came in the filter's dates, those of which most was sent again.
pub fn most_resent(db: &Connection, prices: &Prices, filter: &Filter, limit: usize) -> Result<Vec<Resent>> {
    let mut select = db.prepare(&format!(
        "SELECT agent, session, result.at, tokens, resends, call, log, offset, model, tier, band
         FROM long_results AS result INDEXED BY most_resent
            CROSS JOIN threads ON result.thread = id CROSS JOIN requests ON requests.key = request
         WHERE resends > 0 AND {} AND result.at >= ?4 AND result.at < ?5
         ORDER BY tokens * resends DESC LIMIT {limit}",
        filter.threads()
    ))?;
    let rows = select.query_map(filter.dated_parameters(), |row| Resent::from_row(row, prices))?;
    Ok(rows.collect::<Result<_, _>>()?)
}

impl Resent {
    fn from_row(row: &Row, prices: &Prices) -> rusqlite::Result<Self> {
        let (tokens, resends): (i64, i64) = (row.get("tokens")?, row.get("resends")?);
        let rate = Rate {
            model: row.get_ref("model")?.as_str()?,
            tier: row.get_ref("tier")?.as_str()?,
            band: row.get("band")?,
        };
        Ok(Self {
            agent: row.get("agent")?,
            session: row.get("session")?,
            at: Timestamp::from_microsecond(row.get("at")?).unwrap_or_default(),
            tokens,
            resends,
            dollars: prices.cost(rate, &Tokens::cached(tokens * resends)),
            place: CallPlace {
                call: row.get("call")?,
                log: row.get("log")?,
                offset: row.get::<_, i64>("offset")? as u64,
            },
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A turn comes every ten microseconds, and a negative context follows a compaction.
    fn resends(contexts: &[i64], result_times: &[i64]) -> (Vec<i64>, Vec<i64>) {
        let turn = |(position, context): (usize, &i64)| Turn {
            at: 10 * position as i64,
            context: context.abs(),
            follows_compaction: *context < 0,
            ..Turn::default()
        };
        let result = |&at: &i64| LongResult {
            at,
            tokens: 10,
            ..LongResult::default()
        };
        let mut turns: Vec<Turn> = contexts.iter().enumerate().map(turn).collect();
        let mut results: Vec<LongResult> = result_times.iter().map(result).collect();
        count_resends(&mut turns, &mut results);
        let of_results = results.iter().map(|result| result.resends).collect();
        (of_results, turns.iter().map(|turn| turn.resent).collect())
    }

    #[test]
    fn a_result_is_sent_again_by_every_turn_after_the_one_that_first_holds_it() {
        assert_eq!(
            resends(&[100, 110, 120, 120, 120], &[5, 15, 35, 45]),
            (vec![3, 2, 0, 0], vec![0, 0, 10, 20, 20])
        );
    }

    #[test]
    fn it_is_gone_after_a_compaction_and_after_the_context_has_shrunk_by_a_fifth() {
        assert_eq!(resends(&[100, 110, 110, -100, 110, 110], &[5, 25, 35]).0, [1, 0, 1]);
        assert_eq!(resends(&[100, 110, 100, 70, 70], &[5]).0, [1]);
    }
}
