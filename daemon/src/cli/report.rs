//! `wolfctl report`.

use anyhow::Result;

use super::Invocation;
use super::output::{self, thousands};
use super::usage::cost;
use crate::app::reports::governor::KeptOut;
use crate::app::reports::report::{self, Report};
use crate::governor::track_record::{BackOff, Stage};
use crate::text::count;

pub fn run(invocation: &Invocation) -> Result<()> {
    let project = invocation.project()?;
    invocation.show(
        &invocation.ledger(|| report::report(&invocation.home, &project))?,
        as_text,
    )
}

/// Empty without rows.
fn section<const N: usize>(title: &str, header: [&str; N], rows: impl ExactSizeIterator<Item = [String; N]>) -> String {
    if rows.len() == 0 {
        String::new()
    } else {
        format!("{title}\n{}\n\n", output::table(header, 1, rows))
    }
}

fn percent(share: Option<f64>) -> String {
    share.map_or_else(|| "-".to_owned(), |share| format!("{share:.2}%"))
}

fn advice(cause: &str) -> &'static str {
    match cause {
        "model_switch" => "model switch: change models between tasks",
        "compaction" => "compaction: start a new session for a new task",
        "version_change" => "version change: update the agent between sessions",
        "cache_expired" => "expiry: after a long break, hand over to a new session",
        _ => "unattributed",
    }
}

fn as_text(report: &Report) -> String {
    let sessions = report.sessions.iter().map(|session| {
        let (name, totals) = (format!("{} {}", session.agent, session.id), &session.totals);
        [
            name,
            thousands(totals.requests),
            thousands(totals.context()),
            cost(totals),
            thousands(session.net_kept_out),
            percent(session.net_percent),
        ]
    });
    let rebuilds = report.rebuilds.iter().map(|(cause, sum)| {
        [
            advice(cause).to_owned(),
            thousands(sum.count),
            thousands(sum.tokens),
            output::dollars(sum.extra_usd, sum.unpriced > 0),
        ]
    });
    let commands = report
        .commands
        .iter()
        .map(|row| [row.command.clone(), thousands(row.runs), thousands(row.tokens)]);
    let rereads = report
        .rereads
        .iter()
        .map(|row| [row.path.clone(), thousands(row.repeats), thousands(row.tokens)]);
    let hooks = report.hooks.iter().map(|(agent, hooks)| {
        let seen = |figure: Option<i64>| figure.map_or_else(|| "unknown".to_owned(), thousands);
        let [fired, errors, missed, injected] =
            [hooks.fired, hooks.errors, hooks.missed_deadlines, hooks.injected_tokens].map(thousands);
        let (failures, arrived) = (
            seen(hooks.verified.map(|log| log.failures)),
            seen(hooks.verified.map(|log| log.note_tokens)),
        );
        [
            agent.clone(),
            fired,
            errors,
            missed,
            format!("{:.2} s", hooks.total_ms / 1000.0),
            injected,
            arrived,
            failures,
        ]
    });
    let text = [
        section(
            "Costliest sessions (measured, at list prices; kept out is estimated)",
            ["Session", "Requests", "Input", "Cost", "Net kept out", "Of input"],
            sessions,
        ),
        section(
            "Cache rebuilds (measured)",
            ["Cause", "Count", "Tokens", "Extra cost"],
            rebuilds,
        ),
        section(
            "Commands that filled the context most (estimated): narrow them, or make them quieter",
            ["Command", "Runs", "Tokens"],
            commands,
        ),
        section(
            "Files read again unchanged (estimated): reads.duplicate_mode can deny that",
            ["File", "Repeats", "Tokens"],
            rereads,
        ),
        section(
            "Hooks and wolfd's overhead (injected is estimated; the last two are verified in the agent's logs)",
            [
                "Agent",
                "Fired",
                "Errors",
                "Missed",
                "Daemon time",
                "Injected",
                "Seen to arrive",
                "Seen to fail",
            ],
            hooks,
        ),
        kept_out(&report.kept_out, report.net_percent),
    ];
    Some(text.concat())
        .filter(|text| !text.is_empty())
        .unwrap_or_else(|| "No agent has worked in this project yet.".to_owned())
}

fn kept_out(kept_out: &KeptOut, share: Option<f64>) -> String {
    let rows = kept_out.families.iter().map(|row| {
        let figures = row.figures;
        let numbers = [
            figures.results,
            figures.condensed,
            figures.baseline,
            figures.entered,
            figures.injected,
            figures.refetched,
            row.net,
        ];
        std::array::from_fn(|column| {
            if column == 0 {
                format!("{}{}", row.family, if figures.results == 0 { " notes" } else { "" })
            } else {
                thousands(numbers[column - 1])
            }
        })
    });
    let header = [
        "Family",
        "Results",
        "Shortened",
        "Would have seen",
        "Entered",
        "Injected",
        "Fetched again",
        "Net",
    ];
    let mut out = section(
        "Tokens kept out of context (estimated from character counts)",
        header,
        rows,
    );
    if !out.is_empty() {
        out += &format!("Net kept out of context: {}", thousands(kept_out.net));
        out.extend(share.map(|share| format!(", or {share:.2}% of the measured input")));
    }
    if kept_out
        .families
        .iter()
        .any(|row| row.figures.condensed > 0 && row.figures.baseline == row.figures.entered)
    {
        out += "\nWhere the agent would have shown only a preview, a summary took its place and nothing is counted as kept out.";
    }
    let unconfirmed: i64 = kept_out.families.iter().map(|row| row.figures.unconfirmed).sum();
    if unconfirmed > 0 {
        out += &format!(
            "\nNot counted: {} that the agent did not confirm.",
            count(unconfirmed as usize, "replacement")
        );
    }
    for back_off in &kept_out.backed_off {
        out += &format!("\n{}", backed_off(back_off));
    }
    out
}

fn backed_off(back_off: &BackOff) -> String {
    let BackOff {
        family,
        results,
        fetched_again,
        ..
    } = back_off;
    let done = if back_off.stage == Stage::Fold {
        "folded"
    } else {
        "condensed"
    };
    format!(
        "{family} has backed off: {fetched_again} of its last {results} {done} results were fetched again, so none is \
         {done} in this project until {} at the latest.",
        output::local_time(back_off.until)
    )
}
