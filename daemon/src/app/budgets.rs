//! The user's daily and weekly budgets, over every folder and agent. Each mark is news once, in whichever project.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use anyhow::Result;
use jiff::civil::Date;
use jiff::{Timestamp, ToSpan, ZonedDateTime};
use parking_lot::Mutex;
use rusqlite::OptionalExtension;
use wolf_protocol::Home;

use super::chores::Chores;
use super::reports::days;
use crate::ledger;
use crate::ledger::prices::Prices;
use crate::ledger::query::{self, Filter};
use crate::project::settings::Budget;
use crate::receipts::{Advice, Period};
use crate::store::Store;

/// In percent, the highest first.
const MARKS: [u8; 2] = [100, 80];

pub struct Budgets {
    home: Home,
    store: Arc<Store>,
    /// A busy week takes longer to sum than a hook may wait.
    summing: Chores,
    known: Arc<Mutex<Known>>,
}

#[derive(Default)]
struct Known {
    /// What the latest sums depend on.
    summed_for: Option<(SystemTime, Budget, Date)>,
    is_summing: bool,
    /// The marks that have been reached, and were not stored as told when they were summed.
    reached: Vec<Mark>,
    /// Those told since the daemon's start. They are ahead of the database.
    told: Vec<Mark>,
}

#[derive(Clone, Copy)]
struct Mark {
    period: Period,
    ends_at: Timestamp,
    budget: f64,
    percent: u8,
    spent: f64,
}

impl Mark {
    /// A budget that is changed starts afresh.
    fn includes(&self, other: &Self) -> bool {
        (self.period, self.ends_at, self.budget) == (other.period, other.ends_at, other.budget)
            && self.percent >= other.percent
    }

    /// As a row of `budget_marks`.
    fn columns(&self) -> (&'static str, i64, f64, u8) {
        let period = match self.period {
            Period::Day => "day",
            Period::Week => "week",
        };
        (period, self.ends_at.as_microsecond(), self.budget, self.percent)
    }

    fn is_stored(&self, store: &Store) -> rusqlite::Result<bool> {
        let sql = "SELECT 1 FROM budget_marks WHERE (period, ends_at, budget) = (?, ?, ?) AND percent >= ?";
        Ok(store
            .read()
            .query_row(sql, self.columns(), |_| Ok(()))
            .optional()?
            .is_some())
    }
}

impl Known {
    fn untold(&self) -> Option<Mark> {
        let is_told = |mark: &Mark| self.told.iter().any(|told| told.includes(mark));
        self.reached.iter().copied().find(|mark| !is_told(mark))
    }
}

impl Budgets {
    pub fn new(home: Home, store: Arc<Store>, summing: Chores) -> Self {
        Self {
            home,
            store,
            summing,
            known: Arc::default(),
        }
    }

    /// Whether a mark has been reached that nobody has been told of. It waits only so long for new sums.
    pub fn has_news(&self, budget: &Budget, now: ZonedDateTime, patience: Duration) -> bool {
        let Some(written_at) = ledger::written_at(&self.home) else {
            return false;
        };
        let depends_on = Some((written_at, budget.clone(), now.date()));
        let mut known = self.known.lock();
        if known.summed_for != depends_on && !known.is_summing {
            known.reached.retain(|mark| mark.ends_at > now.timestamp());
            (known.summed_for, known.is_summing) = (depends_on, true);
            drop(known);
            self.start_summing(budget.clone(), now);
            self.summing.finish_within(patience);
            known = self.known.lock();
        }
        known.untold().is_some()
    }

    fn start_summing(&self, budget: Budget, now: ZonedDateTime) {
        let (home, store, known) = (self.home.clone(), self.store.clone(), self.known.clone());
        self.summing.add("Checking the budgets", move || {
            let reached = marks_reached(&home, &store, &budget, &now);
            let mut known = known.lock();
            known.is_summing = false;
            known.reached = reached?;
            Ok(())
        });
    }

    /// One mark, which counts as told from now on.
    pub fn take_news(&self) -> Option<Advice> {
        let mut known = self.known.lock();
        let mark = known.untold()?;
        known.told.retain(|told| told.period != mark.period);
        known.told.push(mark);
        drop(known);
        self.store.writer.queue(move |db| {
            db.execute(
                "INSERT OR REPLACE INTO budget_marks VALUES (?, ?, ?, ?)",
                mark.columns(),
            )?;
            Ok(())
        });
        Some(Advice::Budget {
            period: mark.period,
            percent: mark.percent,
            spent_usd: mark.spent,
            budget_usd: mark.budget,
        })
    }
}

fn marks_reached(home: &Home, store: &Store, budget: &Budget, now: &ZonedDateTime) -> Result<Vec<Mark>> {
    let (db, prices) = (ledger::snapshot(home)?, Prices::load(home));
    let mut reached = Vec::new();
    for (period, dollars) in [(Period::Day, budget.daily_usd), (Period::Week, budget.weekly_usd)] {
        let Some(budget) = dollars.map(f64::from) else { continue };
        let (first, last) = days_of(period, now.date());
        let filter = days::dated(Filter::default(), Some(first), Some(last), now.time_zone())?;
        let spent = query::totals(&db, &prices, &filter)?.cost_usd.unwrap_or(0.0);
        let (Some(percent), Some(ends_at)) = (highest_mark(spent, budget), filter.until) else {
            continue;
        };
        let mark = Mark {
            period,
            ends_at,
            budget,
            percent,
            spent,
        };
        if !mark.is_stored(store)? {
            reached.push(mark);
        }
    }
    Ok(reached)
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
