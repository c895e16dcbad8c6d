//! `wolfctl handoff checkpoint`.

use std::io::Read;
use std::path::PathBuf;

use anyhow::{Context, Result, ensure};
use serde_json::json;

use super::Invocation;
use super::client::IN_INBOX;
use crate::app::Statement;
use crate::harness;
use crate::memory::checkpoint::Task;
use crate::project::Project;
use crate::text::json;
use crate::text::secrets;

const LARGEST_FILE: usize = 64 << 10;

#[derive(clap::Args)]
#[command(
    after_help = "Example:\n  wolfctl handoff checkpoint --done 'Parser accepts a BOM' --next 'Add the refund case'"
)]
pub struct Options {
    /// The agent whose session it is
    #[arg(long, value_parser = harness::HOOKED_AGENTS)]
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

fn read_task(file: &PathBuf) -> Result<Task> {
    let mut text = String::new();
    std::fs::File::open(file)?
        .take(LARGEST_FILE as u64 + 1)
        .read_to_string(&mut text)?;
    ensure!(text.len() <= LARGEST_FILE, "it is over 64 KiB");
    Ok(serde_json::from_value(json::parse(&text)?)?)
}

pub fn run(invocation: &Invocation, options: Options) -> Result<()> {
    let project = invocation.project()?;
    let from_file = options
        .file
        .map(|file| read_task(&file).with_context(|| format!("{} cannot be used", file.display())));
    let stated = from_file.transpose()?.unwrap_or_default();
    let masked =
        |first: Vec<String>, second: Vec<String>| first.iter().chain(&second).map(|item| secrets::mask(item)).collect();
    let task = Task {
        objective: secrets::mask(&options.objective.unwrap_or(stated.objective)),
        next_action: secrets::mask(&options.next.unwrap_or(stated.next_action)),
        constraints: masked(stated.constraints, options.constraint),
        completed: masked(stated.completed, options.done),
        unresolved: masked(stated.unresolved, options.unresolved),
    };
    let statement = Statement {
        agent: options.agent,
        session: options.session.or_else(harness::calling_session),
        task,
    };
    save(invocation, &project, statement)
}

pub fn save(invocation: &Invocation, project: &Project, statement: Statement) -> Result<()> {
    let saved = invocation.post(project, Some(statement), None)?.flatten();
    invocation.show(&json!({ "saved": saved.is_some(), "checkpoint": saved }), |_| {
        saved.as_ref().map_or(IN_INBOX.to_owned(), |checkpoint| {
            format!("Saved.\n{}", checkpoint.lines().join("\n"))
        })
    })
}
