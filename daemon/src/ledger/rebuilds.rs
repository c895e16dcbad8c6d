//! Requests that paid again for a context which should have come from the cache, and why.

use anyhow::Result;
use jiff::Timestamp;
use rusqlite::Connection;
use serde::Serialize;

use super::Tokens;
use super::prices::{Prices, Rate};
use super::query::Filter;

const SMALLEST_TOKENS: i64 = 5000;
/// Of the context that the two requests have in common, at most.
const SMALLEST_PERCENT: i64 = 30;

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

struct Step {
    key: i64,
    at: i64,
    model: String,
    version: String,
    cache_seconds: i64,
    tokens: Tokens,
}

pub(super) fn detect(db: &Connection, thread: i64) -> Result<()> {
    db.prepare_cached("DELETE FROM rebuilds WHERE thread = ?")?
        .execute([thread])?;
    let mut select = db.prepare_cached(
        "SELECT key, at, model, version, cache_seconds, input, cache_read, write_5m, write_1h, output
         FROM requests WHERE thread = ? AND kind = 'turn' ORDER BY at",
    )?;
    let steps = select.query_map([thread], |row| {
        let (key, at, model, version, cache_seconds) = row.try_into()?;
        Ok(Step {
            key,
            at,
            model,
            version,
            cache_seconds,
            tokens: Tokens::from_row(row, 5)?,
        })
    })?;
    let (mut previous, mut cache_seconds, mut uses_cache) = (None::<Step>, 0, false);
    for step in steps {
        let step = step?;
        uses_cache |= step.tokens.context() > step.tokens.input;
        if let Some(before) = previous.filter(|_| uses_cache) {
            let shared = before.tokens.context().min(step.tokens.context());
            let lost = shared - step.tokens.cache_read;
            if lost >= SMALLEST_TOKENS && lost * 100 >= shared * SMALLEST_PERCENT {
                let sql = "SELECT 1 FROM marks WHERE thread = ? AND kind = 'compaction' AND at BETWEEN ? AND ?";
                let cause = match () {
                    _ if step.model != before.model => "model_switch",
                    _ if db.prepare_cached(sql)?.exists([thread, before.at, step.at])? => "compaction",
                    _ if step.version != before.version => "version_change",
                    _ if cache_seconds > 0 && step.at - before.at > cache_seconds * 1_000_000 => "cache_expired",
                    _ => "unattributed",
                };
                db.prepare_cached("INSERT INTO rebuilds VALUES (?, ?, ?, ?)")?
                    .execute((thread, step.key, cause, lost))?;
            }
        }
        cache_seconds = if step.cache_seconds > 0 {
            step.cache_seconds
        } else {
            cache_seconds
        };
        previous = Some(step);
    }
    Ok(())
}

/// In order of time. The filter's dates do not apply.
pub fn list(db: &Connection, prices: &Prices, filter: &Filter) -> Result<Vec<Rebuild>> {
    let mut select = db.prepare(&format!(
        "SELECT agent, session, at, cause, tokens, request, model, tier, band, input, cache_read, write_5m, write_1h, output
         FROM threads JOIN rebuilds ON rebuilds.thread = id JOIN requests ON key = request WHERE {} ORDER BY at",
        filter.threads()
    ))?;
    let rows = select.query_map(filter.parameters(), |row| {
        let (agent, session, at, cause, tokens, request, model, tier, band): (_, _, _, _, i64, _, String, String, _) =
            row.try_into()?;
        let (rate, paid) = (
            Rate {
                model: &model,
                tier: &tier,
                band,
            },
            Tokens {
                cache_read: 0,
                output: 0,
                ..Tokens::from_row(row, 9)?
            },
        );
        let costs = prices.cost(rate, &paid).zip(prices.cost(
            rate,
            &Tokens {
                cache_read: tokens,
                ..Tokens::default()
            },
        ));
        let extra_usd = costs.map(|(fresh, read)| fresh * tokens as f64 / paid.context().max(1) as f64 - read);
        Ok(Rebuild {
            agent,
            session,
            at: Timestamp::from_microsecond(at).unwrap_or_default(),
            cause,
            tokens,
            extra_usd,
            request,
        })
    })?;
    Ok(rows.collect::<Result<_, _>>()?)
}
