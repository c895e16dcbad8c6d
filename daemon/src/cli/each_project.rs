//! Doing one thing in many projects, and printing what came of it.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use serde::Serialize;
use wolf_protocol::project::WOLF_DIR;

use super::invocation::Invocation;

#[derive(Serialize)]
struct Results<T> {
    projects: Vec<T>,
    failures: Vec<String>,
}

/// `work` returns what it did, and that in words. One project's failure does not stop the others.
pub fn run<T: Serialize>(
    invocation: &Invocation,
    roots: Vec<PathBuf>,
    work: impl Fn(&Invocation) -> Result<(T, String)>,
) -> Result<()> {
    let mut results = Results {
        projects: Vec::new(),
        failures: Vec::new(),
    };
    let mut paragraphs = Vec::new();
    if roots.is_empty() {
        paragraphs.push("There is no project to do that in.".to_owned());
    }
    for root in roots {
        if !root.join(WOLF_DIR).is_dir() {
            paragraphs.push(format!("{} is gone, and was skipped.", root.display()));
            continue;
        }
        match work(&invocation.at(root.clone())) {
            Ok((outcome, text)) => {
                paragraphs.push(format!("{}\n{text}", root.display()));
                results.projects.push(outcome);
            }
            Err(error) => results.failures.push(format!("{}: {error:#}", root.display())),
        }
    }
    invocation.show(&results, |_| paragraphs.join("\n\n"))?;
    ensure!(results.failures.is_empty(), "{}", results.failures.join("\n"));
    Ok(())
}
