//! The options that say which usage a report is of.

use anyhow::Result;
use jiff::ZonedDateTime;
use jiff::civil::Date;
use jiff::tz::TimeZone;

use super::invocation::Invocation;
use crate::app::reports::{days, usage};
use crate::ledger::query::Filter;

#[derive(clap::Args)]
pub struct Range {
    /// The first day, as 2026-12-01 or as a span. 7d is today and the six days before it
    #[arg(long, value_parser = first_day)]
    since: Option<Date>,
    /// The last day. 7d is seven days ago
    #[arg(long, value_parser = last_day)]
    until: Option<Date>,
    /// Every folder in which an agent has run, not only this project
    #[arg(long)]
    all: bool,
}

fn first_day(text: &str) -> Result<Date, &'static str> {
    days::first_day(text, ZonedDateTime::now().datetime()).ok_or(days::HOW_TO_WRITE)
}

fn last_day(text: &str) -> Result<Date, &'static str> {
    days::last_day(text, ZonedDateTime::now().datetime()).ok_or(days::HOW_TO_WRITE)
}

impl Range {
    pub fn filter(&self, invocation: &Invocation) -> Result<Filter> {
        let folders = if self.all {
            Filter::default()
        } else {
            usage::of_project(&invocation.project()?)
        };
        days::dated(folders, self.since, self.until, &TimeZone::system())
    }
}
