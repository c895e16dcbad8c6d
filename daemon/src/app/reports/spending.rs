//! What has been spent against the user's budgets, in every folder and by every agent.

use anyhow::Result;
use jiff::civil::Date;
use jiff::{Timestamp, ToSpan, ZonedDateTime};
use wolf_protocol::Home;

use super::days;
use crate::ledger::prices::Prices;
use crate::ledger::query::{self, Filter};
use crate::project::settings::Budget;
use crate::receipts::Period;
use crate::{ledger, text};

/// In US dollars.
#[derive(Clone, Copy)]
pub struct Spending {
    pub period: Period,
    pub ends_at: Timestamp,
    pub budget: f64,
    pub spent: f64,
}

impl Spending {
    pub fn in_words(&self) -> String {
        let (spent, budget) = (text::dollars(self.spent), text::dollars(self.budget));
        format!(
            "Of your {} budget of {budget}, {spent} is spent, in all folders.",
            self.period.adjective()
        )
    }
}

/// One for each budget that is set.
pub fn against(home: &Home, budget: &Budget, now: &ZonedDateTime) -> Result<Vec<Spending>> {
    let mut all = Vec::new();
    for (period, dollars) in [(Period::Day, budget.daily_usd), (Period::Week, budget.weekly_usd)] {
        let Some(dollars) = dollars else { continue };
        let (first, last) = days_of(period, now.date());
        let filter = days::dated(Filter::default(), Some(first), Some(last), now.time_zone())?;
        let totals = query::totals(&ledger::snapshot(home)?, &Prices::load(home), &filter)?;
        all.push(Spending {
            period,
            ends_at: days::start_of(last.tomorrow()?, now.time_zone())?,
            budget: dollars.into(),
            spent: totals.cost_usd.unwrap_or(0.0),
        });
    }
    Ok(all)
}

/// The first and the last.
fn days_of(period: Period, today: Date) -> (Date, Date) {
    match period {
        Period::Day => (today, today),
        Period::Week => (days::monday_of(today), days::monday_of(today).saturating_add(6.days())),
    }
}

#[cfg(test)]
mod tests {
    use jiff::civil::date;

    use super::*;

    #[test]
    fn a_week_runs_from_monday_to_sunday() {
        assert_eq!(
            days_of(Period::Week, date(2026, 12, 31)),
            (date(2026, 12, 28), date(2027, 1, 3))
        );
    }
}
