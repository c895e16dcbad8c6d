//! The plan's limits, which Codex logs after each response.

use jiff::Timestamp;
use serde::Deserialize;

use super::rollout::Row;
use crate::harness::lenient::{self, Maybe};
use crate::ledger::PlanLimit;

/// The id of the plan's main allowance. Some models have one of their own.
const MAIN_ALLOWANCE: &str = "codex";

#[derive(Default, Deserialize)]
#[serde(default)]
struct Payload<'a> {
    #[serde(borrow)]
    rate_limits: RateLimits<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct RateLimits<'a> {
    limit_id: &'a str,
    primary: Maybe<Window>,
    secondary: Maybe<Window>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Window {
    used_percent: f64,
    window_minutes: i64,
    resets_at: Maybe<i64>,
    /// In older versions.
    resets_in_seconds: i64,
}

/// With the time of the row.
pub fn in_line(line: &[u8]) -> Option<(Timestamp, Vec<PlanLimit>)> {
    let parsed = serde_json::from_slice(line).ok()?;
    let row: Row<Payload> = lenient::read(&parsed);
    let at: Timestamp = row.timestamp.parse().ok()?;
    let RateLimits {
        limit_id,
        primary,
        secondary,
    } = row.payload.rate_limits;
    let name = if limit_id == MAIN_ALLOWANCE { "" } else { limit_id };
    let mut limits = Vec::new();
    for window in [primary.get(), secondary.get()].into_iter().flatten() {
        let counted_from_now = at.as_second().saturating_add(window.resets_in_seconds);
        limits.push(PlanLimit {
            name: name.to_owned(),
            minutes: window.window_minutes,
            used_percent: window.used_percent,
            resets_at: window.resets_at.get().unwrap_or(counted_from_now),
        });
    }
    Some((at, limits))
}
