//! `wolfctl activity`.

use anyhow::Result;

use super::{Invocation, output};
use crate::app::reports::activity::{self, Activity};

const MOST_SHOWN: usize = 20;

pub fn run(invocation: &Invocation) -> Result<()> {
    let project = invocation.project()?;
    invocation.sync_or_warn();
    invocation.show(&activity::activity(&invocation.home, &project)?, as_text)
}

fn as_text(activity: &Activity) -> String {
    let mode = format!("Visibility is {}.", output::word(&activity.mode));
    if activity.counts.is_empty() {
        return format!("Nothing has been recorded yet. {mode}");
    }
    let counts = activity
        .counts
        .iter()
        .map(|(operation, count)| [output::word(operation), count.to_string()]);
    let history = activity
        .history
        .iter()
        .take(MOST_SHOWN)
        .map(|action| [output::ago(action.receipt.at), action.text.clone()]);
    format!(
        "{}\n\n{}\n\n{mode}",
        output::table(["Operation", "Count"], 1, counts),
        output::table(["When", "What"], 2, history)
    )
}
