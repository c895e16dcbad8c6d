//! `wolfctl usage`.

use anyhow::Result;
use clap::builder::PossibleValuesParser;
use indicatif::{ProgressBar, ProgressStyle};
use jiff::civil::Date;
use jiff::tz::TimeZone;
use jiff::{Span, ZonedDateTime};

use super::Invocation;
use super::output::{self, thousands};
use crate::app::reports::usage::{self, By, Usage};
use crate::harness;
use crate::ledger::query::{Filter, Totals};

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  wolfctl usage --since 7d\n  wolfctl usage --all --by project --csv")]
pub struct Options {
    /// OpenWolf's spellings. Every form first takes in what is new in the agents' logs
    #[arg(value_parser = ["report", "reconcile"])]
    form: Option<String>,
    /// What each row sums. Days are local, and weeks start on Monday
    #[arg(long, default_value = "day", ignore_case = true)]
    by: By,
    /// The first day, as 2026-12-01 or as a span such as 7d
    #[arg(long, value_parser = day)]
    since: Option<Date>,
    /// The last day
    #[arg(long, value_parser = day)]
    until: Option<Date>,
    /// Only this agent
    #[arg(long, value_parser = PossibleValuesParser::new(harness::HOOKED_AGENTS), ignore_case = true)]
    agent: Option<String>,
    /// Every folder in which an agent has run, not only this project
    #[arg(long)]
    all: bool,
    /// Report as CSV
    #[arg(long, conflicts_with = "json")]
    csv: bool,
}

fn day(text: &str) -> Result<Date, String> {
    let back = || ZonedDateTime::now().date().checked_sub(text.parse::<Span>().ok()?).ok();
    text.replace(['/', '.'], "-")
        .parse()
        .ok()
        .or_else(back)
        .ok_or_else(|| "write the year first, as in 2026-12-01, or a span such as 7d".to_owned())
}

impl Invocation {
    /// Asks an up-to-date ledger. One that turns out to be damaged is set aside, and filled again.
    pub(super) fn ledger<T>(&self, query: impl Fn() -> Result<T>) -> Result<T> {
        self.refresh_usage();
        query().or_else(|error| {
            if !crate::store::is_corruption(&error) || !crate::ledger::import::set_aside_if_damaged(&self.home)? {
                return Err(error);
            }
            self.refresh_usage();
            query()
        })
    }

    /// Imports in this process, so that it works with the daemon stopped and can show its progress.
    fn refresh_usage(&self) {
        self.sync_or_warn();
        let style =
            ProgressStyle::with_template("Importing logs {wide_bar} {pos}/{len}").expect("the template is valid");
        if let Err(error) = usage::refresh(&self.home, &ProgressBar::no_length().with_style(style)) {
            eprintln!("wolfctl: this may be stale, because {error:#}");
        }
    }
}

pub fn run(invocation: &Invocation, options: Options) -> Result<()> {
    let project = (!options.all)
        .then(|| invocation.project())
        .transpose()?
        .map(|project| project.id);
    let (zone, agent) = (TimeZone::system(), options.agent.map(|agent| agent.to_lowercase()));
    let filter = usage::dated(
        Filter {
            project,
            agent,
            ..Filter::default()
        },
        options.since,
        options.until,
        &zone,
    )?;
    let mut usage = invocation.ledger(|| usage::usage(&invocation.home, &filter, options.by, None, &zone))?;
    usage.notes.extend(usage::gaps(&invocation.home)?);
    if options.csv {
        usage.notes.iter().for_each(|note| eprintln!("wolfctl: {note}"));
        return output::print(as_csv(&usage)?);
    }
    invocation.show(&usage, as_text)
}

pub fn cost(totals: &Totals) -> String {
    output::dollars(totals.cost_usd, !totals.unpriced.is_empty())
}

fn counts(totals: &Totals) -> [i64; 5] {
    [
        totals.requests,
        totals.input,
        totals.cache_read,
        totals.cache_write,
        totals.output,
    ]
}

fn as_text(usage: &Usage) -> String {
    let notes = usage.notes.join("\n");
    if usage.rows.is_empty() {
        return format!("The agents' logs hold no usage for that. --all looks in every folder.\n{notes}");
    }
    let named = usage
        .rows
        .iter()
        .map(|row| (row.name.as_str(), &row.totals))
        .chain([("Total", &usage.totals)]);
    let rows = named.map(|(name, totals)| {
        let [requests, input, read, written, output] = counts(totals).map(thousands);
        [name.to_owned(), requests, input, read, written, output, cost(totals)]
    });
    let by = format!("{:?}", usage.by);
    let table = output::table(
        [&by, "Requests", "Input", "Cache read", "Cache write", "Output", "Cost"],
        1,
        rows,
    );
    format!(
        "{table}\n\nTokens are measured. Cost is a list-price equivalent, at the prices of {}.\n{notes}",
        usage.prices_date
    )
}

fn as_csv(usage: &Usage) -> Result<String> {
    // A spreadsheet would run a cell that starts with one of these.
    let inert = |text: &str| {
        format!(
            "{}{text}",
            if text.starts_with(['=', '+', '-', '@', '\t', '\r']) {
                "'"
            } else {
                ""
            }
        )
    };
    let mut csv = csv::Writer::from_writer(Vec::new());
    csv.write_record([
        &output::word(&usage.by),
        "requests",
        "input",
        "cache_read",
        "cache_write",
        "output",
        "cost_usd",
        "unpriced",
    ])?;
    for row in &usage.rows {
        let cost = row.totals.cost_usd.map(|cost| format!("{cost:.6}")).unwrap_or_default();
        let unpriced = inert(&Vec::from_iter(row.totals.unpriced.iter().map(String::as_str)).join("; "));
        csv.write_record(
            [inert(&row.name)]
                .into_iter()
                .chain(counts(&row.totals).map(|count| count.to_string()))
                .chain([cost, unpriced]),
        )?;
    }
    Ok(String::from_utf8(csv.into_inner()?)?)
}
