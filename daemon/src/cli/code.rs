//! `wolfctl scan`, `find` and `map`.

use std::io::IsTerminal;
use std::process::ExitCode;

use anyhow::{Context, Result};
use serde::Serialize;

use super::Invocation;
use crate::anatomy::index::Index;
use crate::anatomy::scan::{self, Job, Outcome};
use crate::app::reports::Request;
use crate::app::reports::code::{Answer, Code, FileEntry, Found};
use crate::harness;
use crate::project::Project;
use crate::receipts::{Operation, Receipt};
use crate::text::count;

const MOST_STALE_NAMED: usize = 20;

impl Invocation {
    /// Asks the index, as fresh as the daemon can make it.
    pub(super) fn code<T>(&self, project: &Project, query: impl Fn(Code) -> Result<T>) -> Result<T> {
        crate::app::reports::code::ask(&self.home, project, || self.ask(&Request::Refresh, true).problems, query)
    }

    fn show_answer<T: Serialize>(&self, answer: Answer<T>, as_text: impl FnOnce(&T) -> String) -> Result<()> {
        answer.stale.iter().for_each(|reason| eprintln!("wolfctl: {reason}"));
        self.show(&answer, |answer| as_text(&answer.value))
    }

    /// Scans in a child of this process, so that it works with the daemon stopped and can show its progress.
    pub(super) fn scan_all(&self, project: &Project) -> Result<Outcome> {
        self.home
            .create()
            .and_then(|()| tempfile::tempfile_in(self.home.dir()))
            .with_context(|| {
                format!(
                    "cannot write in {}; scan outside any sandbox",
                    self.home.dir().display()
                )
            })?;
        let mut job = Job::whole(project.root.clone());
        (job.export, job.shows_progress) = (true, std::io::stderr().is_terminal());
        let outcome = job.run(&self.home)?;
        if let Some(evidence) = outcome.evidence_of_keeping() {
            self.tell_done(Receipt::new(
                Operation::MapPreserved,
                &[&evidence],
                jiff::Timestamp::now(),
            ));
        }
        Ok(outcome)
    }
}

pub fn find(invocation: &Invocation, query: &str, is_file: bool) -> Result<()> {
    let project = invocation.project()?;
    match is_file {
        true => invocation.show_answer(
            invocation.code(&project, |code| code.file(&invocation.cwd, query))?,
            FileEntry::text,
        ),
        false => invocation.show_answer(invocation.code(&project, |code| code.find(query))?, Found::text),
    }
}

pub fn map(invocation: &Invocation, focus: &str, budget: usize) -> Result<()> {
    let project = invocation.project()?;
    invocation.sync(true);
    let map = invocation.code(&project, |code| {
        code.map(harness::calling_session().as_deref(), focus, budget)
    })?;
    invocation.show_answer(map, |map| map.text.clone())
}

pub fn scan(invocation: &Invocation) -> Result<ExitCode> {
    let outcome = invocation.scan_all(&invocation.project()?)?;
    invocation.show(&outcome, describe)?;
    Ok(ExitCode::from(u8::from(outcome.export_problem.is_some())))
}

pub fn describe(outcome: &Outcome) -> String {
    let Outcome {
        index,
        updated,
        removed,
        export_problem,
        ..
    } = outcome;
    let partial = index
        .partial
        .iter()
        .map(|cause| format!("\nThe index is partial: {cause}."));
    let unwritten = export_problem
        .iter()
        .map(|cause| format!("\nThe anatomy files were left as they are: {cause}"));
    format!(
        "Indexed {}: {updated} updated, {removed} removed.{}",
        count(index.files, "file"),
        partial.chain(unwritten).collect::<String>()
    )
}

pub fn check(invocation: &Invocation) -> Result<ExitCode> {
    let project = invocation.project()?;
    let index =
        Index::open(&invocation.home, &project)?.context("this worktree has no index yet. Run `wolfctl scan`")?;
    let check = scan::check(&index, &project)?;
    invocation.show(&check, |check| match &check.partial {
        _ if !check.stale => "The index is fresh.".to_owned(),
        Some(cause) => format!("The index is partial: {cause}. Run `wolfctl scan`."),
        None => {
            let named: String = check
                .files
                .iter()
                .take(MOST_STALE_NAMED)
                .map(|path| format!("{path}\n"))
                .collect();
            format!(
                "{named}The index is stale for {}. Run `wolfctl scan`.",
                count(check.files.len(), "file")
            )
        }
    })?;
    Ok(ExitCode::from(u8::from(check.stale)))
}
