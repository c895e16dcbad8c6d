//! `wolfctl handoff checkpoint`.

use std::fs::File;
use std::io::Read;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::builder::PossibleValuesParser;
use serde::Serialize;

use super::client::IN_INBOX;
use super::invocation::Invocation;
use crate::app::handoffs::CheckpointUpdate;
use crate::error::Error;
use crate::harness;
use crate::memory::checkpoint::{Checkpoint, Task};
use crate::project::Project;
use crate::text::{json, secrets};

const LARGEST_FILE: usize = 64 << 10;

#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  wolfctl handoff checkpoint --done 'Parser accepts a BOM' --next 'Add the refund case'"
)]
pub struct Options {
    /// The agent whose session it is
    #[arg(long, value_parser = PossibleValuesParser::new(harness::hooked_agents()))]
    agent: Option<String>,
    /// [default: the calling agent's session, else the latest]
    #[arg(long)]
    session: Option<String>,
    /// JSON with any of objective, constraints, completed, unresolved and next_action
    #[arg(long)]
    file: Option<PathBuf>,
    /// What the task is for
    #[arg(long)]
    objective: Option<String>,
    /// Something that must hold; repeat for more
    #[arg(long)]
    constraint: Vec<String>,
    /// A finished step; repeat for more
    #[arg(long, alias = "completed")]
    done: Vec<String>,
    /// Replaces the earlier list
    #[arg(long)]
    unresolved: Vec<String>,
    /// The next action
    #[arg(long, alias = "next-action")]
    next: Option<String>,
}

#[derive(Serialize)]
struct Outcome {
    saved: bool,
    /// `None` while the update waits in the inbox.
    checkpoint: Option<Checkpoint>,
}

pub fn run(invocation: &Invocation, options: Options) -> Result<()> {
    let project = invocation.project()?;
    let mut task = match &options.file {
        Some(file) => read_task(file).with_context(|| Error::usage(format!("{} cannot be used", file.display())))?,
        None => Task::default(),
    };
    task.objective = options.objective.unwrap_or(task.objective);
    task.next_action = options.next.unwrap_or(task.next_action);
    task.constraints.extend(options.constraint);
    task.completed.extend(options.done);
    task.unresolved.extend(options.unresolved);
    let masked = without_secrets(&task);
    if masked != task {
        eprintln!(
            "wolfctl: a credential in the checkpoint was replaced by {}.",
            secrets::MASK
        );
    }
    let update = CheckpointUpdate {
        agent: options.agent,
        session: options.session.or_else(harness::calling_session),
        task: masked,
    };
    save(invocation, &project, update)
}

fn read_task(file: &Path) -> Result<Task> {
    let mut text = String::new();
    File::open(file)?
        .take(LARGEST_FILE as u64 + 1)
        .read_to_string(&mut text)?;
    ensure!(text.len() <= LARGEST_FILE, "it is over 64 KiB");
    Ok(serde_json::from_value(json::parse(&text)?)?)
}

/// Before it leaves this process, because it may wait in a file of the project.
fn without_secrets(task: &Task) -> Task {
    let mask_each = |items: &[String]| items.iter().map(|item| secrets::mask(item)).collect();
    Task {
        objective: secrets::mask(&task.objective),
        next_action: secrets::mask(&task.next_action),
        constraints: mask_each(&task.constraints),
        completed: mask_each(&task.completed),
        unresolved: mask_each(&task.unresolved),
    }
}

pub fn save(invocation: &Invocation, project: &Project, update: CheckpointUpdate) -> Result<()> {
    let checkpoint = invocation.post(project, Some(update), None)?.flatten();
    let outcome = Outcome {
        saved: checkpoint.is_some(),
        checkpoint,
    };
    invocation.show(&outcome, |outcome| match &outcome.checkpoint {
        Some(checkpoint) => format!("Saved.\n{}", checkpoint.lines().join("\n")),
        None => IN_INBOX.to_owned(),
    })
}
