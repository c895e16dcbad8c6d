//! The conclusion with which `wolfctl report` opens.

use super::format::{self, thousands};
use super::usage::cost;
use crate::app::reports::avoidable::Avoidable;
use crate::app::reports::report::{LargeResult, Report};
use crate::text;

const LONGEST_CALL: usize = 64;

/// Empty without any usage.
pub fn conclusion(report: &Report) -> String {
    let totals = &report.totals;
    if totals.requests == 0 {
        return String::new();
    }
    let whole = match totals.cost_usd {
        Some(_) if totals.agent_cost_usd.is_some() => cost(totals),
        Some(_) => format!("{} at list prices", cost(totals)),
        None => format!("{} tokens without a price", thousands(totals.context() + totals.output)),
    };
    if report.avoidable.is_empty() {
        return format!("No avoidable cost stands out in {whole}.\n\n{}", unexplained(report));
    }
    let mut out = format!("Avoidable costs, out of {whole}");
    if report.avoidable.len() > 1 {
        out += ". They overlap, so they do not add up";
    }
    out += ".\n\n";
    for (rank, avoidable) in (1..).zip(&report.avoidable) {
        out += &format!(
            "{rank}. {}: {} ({})\n   {}\n   Do this: {}\n\n",
            avoidable.title,
            amount(avoidable, totals.cost_usd),
            avoidable.basis,
            avoidable.evidence,
            avoidable.action
        );
    }
    out + &unexplained(report)
}

/// These rebuilds can be a large cost, but with no cause known, they are not ranked as avoidable.
fn unexplained(report: &Report) -> String {
    let Some(rebuilds) = report.rebuilds.get("unattributed") else {
        return String::new();
    };
    format!(
        "Besides, {} lost the cache for a reason that the logs do not show. The extra cost is {}.\n\
         A change of MCP servers, tools or settings within a session can do that, and so can the provider.\n\n",
        text::counted(rebuilds.count, "request"),
        format::dollars(rebuilds.extra_usd, rebuilds.unpriced > 0)
    )
}

fn amount(avoidable: &Avoidable, whole: Option<f64>) -> String {
    let dollars = format::dollars(avoidable.usd, avoidable.is_partial);
    match avoidable.usd.zip(whole) {
        Some((part, whole)) if part <= whole && part >= whole / 100.0 => {
            format!("{dollars}, or {:.0}%", 100.0 * part / whole)
        }
        _ => dollars,
    }
}

pub fn largest_results(report: &Report) -> String {
    let title = "The results that cost most to send again (estimated)";
    let header = ["Call", "When", "Tokens", "Sent again", "Cost"];
    format::section(title, header, report.largest_results.iter().map(result_row))
}

fn result_row(result: &LargeResult) -> [String; 5] {
    let call = match &result.call {
        Some(call) => without_its_middle(call),
        None => format!("A result in {} session {}", result.agent, result.session),
    };
    [
        call,
        format::local_time(result.at),
        thousands(result.tokens),
        text::count(result.times_sent_again as usize, "time"),
        format::dollars(result.usd, result.usd.is_none()),
    ]
}

/// A command is known by its start, and a path by its end.
fn without_its_middle(call: &str) -> String {
    let characters: Vec<char> = call.chars().collect();
    if characters.len() <= LONGEST_CALL {
        return call.to_owned();
    }
    let start = &characters[..LONGEST_CALL / 3];
    let end = &characters[characters.len() - (LONGEST_CALL - start.len() - 1)..];
    start.iter().chain(&['…']).chain(end).collect()
}
