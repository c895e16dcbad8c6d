//! `wolfctl activity`.

use anyhow::Result;

use super::format;
use super::invocation::Invocation;
use crate::app::reports::activity::{self, Activity};

const MOST_SHOWN: usize = 20;

pub fn run(invocation: &Invocation) -> Result<()> {
    let project = invocation.project()?;
    invocation.sync_or_warn();
    invocation.show(&activity::activity(&invocation.home, &project)?, as_text)
}

fn as_text(activity: &Activity) -> String {
    let mode = format!("Visibility is {}.", format::word(&activity.mode));
    if activity.counts.is_empty() {
        return format!("There is no receipt yet. `wolfctl status` counts the events. {mode}");
    }
    let counts = activity
        .counts
        .iter()
        .map(|(operation, count)| [format::word(operation), count.to_string()]);
    let history = activity
        .history
        .iter()
        .take(MOST_SHOWN)
        .map(|action| [format::ago(action.receipt.at), action.text.clone()]);
    format!(
        "{}\n\n{}\n\n{mode}",
        format::table(["Operation", "Count"], 1, counts),
        format::table(["When", "What"], 2, history)
    )
}
