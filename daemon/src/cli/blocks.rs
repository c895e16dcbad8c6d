//! The current five-hour blocks and the plans' limits, in words.

use super::format::{self, thousands};
use crate::app::reports::blocks::CurrentBlock;
use crate::app::reports::usage::Usage;
use crate::ledger::limits::ReportedLimit;
use crate::text;

const MINUTES_PER_HOUR: i64 = 60;
const MINUTES_PER_DAY: i64 = 24 * MINUTES_PER_HOUR;

/// A paragraph with its blank line, or nothing.
pub fn in_words(usage: &Usage) -> String {
    let mut lines: Vec<String> = usage.current_blocks.iter().map(current_block).collect();
    lines.extend(usage.limits.iter().map(limit));
    if lines.is_empty() {
        return String::new();
    }
    lines.join("\n") + "\n\n"
}

fn current_block(block: &CurrentBlock) -> String {
    let dollars = |amount| format::dollars(Some(amount), !block.totals.unpriced.is_empty());
    let mut line = format!(
        "The current {} block ends at {}. Its burn rate is {} tokens a minute",
        block.agent,
        format::local_time(block.ends_at),
        thousands(block.tokens_per_minute.round() as i64)
    );
    if let Some(per_hour) = block.usd_per_hour {
        line += &format!(", or {} an hour", dollars(per_hour));
    }
    if let Some(projected) = block.projected_usd {
        line += &format!(", which would make {} by then", dollars(projected));
    }
    line + "."
}

fn limit(limit: &ReportedLimit) -> String {
    // Some versions of Codex give a minute less than the round figure.
    let is_a_minute_short = limit.window_minutes % MINUTES_PER_HOUR == MINUTES_PER_HOUR - 1;
    let window = match limit.window_minutes + i64::from(is_a_minute_short) {
        minutes if minutes % MINUTES_PER_DAY == 0 => format!("{}-day", minutes / MINUTES_PER_DAY),
        minutes if minutes % MINUTES_PER_HOUR == 0 => format!("{}-hour", minutes / MINUTES_PER_HOUR),
        minutes => format!("{minutes}-minute"),
    };
    format!(
        "As of {}, {} reports {:.0}% of its {} limit used. That resets at {}.",
        format::ago(limit.reported_at),
        limit.agent,
        limit.used_percent,
        text::one_line(&format!("{window} {}", limit.name)),
        format::local_time(limit.resets_at)
    )
}
