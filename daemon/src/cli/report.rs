//! `wolfctl report`.

use anyhow::Result;

use super::{Invocation, output};
use crate::api::report::{self, Report};
use crate::text::count;

pub fn run(invocation: &Invocation) -> Result<()> {
    let project = invocation.project()?;
    invocation.sync_or_warn();
    invocation.show(&report::report(&invocation.home, &project)?, as_text)
}

fn as_text(report: &Report) -> String {
    if report.families.is_empty() {
        return "Nothing has been condensed or injected in this project yet.".to_owned();
    }
    let rows = report.families.iter().map(|row| {
        let figures = row.figures;
        let numbers = [
            figures.results,
            figures.condensed,
            figures.baseline,
            figures.entered,
            figures.injected,
            figures.refetched,
            row.net,
        ];
        std::array::from_fn(|column| if column == 0 { row.family.clone() } else { numbers[column - 1].to_string() })
    });
    let header = ["Family", "Results", "Condensed", "Would have seen", "Entered", "Injected", "Fetched again", "Net"];
    let mut out = format!(
        "Tokens, estimated from character counts:\n\n{}\n\nNet kept out of context: {}",
        output::table(header, 1, rows),
        report.net
    );
    let unconfirmed: i64 = report.families.iter().map(|row| row.figures.unconfirmed).sum();
    if unconfirmed > 0 {
        out +=
            &format!("\nNot counted: {} that the agent did not confirm.", count(unconfirmed as usize, "replacement"));
    }
    out
}
