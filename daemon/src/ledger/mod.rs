//! The token ledger: what the agents' own logs say that each request used, and what that would cost.

pub mod import;
pub mod prices;
pub mod query;
pub mod rebuilds;
mod writer;

use std::ops::AddAssign;
use std::sync::Arc;

use serde::Serialize;
use sha2::{Digest, Sha256};

/// The context sizes above which some model costs more.
const BANDS: [i64; 4] = [100_000, 128_000, 200_000, 272_000];
const QUARTER_MICROS: i64 = 900 * 1_000_000;
/// A count past this is a damaged row. It also keeps every sum far from overflowing.
const LARGEST_COUNT: i64 = 1 << 40;

/// Disjoint counts. Reasoning is inside `output`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize)]
pub struct Tokens {
    pub input: i64,
    pub cache_read: i64,
    pub write_5m: i64,
    pub write_1h: i64,
    pub output: i64,
}

impl Tokens {
    /// All that the model was given.
    pub fn context(&self) -> i64 {
        self.input + self.cache_read + self.write_5m + self.write_1h
    }

    /// For logs whose `input` includes what was read from the cache and written to it.
    pub fn from_inclusive(input: i64, cache_read: i64, cache_write: i64, output: i64) -> Self {
        let input = input.saturating_sub(cache_read).saturating_sub(cache_write).max(0);
        Self {
            input,
            cache_read,
            write_5m: cache_write,
            write_1h: 0,
            output,
        }
    }

    fn counts(&self) -> [i64; 5] {
        [self.input, self.cache_read, self.write_5m, self.write_1h, self.output]
    }

    fn from_counts([input, cache_read, write_5m, write_1h, output]: [i64; 5]) -> Self {
        Self {
            input,
            cache_read,
            write_5m,
            write_1h,
            output,
        }
    }

    /// Five columns in a row, from `first`.
    fn from_row(row: &rusqlite::Row, first: usize) -> rusqlite::Result<Self> {
        let at = |offset| row.get(first + offset);
        Ok(Self::from_counts([at(0)?, at(1)?, at(2)?, at(3)?, at(4)?]))
    }

    /// `None` if any count would be negative.
    pub fn less(&self, other: &Self) -> Option<Self> {
        let rest = Self::from_counts(std::array::from_fn(|at| {
            self.counts()[at].saturating_sub(other.counts()[at])
        }));
        rest.is_plausible().then_some(rest)
    }

    fn is_usable(&self) -> bool {
        self.is_plausible() && *self != Self::default()
    }

    fn is_plausible(&self) -> bool {
        self.counts().iter().all(|count| (0..LARGEST_COUNT).contains(count))
    }
}

impl AddAssign for Tokens {
    fn add_assign(&mut self, other: Self) {
        *self = Self::from_counts(std::array::from_fn(|at| self.counts()[at] + other.counts()[at]));
    }
}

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
    /// Several requests, which the log does not tell apart.
    Sum,
    /// A session's sum from OpenWolf's ledger. It gives way to the session's own log.
    Inherited,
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
    /// For a sum.
    pub calls: i64,
    pub tokens: Tokens,
}

#[derive(Clone, Debug)]
pub enum Fact {
    Request(Request),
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
    /// Takes the counts of the same reply's next row, if they have only grown. That spares the writer a row.
    fn grow_to(&mut self, next: &Self) -> bool {
        let (Fact::Request(request), Fact::Request(later)) = (&mut self.fact, &next.fact) else {
            return false;
        };
        let is_same = (self.key, self.is_copy, request.calls, &self.thread)
            == (next.key, next.is_copy, later.calls, &next.thread);
        let has_grown = is_same
            && request.tokens.is_usable()
            && later.tokens.is_usable()
            && later.tokens.less(&request.tokens).is_some();
        if has_grown {
            request.tokens = later.tokens;
        }
        has_grown
    }
}

pub fn key(identity: &[&str]) -> i64 {
    let hash = identity
        .iter()
        .fold(Sha256::new(), |hash, part| hash.chain_update(part).chain_update([0]))
        .finalize();
    i64::from_be_bytes(std::array::from_fn(|at| hash[at]))
}
