//! Requests that paid again for a context which should have come from the cache, and why.

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::{Connection, Row};
use serde::Serialize;

use super::prices::{Prices, Rate};
use super::query::Filter;
use super::tokens::Tokens;

const SMALLEST_TOKENS: i64 = 5000;
/// Of the context that the two requests have in common, at most.
const SMALLEST_PERCENT: i64 = 30;
/// In seconds, for a log that does not say how long its cache lasts.
pub const LONGEST_USUAL_LIFETIME: i64 = 3600;

#[derive(Clone, Debug, Serialize, ts_rs::TS)]
pub struct Rebuild {
    pub agent: String,
    pub session: String,
    #[ts(as = "String")]
    pub at: Timestamp,
    /// `model_switch`, `compaction`, `version_change`, `cache_expired` or `unattributed`.
    pub cause: String,
    pub tokens: i64,
    /// What those tokens cost beyond a cache read.
    pub extra_usd: Option<f64>,
    #[serde(skip)]
    pub request: i64,
}

/// One request of a conversation.
#[derive(Clone, Default)]
struct Step {
    key: i64,
    at: i64,
    model: String,
    version: String,
    /// How long its cache entry lives; 0 if that is not known.
    cache_seconds: i64,
    tokens: Tokens,
}

impl Step {
    fn from_row(row: &Row) -> rusqlite::Result<Self> {
        Ok(Self {
            key: row.get(0)?,
            at: row.get(1)?,
            model: row.get(2)?,
            version: row.get(3)?,
            cache_seconds: row.get(4)?,
            tokens: Tokens::from_row(row, 5)?,
        })
    }

    /// What should have been read from the cache and was not, if that is enough to be a rebuild.
    fn tokens_lost_since(&self, before: &Self) -> Option<i64> {
        let shared = before.tokens.context().min(self.tokens.context());
        let lost = shared - self.tokens.cache_read;
        (lost >= SMALLEST_TOKENS && lost * 100 >= shared * SMALLEST_PERCENT).then_some(lost)
    }

    fn cause_of_loss(&self, before: &Self, was_compacted: bool) -> &'static str {
        let lifetime = match before.cache_seconds {
            ..=0 => LONGEST_USUAL_LIFETIME,
            seconds => seconds,
        };
        let has_expired = self.at - before.at > lifetime * 1_000_000;
        let is_updated = self.version != before.version && !self.version.is_empty() && !before.version.is_empty();
        // After a compaction or an expiry, the cache would have been lost whatever else changed.
        if was_compacted {
            "compaction"
        } else if has_expired {
            "cache_expired"
        } else if self.model != before.model {
            "model_switch"
        } else if is_updated {
            "version_change"
        } else {
            "unattributed"
        }
    }
}

/// Works out the thread's rebuilds afresh.
pub(super) fn detect(db: &Connection, thread: i64) -> Result<()> {
    db.prepare_cached("DELETE FROM rebuilds WHERE thread = ?")?
        .execute([thread])?;
    let mut select = db.prepare_cached(
        "SELECT key, at, model, version, cache_seconds, input, cache_read, write_5m, write_1h, output
         FROM requests WHERE thread = ? AND kind = 'turn' ORDER BY at",
    )?;
    let mut previous: Option<Step> = None;
    // Without a cache, nothing can be lost from it.
    let mut uses_cache = false;
    for step in select.query_map([thread], Step::from_row)? {
        let mut step = step?;
        uses_cache |= step.tokens.context() > step.tokens.input;
        if let Some(before) = &previous {
            if uses_cache && let Some(lost) = step.tokens_lost_since(before) {
                record(db, thread, before, &step, lost)?;
            }
            if step.cache_seconds <= 0 {
                step.cache_seconds = before.cache_seconds;
            }
        }
        previous = Some(step);
    }
    Ok(())
}

fn record(db: &Connection, thread: i64, before: &Step, step: &Step, lost: i64) -> Result<()> {
    let was_compacted = db
        .prepare_cached("SELECT 1 FROM marks WHERE thread = ? AND kind = 'compaction' AND at BETWEEN ? AND ?")?
        .exists([thread, before.at, step.at])?;
    let cause = step.cause_of_loss(before, was_compacted);
    db.prepare_cached("INSERT INTO rebuilds VALUES (?, ?, ?, ?)")?
        .execute((thread, step.key, cause, lost))?;
    Ok(())
}

/// In order of time.
pub fn list(db: &Connection, prices: &Prices, filter: &Filter) -> Result<Vec<Rebuild>> {
    let mut select = db.prepare(&format!(
        "SELECT agent, session, at, cause, tokens, request,
            model, tier, band, input, cache_read, write_5m, write_1h, output
         FROM threads JOIN rebuilds ON rebuilds.thread = id JOIN requests ON key = request
         WHERE {} AND at >= ?4 AND at < ?5 ORDER BY at",
        filter.threads()
    ))?;
    let rows = select.query_map(filter.dated_parameters(), |row| Rebuild::from_row(row, prices))?;
    Ok(rows.collect::<Result<_, _>>()?)
}

impl Rebuild {
    fn from_row(row: &Row, prices: &Prices) -> rusqlite::Result<Self> {
        let lost = row.get(4)?;
        let rate = Rate {
            model: row.get_ref(6)?.as_str()?,
            tier: row.get_ref(7)?.as_str()?,
            band: row.get(8)?,
        };
        Ok(Self {
            agent: row.get(0)?,
            session: row.get(1)?,
            at: Timestamp::from_microsecond(row.get(2)?).unwrap_or_default(),
            cause: row.get(3)?,
            tokens: lost,
            extra_usd: extra_cost(prices, rate, Tokens::from_row(row, 9)?, lost),
            request: row.get(5)?,
        })
    }
}

/// The lost tokens are priced at the mean of what the request paid for its uncached context.
fn extra_cost(prices: &Prices, rate: Rate, request: Tokens, lost: i64) -> Option<f64> {
    let uncached = Tokens {
        cache_read: 0,
        output: 0,
        ..request
    };
    let paid = prices.cost(rate, &uncached)? * lost as f64 / uncached.context().max(1) as f64;
    Some(paid - prices.cost(rate, &Tokens::cached(lost))?)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn step(context: i64, cache_read: i64) -> Step {
        Step {
            tokens: Tokens::from_inclusive(context, cache_read, 0, 0),
            cache_seconds: 300,
            ..Step::default()
        }
    }

    #[test]
    fn a_rebuild_loses_five_thousand_tokens_and_three_tenths_of_the_shared_context() {
        let lost = |before, context, cache_read| step(context, cache_read).tokens_lost_since(&step(before, 0));
        assert_eq!(lost(100_000, 120_000, 70_000), Some(30_000));
        assert_eq!(lost(100_000, 120_000, 70_001), None);
        assert_eq!(lost(100_000, 5000, 0), Some(5000));
        assert_eq!(lost(4999, 120_000, 0), None);
    }

    #[test]
    fn a_cause_that_would_have_lost_the_cache_anyway_comes_first() {
        let mut before = step(0, 0);
        before.version = "1".to_owned();
        let mut after = before.clone();
        after.at = 300_000_000;
        assert_eq!(after.cause_of_loss(&before, false), "unattributed");
        after.version = "2".to_owned();
        assert_eq!(after.cause_of_loss(&before, false), "version_change");
        after.model = "other".to_owned();
        assert_eq!(after.cause_of_loss(&before, false), "model_switch");
        after.at += 1;
        assert_eq!(after.cause_of_loss(&before, false), "cache_expired");
        assert_eq!(after.cause_of_loss(&before, true), "compaction");
    }

    #[test]
    fn a_cache_of_unknown_lifetime_has_expired_after_an_hour() {
        let cause_after = |seconds: i64| {
            let after = Step {
                at: seconds * 1_000_000,
                ..Step::default()
            };
            after.cause_of_loss(&Step::default(), false)
        };
        assert_eq!([3600, 3601].map(cause_after), ["unattributed", "cache_expired"]);
    }
}
