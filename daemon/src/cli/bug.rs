//! `wolfctl bug`.

use anyhow::{Context, Result};
use jiff::Timestamp;
use rmcp::schemars::{self, JsonSchema};
use serde::Deserialize;

use super::Invocation;
use crate::app::reports::fixes::{self, Bugs};
use crate::memory::buglog::{self, Bug};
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

impl Invocation {
    pub(super) fn add_bug(&self, project: &Project, new: NewBug) -> Result<Bug> {
        let inside = |file: &String| {
            let base = if self.cwd.join(file).exists() {
                &self.cwd
            } else {
                &project.root
            };
            project
                .relative(&base.join(file))
                .with_context(|| format!("{file} is outside the project. Name a file in it, or none"))
        };
        let files = new.file.iter().map(inside).collect::<Result<_>>()?;
        let bug = Bug {
            error_message: new.error,
            fix: new.fix,
            root_cause: new.cause.unwrap_or_default(),
            files,
            tags: new.tags,
            ..Bug::default()
        };
        buglog::add(project, &bug, Timestamp::now()).inspect(|_| drop(self.sync(true)))
    }

    pub(super) fn bugs(&self, project: &Project, query: Option<&str>) -> Result<Bugs> {
        self.sync(false);
        fixes::bugs(&self.home, project, query)
    }

    /// The daemon looks before and after, and so knows this for a deletion and not a checkout.
    pub(super) fn remove_bug(&self, project: &Project, id: &str) -> Result<Bug> {
        self.sync(true);
        buglog::remove(project, id).inspect(|_| drop(self.sync(true)))
    }
}

pub fn run(invocation: &Invocation, command: Command) -> Result<()> {
    let project = &invocation.project()?;
    match command {
        Command::Add(new) => invocation.show(&invocation.add_bug(project, new)?, |bug| format!("Recorded {}", bug.id)),
        Command::Search { query } => invocation.show(&invocation.bugs(project, Some(&query.join(" ")))?, Bugs::text),
        Command::List => invocation.show(&invocation.bugs(project, None)?, Bugs::text),
        Command::Remove { id } => invocation.show(&invocation.remove_bug(project, &id)?, |bug| {
            format!("Removed {}", bug.id)
        }),
    }
}
