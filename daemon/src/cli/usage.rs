//! `wolfctl usage`.

use anyhow::Result;
use clap::builder::PossibleValuesParser;
use jiff::ZonedDateTime;

use super::format::{self, thousands};
use super::invocation::Invocation;
use super::range::Range;
use super::{blocks, output};
use crate::app::reports::spending::{self, Spending};
use crate::app::reports::usage::{self, By, Group, Usage};
use crate::harness;
use crate::ledger::query::Totals;
use crate::project::settings::UserSettings;

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  wolfctl usage --since 7d\n  wolfctl usage --all --by block\n  wolfctl usage --all --by project --csv"
)]
pub struct Options {
    /// OpenWolf's spellings. Every form first takes in what is new in the agents' logs
    #[arg(value_parser = ["report", "reconcile"])]
    form: Option<String>,
    /// What each row sums. Days are local, weeks start on Monday, and a block is an agent's five-hour window
    #[arg(long, default_value = "day", ignore_case = true)]
    by: By,
    #[command(flatten)]
    range: Range,
    /// Only this agent
    #[arg(long, value_parser = PossibleValuesParser::new(harness::hooked_agents()), ignore_case = true)]
    agent: Option<String>,
    /// Report as CSV
    #[arg(long, conflicts_with = "json")]
    csv: bool,
}

pub fn run(invocation: &Invocation, options: Options) -> Result<()> {
    let mut filter = options.range.filter(invocation)?;
    filter.agent = options.agent.map(|agent| agent.to_lowercase());
    let mut usage = ask_ledger(invocation, || {
        usage::usage(&invocation.home, &filter, options.by, None, &ZonedDateTime::now())
    })?;
    if options.by == By::Block && filter.project.is_some() && !usage.rows.is_empty() {
        let note = "This is the project's part of each five-hour block. A plan counts every folder, as --all does.";
        usage.notes.push(note.to_owned());
    }
    let settings = UserSettings::new(&invocation.home).get();
    // A mistake there may have switched a budget off.
    usage.notes.extend(settings.problem.clone());
    let against_budgets = spending::against(&invocation.home, &settings.budget, &ZonedDateTime::now())?;
    usage.notes.extend(against_budgets.iter().map(Spending::in_words));
    usage.notes.extend(usage::gaps(&invocation.home)?);
    if !options.csv {
        return invocation.show(&usage, as_text);
    }
    for note in &usage.notes {
        output::warn(note);
    }
    output::print(as_csv(&usage)?)
}

/// It imports in this process, so that it works with the daemon stopped and can show its progress.
pub fn ask_ledger<T>(invocation: &Invocation, question: impl Fn() -> Result<T>) -> Result<T> {
    let refresh = || {
        invocation.sync_or_warn();
        if let Err(error) = usage::refresh(&invocation.home, &output::import_progress()) {
            output::warn(format!("this may be stale, because {error:#}"));
        }
    };
    usage::ask(&invocation.home, refresh, question)
}

/// A `*` marks one that includes an agent's own figure.
pub fn cost(totals: &Totals) -> String {
    let mark = if totals.agent_cost_usd.is_some() { "*" } else { "" };
    format::dollars(totals.cost_usd, !totals.unpriced.is_empty()) + mark
}

fn as_text(usage: &Usage) -> String {
    let notes = usage.notes.join("\n");
    let current = blocks::in_words(usage);
    if usage.rows.is_empty() {
        return format!("The agents' logs hold no usage for that. --all looks in every folder.\n{current}{notes}");
    }
    let mut rows: Vec<_> = usage
        .rows
        .iter()
        .map(|group| text_row(&group.name, &group.totals))
        .collect();
    rows.push(text_row("Total", &usage.totals));
    let by = format!("{:?}", usage.by);
    let header = [&by, "Requests", "Input", "Cache read", "Cache write", "Output", "Cost"];
    format!(
        "{}\n\n{current}Tokens are measured. Cost is a list-price equivalent, at the prices of {}.\n{notes}",
        format::table(header, 1, rows),
        usage.prices_date
    )
}

fn text_row(name: &str, totals: &Totals) -> [String; 7] {
    [
        name.to_owned(),
        thousands(totals.requests),
        thousands(totals.input),
        thousands(totals.cache_read),
        thousands(totals.cache_write),
        thousands(totals.output),
        cost(totals),
    ]
}

fn as_csv(usage: &Usage) -> Result<String> {
    let mut csv = csv::Writer::from_writer(Vec::new());
    let by = format::word(&usage.by);
    csv.write_record([
        &by,
        "requests",
        "input",
        "cache_read",
        "cache_write",
        "output",
        "cost_usd",
        "unpriced",
        "agent_cost_usd",
    ])?;
    for group in &usage.rows {
        csv.write_record(csv_row(group))?;
    }
    Ok(String::from_utf8(csv.into_inner()?)?)
}

fn csv_row(Group { name, totals, .. }: &Group) -> [String; 9] {
    let exactly = |dollars: Option<f64>| dollars.map(|dollars| format!("{dollars:.6}")).unwrap_or_default();
    let unpriced: Vec<&str> = totals.unpriced.iter().map(String::as_str).collect();
    [
        never_a_formula(name),
        totals.requests.to_string(),
        totals.input.to_string(),
        totals.cache_read.to_string(),
        totals.cache_write.to_string(),
        totals.output.to_string(),
        exactly(totals.cost_usd),
        never_a_formula(&unpriced.join("; ")),
        exactly(totals.agent_cost_usd),
    ]
}

/// A spreadsheet would run a cell that starts with one of these.
fn never_a_formula(cell: &str) -> String {
    if cell.starts_with(['=', '+', '-', '@', '\t', '\r']) {
        format!("'{cell}")
    } else {
        cell.to_owned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_name_from_a_log_cannot_become_a_formula() {
        assert_eq!(["=1+1", "@x", "gpt-5"].map(never_a_formula), ["'=1+1", "'@x", "gpt-5"]);
    }
}
