//! The figures of a receipt that is about money.

use serde::{Deserialize, Serialize};

use crate::text::{self, cents};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ts_rs::TS)]
#[serde(rename_all = "lowercase")]
#[ts(rename = "BudgetPeriod")]
pub enum Period {
    Day,
    Week,
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize, ts_rs::TS)]
#[serde(tag = "kind", rename_all = "lowercase")]
pub enum Advice {
    Compact {
        /// In tokens.
        context: i64,
        each_request_usd: f64,
        compaction_usd: f64,
        /// After which the compaction has paid for itself.
        requests: u32,
    },
    Budget {
        period: Period,
        /// The mark that has been reached.
        percent: u8,
        spent_usd: f64,
        budget_usd: f64,
    },
}

impl Period {
    pub fn adjective(self) -> &'static str {
        match self {
            Self::Day => "daily",
            Self::Week => "weekly",
        }
    }
}

impl Advice {
    pub(super) fn words(self) -> String {
        match self {
            Self::Compact {
                context,
                each_request_usd,
                compaction_usd,
                requests,
            } => format!(
                "/compact or a handoff (~{}) would pay for itself in {}: at {} tokens, each costs ≥ {}",
                cents(compaction_usd),
                text::count(requests as usize, "request"),
                text::in_short(context),
                text::cents_at_least(each_request_usd)
            ),
            Self::Budget {
                period,
                percent,
                spent_usd,
                budget_usd,
                ..
            } => format!(
                "Reached {percent}% of your {} budget: {} of {}",
                period.adjective(),
                cents(spent_usd),
                cents(budget_usd)
            ),
        }
    }
}
