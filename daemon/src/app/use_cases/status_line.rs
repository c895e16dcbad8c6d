//! The status line: the context's size, what going on costs, and how long the cache lasts. The model never sees it.

use jiff::Timestamp;

use super::response::Response;
use super::scope::Scope;
use super::{receipts, spending};
use crate::app::state::effect::Effect;
use crate::harness::event::Gauge;
use crate::ledger::outlook::Standing;
use crate::ledger::prices::Prices;
use crate::text::{cents, cents_at_least, in_short};

pub fn handle(scope: &mut Scope, gauge: &Gauge) -> Response {
    let mut response = Response::default();
    if !gauge.limits.is_empty() && gauge.limits != scope.context.meter.limits {
        scope.context.meter.limits.clone_from(&gauge.limits);
        response.effects.push(Effect::RecordLimits(gauge.limits.clone()));
    }
    if !scope.is_heard() || receipts::are_off(scope) {
        return response;
    }
    let (home, session) = (&scope.services.home, scope.session_name());
    let meter = &mut scope.context.meter;
    let standing = match &gauge.standing {
        Some(given) => Some(meter.complete(given, home, session)),
        None if gauge.gives_context => None,
        None => meter.latest_logged(home, session),
    };
    if let Some(mut standing) = standing {
        let mut why_cold = "cache expired";
        if meter.has_changed_model(&standing) {
            standing.lose_cache();
            why_cold = "not cached for this model";
        }
        let (opening, prices) = (meter.opening(&standing), scope.services.prices());
        response.notice = Some(in_words(&standing, opening, why_cold, &prices, scope.time()));
        spending::suggest_compaction(scope, &standing, &prices);
    }
    response
}

fn in_words(standing: &Standing, opening: i64, why_cold: &str, prices: &Prices, now: Timestamp) -> String {
    let mut parts = vec![format!("Context {}", in_short(standing.context))];
    let next_request = standing.next_request(prices, now);
    if standing.has_expired(now) {
        parts.push(why_cold.to_owned());
        parts.push(match next_request.zip(standing.fresh_start(prices, opening)) {
            Some((going_on, fresh)) => format!(
                "going on ≥ {}, a fresh start ~{}",
                cents_at_least(going_on),
                cents(fresh)
            ),
            None => format!("going on sends all of it again, a fresh start ~{}", in_short(opening)),
        });
        return parts.join(" · ");
    }
    parts.extend(next_request.map(|dollars| format!("next request ≥ {}", cents_at_least(dollars))));
    if let Some(cache) = standing.cache {
        parts.push(match cache.expires_at.duration_since(now).as_mins() {
            0 => "cache expires in under 1 min".to_owned(),
            minutes => format!("cache expires in {minutes} min"),
        });
    }
    parts.join(" · ")
}

#[cfg(test)]
mod tests {
    use wolf_protocol::Home;

    use super::*;
    use crate::ledger::outlook::CacheEntry;

    fn line(model: &str, seconds_left: i64) -> String {
        let standing = Standing {
            model: model.to_owned(),
            context: 250_000,
            uses_cache: true,
            cache: Some(CacheEntry {
                expires_at: Timestamp::from_second(seconds_left).unwrap(),
                seconds: 3600,
            }),
            ..Standing::default()
        };
        let prices = Prices::load(&Home::at(tempfile::tempdir().unwrap().path()));
        in_words(&standing, 30_000, "cache expired", &prices, Timestamp::UNIX_EPOCH)
    }

    #[test]
    fn a_warm_cache_counts_down_and_an_expired_one_sets_two_prices_side_by_side() {
        assert_eq!(
            [2579, 59, 0].map(|seconds_left| line("claude-opus-5-6", seconds_left)),
            [
                "Context 250k · next request ≥ $0.05 · cache expires in 42 min",
                "Context 250k · next request ≥ $0.05 · cache expires in under 1 min",
                "Context 250k · cache expired · going on ≥ $2.00, a fresh start ~$0.24",
            ]
        );
    }

    #[test]
    fn a_model_without_a_price_gets_no_dollars() {
        assert_eq!(
            [120, 0].map(|seconds_left| line("mine", seconds_left)),
            [
                "Context 250k · cache expires in 2 min",
                "Context 250k · cache expired · going on sends all of it again, a fresh start ~30k",
            ]
        );
    }
}
