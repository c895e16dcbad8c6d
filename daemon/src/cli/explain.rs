//! `wolfctl explain`.

use anyhow::Result;

use super::format;
use super::invocation::Invocation;
use crate::app::reports::explain::{self, Explanation};
use crate::records::decisions::Decision;

pub fn run(invocation: &Invocation, last: u32) -> Result<()> {
    let project = invocation.project()?;
    invocation.sync_or_warn();
    invocation.show(&explain::explain(&invocation.home, &project, last)?, as_text)
}

fn as_text(explanation: &Explanation) -> String {
    if explanation.decisions.is_empty() {
        return "There is nothing to explain yet. `wolfctl status` shows whether hooks are arriving.".to_owned();
    }
    explanation.decisions.iter().map(entry).collect::<Vec<_>>().join("\n")
}

fn entry(decision: &Decision) -> String {
    let heading = format!("{}  {}  {}", format::ago(decision.at), decision.event, decision.subject);
    format!("{}\n    {}: {}", heading.trim_end(), decision.outcome, decision.reason)
}
