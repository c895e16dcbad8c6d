//! What a conversation's next request will cost, and what starting again would.

use jiff::{SignedDuration, Timestamp};
use rusqlite::{Connection, OptionalExtension};

use super::openings::LARGEST_OPENING;
use super::prices::{Prices, Rate, band_of};
use super::tokens::Tokens;

/// The medians of the compactions in published logs: the summary, what the next context has beyond the opening one,
/// and how much of that context has to be cached anew.
const SUMMARY_TOKENS: i64 = 3000;
const CARRIED_OVER: i64 = 11_000;
const CACHED_ANEW: i64 = 26_000;
/// The median opening in those logs.
const USUAL_OPENING: i64 = 40_000;
/// The most requests within which a compaction has to pay. Up to the long size, the session may soon end or be
/// compacted anyway.
const FEW_REQUESTS: u32 = 5;
const FEW_REQUESTS_WHEN_LONG: u32 = 10;
pub const LONG_CONTEXT: i64 = 200_000;

/// A conversation as of its latest request.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Standing {
    pub model: String,
    pub tier: String,
    /// In tokens.
    pub context: i64,
    pub uses_cache: bool,
    /// `None` if that is not known.
    pub cache: Option<CacheEntry>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
pub struct CacheEntry {
    pub expires_at: Timestamp,
    /// How long an entry lasts.
    pub seconds: i64,
}

/// What the ledger has of a session's main conversation.
#[derive(Clone)]
pub struct Logged {
    pub opening: i64,
    /// In microseconds.
    pub latest_at: i64,
    /// `None` if it has been compacted since its latest request.
    pub standing: Option<Standing>,
}

/// In US dollars.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Payback {
    pub each_request: f64,
    pub compaction: f64,
    pub requests: u32,
}

impl Standing {
    pub fn has_expired(&self, now: Timestamp) -> bool {
        self.cache.is_some_and(|cache| cache.expires_at <= now)
    }

    pub fn lose_cache(&mut self) {
        if let Some(cache) = &mut self.cache {
            cache.expires_at = Timestamp::UNIX_EPOCH;
        }
    }

    /// For its context alone.
    pub fn next_request(&self, prices: &Prices, now: Timestamp) -> Option<f64> {
        if self.uses_cache && !self.has_expired(now) {
            return self.cost(prices, self.context, Tokens::cached(self.context));
        }
        self.uncached(prices, self.context, self.context)
    }

    pub fn fresh_start(&self, prices: &Prices, opening: i64) -> Option<f64> {
        self.uncached(prices, opening, opening)
    }

    /// `None` unless a compaction now would pay for itself within a few requests.
    pub fn quick_payback(&self, prices: &Prices, opening: i64, now: Timestamp) -> Option<Payback> {
        if !self.uses_cache || self.has_expired(now) {
            return None;
        }
        let context_after = opening + CARRIED_OVER;
        let summary = Tokens {
            output: SUMMARY_TOKENS,
            ..Tokens::cached(self.context)
        };
        let each_request = self.next_request(prices, now)?;
        let compaction =
            self.cost(prices, self.context, summary)? + self.uncached(prices, context_after, CACHED_ANEW)?;
        let saving = each_request - self.cost(prices, context_after, Tokens::cached(context_after))?;
        let requests = (compaction / saving).ceil();
        let few = if self.context > LONG_CONTEXT {
            FEW_REQUESTS_WHEN_LONG
        } else {
            FEW_REQUESTS
        };
        (saving > 0.0 && requests <= few.into()).then_some(Payback {
            each_request,
            compaction,
            requests: requests as u32,
        })
    }

    /// Of tokens that the cache does not hold, in a context of this size.
    fn uncached(&self, prices: &Prices, context: i64, count: i64) -> Option<f64> {
        let mut tokens = Tokens::default();
        match self.cache {
            Some(cache) if cache.seconds >= 3600 => tokens.write_1h = count,
            Some(_) => tokens.write_5m = count,
            None => tokens.input = count,
        }
        self.cost(prices, context, tokens)
    }

    fn cost(&self, prices: &Prices, context: i64, tokens: Tokens) -> Option<f64> {
        let rate = Rate {
            model: &self.model,
            tier: &self.tier,
            band: band_of(context),
        };
        prices.cost(rate, &tokens)
    }
}

/// The context with which a new session would start, by that with which this one did, if that is known.
pub fn opening(logged: Option<i64>) -> i64 {
    logged
        .filter(|&opening| opening <= LARGEST_OPENING)
        .unwrap_or(USUAL_OPENING)
}

pub fn logged(db: &Connection, agent: &str, session: &str) -> rusqlite::Result<Option<Logged>> {
    // A request that only reads the cache does not say how long the entry lasts, so an earlier one has to.
    let sql = "
        SELECT input, cache_read, write_5m, write_1h, output, calls, opening, at, model, tier,
            (SELECT cache_seconds FROM requests
             WHERE thread = id AND kind = 'turn' AND cache_seconds > 0 ORDER BY at DESC LIMIT 1) AS seconds,
            EXISTS (SELECT 1 FROM marks
                    WHERE marks.thread = id AND marks.kind = 'compaction' AND marks.at >= latest.at) AS is_compacted
        FROM threads CROSS JOIN requests AS latest ON latest.thread = id
        WHERE (session, agent, subagent) = (?, ?, '') AND latest.kind = 'turn' ORDER BY latest.at DESC LIMIT 1";
    let logged = db.query_row(sql, (session, agent), |row| {
        let tokens = Tokens::from_row(row, 0)?;
        let latest_at: i64 = row.get("at")?;
        let sent_at = Timestamp::from_microsecond(latest_at).unwrap_or_default();
        let cache = row.get::<_, Option<i64>>("seconds")?.map(|seconds| CacheEntry {
            expires_at: sent_at
                .checked_add(SignedDuration::from_secs(seconds))
                .unwrap_or(sent_at),
            seconds,
        });
        let standing = Standing {
            model: row.get("model")?,
            tier: row.get("tier")?,
            context: tokens.context() / row.get::<_, i64>("calls")?,
            uses_cache: tokens.context() > tokens.input,
            cache,
        };
        Ok(Logged {
            opening: row.get("opening")?,
            latest_at,
            standing: (!row.get::<_, bool>("is_compacted")?).then_some(standing),
        })
    });
    logged.optional()
}

#[cfg(test)]
mod tests {
    use wolf_protocol::Home;

    use super::*;

    const NOW: Timestamp = Timestamp::UNIX_EPOCH;

    fn prices() -> Prices {
        Prices::load(&Home::at(tempfile::tempdir().unwrap().path()))
    }

    /// At $0.50 a million for a read, $6.25 or $10 for a write, and $25 for output.
    fn standing(context: i64, seconds: i64, seconds_left: i64) -> Standing {
        let expires_at = NOW + SignedDuration::from_secs(seconds_left);
        Standing {
            model: "claude-opus-4-8".to_owned(),
            context,
            uses_cache: true,
            cache: Some(CacheEntry { expires_at, seconds }),
            ..Standing::default()
        }
    }

    #[test]
    fn the_next_request_reads_a_warm_cache_and_writes_an_expired_one_again() {
        let cents = |standing: Standing| (standing.next_request(&prices(), NOW).unwrap() * 100.0).round();
        assert_eq!(cents(standing(200_000, 300, 1)), 10.0);
        assert_eq!(cents(standing(200_000, 300, 0)), 125.0);
        assert_eq!(cents(standing(200_000, 3600, -9)), 200.0);
        let without_cache = Standing {
            uses_cache: false,
            cache: None,
            ..standing(200_000, 0, 0)
        };
        assert_eq!(cents(without_cache), 100.0);
    }

    #[test]
    fn a_compaction_has_to_pay_within_five_requests_or_within_ten_of_a_long_context() {
        let requests = |standing: Standing| Some(standing.quick_payback(&prices(), 30_000, NOW)?.requests);
        assert_eq!(requests(standing(165_000, 300, 1)), None);
        assert_eq!(requests(standing(175_000, 300, 1)), Some(5));
        assert_eq!(requests(standing(200_000, 3600, 1)), None);
        assert_eq!(requests(standing(200_001, 3600, 1)), Some(6));
        assert_eq!(requests(standing(900_000, 3600, 0)), None);
        assert_eq!(requests(standing(31_000, 300, 1)), None);
    }

    #[test]
    fn an_opening_that_is_unknown_or_very_large_is_taken_to_be_the_usual_one() {
        assert_eq!(
            [Some(95_000), Some(400_000), None].map(opening),
            [95_000, 40_000, 40_000]
        );
    }
}
