//! The two halves of the governor's experiment, side by side.

use anyhow::Result;
use rusqlite::Connection;
use serde::Serialize;

use super::intervals::{Interval, PerPrompt, Sample};
use crate::governor::experiment::{self, Participant};
use crate::ledger::prices::Prices;
use crate::ledger::query::{self, Filter, Totals};
use crate::ledger::sessions::SessionTotals;

/// In each half. Sessions differ so much that an interval from fewer is too narrow too often.
pub const LEAST_SESSIONS: usize = 20;

#[derive(Serialize)]
pub struct Experiment {
    /// Whether new sessions still join it.
    pub is_on: bool,
    /// Those that have had a prompt.
    pub shortened_sessions: usize,
    pub unshortened_sessions: usize,
    pub measures: Vec<Measure>,
}

/// Of one thing per prompt.
#[derive(Serialize)]
pub struct Measure {
    pub name: Measured,
    pub verdict: Verdict,
    /// `None` until each half has enough sessions with this figure.
    pub figures: Option<Comparison>,
}

#[derive(Clone, Copy, PartialEq, Serialize)]
#[serde(rename_all = "snake_case")]
pub enum Measured {
    CostUsd,
    Requests,
    Refetches,
    FailedEdits,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize)]
pub enum Verdict {
    #[serde(rename = "too few to tell")]
    TooFew,
    #[serde(rename = "lower when shortened")]
    Lower,
    #[serde(rename = "higher when shortened")]
    Higher,
}

#[derive(Serialize)]
pub struct Comparison {
    pub shortened: Interval,
    pub unshortened: Interval,
    /// The first less the second.
    pub difference: Interval,
}

impl Measured {
    const ALL: [Self; 4] = [Self::CostUsd, Self::Requests, Self::Refetches, Self::FailedEdits];

    /// `None` for what is not known of the session, which is never taken for 0.
    fn amount(self, session: &Participant, usage: Option<&Totals>) -> Option<f64> {
        match self {
            Self::CostUsd => usage.filter(|usage| usage.unpriced.is_empty())?.cost_usd,
            Self::Requests => Some(usage?.requests as f64),
            Self::Refetches => Some(session.counts.refetches as f64),
            Self::FailedEdits => Some(session.counts.failed_edits as f64),
        }
    }
}

/// Of the sessions that began in the filter's dates, each whole. `None` if it is off, and there are none.
pub fn compare(
    main: &Connection,
    ledger: &Connection,
    prices: &Prices,
    filter: &Filter,
    is_on: bool,
) -> Result<Option<Experiment>> {
    let mut sessions = experiment::participants(main, filter.project.as_deref(), filter.since, filter.until)?;
    sessions.retain(|session| session.counts.prompts > 0);
    if sessions.is_empty() && !is_on {
        return Ok(None);
    }
    let mut usage = SessionTotals::default();
    if !sessions.is_empty() {
        let to_their_ends = Filter {
            until: None,
            ..filter.clone()
        };
        query::slices(ledger, prices, &to_their_ends, |slice| usage.add(slice))?;
    }
    let (shortened, unshortened): (Vec<_>, Vec<_>) = sessions.into_iter().partition(|session| session.is_shortened);
    let measure = |name| {
        Measure::of(
            name,
            &samples(name, &shortened, &usage),
            &samples(name, &unshortened, &usage),
        )
    };
    Ok(Some(Experiment {
        is_on,
        shortened_sessions: shortened.len(),
        unshortened_sessions: unshortened.len(),
        measures: Measured::ALL.map(measure).into(),
    }))
}

fn samples(measured: Measured, sessions: &[Participant], usage: &SessionTotals) -> Vec<Sample> {
    let mut samples = Vec::new();
    for session in sessions {
        let sum = usage.0.get(&(session.agent.clone(), session.session.clone()));
        if let Some(amount) = measured.amount(session, sum.map(|sum| &sum.totals)) {
            let prompts = session.counts.prompts as f64;
            samples.push(Sample { amount, prompts });
        }
    }
    samples
}

impl Measure {
    fn of(name: Measured, shortened: &[Sample], unshortened: &[Sample]) -> Self {
        let mut measure = Self {
            name,
            verdict: Verdict::TooFew,
            figures: None,
        };
        if shortened.len().min(unshortened.len()) < LEAST_SESSIONS {
            return measure;
        }
        let (shortened, unshortened) = (PerPrompt::of(shortened), PerPrompt::of(unshortened));
        let difference = shortened.less(unshortened);
        // Equal sums of prices may differ in their last digits.
        const ROUNDING: f64 = 1e-9;
        if difference.high < -ROUNDING {
            measure.verdict = Verdict::Lower;
        } else if difference.low > ROUNDING {
            measure.verdict = Verdict::Higher;
        }
        measure.figures = Some(Comparison {
            shortened: shortened.interval(),
            unshortened: unshortened.interval(),
            difference,
        });
        measure
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn verdict(shortened_from: u32, unshortened_from: u32, sessions: usize) -> Verdict {
        let sample = |amount: u32| Sample {
            amount: amount.into(),
            prompts: 2.0,
        };
        let half = |from: u32| (from..).take(sessions).map(sample).collect::<Vec<_>>();
        Measure::of(Measured::Requests, &half(shortened_from), &half(unshortened_from)).verdict
    }

    #[test]
    fn it_takes_twenty_sessions_in_each_half_and_an_interval_that_leaves_out_zero() {
        assert_eq!(verdict(1000, 0, 19), Verdict::TooFew);
        assert_eq!(verdict(3, 0, 20), Verdict::TooFew);
        assert_eq!(
            [verdict(4, 0, 20), verdict(0, 4, 20)],
            [Verdict::Higher, Verdict::Lower]
        );
    }
}
