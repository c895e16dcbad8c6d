//! The user's daily and weekly budgets, over every folder and agent. Each mark is news once, in whichever project.

use std::time::SystemTime;

use anyhow::Result;
use jiff::civil::Date;
use jiff::{Timestamp, ToSpan, ZonedDateTime};
use parking_lot::Mutex;
use rusqlite::OptionalExtension;
use wolf_protocol::Home;

use super::reports::days;
use crate::error::OrWarn;
use crate::ledger;
use crate::ledger::prices::Prices;
use crate::ledger::query::{self, Filter};
use crate::project::settings::Budget;
use crate::receipts::{Advice, Period};
use crate::store::Store;
use crate::store::database::LEDGER;

/// In percent, the highest first.
const MARKS: [u8; 2] = [100, 80];

#[derive(Default)]
pub struct Budgets(Mutex<Known>);

#[derive(Default)]
struct Known {
    /// What the last look depended on.
    looked_at: Option<(SystemTime, Budget, Date)>,
    /// Those told since the daemon's start. They are ahead of the database.
    told: Vec<Mark>,
}

#[derive(Clone, Copy)]
struct Mark {
    period: Period,
    ends_at: Timestamp,
    budget: f64,
    percent: u8,
}

impl Mark {
    /// A budget that is changed starts afresh.
    fn includes(&self, other: &Self) -> bool {
        (self.period, self.ends_at, self.budget) == (other.period, other.ends_at, other.budget)
            && self.percent >= other.percent
    }

    fn period_name(&self) -> &'static str {
        match self.period {
            Period::Day => "day",
            Period::Week => "week",
        }
    }

    fn is_stored(&self, store: &Store) -> rusqlite::Result<bool> {
        let sql = "SELECT 1 FROM budget_marks WHERE (period, ends_at, budget) = (?, ?, ?) AND percent >= ?";
        let values = (
            self.period_name(),
            self.ends_at.as_microsecond(),
            self.budget,
            self.percent,
        );
        Ok(store.read().query_row(sql, values, |_| Ok(())).optional()?.is_some())
    }

    fn store(self, store: &Store) {
        store.writer.queue(move |db| {
            let values = (
                self.period_name(),
                self.ends_at.as_microsecond(),
                self.budget,
                self.percent,
            );
            db.execute("INSERT OR REPLACE INTO budget_marks VALUES (?, ?, ?, ?)", values)?;
            Ok(())
        });
    }
}

impl Budgets {
    /// The marks that have been reached since the last call. The caller has to tell them.
    pub fn news(&self, home: &Home, store: &Store, budget: &Budget, now: &ZonedDateTime) -> Vec<Advice> {
        // If another worktree is looking, the news is its to tell.
        let (Some(mut known), Some(written_at)) = (self.0.try_lock(), ledger::written_at(home)) else {
            return Vec::new();
        };
        let depends_on = Some((written_at, budget.clone(), now.date()));
        if known.looked_at == depends_on {
            return Vec::new();
        }
        known.looked_at = depends_on;
        let mut news = Vec::new();
        for (period, dollars) in [(Period::Day, budget.daily_usd), (Period::Week, budget.weekly_usd)] {
            if let Some(dollars) = dollars {
                let found = known.look(home, store, period, dollars.into(), now);
                news.extend(found.or_warn("a budget cannot be checked").flatten());
            }
        }
        news
    }
}

impl Known {
    fn look(
        &mut self,
        home: &Home,
        store: &Store,
        period: Period,
        budget: f64,
        now: &ZonedDateTime,
    ) -> Result<Option<Advice>> {
        let (first, last) = days_of(period, now.date());
        let filter = days::dated(Filter::default(), Some(first), Some(last), now.time_zone())?;
        let totals = query::totals(&LEDGER.snapshot(home)?, &Prices::load(home), &filter)?;
        let spent = totals.cost_usd.unwrap_or(0.0);
        let (Some(percent), Some(ends_at)) = (highest_mark(spent, budget), filter.until) else {
            return Ok(None);
        };
        let mark = Mark {
            period,
            ends_at,
            budget,
            percent,
        };
        if self.told.iter().any(|told| told.includes(&mark)) || mark.is_stored(store)? {
            return Ok(None);
        }
        self.told.retain(|told| told.period != period);
        self.told.push(mark);
        mark.store(store);
        Ok(Some(Advice::Budget {
            period,
            ends_at,
            percent,
            spent_usd: spent,
            budget_usd: budget,
        }))
    }
}

/// The first and the last.
fn days_of(period: Period, today: Date) -> (Date, Date) {
    match period {
        Period::Day => (today, today),
        Period::Week => (days::monday_of(today), days::monday_of(today).saturating_add(6.days())),
    }
}

fn highest_mark(spent: f64, budget: f64) -> Option<u8> {
    // A sum of prices is exact only so far.
    const ROUNDING: f64 = 1e-9;
    MARKS
        .into_iter()
        .find(|&percent| spent + ROUNDING >= budget * f64::from(percent) / 100.0)
}

#[cfg(test)]
mod tests {
    use jiff::civil::date;

    use super::*;

    #[test]
    fn the_marks_are_at_eighty_and_a_hundred_percent() {
        let marks = [7.99, 0.1 + 7.9, 9.99, 10.0, 99.0].map(|spent| highest_mark(spent, 10.0));
        assert_eq!(marks, [None, Some(80), Some(80), Some(100), Some(100)]);
    }

    #[test]
    fn a_week_runs_from_monday_to_sunday() {
        assert_eq!(
            days_of(Period::Week, date(2026, 12, 31)),
            (date(2026, 12, 28), date(2027, 1, 3))
        );
    }
}
