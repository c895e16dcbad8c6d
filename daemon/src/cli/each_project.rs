//! Doing one thing in many projects, and printing what came of it.

use std::path::PathBuf;

use anyhow::{Result, ensure};
use serde::Serialize;
use wolf_protocol::project::WOLF_DIR;

use super::invocation::Invocation;

#[derive(Serialize)]
pub struct Results<T> {
    pub projects: Vec<T>,
    pub failures: Vec<String>,
    #[serde(skip)]
    pub paragraphs: Vec<String>,
}

impl<T> Default for Results<T> {
    fn default() -> Self {
        Self {
            projects: Vec::new(),
            failures: Vec::new(),
            paragraphs: Vec::new(),
        }
    }
}

impl<T: Serialize> Results<T> {
    pub fn add(&mut self, outcome: T, text: String) {
        self.projects.push(outcome);
        self.paragraphs.push(text);
    }

    /// `work` returns what it did, and that in words. One project's failure does not stop the others.
    pub fn gather(
        &mut self,
        invocation: &Invocation,
        roots: Vec<PathBuf>,
        work: impl Fn(&Invocation) -> Result<(T, String)>,
    ) {
        for root in roots {
            if !root.join(WOLF_DIR).is_dir() {
                self.paragraphs
                    .push(format!("{} is gone, and was skipped.", root.display()));
                continue;
            }
            match work(&invocation.at(root.clone())) {
                Ok((outcome, text)) => self.add(outcome, format!("{}\n{text}", root.display())),
                Err(error) => self.failures.push(format!("{}: {error:#}", root.display())),
            }
        }
    }

    pub fn show(mut self, invocation: &Invocation) -> Result<()> {
        if self.paragraphs.is_empty() && self.failures.is_empty() {
            self.paragraphs.push("There is no project to do that in.".to_owned());
        }
        invocation.show(&self, |results| results.paragraphs.join("\n\n"))?;
        ensure!(self.failures.is_empty(), "{}", self.failures.join("\n"));
        Ok(())
    }
}

/// As [`Results::gather`], and prints what came of it.
pub fn run<T: Serialize>(
    invocation: &Invocation,
    roots: Vec<PathBuf>,
    work: impl Fn(&Invocation) -> Result<(T, String)>,
) -> Result<()> {
    let mut results = Results::default();
    results.gather(invocation, roots, work);
    results.show(invocation)
}
