//! The figures that Claude Code gives its status line.

use jiff::Timestamp;
use serde::Deserialize;
use serde_json::Value;

use super::counts::Usage;
use crate::harness::event::Gauge;
use crate::harness::lenient::{self, Maybe};
use crate::ledger::PlanLimit;
use crate::ledger::outlook::{CacheEntry, Standing};
use crate::text;

const LONGEST_MODEL: usize = 128;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Payload<'a> {
    #[serde(borrow)]
    model: Model<'a>,
    fast_mode: bool,
    context_window: Maybe<ContextWindow>,
    prompt_cache: Maybe<PromptCache<'a>>,
    /// Only on a subscription.
    rate_limits: RateLimits,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Model<'a> {
    id: &'a str,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ContextWindow {
    /// Of the latest request.
    current_usage: Maybe<Usage>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct PromptCache<'a> {
    warm: Maybe<bool>,
    caching_observed: Maybe<bool>,
    ttl: &'a str,
    expires_at: Maybe<i64>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct RateLimits {
    five_hour: Maybe<Window>,
    seven_day: Maybe<Window>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Window {
    used_percentage: f64,
    resets_at: f64,
}

pub fn read(payload: &Value) -> Gauge {
    let payload: Payload = lenient::read(payload);
    Gauge {
        gives_context: payload.context_window.is_some(),
        standing: payload.standing(),
        limits: payload.rate_limits.limits(),
    }
}

impl Payload<'_> {
    fn standing(&self) -> Option<Standing> {
        let usage = self.context_window.as_ref()?.current_usage.as_ref()?;
        let tokens = usage.tokens();
        if !tokens.is_plausible() || tokens.context() == 0 {
            return None;
        }
        let cache = self.prompt_cache.as_ref();
        let is_caching_observed = cache.and_then(|cache| cache.caching_observed.get());
        let uses_cache = is_caching_observed.unwrap_or(cache.is_some() || tokens.context() > tokens.input);
        Some(Standing {
            model: text::clip(self.model.id, LONGEST_MODEL).into_owned(),
            tier: if self.fast_mode { "fast" } else { "" }.to_owned(),
            context: tokens.context() / usage.calls(),
            uses_cache,
            cache: cache.and_then(PromptCache::entry).filter(|_| uses_cache),
        })
    }
}

impl PromptCache<'_> {
    fn entry(&self) -> Option<CacheEntry> {
        let expires_at = match self.warm.get() {
            Some(false) => Timestamp::UNIX_EPOCH,
            _ => Timestamp::from_second(self.expires_at.get()?).ok()?,
        };
        let seconds = if self.ttl == "1h" { 3600 } else { 300 };
        Some(CacheEntry { expires_at, seconds })
    }
}

impl RateLimits {
    fn limits(&self) -> Vec<PlanLimit> {
        let mut limits = Vec::new();
        for (window, hours) in [(&self.five_hour, 5), (&self.seven_day, 7 * 24)] {
            limits.extend(window.as_ref().map(|window| PlanLimit {
                name: String::new(),
                minutes: hours * 60,
                used_percent: window.used_percentage,
                resets_at: window.resets_at as i64,
            }));
        }
        limits
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::harness::testing::payload;

    #[test]
    fn the_context_is_that_of_the_latest_request_and_there_is_none_at_the_start() {
        let standing = read(&payload("claude/statusLine.after-turn")).standing.unwrap();
        let cache = standing.cache.unwrap();
        assert_eq!((standing.context, &*standing.model), (23_100, "claude-opus-5-6"));
        assert_eq!((cache.expires_at.as_second(), cache.seconds), (1_798_217_255, 3600));
        let at_start = read(&payload("claude/statusLine.start"));
        assert!(at_start.gives_context && at_start.standing.is_none());
    }

    #[test]
    fn a_cache_that_is_said_to_be_cold_has_expired_and_one_that_is_never_used_has_not() {
        let with_cache = |cache: Value| {
            let mut given = payload("claude/statusLine.after-turn");
            given["prompt_cache"] = cache;
            read(&given).standing.unwrap()
        };
        let now = Timestamp::from_second(1).unwrap();
        assert!(with_cache(json!({ "warm": false, "expires_at": null })).has_expired(now));
        assert!(!with_cache(json!({ "warm": false, "caching_observed": false })).has_expired(now));
        assert!(!with_cache(Value::Null).has_expired(now));
    }
}
