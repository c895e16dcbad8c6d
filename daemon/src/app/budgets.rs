//! The user's daily and weekly budgets, over every folder and agent. Each mark is news once, in whichever project.

use std::sync::Arc;
use std::time::{Duration, SystemTime};

use anyhow::Result;
use jiff::ZonedDateTime;
use jiff::civil::Date;
use parking_lot::Mutex;
use rusqlite::OptionalExtension;
use wolf_protocol::Home;

use super::chores::Chores;
use super::reports::spending::{self, Spending};
use crate::ledger;
use crate::project::settings::Budget;
use crate::receipts::Advice;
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
    spending: Spending,
    percent: u8,
}

impl Mark {
    /// A budget that is changed starts afresh.
    fn includes(&self, other: &Self) -> bool {
        let of_which = |mark: &Self| (mark.spending.period, mark.spending.ends_at, mark.spending.budget);
        of_which(self) == of_which(other) && self.percent >= other.percent
    }

    /// As a row of `budget_marks`.
    fn columns(&self) -> (&'static str, i64, f64, u8) {
        let Spending {
            period,
            ends_at,
            budget,
            ..
        } = self.spending;
        (period.adjective(), ends_at.as_microsecond(), budget, self.percent)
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
            known.reached.retain(|mark| mark.spending.ends_at > now.timestamp());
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
        known.told.retain(|told| told.spending.period != mark.spending.period);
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
            period: mark.spending.period,
            percent: mark.percent,
            spent_usd: mark.spending.spent,
            budget_usd: mark.spending.budget,
        })
    }
}

fn marks_reached(home: &Home, store: &Store, budget: &Budget, now: &ZonedDateTime) -> Result<Vec<Mark>> {
    let mut reached = Vec::new();
    for spending in spending::against(home, budget, now)? {
        if let Some(percent) = highest_mark(spending.spent, spending.budget) {
            let mark = Mark { spending, percent };
            if !mark.is_stored(store)? {
                reached.push(mark);
            }
        }
    }
    Ok(reached)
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
    use super::*;

    #[test]
    fn the_marks_are_at_eighty_and_a_hundred_percent() {
        let marks = [7.99, 0.1 + 7.9, 9.99, 10.0, 99.0].map(|spent| highest_mark(spent, 10.0));
        assert_eq!(marks, [None, Some(80), Some(80), Some(100), Some(100)]);
    }
}
