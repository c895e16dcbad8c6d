//! The governor's experiment in `wolfctl report`.

use super::format;
use crate::app::reports::experiment::{Experiment, LEAST_SESSIONS, Measure, Measured};
use crate::app::reports::intervals::Interval;
use crate::text::{self, count};

pub fn section(experiment: &Experiment) -> String {
    let title = format!(
        "The experiment{}: {} shortened, and {} left unshortened",
        if experiment.is_on { "" } else { ", which is off now" },
        count(experiment.shortened_sessions, "session"),
        experiment.unshortened_sessions
    );
    if experiment.measures.iter().all(|measure| measure.figures.is_none()) {
        return format!("{title}\nThat is too few to tell. It takes at least {LEAST_SESSIONS} in each half.\n\n");
    }
    let header = ["Per prompt", "Shortened", "Unshortened", "Difference", "Verdict"];
    let title = format!("{title} (measured, with 95% intervals)");
    format::section(&title, header, experiment.measures.iter().map(row))
}

fn row(measure: &Measure) -> [String; 5] {
    let name = match measure.name {
        Measured::CostUsd => "Cost",
        Measured::Requests => "Requests",
        Measured::Refetches => "Re-fetches",
        Measured::FailedEdits => "Failed edits",
    };
    let number = |value: f64| match measure.name {
        Measured::CostUsd => text::dollars(value),
        _ => format!("{value:.2}"),
    };
    let shown = |Interval { value, low, high }| format!("{} ({} to {})", number(value), number(low), number(high));
    let [shortened, unshortened, difference] = match &measure.figures {
        Some(figures) => [figures.shortened, figures.unshortened, figures.difference].map(shown),
        None => ["unknown"; 3].map(str::to_owned),
    };
    [
        name.to_owned(),
        shortened,
        unshortened,
        difference,
        format::word(&measure.verdict),
    ]
}
