//! What a reader finds in an agent's log.

use std::sync::Arc;

use sha2::{Digest, Sha256};

use super::tokens::Tokens;

/// Totals are kept by the quarter hour, which fits the days of every time zone.
pub(super) const QUARTER_MICROS: i64 = 900 * 1_000_000;

/// One conversation.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
pub struct Thread {
    pub agent: String,
    pub session: String,
    /// Empty for the main conversation.
    pub subagent: String,
    /// Where it was started.
    pub cwd: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub enum Kind {
    #[default]
    Turn,
    Compaction,
    /// Made within a turn, with a context of its own, as an advisor's is.
    Side,
    /// Several requests, which the log does not tell apart.
    Sum,
    /// A session's sum from OpenWolf's ledger. It gives way to the session's own log.
    Inherited,
}

impl Kind {
    pub(super) fn stored_name(self) -> &'static str {
        match self {
            Self::Turn => "turn",
            Self::Compaction => "compaction",
            Self::Side => "side",
            Self::Sum => "sum",
            Self::Inherited => "inherited",
        }
    }
}

#[derive(Clone, Debug, Default)]
pub struct Request {
    pub kind: Kind,
    pub model: String,
    /// Words such as `batch`, `fast` or `us` that change the price. Empty for the standard one.
    pub tier: String,
    /// The agent's version.
    pub version: String,
    /// How long its cache entry lives; 0 if the log does not say.
    pub cache_seconds: i64,
    /// For a sum, and for a turn that called the model more than once.
    pub calls: i64,
    pub tokens: Tokens,
    /// What the agent itself logged for it, in US dollars.
    pub agent_cost: Option<f64>,
}

/// What an agent logged as the cost of one model in a session so far, subagents and inherited history included.
#[derive(Clone, Debug)]
pub struct SessionCost {
    pub model: String,
    pub dollars: f64,
    pub tokens: Tokens,
}

/// Where the text of a tool's result is. The ledger itself holds none.
#[derive(Clone, Debug)]
pub struct CallPlace {
    /// The agent's id for the call.
    pub call: String,
    pub log: String,
    /// Of the result's line.
    pub offset: u64,
}

/// How much of a plan's allowance for one stretch of time is used.
#[derive(Clone, Debug, PartialEq)]
pub struct PlanLimit {
    /// Empty for the plan's main allowance.
    pub name: String,
    pub minutes: i64,
    pub used_percent: f64,
    /// In seconds since the Unix epoch.
    pub resets_at: i64,
}

#[derive(Clone, Debug)]
pub enum Fact {
    Request(Request),
    SessionCost(SessionCost),
    /// Of about this many tokens.
    LongResult(i64, CallPlace),
    PlanLimit(PlanLimit),
    /// About this many tokens of a conversation's first request were its prompt.
    FirstPrompt(i64),
    Compacted,
    HookAnswered,
    HookFailed,
    /// A note of ours, of about this many tokens, is in the conversation.
    NoteDelivered(i64),
}

/// One thing that a log says. The same key in any other place is the same thing.
#[derive(Clone, Debug)]
pub struct Finding {
    pub key: i64,
    pub thread: Arc<Thread>,
    /// It may be a copy of history, so any other sighting has the better claim to it.
    pub is_copy: bool,
    pub at: i64,
    pub fact: Fact,
}

impl Finding {
    /// Of several sightings of one key, the lowest rank names the thread: an original before a copy, and then a
    /// main conversation before a subagent's.
    pub(super) fn rank(&self) -> i64 {
        2 * i64::from(self.is_copy) + i64::from(!self.thread.subagent.is_empty())
    }

    /// Takes the counts of the same reply's next row, if they have only grown. That spares the writer a row.
    pub(super) fn grow_to(&mut self, next: &Self) -> bool {
        let (Fact::Request(request), Fact::Request(later)) = (&mut self.fact, &next.fact) else {
            return false;
        };
        let is_same_reply = self.key == next.key
            && self.is_copy == next.is_copy
            && request.calls == later.calls
            && self.thread == next.thread;
        if !is_same_reply || !request.tokens.is_usable() || !later.tokens.is_usable() {
            return false;
        }
        let has_grown = later.tokens.less(&request.tokens).is_some();
        if has_grown {
            request.tokens = later.tokens;
            request.agent_cost = later.agent_cost.or(request.agent_cost);
            if !later.tier.is_empty() {
                request.tier.clone_from(&later.tier);
            }
        }
        has_grown
    }
}

/// A finding's key, from whatever identifies it in its log.
pub fn key(identity: &[&str]) -> i64 {
    let mut hasher = Sha256::new();
    for part in identity {
        hasher.update(part);
        hasher.update([0]);
    }
    let hash = hasher.finalize();
    i64::from_be_bytes(std::array::from_fn(|at| hash[at]))
}
