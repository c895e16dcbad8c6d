//! Whether wolfd is working in a project, and what to do if it is not.

use std::collections::BTreeMap;
use std::path::PathBuf;

use anyhow::Result;
use jiff::{SignedDuration, Timestamp};
use serde::Serialize;
use wolf_protocol::{Home, spill};

use super::DaemonInfo;
use crate::install::upgrade::Update;
use crate::project::Project;
use crate::project::config::Visibility;
use crate::records::health::{self, HookHealth};
use crate::text::count;
use crate::{harness, store};

/// An error, a missed deadline or a drop is a problem for this long, and only a count afterwards.
const RECENT: SignedDuration = SignedDuration::from_hours(1);

#[derive(Serialize, ts_rs::TS)]
pub struct Status {
    pub project: PathBuf,
    pub enabled: bool,
    pub visibility: Visibility,
    /// Registered agents that have sent nothing yet, while another has, each with what to check.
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
    pub index: Option<super::code::IndexStatus>,
    pub problems: Vec<String>,
}

#[derive(Serialize, ts_rs::TS)]
pub struct Spill {
    pub pending: usize,
    pub dropped: u64,
}

pub fn status(home: &Home, project: &Project, mut daemon: DaemonInfo, now: Timestamp) -> Result<Status> {
    let config = project.config();
    let mut problems = std::mem::take(&mut daemon.problems);
    problems.extend(config.problem.clone());
    let stored = store::snapshot(home)
        .and_then(|db| Ok((health::hooks(&db, &project.id)?, health::rejections(&db, &project.id)?)));
    let is_readable = stored.is_ok();
    problems.extend(store::set_aside_copies(home).map(|copy| {
        format!(
            "The database was damaged, so a new one was started. The old one is {}; move it away to clear this.",
            copy.display()
        )
    }));
    let (hooks, rejected) = stored
        .inspect_err(|error| problems.push(format!("{error:#}")))
        .unwrap_or_default();

    let registrations = harness::inspect(project, &mut problems);
    if registrations.is_empty() {
        problems.push("No hooks are registered in this project. Run `wolfctl init`.".to_owned());
    }
    // A person may well use only some of the agents that are registered.
    let mut waiting = Vec::new();
    for harness::Registration {
        agent, file, advice, ..
    } in registrations.iter().filter(|_| is_readable)
    {
        if hooks.iter().all(|hook| hook.agent != *agent) {
            let list = if hooks.is_empty() { &mut problems } else { &mut waiting };
            list.push(format!(
                "Hooks for {agent} are registered in {file}, but no event has arrived. {advice}"
            ));
        }
    }
    let is_recent = |time: Option<Timestamp>| time.is_some_and(|time| now.duration_since(time).abs() < RECENT);
    for hook in &hooks {
        let HookHealth { agent, event, .. } = hook;
        if let Some(error) = hook.last_error.as_ref().filter(|_| is_recent(hook.last_error_at)) {
            problems.push(format!(
                "{agent} {event} failed in the last hour ({error}). See `wolfctl daemon logs`."
            ));
        }
        if is_recent(hook.last_missed_at) {
            problems.push(format!(
                "{agent} {event} missed its deadline in the last hour, and the agent went on without an answer."
            ));
        }
    }
    let spill = Spill {
        pending: spill::pending(home).len(),
        dropped: spill::dropped(home),
    };
    if is_recent(
        spill::drops_file(home)
            .metadata()
            .and_then(|file| file.modified())
            .ok()
            .and_then(|time| time.try_into().ok()),
    ) {
        let dropped = count(spill.dropped as usize, "event");
        problems.push(format!(
            "{dropped} dropped, the latest in the last hour: the spill was full or damaged."
        ));
    }
    let former = super::projects::recorded(home)
        .into_iter()
        .flatten()
        .find(|known| known.project == project.id && !known.exists());
    let mut notes = Vec::from_iter(former.map(|former| {
        format!(
            "This repository was also at {}, which was moved or deleted. Its history is kept here.",
            former.root.display()
        )
    }));
    if hooks.iter().any(|hook| hook.last_at.duration_since(now) > RECENT) {
        notes.push(
            "The clock was set back: some events are dated in the future. Hooks and jobs go on as usual.".to_owned(),
        );
    }
    let handovers = store::snapshot(home)
        .into_iter()
        .flat_map(|db| crate::handover::arrivals::all_waiting(&db, project, now.as_microsecond()));
    notes.extend(
        handovers
            .flatten()
            .map(|agent| format!("A packet waits for a {agent} session. `wolfctl handoff cancel` withdraws it.")),
    );
    let update = Update::known(home);
    problems.extend(
        update
            .iter()
            .filter(|update| update.has_failed() && is_recent(Some(update.at)))
            .map(Update::text),
    );
    problems.extend(crate::install::takeover::problem(project));
    problems.extend(super::memory::problems(home, project));
    let index = super::code::index_status(home, project, &mut problems, &mut notes);
    let events = hooks.iter().map(|hook| hook.count).sum();
    Ok(Status {
        project: project.root.clone(),
        enabled: config.enabled,
        visibility: config.visibility(),
        waiting,
        notes,
        daemon,
        update,
        events,
        hooks,
        rejected,
        spill,
        index,
        problems,
    })
}
