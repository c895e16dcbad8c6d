//! The costs that a person could have avoided, each with its evidence and one thing to do.

use std::cmp::Reverse;

use jiff::tz::TimeZone;
use serde::Serialize;

use crate::ledger::Tokens;
use crate::ledger::long_results::LONG_FROM_TOKENS;
use crate::ledger::openings::UsualOpenings;
use crate::ledger::outlook::LONG_CONTEXT;
use crate::ledger::prices::{Prices, Rate};
use crate::ledger::query::{Cost, Slice};
use crate::ledger::rebuilds::Rebuild;
use crate::text::{self, counted, thousands};

/// An agent's own prompt and tools, which nobody can trim. Few sessions in published logs open with less.
const BARE_OPENING: i64 = 15_000;
/// Advice is not worth reading for less.
const LEAST_DOLLARS: f64 = 0.005;

/// The causes overlap: one token may be in a long result, in a long context and in a rebuild.
#[derive(Serialize, ts_rs::TS)]
pub struct Avoidable {
    pub cause: &'static str,
    pub title: &'static str,
    /// At list prices. `None` if none of it has one.
    pub usd: Option<f64>,
    /// Some of the tokens have no list price.
    pub is_partial: bool,
    pub tokens: i64,
    /// "measured" or "estimated".
    pub basis: &'static str,
    pub evidence: String,
    pub action: &'static str,
}

#[derive(Clone, Copy, Default)]
struct Amount {
    tokens: i64,
    usd: Option<f64>,
    is_partial: bool,
}

impl Amount {
    fn add(&mut self, tokens: i64, dollars: Option<f64>) {
        if tokens <= 0 {
            return;
        }
        self.tokens += tokens;
        match dollars {
            Some(dollars) => *self.usd.get_or_insert(0.0) += dollars,
            None => self.is_partial = true,
        }
    }

    /// This much of the slice's context, at the lowest rates that it was paid at.
    fn add_part(&mut self, slice: &Slice, tokens: i64, prices: &Prices) {
        let part = slice.tokens.cheapest(tokens);
        if part != Tokens::default() {
            self.add(part.context(), prices.cost(slice.rate, &part));
        }
    }
}

/// What stays the same for a cause.
struct Cause {
    key: &'static str,
    title: &'static str,
    basis: &'static str,
    action: &'static str,
}

const LONG_CONTEXTS: Cause = Cause {
    key: "long_context",
    title: "Very long contexts",
    basis: "measured",
    action: "When a task is done, run /compact, or `wolfctl handoff` and start a new session.",
};
const OPENINGS: Cause = Cause {
    key: "opening_context",
    title: "What every request carries from before the first prompt",
    basis: "estimated",
    action: "Switch off the MCP servers and plugins that you do not use, and shorten your instruction files.",
};
const LONG_RESULTS: Cause = Cause {
    key: "long_results",
    title: "Large tool results, sent again and again",
    basis: "estimated",
    action: "Have the agent read a range or `wolfctl show NAME`, or leave wide reading to a subagent.",
};
/// Each with what the requests came after. The keys are the causes of rebuilds.
const REBUILDS: [(Cause, &str); 3] = [
    (
        Cause {
            key: "cache_expired",
            title: "Caches that expired in a pause",
            basis: "measured",
            action: "Before a break, run /compact. After one, start a new session if the task is new.",
        },
        "the cache had expired",
    ),
    (
        Cause {
            key: "model_switch",
            title: "Model switches",
            basis: "measured",
            action: "Change the model at the start of a session, or straight after /compact.",
        },
        "a change of model",
    ),
    (
        Cause {
            key: "version_change",
            title: "Agent updates within a session",
            basis: "measured",
            action: "After the agent has updated, start a new session and do not resume a long one.",
        },
        "an update of the agent",
    ),
];

impl Cause {
    fn with(&self, amount: Amount, evidence: String) -> Avoidable {
        Avoidable {
            cause: self.key,
            title: self.title,
            usd: amount.usd,
            is_partial: amount.is_partial,
            tokens: amount.tokens,
            basis: self.basis,
            evidence,
            action: self.action,
        }
    }
}

/// It is shown each slice of a report.
pub struct Tally<'a> {
    prices: &'a Prices,
    usual_openings: UsualOpenings,
    long_requests: i64,
    /// The whole cost of those requests.
    long_request_cost: Amount,
    past_long_context: Amount,
    requests_with_openings: i64,
    /// Summed over those requests.
    opening_tokens: i64,
    past_bare_opening: Amount,
    resent: Amount,
}

impl<'a> Tally<'a> {
    pub fn new(prices: &'a Prices, usual_openings: UsualOpenings) -> Self {
        Self {
            prices,
            usual_openings,
            long_requests: 0,
            long_request_cost: Amount::default(),
            past_long_context: Amount::default(),
            requests_with_openings: 0,
            opening_tokens: 0,
            past_bare_opening: Amount::default(),
            resent: Amount::default(),
        }
    }

    pub fn add(&mut self, slice: &Slice) {
        if slice.rate.band >= LONG_CONTEXT {
            self.add_long_requests(slice);
        }
        let opening = self.usual_openings.carried_by(slice);
        if opening > BARE_OPENING {
            self.requests_with_openings += slice.calls;
            self.opening_tokens += opening * slice.calls;
            let tokens = (opening - BARE_OPENING) * slice.calls;
            self.past_bare_opening.add_part(slice, tokens, self.prices);
        }
        self.resent.add_part(slice, slice.resent, self.prices);
    }

    /// What they cost beyond the same requests cut to the limit, where they would have no surcharge either.
    fn add_long_requests(&mut self, slice: &Slice) {
        let paid = match slice.cost {
            Cost::Listed(dollars) => Some(dollars),
            _ => None,
        };
        let excess = slice
            .tokens
            .cheapest(slice.tokens.context() - LONG_CONTEXT * slice.calls);
        let rate_at_the_limit = Rate {
            band: LONG_CONTEXT - 1,
            ..slice.rate
        };
        let at_the_limit = slice.tokens.less(&excess);
        let at_the_limit = at_the_limit.and_then(|tokens| self.prices.cost(rate_at_the_limit, &tokens));
        self.long_requests += slice.calls;
        self.long_request_cost.add(slice.tokens.context(), paid);
        let avoidable = paid.zip(at_the_limit).map(|(paid, at_the_limit)| paid - at_the_limit);
        self.past_long_context.add(excess.context(), avoidable);
    }

    /// The costliest first, and last those without a price.
    pub fn ranked(&self, rebuilds: &[Rebuild], zone: &TimeZone) -> Vec<Avoidable> {
        let mut all = vec![self.long_contexts(), self.openings(), self.long_results()];
        all.extend(
            REBUILDS
                .iter()
                .filter_map(|(cause, after)| of_rebuilds(cause, after, rebuilds, zone)),
        );
        all.retain(|one| one.is_partial || one.usd >= Some(LEAST_DOLLARS));
        all.sort_by_key(|one| Reverse(((one.usd.unwrap_or(0.0) * 1e6) as i64, one.tokens)));
        all
    }

    fn long_contexts(&self) -> Avoidable {
        let whole_cost = match self.long_request_cost {
            Amount { usd: None, .. } => String::new(),
            Amount {
                usd: Some(dollars),
                is_partial,
                ..
            } => format!(
                " and cost {}{} in all",
                text::dollars(dollars),
                if is_partial { "+" } else { "" }
            ),
        };
        let evidence = format!(
            "{} had over {} tokens of context{whole_cost}. The avoidable part is the {} tokens past that size.",
            counted(self.long_requests, "request"),
            thousands(LONG_CONTEXT),
            thousands(self.past_long_context.tokens),
        );
        LONG_CONTEXTS.with(self.past_long_context, evidence)
    }

    fn openings(&self) -> Avoidable {
        let evidence = format!(
            "{} each carried about {} tokens of system prompt, tools and instructions. The avoidable part is at most \
             all but the {} that an agent needs for itself.",
            counted(self.requests_with_openings, "request"),
            thousands(self.opening_tokens / self.requests_with_openings.max(1)),
            thousands(BARE_OPENING),
        );
        OPENINGS.with(self.past_bare_opening, evidence)
    }

    fn long_results(&self) -> Avoidable {
        let evidence = format!(
            "Results of {} tokens or more stayed in the context, and later requests sent {} of their tokens again.",
            thousands(LONG_FROM_TOKENS),
            thousands(self.resent.tokens),
        );
        LONG_RESULTS.with(self.resent, evidence)
    }
}

fn of_rebuilds(cause: &Cause, after: &str, all: &[Rebuild], zone: &TimeZone) -> Option<Avoidable> {
    let rebuilds: Vec<&Rebuild> = all.iter().filter(|rebuild| rebuild.cause == cause.key).collect();
    let largest = rebuilds.iter().max_by_key(|rebuild| rebuild.tokens)?;
    let mut amount = Amount::default();
    for rebuild in &rebuilds {
        amount.add(rebuild.tokens, rebuild.extra_usd);
    }
    let evidence = format!(
        "{} came after {after}, and paid again for {} tokens. The largest was at {}, in {} session {}.",
        counted(rebuilds.len() as i64, "request"),
        thousands(amount.tokens),
        zone.to_datetime(largest.at).strftime("%F %H:%M"),
        largest.agent,
        text::one_line(&largest.session),
    );
    Some(cause.with(amount, evidence))
}
