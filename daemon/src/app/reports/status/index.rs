//! Checks of the code index.

use std::collections::BTreeMap;

use anyhow::Result;
use serde::Serialize;
use wolf_protocol::Home;

use super::findings::Findings;
use crate::anatomy::export;
use crate::anatomy::index::{self, Index, State};
use crate::anatomy::scan::{self, LeftOut, Patterns};
use crate::project::Project;

#[derive(Serialize, ts_rs::TS)]
pub struct IndexStatus {
    #[serde(flatten)]
    pub state: State,
    /// Source files that have no symbols, and why.
    pub unparsed: BTreeMap<String, String>,
    pub left_out: Vec<LeftOut>,
}

/// `None` before the first scan, and if the index cannot be read.
pub fn check(home: &Home, project: &Project, findings: &mut Findings) -> Option<IndexStatus> {
    findings.problems.extend(export::problem(project));
    let mut patterns = Patterns::of(project);
    findings.problems.append(&mut patterns.problems);
    let pause = scan::pause_scans(&index::path(home, project));
    let status = match read(home, project, &patterns, findings) {
        Ok(status) => status?,
        Err(error) => {
            let problem = format!("The index cannot be read: {error:#}. Run `wolfctl scan`.");
            findings.problems.push(problem);
            return None;
        }
    };
    if let Some(cause) = &status.state.partial {
        if pause.is_scanning {
            let note = "A scan is running, so the index is partial for now.";
            findings.notes.push(note.to_owned());
        } else {
            let problem = format!("The index is partial: {cause}. `wolfctl scan` tries again.");
            findings.problems.push(problem);
        }
    }
    Some(status)
}

fn read(home: &Home, project: &Project, patterns: &Patterns, findings: &mut Findings) -> Result<Option<IndexStatus>> {
    let Some(index) = Index::open(home, project)? else {
        return Ok(None);
    };
    findings.notes.extend(patterns.note(&index));
    let left_out = LeftOut::of(&index)?;
    let mut unparsed = BTreeMap::new();
    for entry in index.unparsed()? {
        if let Some(cause) = entry.unparsed {
            unparsed.insert(entry.path, cause);
        }
    }
    Ok(Some(IndexStatus {
        state: scan::exact_state(&index)?,
        unparsed,
        left_out,
    }))
}
