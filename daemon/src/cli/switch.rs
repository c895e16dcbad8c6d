//! `wolfctl off` and `wolfctl on`.

use anyhow::{Context, Result};
use jiff::{Timestamp, ZonedDateTime};
use serde::Serialize;
use wolf_protocol::project::canonical_root;

use super::invocation::Invocation;
use super::{client, format};
use crate::app::switch::{self, Off, Stretch};
use crate::error::{self, Error, Kind};
use crate::project::config::Config;
use crate::project::personal::Personal;
use crate::project::{self, Project};

pub const OFF_HELP: &str = "Examples:
  wolfctl off --for 1h
  wolfctl off --all
  WOLF_OFF=1 claude

Agents then get no notes, receipts or shortened results, and wolfd writes nothing in .wolf/ unasked. Rules that a \
person has approved as blocks stay in force. No tracked file changes.

WOLF_OFF=1 does the same for one run of an agent. Codex's TUI runs its hooks in a shared server, which keeps the \
environment of the first terminal that started it, so use `codex exec` or `codex --no-daemon` there.";

#[derive(clap::Args)]
pub struct OffOptions {
    /// Switch it on again after this long, such as 30m, 1h or 2d
    #[arg(long = "for", value_name = "TIME", allow_hyphen_values = true)]
    length: Option<String>,
    /// In every project
    #[arg(long)]
    all: bool,
}

#[derive(Serialize)]
struct Switched {
    /// What keeps wolfd off now. Empty if it is on.
    off: Vec<Off>,
    /// How many pauses the command ended.
    lifted: usize,
    /// False where a setting silences the project whatever the switch says.
    enabled: bool,
}

pub fn off(invocation: &Invocation, options: &OffOptions) -> Result<()> {
    let project = chosen_project(invocation, options.all, "off")?;
    let id = project.as_ref().map(|project| project.id.as_str());
    // What happened before the pause is dealt with before it.
    invocation.sync(false);
    let now = ZonedDateTime::now();
    let until = match &options.length {
        Some(length) => Some(switch::end_after(length, &now)?),
        None => None,
    };
    let personal = Personal::new(&invocation.home);
    switch::off(&personal, id, until, now.timestamp()).context("wolfd was not switched off")?;
    invocation.reload();

    let switched = outcome(&personal, project.as_ref(), 0);
    invocation.show(&switched, |switched| {
        let mut lines = Vec::from_iter(
            switched
                .off
                .iter()
                .map(|off| format!("wolfd is off {}.", describe(off))),
        );
        if switched.enabled {
            lines.push("Rules that were approved as blocks stay in force.".to_owned());
        }
        lines.join("\n")
    })
}

pub fn on(invocation: &Invocation, all: bool) -> Result<()> {
    let project = chosen_project(invocation, all, "on")?;
    let id = project.as_ref().map(|project| project.id.as_str());
    let personal = Personal::new(&invocation.home);
    let lifted = switch::on(&personal, id, Timestamp::now()).context("wolfd was not switched on")?;
    if lifted > 0 {
        invocation.reload();
    }
    let here = project.or_else(|| invocation.project().ok());
    let switched = outcome(&personal, here.as_ref(), lifted);
    invocation.show(&switched, |switched| on_as_text(switched, all))
}

/// `None` for all projects.
fn chosen_project(invocation: &Invocation, all: bool, command: &str) -> Result<Option<Project>> {
    if all {
        return Ok(None);
    }
    match invocation.project() {
        Ok(project) => Ok(Some(project)),
        Err(error) if error::kind_of(&error) == Kind::Usage => {
            let refusal = Error::usage(format!("{} is not in an enrolled project", invocation.cwd.display()));
            let hint = format!("Run this in one, or `wolfctl {command} --all` for every project.");
            Err(refusal.hint(hint).into())
        }
        Err(error) => Err(error),
    }
}

fn outcome(personal: &Personal, project: Option<&Project>, lifted: usize) -> Switched {
    let id = project.map(|project| project.id.as_str());
    let mut off = switch::in_force(personal, id, Timestamp::now());
    off.extend(in_this_shell());
    Switched {
        off,
        lifted,
        enabled: project.is_none_or(|project| project.config().enabled),
    }
}

fn on_as_text(switched: &Switched, all: bool) -> String {
    let place = if all { "in every project" } else { "for this project" };
    let is_still_off = !switched.enabled || switched.off.iter().any(|off| *off != Off::Shell);
    let mut lines = vec![match (switched.lifted, is_still_off) {
        (0, false) => format!("wolfd was already on {place}."),
        (_, false) => format!("wolfd is on {place}."),
        (0, true) => format!("There was no pause of its own to end {place}."),
        (_, true) => format!("The pause {place} has ended."),
    }];
    for off in &switched.off {
        lines.push(format!("wolfd is still off {}.", describe(off)));
    }
    if !switched.enabled {
        lines.push("The setting `enabled` still silences this project. See `wolfctl config get enabled`.".to_owned());
    }
    lines.join("\n")
}

/// For whoever has just set wolfd up, and would otherwise wonder at its silence.
pub fn reminder(invocation: &Invocation) -> Option<String> {
    // Opening a project that has no id yet would write one.
    let known = canonical_root(&invocation.cwd).filter(|root| project::known_id(root).is_some());
    let project = known.and_then(|_| invocation.project().ok());
    let personal = Personal::new(&invocation.home);
    let Switched { off, mut enabled, .. } = outcome(&personal, project.as_ref(), 0);
    if project.is_none() {
        enabled = Config::of(&[&personal.layer(None)]).enabled;
    }
    let mut reasons = Vec::from_iter(off.iter().map(describe));
    if !enabled {
        reasons.push("here, by the setting `enabled` (see `wolfctl config get enabled`)".to_owned());
    }
    (!reasons.is_empty()).then(|| format!("wolfd is off {}.", reasons.join("; and ")))
}

pub fn in_this_shell() -> Option<Off> {
    client::is_off_in_this_shell().then_some(Off::Shell)
}

/// The words that follow "off".
pub fn describe(off: &Off) -> String {
    match off {
        Off::Project(stretch) => format!("for this project, {}", end_of(stretch, "wolfctl on")),
        Off::All(stretch) => format!("for all projects, {}", end_of(stretch, "wolfctl on --all")),
        Off::Run { agent, at } => format!("for the latest run of {agent}, by WOLF_OFF ({})", format::ago(*at)),
        Off::Shell => "for agents that start from this shell, where WOLF_OFF is set".to_owned(),
    }
}

fn end_of(stretch: &Stretch, command: &str) -> String {
    match stretch.until {
        Some(until) => format!("until {} or `{command}`", format::local_time(until)),
        None => format!("until `{command}`"),
    }
}
