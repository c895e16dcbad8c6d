//! `wolfctl status`.

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::Result;
use jiff::{Timestamp, ZonedDateTime};
use serde::Serialize;
use wolf_protocol::spill;

use super::invocation::Invocation;
use super::{daemon, format, output, switch};
use crate::app::reports::status::{self, Health, IndexStatus, Status, Summary};
use crate::app::reports::{DaemonInfo, projects, usage};
use crate::app::requests::Request;
use crate::project::Project;
use crate::project::personal::Personal;
use crate::project::standing::Standing;
use crate::project::whereabouts::Whereabouts;
use crate::records::health::HookHealth;
use crate::text::count;

const SILENCED: &str =
    "         silenced by \"enabled\": false, approved blocks included; `wolfctl config get enabled` says where";
const MOST_UNPARSED_NAMED: usize = 10;

#[derive(Serialize)]
struct AllProjects {
    daemon: DaemonInfo,
    projects: Vec<Summary>,
    /// Worktrees that were moved or deleted.
    gone: Vec<PathBuf>,
}

pub fn run(invocation: &Invocation) -> Result<ExitCode> {
    let project = invocation.project()?;
    let has_events_to_replay = !spill::pending(&invocation.home).is_empty();
    import_recent_logs(invocation);
    // Only the daemon takes a worktree's records along.
    let has_moved = matches!(project.whereabouts(), Whereabouts::MovedFrom(_));
    let mut daemon = invocation.sync(has_events_to_replay || has_moved);
    if daemon.pid.is_some() {
        let in_this_worktree = invocation.ask(&Request::Inspect, false);
        daemon.problems.extend(in_this_worktree.problems);
    }
    let mut status = status::status(&invocation.home, &project, daemon, Timestamp::now())?;
    status.off.extend(switch::in_this_shell());
    invocation.show(&status, as_text)?;
    Ok(output::failure_if(status.health == Health::Problems))
}

pub fn all(invocation: &Invocation) -> Result<ExitCode> {
    let home = &invocation.home;
    // A sandbox refuses the write, and there the ledger is read as it stands.
    let _ = usage::refresh(home, &output::import_progress());
    let mut all = AllProjects {
        daemon: invocation.sync(true),
        projects: Vec::new(),
        gone: Vec::new(),
    };
    for known in projects::recorded(home)? {
        if known.exists() {
            let project = Project::open(&known.root)?.with_settings_of(Personal::new(home));
            let summary = status::summary(home, &project, all.daemon.clone(), false, &ZonedDateTime::now())?;
            all.projects.push(summary);
        } else {
            all.gone.push(known.root);
        }
    }
    invocation.show(&all, all_as_text)?;
    let has_problems = all.projects.iter().any(|one| one.health == Health::Problems);
    Ok(output::failure_if(has_problems))
}

/// Before the daemon commits, so that the events of every session that is found are stored by then.
fn import_recent_logs(invocation: &Invocation) {
    // A sandbox refuses the write, and there the ledger is read as it stands.
    let _ = status::import_recent_logs(&invocation.home, &output::import_progress());
}

fn all_as_text(all: &AllProjects) -> String {
    let mut lines = vec![format!("The daemon is {}.", daemon::describe(&all.daemon))];
    for project in &all.projects {
        let guest = if project.standing == Standing::Guest {
            " (guest)"
        } else {
            ""
        };
        lines.push(format!("{}{guest}: {}", project.root.display(), in_short(project)));
        if !project.enabled {
            lines.push("  silenced by the setting `enabled`".to_owned());
        }
        lines.extend(project.off.iter().map(|off| format!("  off {}", switch::describe(off))));
        lines.extend(project.problems.iter().map(|problem| format!("  - {problem}")));
    }
    for root in &all.gone {
        lines.push(format!("{}: moved or deleted; its usage is kept", root.display()));
    }
    lines.join("\n")
}

fn in_short(project: &Summary) -> String {
    if project.health == Health::Waiting {
        return "waiting for the first event".to_owned();
    }
    let problems = count(project.problems.len(), "problem");
    match project.last_at {
        Some(at) => format!("last event {}, {problems}", format::ago(at)),
        None => format!("no event yet, {problems}"),
    }
}

fn as_text(status: &Status) -> String {
    let mut paragraphs = vec![facts(status).join("\n")];
    if !status.hooks.is_empty() {
        paragraphs.push(hook_table(&status.hooks));
    }
    paragraphs.extend(status.waiting.iter().cloned());
    paragraphs.extend(status.notes.iter().cloned());
    paragraphs.push(match status.health {
        Health::Waiting => "Waiting for the first event.".to_owned(),
        Health::Healthy => "No problems.".to_owned(),
        Health::Problems => format!("Problems:\n- {}", status.problems.join("\n- ")),
    });
    paragraphs.join("\n\n")
}

fn facts(status: &Status) -> Vec<String> {
    let mut lines = vec![format!("Project  {}", status.project.display())];
    if !status.enabled {
        lines.push(SILENCED.to_owned());
    }
    lines.extend(
        status
            .off
            .iter()
            .map(|off| format!("Off      {}", switch::describe(off))),
    );
    if status.enabled && !status.off.is_empty() {
        lines.push("         rules that were approved as blocks stay in force".to_owned());
    }
    if status.global {
        lines.push(match status.standing {
            Standing::Enrolled => "Standing enrolled, with its memory; your hooks are global".to_owned(),
            Standing::Guest => "Standing a guest of your global hooks, without memory".to_owned(),
        });
    }
    lines.push(format!("Daemon   {}", daemon::describe(&status.daemon)));
    lines.push(format!(
        "Events   {} recorded, {} in the spill, {} dropped",
        status.events, status.spill.pending, status.spill.dropped
    ));
    lines.push(format!("Receipts {}", format::word(&status.visibility)));
    if let Some(update) = &status.update {
        lines.push(format!("Update   {}", update.text()));
    }
    if let Some(index) = &status.index {
        lines.extend(index_facts(index));
    }
    for (reason, times) in &status.rejected {
        lines.push(format!("Refused  {times} ({reason})"));
    }
    lines
}

fn index_facts(index: &IndexStatus) -> Vec<String> {
    let mut lines = vec![format!("Index    {}", count(index.state.files, "file"))];
    for (path, cause) in index.unparsed.iter().take(MOST_UNPARSED_NAMED) {
        lines.push(format!("         {path} has no symbols: {cause}"));
    }
    for (position, group) in index.left_out.iter().enumerate() {
        let heading = if position == 0 { "Left out" } else { "" };
        lines.push(format!("{heading:8} {}", group.line()));
    }
    lines
}

fn hook_table(hooks: &[HookHealth]) -> String {
    let header = [
        "Agent", "Event", "Last", "Count", "Mean ms", "Max ms", "Errors", "Missed",
    ];
    let rows = hooks.iter().map(|hook| {
        [
            hook.agent.clone(),
            hook.event.clone(),
            format::ago(hook.last_at),
            hook.count.to_string(),
            milliseconds(hook.mean_latency_ms),
            milliseconds(hook.max_latency_ms),
            hook.errors.to_string(),
            hook.missed_deadlines.to_string(),
        ]
    });
    format::table(header, 3, rows)
}

fn milliseconds(latency: Option<f64>) -> String {
    match latency {
        Some(latency) => format!("{latency:.1}"),
        None => "-".to_owned(),
    }
}
