//! The token counts in Claude Code's transcripts: the API's for each reply, and its own sums at a session's end.

use indexmap::IndexMap;
use serde::Deserialize;

use crate::ledger::{Kind, Request, SessionCost, Tokens};

/// Words for a tier, speed or region that has the standard price.
const STANDARD_TIERS: [&str; 4] = ["", "standard", "global", "not_available"];

#[derive(Deserialize)]
pub struct Usage {
    input_tokens: Option<i64>,
    output_tokens: Option<i64>,
    cache_read_input_tokens: Option<i64>,
    cache_creation_input_tokens: Option<i64>,
    cache_creation: Option<CacheWrites>,
    service_tier: Option<String>,
    speed: Option<String>,
    inference_geo: Option<String>,
    /// The model calls that made up the reply. Each has a `kind`, and perhaps a `model`.
    iterations: Option<Vec<Usage>>,
    #[serde(rename = "type")]
    kind: Option<String>,
    model: Option<String>,
}

#[derive(Deserialize)]
struct CacheWrites {
    ephemeral_1h_input_tokens: Option<i64>,
}

impl Usage {
    pub fn request(&self, kind: Kind, model: &str, version: &str) -> Request {
        let tokens = self.tokens();
        Request {
            kind,
            model: model.to_owned(),
            tier: tier([&self.service_tier, &self.speed, &self.inference_geo]),
            version: version.to_owned(),
            cache_seconds: cache_seconds(&tokens),
            calls: self.calls(),
            tokens,
            agent_cost: None,
        }
    }

    /// Around an advisor, the model is called twice, and the reply's counts are then of two contexts.
    pub fn calls(&self) -> i64 {
        let own = || {
            self.iterations
                .iter()
                .flatten()
                .filter(|call| call.kind.as_deref() == Some("message"))
        };
        let inputs = own().map(|call| call.tokens()).filter(Tokens::is_plausible);
        let (tokens, summed) = (self.tokens(), inputs.map(|tokens| tokens.context()).sum::<i64>());
        let is_their_sum = tokens.is_plausible() && summed == tokens.context();
        if is_their_sum { own().count().max(1) as i64 } else { 1 }
    }

    /// The calls that the reply's own counts leave out: an advisor's, and a compaction by the API.
    pub fn side_requests(&self, reply: &Request) -> Vec<Request> {
        let mut requests = Vec::new();
        for call in self.iterations.iter().flatten() {
            let (model, tier) = match call.kind.as_deref() {
                Some("advisor_message") => ("unknown", tier([&self.service_tier, &call.speed, &self.inference_geo])),
                Some("compaction") => (&*reply.model, reply.tier.clone()),
                _ => continue,
            };
            let request = call.request(Kind::Side, call.model.as_deref().unwrap_or(model), &reply.version);
            requests.push(Request { tier, ..request });
        }
        requests
    }

    pub fn tokens(&self) -> Tokens {
        let written = self.cache_creation_input_tokens.unwrap_or(0);
        let write_1h = match &self.cache_creation {
            Some(writes) => writes.ephemeral_1h_input_tokens.unwrap_or(0),
            None => 0,
        };
        Tokens {
            input: self.input_tokens.unwrap_or(0),
            cache_read: self.cache_read_input_tokens.unwrap_or(0),
            write_5m: written.saturating_sub(write_1h).max(0),
            write_1h,
            output: self.output_tokens.unwrap_or(0),
        }
    }
}

fn tier(given: [&Option<String>; 3]) -> String {
    let words = given.into_iter().flatten().map(String::as_str);
    let words: Vec<&str> = words.filter(|word| !STANDARD_TIERS.contains(word)).collect();
    words.join(" ")
}

fn cache_seconds(tokens: &Tokens) -> i64 {
    if tokens.write_1h > 0 {
        3600
    } else if tokens.write_5m > 0 {
        300
    } else {
        0
    }
}

/// A `cost-state` row.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct CostState {
    model_usage: IndexMap<String, ModelSum>,
    /// Claude Code has then put another model's price in the place of one that it lacks.
    has_unknown_model_cost: bool,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct ModelSum {
    input_tokens: i64,
    output_tokens: i64,
    cache_read_input_tokens: i64,
    cache_creation_input_tokens: i64,
    cache_creation_ephemeral1h_input_tokens: i64,
    #[serde(rename = "costUSD")]
    dollars: f64,
}

impl CostState {
    pub fn costs(self) -> Vec<SessionCost> {
        if self.has_unknown_model_cost {
            return Vec::new();
        }
        let mut costs = Vec::new();
        for (model, sum) in self.model_usage {
            let write_1h = sum.cache_creation_ephemeral1h_input_tokens;
            let tokens = Tokens {
                input: sum.input_tokens,
                cache_read: sum.cache_read_input_tokens,
                write_5m: sum.cache_creation_input_tokens.saturating_sub(write_1h),
                write_1h,
                output: sum.output_tokens,
            };
            let dollars = sum.dollars;
            costs.push(SessionCost { model, dollars, tokens });
        }
        costs
    }
}
