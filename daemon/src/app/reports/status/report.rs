//! Gathers one project's status. Problems are listed in the order of the checks here.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use jiff::Timestamp;
use serde::Serialize;
use wolf_protocol::{Home, spill};

use super::findings::{Findings, Health, is_recent};
use super::index::{self, IndexStatus};
use super::{hooks, memory, silence, standing};
use crate::anatomy::export;
use crate::app::reports::{DaemonInfo, packets, projects};
use crate::app::settings::Places;
use crate::app::switch::{self, Off};
use crate::error::OrWarn;
use crate::install::upgrade::Update;
use crate::install::{global, merge_driver, migration, takeover};
use crate::project::Project;
use crate::project::config::Visibility;
use crate::project::personal::Personal;
use crate::project::standing::Standing;
use crate::records::health::{self, HookHealth};
use crate::records::runs_off;
use crate::{harness, store, text};

#[derive(Serialize, ts_rs::TS)]
pub struct Status {
    pub project: PathBuf,
    pub standing: Standing,
    /// Whether the user has hooks for every repository.
    pub global: bool,
    pub health: Health,
    pub enabled: bool,
    /// What keeps wolfd off here, other than `enabled`. Empty while it is on.
    pub off: Vec<Off>,
    pub visibility: Visibility,
    /// Registered agents that have sent nothing yet, each with what to check.
    pub waiting: Vec<String>,
    /// What has happened and needs no action.
    pub notes: Vec<String>,
    pub daemon: DaemonInfo,
    pub update: Option<Update>,
    pub events: i64,
    pub hooks: Vec<HookHealth>,
    /// Hook input that was no event, by reason.
    pub rejected: BTreeMap<String, i64>,
    pub spill: Spill,
    /// `None` before the first scan.
    pub index: Option<IndexStatus>,
    pub problems: Vec<String>,
}

#[derive(Serialize, ts_rs::TS)]
pub struct Spill {
    pub pending: usize,
    pub dropped: u64,
}

/// What `wolf.db` holds of a project's hooks.
#[derive(Default)]
struct Recorded {
    hooks: Vec<HookHealth>,
    rejected: BTreeMap<String, i64>,
}

pub fn status(home: &Home, project: &Project, mut daemon: DaemonInfo, now: Timestamp) -> Result<Status> {
    let config = project.config();
    let mut findings = Findings::default();
    findings.problems.append(&mut daemon.problems);
    findings.problems.extend(config.problem.clone());
    let strays = Places::new(home, Some(project)).strays();
    findings.problems.extend(strays.mistakes);
    findings.notes.extend(strays.notes);
    let off = check_switch(home, project, now, &mut findings);

    // The spill comes first: an event that leaves it meanwhile is then in the database.
    let spill = Spill {
        pending: spill::pending(home).len(),
        dropped: spill::dropped(home),
    };
    let recorded = check_database(home, project, &mut findings);
    let registrations = harness::inspect(project, &mut findings.problems);
    standing::describe(home, project, &mut findings);
    if !project.is_guest() {
        findings.notes.extend(harness::refused_links(&project.root));
    }
    if registrations.is_empty() {
        let problem = "No hooks are registered in this project. Run `wolfctl init`.";
        findings.problems.push(problem.to_owned());
    }
    if let Some(Recorded { hooks, .. }) = &recorded {
        // A session's events may be among those that wait in the spill.
        let silent = if spill.pending == 0 {
            silence::find(home, project, &registrations, hooks).or_warn("the agents' sessions cannot be checked")
        } else {
            None
        };
        silence::describe(&registrations, hooks, &silent.unwrap_or_default(), &mut findings);
        check_former_place(home, project, now, &mut findings).or_warn("the known worktrees cannot be read");
        hooks::check_failures(hooks, now, &mut findings);
        hooks::check_clock(hooks, now, &mut findings);
        check_handovers(home, project, now, &mut findings).or_warn("the waiting packets cannot be read");
    }
    hooks::check_drops(home, spill.dropped, now, &mut findings);
    let update = check_update(home, now, &mut findings);
    if !project.is_guest() {
        findings.problems.extend(takeover::problem(project));
        check_committed_files(project, &mut findings);
    }
    memory::check(home, project, &mut findings);
    let index = index::check(home, project, &mut findings);

    let Recorded { hooks, rejected } = recorded.unwrap_or_default();
    let events = hooks.iter().map(|hook| hook.count).sum();
    Ok(Status {
        project: project.root.clone(),
        standing: project.standing,
        global: global::is_registered(home),
        health: findings.health(events),
        enabled: config.enabled,
        off,
        visibility: config.visibility(),
        waiting: findings.waiting,
        notes: findings.notes,
        daemon,
        update,
        events,
        hooks,
        rejected,
        spill,
        index,
        problems: findings.problems,
    })
}

fn check_switch(home: &Home, project: &Project, now: Timestamp, findings: &mut Findings) -> Vec<Off> {
    let personal = Personal::new(home);
    findings.problems.extend(personal.pauses().problem.clone());
    let mut off = switch::in_force(&personal, Some(&project.id), now);
    let runs = store::snapshot(home).and_then(|db| Ok(runs_off::latest(&db, &project.id)?));
    let mut runs = runs
        .or_warn("the runs with WOLF_OFF cannot be read")
        .unwrap_or_default();
    runs.retain(|_, at| is_recent(*at, now));
    off.extend(Off::of_runs(runs));
    off
}

fn check_committed_files(project: &Project, findings: &mut Findings) {
    findings.notes.extend(migration::offer(project));
    let gone = export::described_and_gone(project);
    if !gone.is_empty() {
        findings.notes.push(format!(
            "{} holds a person's description of what is not here: {}. If a file has moved, change its line.",
            export::MARKDOWN_FILE,
            text::clip(&gone.join(", "), 200)
        ));
    }
    if project.git.as_ref().is_some_and(merge_driver::is_missing) {
        let note =
            "This clone has no merge driver for .wolf/, so new rules and fixes may conflict. `wolfctl init` adds it.";
        findings.notes.push(note.to_owned());
    }
}

/// `None` if the database cannot be read.
fn check_database(home: &Home, project: &Project, findings: &mut Findings) -> Option<Recorded> {
    for copy in store::set_aside_copies(home) {
        findings.problems.push(format!(
            "The database was damaged, so a new one was started. The old one is {}; move it away to clear this.",
            copy.display()
        ));
    }
    match recorded(home, project) {
        Ok(recorded) => Some(recorded),
        Err(error) => {
            findings.problems.push(format!("{error:#}"));
            None
        }
    }
}

fn recorded(home: &Home, project: &Project) -> Result<Recorded> {
    let db = store::snapshot(home)?;
    Ok(Recorded {
        hooks: health::hooks(&db, &project.id)?,
        rejected: health::rejections(&db, &project.id)?,
    })
}

fn check_former_place(home: &Home, project: &Project, now: Timestamp, findings: &mut Findings) -> Result<()> {
    if let Some(former) = project.former_roots().first()
        && project.placed_at().is_some_and(|at| is_recent(at, now))
    {
        findings.notes.push(format!(
            "This project was at {}, which was moved here. Its sessions and history came along.",
            former.display()
        ));
    }
    let mut known = projects::recorded(home)?.into_iter();
    if let Some(former) = known.find(|known| known.project == project.id && !known.exists()) {
        findings.notes.push(format!(
            "This repository was also at {}, which was moved or deleted. Its history is kept here.",
            former.root.display()
        ));
    }
    Ok(())
}

fn check_handovers(home: &Home, project: &Project, now: Timestamp, findings: &mut Findings) -> Result<()> {
    for packet in packets::waiting(home, project, now)? {
        let (agent, id) = (&packet.agent, packets::short_id(&packet.packet));
        findings.notes.push(format!(
            "A packet waits for a {agent} session. `wolfctl handoff cancel {id}` withdraws it."
        ));
    }
    Ok(())
}

fn check_update(home: &Home, now: Timestamp, findings: &mut Findings) -> Option<Update> {
    let update = Update::known(home)?;
    if update.has_failed() && is_recent(update.at, now) {
        findings.problems.push(update.text());
    }
    Some(update)
}
