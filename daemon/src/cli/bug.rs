//! `wolfctl bug`.

use anyhow::{Context, Result};
use rmcp::schemars::{self, JsonSchema};
use serde::{Deserialize, Serialize};

use super::invocation::Invocation;
use crate::app::reports::DaemonInfo;
use crate::app::reports::fixes::{self, Bugs, RecordedFix};
use crate::app::requests::Request;
use crate::memory::buglog::{self, Bug};
use crate::memory::fixes::Removal;
use crate::project::Project;

#[derive(clap::Args, Deserialize, JsonSchema)]
pub struct NewBug {
    /// The error message, exactly as it was printed
    #[arg(long, allow_hyphen_values = true)]
    error: String,
    /// What made it go away
    #[arg(long, allow_hyphen_values = true)]
    fix: String,
    /// The file that had to change
    #[arg(long)]
    file: Option<String>,
    /// Why it happened
    #[arg(long, alias = "root-cause", allow_hyphen_values = true)]
    cause: Option<String>,
    /// A word to find it by
    #[arg(long = "tag", alias = "tags", value_delimiter = ',')]
    #[serde(default)]
    tags: Vec<String>,
}

#[derive(Serialize)]
pub struct Changed {
    #[serde(flatten)]
    bug: Bug,
    #[serde(skip)]
    remark: String,
}

#[derive(clap::Subcommand)]
pub enum Command {
    /// Record an error and its fix in .wolf/buglog.json
    #[command(
        after_help = "Example:\n  wolfctl bug add --error \"KeyError: 'payer'\" --fix 'Open the file as utf-8-sig' --file import.py"
    )]
    Add(NewBug),
    /// Search the fixes of every branch and worktree
    Search {
        /// Words of the error, its cause or its fix
        #[arg(required = true)]
        query: Vec<String>,
    },
    /// Show this worktree's fixes
    List,
    /// Remove a fix
    Remove {
        /// As `bug list` shows it
        id: String,
    },
}

pub fn run(invocation: &Invocation, command: Command) -> Result<()> {
    let project = &invocation.project()?;
    match command {
        Command::Add(new) => invocation.show(&add(invocation, project, new)?, recorded),
        Command::Search { query } => invocation.show(&list(invocation, project, Some(&query.join(" ")))?, Bugs::text),
        Command::List => invocation.show(&list(invocation, project, None)?, Bugs::text),
        Command::Remove { id } => invocation.show(&remove(invocation, project, &id)?, removed),
    }
}

pub fn add(invocation: &Invocation, project: &Project, new: NewBug) -> Result<Changed> {
    let typed = Bug {
        error_message: new.error,
        fix: new.fix,
        root_cause: new.cause.unwrap_or_default(),
        files: Vec::from_iter(new.file),
        tags: new.tags,
        ..Bug::default()
    };
    let RecordedFix { bug, remark, .. } = fixes::add(project, &invocation.cwd, typed)?;
    invocation.sync(true);
    Ok(Changed { bug, remark })
}

pub fn list(invocation: &Invocation, project: &Project, query: Option<&str>) -> Result<Bugs> {
    invocation.sync(false);
    fixes::bugs(&invocation.home, project, query)
}

/// The daemon is told, since from the file alone it may take the removal for a checkout.
pub fn remove(invocation: &Invocation, project: &Project, id: &str) -> Result<Changed> {
    invocation.sync(true);
    let mut elsewhere = fixes::only_elsewhere(&invocation.home, project, id)?;
    for bug in &elsewhere {
        let request = Request::ForgetFix {
            bug: Box::new(bug.clone()),
        };
        if invocation.require::<DaemonInfo>(&request).is_err() {
            Removal::elsewhere(bug).leave(project)?;
        }
    }
    if let Some(bug) = elsewhere.pop() {
        let remark = ". It is no longer recalled here, and stays in the file of the branch or worktree that holds it.";
        return Ok(Changed {
            bug,
            remark: remark.to_owned(),
        });
    }
    let bug = buglog::remove(project, id)?;
    Removal::here(project, &bug, &fixes::in_this_worktree(project)?.bugs)
        .leave(project)
        .context("the fix has left the file, but may still be recalled from another branch")?;
    invocation.sync(true);
    Ok(Changed {
        bug,
        remark: String::new(),
    })
}

pub fn recorded(added: &Changed) -> String {
    format!("Recorded {}{}", added.bug.id, added.remark)
}

pub fn removed(removed: &Changed) -> String {
    format!("Removed {}{}", removed.bug.name(), removed.remark)
}
