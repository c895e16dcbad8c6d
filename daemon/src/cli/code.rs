//! `wolfctl scan`, `find`, `show`, `refs`, `impact` and `map`.

use std::io::{self, IsTerminal};
use std::process::ExitCode;

use anyhow::{Context, Result};
use jiff::Timestamp;
use serde::Serialize;
use wolf_protocol::Home;

use super::invocation::Invocation;
use super::output;
use crate::anatomy::export;
use crate::anatomy::index::Index;
use crate::anatomy::live::Extent;
use crate::anatomy::map::Map;
use crate::anatomy::scan::{self, Job, Outcome};
use crate::anatomy::show::Shown;
use crate::app::reports::code::{self, Answer, Code, FIND_TOKENS, FileEntry, Found};
use crate::app::requests::Request;
use crate::error::Error;
use crate::harness;
use crate::project::privacy::is_private;
use crate::project::{Project, git};
use crate::receipts::{Operation, Receipt};
use crate::text::count;

const MOST_STALE_NAMED: usize = 20;

/// Asks the index, as fresh as the daemon can make it.
pub fn ask<T>(invocation: &Invocation, project: &Project, question: impl Fn(Code) -> Result<T>) -> Result<T> {
    let refresh = |extent| match extent {
        Extent::Files => invocation.ask(&Request::Refresh, true).problems,
        Extent::Links => invocation.ask(&Request::Link, true).problems,
    };
    code::ask(&invocation.home, project, refresh, question)
}

pub fn find(invocation: &Invocation, query: &str) -> Result<()> {
    let found = ask(invocation, &invocation.project()?, |code| code.find(query))?;
    show_answer(invocation, &found, Found::text)
}

pub fn file(invocation: &Invocation, path: &str) -> Result<()> {
    let file = ask(invocation, &invocation.project()?, |code| {
        code.file(&invocation.cwd, path)
    })?;
    show_answer(invocation, &file, FileEntry::text)
}

pub fn show(invocation: &Invocation, targets: &[String]) -> Result<ExitCode> {
    let shown = ask(invocation, &invocation.project()?, |code| {
        code.show(&invocation.cwd, targets)
    })?;
    if invocation.json || shown.value.failed.len() < targets.len() {
        show_answer(invocation, &shown, Shown::text)?;
    } else {
        shown.stale.iter().for_each(output::warn);
    }
    for failure in &shown.value.failed {
        output::warn(&failure.error);
    }
    Ok(output::failure_if(!shown.value.is_complete()))
}

pub fn references(invocation: &Invocation, target: &str) -> Result<()> {
    let project = invocation.project()?;
    let uses = ask(invocation, &project, |code| code.references(&invocation.cwd, target))?;
    show_answer(invocation, &uses, |uses| uses.text(&project.root, target, FIND_TOKENS))
}

pub fn impact(invocation: &Invocation, revision: Option<&str>) -> Result<()> {
    let impact = ask(invocation, &invocation.project()?, |code| code.impact(revision))?;
    show_answer(invocation, &impact, |impact| impact.text(FIND_TOKENS))
}

pub fn map(invocation: &Invocation, focus: &str, budget: usize) -> Result<()> {
    let map = session_map(invocation, &invocation.project()?, focus, budget)?;
    show_answer(invocation, &map, |map| map.text.clone())
}

/// It favours the files that the calling session has touched, so the daemon commits those first.
pub fn session_map(invocation: &Invocation, project: &Project, focus: &str, budget: usize) -> Result<Answer<Map>> {
    invocation.sync(true);
    let session = harness::calling_session();
    ask(invocation, project, |code| code.map(session.as_deref(), focus, budget))
}

fn show_answer<T: Serialize>(
    invocation: &Invocation,
    answer: &Answer<T>,
    as_text: impl FnOnce(&T) -> String,
) -> Result<()> {
    for reason in &answer.stale {
        output::warn(reason);
    }
    invocation.show(answer, |answer| as_text(&answer.value))
}

pub fn scan(invocation: &Invocation) -> Result<ExitCode> {
    let outcome = invocation.scan_all(&invocation.project()?)?;
    invocation.show(&outcome, describe)?;
    Ok(output::failure_if(outcome.export_problem.is_some()))
}

impl Invocation {
    /// It also writes the anatomy files, unless they are someone else's.
    pub(super) fn scan_all(&self, project: &Project) -> Result<Outcome> {
        let mut job = Job::whole(project.root.clone());
        job.export = !(is_private(&project.root) && git::is_tracked(&project.root, export::MARKDOWN_FILE));
        self.run_scan(job)
    }

    /// Scans in a child of this process, so that it works with the daemon stopped and can show its progress.
    pub(super) fn run_scan(&self, mut job: Job) -> Result<Outcome> {
        try_writing_in(&self.home).with_context(|| {
            let folder = self.home.dir().display();
            Error::environment(format!("cannot write in {folder}; scan outside any sandbox"))
        })?;
        job.names_left_out = true;
        job.shows_progress = io::stderr().is_terminal();
        let outcome = job.run(&self.home)?;
        if let Some(evidence) = outcome.evidence_of_keeping() {
            self.tell_done(Receipt::new(Operation::MapPreserved, &[&evidence], Timestamp::now()));
        }
        Ok(outcome)
    }
}

fn try_writing_in(home: &Home) -> io::Result<()> {
    home.create()?;
    tempfile::tempfile_in(home.dir())?;
    Ok(())
}

pub fn describe(outcome: &Outcome) -> String {
    let files = count(outcome.index.files, "file");
    let mut text = format!(
        "Indexed {files}: {} updated, {} removed.",
        outcome.updated, outcome.removed
    );
    if !outcome.left_out.is_empty() {
        text += " Left out:";
    }
    for group in &outcome.left_out {
        text += &format!("\n  {}", group.line());
    }
    for note in &outcome.pattern_notes {
        text += &format!("\n{note}");
    }
    if let Some(cause) = &outcome.index.partial {
        text += &format!("\nThe index is partial: {cause}.");
    }
    if let Some(cause) = &outcome.export_problem {
        text += &format!("\nThe anatomy files were left as they are: {cause}");
    }
    text
}

pub fn check(invocation: &Invocation) -> Result<ExitCode> {
    let project = invocation.project()?;
    let no_index = || Error::environment("this worktree has no index yet").hint("Run `wolfctl scan`");
    let index = Index::open(&invocation.home, &project)?.with_context(no_index)?;
    let check = scan::check(&index, &project)?;
    invocation.show(&check, |check| {
        if !check.stale {
            return "The index is fresh.".to_owned();
        }
        match &check.partial {
            Some(cause) => format!("The index is partial: {cause}. Run `wolfctl scan`."),
            None => stale_files(&check.files),
        }
    })?;
    Ok(output::failure_if(check.stale))
}

fn stale_files(paths: &[String]) -> String {
    let mut lines: Vec<String> = paths.iter().take(MOST_STALE_NAMED).cloned().collect();
    lines.push(format!(
        "The index is stale for {}. Run `wolfctl scan`.",
        count(paths.len(), "file")
    ));
    lines.join("\n")
}
