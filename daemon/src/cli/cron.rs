//! `wolfctl cron`.

use std::process::ExitCode;

use anyhow::Result;
use serde_json::json;

use super::invocation::Invocation;
use super::{format, output};
use crate::app::jobs::{Hold, Job, JobState};
use crate::app::reports::jobs;
use crate::app::requests::Request;
use crate::project::Project;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Show each job's last and next run
    List,
    /// Run a job now; exit 1 if it fails
    #[command(alias = "retry", after_help = "Example:\n  wolfctl cron run anatomy-rescan")]
    Run { job: Job },
    /// Let a job run when it is due
    Enable { job: Job },
    /// Keep a job from running by itself
    Disable { job: Job },
}

pub fn run(invocation: &Invocation, command: Command) -> Result<ExitCode> {
    let project = &invocation.project()?;
    match command {
        Command::List => {
            invocation.sync_or_warn();
            show(invocation, &jobs::states(&invocation.home, project)?)?;
        }
        Command::Run { job } => {
            let state: JobState = invocation.require(&Request::RunJob { job })?;
            let has_failed = state.failures > 0;
            show(invocation, &[state])?;
            return Ok(output::failure_if(has_failed));
        }
        Command::Enable { job } => set_enabled(invocation, project, job, true)?,
        Command::Disable { job } => set_enabled(invocation, project, job, false)?,
    }
    Ok(ExitCode::SUCCESS)
}

fn set_enabled(invocation: &Invocation, project: &Project, job: Job, enabled: bool) -> Result<()> {
    job.enable(project, enabled)?;
    let mut states = jobs::states(&invocation.home, project)?;
    states.retain(|state| state.job == job);
    show(invocation, &states)
}

fn show(invocation: &Invocation, states: &[JobState]) -> Result<()> {
    invocation.show(&json!({ "jobs": states }), |_| {
        format::table(["Job", "Every", "Last", "Next", "Outcome"], 5, states.iter().map(row))
    })
}

fn row(state: &JobState) -> [String; 5] {
    let last = match state.last_at {
        Some(at) => format::ago(at),
        None => "never".to_owned(),
    };
    let next = match (state.held_by, state.next_at) {
        _ if !state.enabled => "disabled".to_owned(),
        (Some(Hold::Silenced), _) => "not while silenced".to_owned(),
        (Some(_), _) => "not while wolfd is off".to_owned(),
        (None, Some(at)) => format::local_time(at),
        (None, None) => "-".to_owned(),
    };
    let mut outcome = state.outcome.clone().unwrap_or_default();
    if state.failures > 0 {
        outcome.insert_str(0, "Failed: ");
    }
    let every = format!("{} h", state.every_hours);
    [state.job.name().to_owned(), every, last, next, outcome]
}
