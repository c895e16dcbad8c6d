//! wolfctl.

mod activity;
mod bug;
mod changes;
mod checkpoint;
mod client;
mod code;
mod daemon;
mod dashboard;
mod each_project;
mod everywhere;
mod explain;
mod handoff;
mod init;
mod manual;
mod mcp;
mod memory;
mod output;
mod report;
mod rule;
mod service;
mod status;
mod takeover;
mod usage;

use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{CommandFactory, Parser, Subcommand};
use wolf_protocol::{Home, Release};

use crate::app::reports::code::MAP_TOKENS;
use crate::project::Project;

/// Set up and inspect wolfd, the quiet middleware for coding agents.
#[derive(Parser)]
#[command(name = "wolfctl", after_help = "Start with `wolfctl init` in a project, then `wolfctl status`.", version = &*Release::current().to_string().leak())]
struct Options {
    #[command(subcommand)]
    command: Command,
    /// Report as JSON
    #[arg(long, global = true)]
    json: bool,
}

#[derive(Subcommand)]
enum Command {
    /// Enrol this project and register the hooks
    Init(init::Options),
    /// Remove what init added, and keep the knowledge files in .wolf/
    Uninstall {
        /// In every enrolled project
        #[arg(long)]
        all: bool,
        /// Say what would change, and change nothing
        #[arg(long)]
        dry_run: bool,
    },
    /// Show whether hooks are arriving; exit 1 on a problem
    Status {
        /// One line for each enrolled project
        #[arg(long)]
        all: bool,
    },
    /// Open the local dashboard for all projects
    Dashboard(dashboard::Options),
    /// Locate code by a name, a path, some words or a sentence
    #[command(
        after_help = "Examples:\n  wolfctl find parseConfig\n  wolfctl find retry a failed upload\n  wolfctl find --file src/app.ts\n\nEach line is path:lines, kind, name and ~estimated tokens, best first."
    )]
    Find {
        /// A name, part of a path, or words
        #[arg(required = true)]
        query: Vec<String>,
        /// Print one file's entry: its description, imports and signatures
        #[arg(long)]
        file: bool,
    },
    /// Show the files that matter most to this session
    #[command(after_help = "Example:\n  wolfctl map --focus billing --budget 500")]
    Map {
        /// The most tokens to print
        #[arg(long, default_value_t = MAP_TOKENS)]
        budget: usize,
        /// Favour the files that match these words
        #[arg(long, num_args = 1..)]
        focus: Vec<String>,
    },
    /// Bring the index and the two anatomy files up to date
    Scan {
        /// Write nothing; exit 1 if the index is stale
        #[arg(long)]
        check: bool,
    },
    /// Add, list and review the project's rules
    #[command(subcommand)]
    Rule(rule::Command),
    /// Record and search past fixes
    #[command(subcommand)]
    Bug(bug::Command),
    /// Keep the session journal
    #[command(subcommand)]
    Memory(memory::Command),
    /// Carry work across compactions, sessions and agents
    #[command(subcommand)]
    Handoff(handoff::Command),
    /// See or run the daemon's jobs
    #[command(subcommand)]
    Cron(memory::Cron),
    /// Serve the project's tools to an agent, over MCP on stdio
    Mcp,
    /// Show what wolfd has done in this project
    Activity,
    /// Show what wolfd did with the latest events, or left alone, and why
    #[command(after_help = "Example:\n  wolfctl explain --last 5")]
    Explain {
        /// How many to show; the latest 1,000 are kept
        #[arg(long, default_value_t = 20, value_name = "N", value_parser = clap::value_parser!(u32).range(1..))]
        last: u32,
    },
    /// Show measured tokens and their cost
    Usage(usage::Options),
    /// Show where the tokens went, and what to change
    Report,
    /// Start, stop or look at the daemon
    #[command(subcommand)]
    Daemon(daemon::Command),
    /// Run the daemon under the user's service manager
    #[command(subcommand)]
    Service(service::Command),
    /// Install a release archive, or show the state of updates
    #[command(alias = "self-update")]
    Upgrade(service::Upgrade),
    /// Renew the registrations of every enrolled project
    Update {
        /// Only the project whose folder has this name
        #[arg(long)]
        project: Option<String>,
        /// Say what would change, and change nothing
        #[arg(long)]
        dry_run: bool,
        /// Only list the projects
        #[arg(long)]
        list: bool,
    },
    /// Give the project back to OpenWolf, keeping whatever is newer than the takeover
    Restore {
        /// Undo only back to the backup with this name [default: all]
        backup: Option<String>,
    },
    /// Archive old journal blocks, rescan, and drop records that are past their limits
    Maintenance {
        /// Say what would be archived, and change nothing
        #[arg(long)]
        dry_run: bool,
    },
    /// OpenWolf's spelling of `status`
    #[command(hide = true)]
    Operations {
        #[arg(value_parser = ["doctor"])]
        operation: String,
    },
    /// Print every command's help as Markdown
    Manual {
        /// Write man pages into this folder instead
        #[arg(long)]
        man: Option<PathBuf>,
    },
    /// Print a completion script for a shell
    Completions { shell: clap_complete::Shell },
}

/// What every command starts from.
struct Invocation {
    home: Home,
    cwd: PathBuf,
    json: bool,
}

impl Invocation {
    fn at(&self, cwd: PathBuf) -> Self {
        Self {
            home: self.home.clone(),
            cwd,
            json: self.json,
        }
    }

    fn project(&self) -> Result<Project> {
        Project::around(&self.cwd)
    }
}

pub fn main() -> ExitCode {
    exit_code(run(Options::parse()))
}

fn exit_code(outcome: Result<ExitCode>) -> ExitCode {
    match outcome {
        Ok(code) => code,
        Err(error) if error.is::<output::ReaderGone>() => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("wolfctl: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(options: Options) -> Result<ExitCode> {
    let home = Home::from_env().context("neither HOME nor WOLF_HOME is set")?;
    let cwd = std::env::current_dir().context("the current folder no longer exists")?;
    let invocation = Invocation {
        home,
        cwd,
        json: options.json,
    };
    match options.command {
        Command::Status { all: true } => return status::all(&invocation),
        Command::Status { all: false } | Command::Operations { .. } => return status::run(&invocation),
        Command::Dashboard(options) => dashboard::run(&invocation, &options)?,
        Command::Service(command) => service::run(&invocation, command)?,
        Command::Upgrade(options) => service::upgrade(&invocation, options)?,
        Command::Update { project, dry_run, list } => {
            everywhere::update(&invocation, project.as_deref(), dry_run, list)?
        }
        Command::Restore { backup } => takeover::restore(&invocation, backup.as_deref())?,
        Command::Maintenance { dry_run } => memory::maintain(&invocation, dry_run)?,
        Command::Manual { man } => manual::run(Options::command(), man.as_deref())?,
        Command::Daemon(command) => return daemon::run(&invocation, command),
        Command::Init(options) => init::init(&invocation, &options)?,
        Command::Uninstall { all: true, dry_run } => everywhere::uninstall(&invocation, dry_run)?,
        Command::Uninstall { all: false, dry_run } => {
            let (outcome, text) = init::uninstall(&invocation, dry_run)?;
            invocation.show(&outcome, |_| text)?;
        }
        Command::Find { query, file } => code::find(&invocation, &query.join(" "), file)?,
        Command::Map { budget, focus } => code::map(&invocation, &focus.join(" "), budget)?,
        Command::Scan { check: true } => return code::check(&invocation),
        Command::Scan { check: false } => return code::scan(&invocation),
        Command::Rule(command) => rule::run(&invocation, command)?,
        Command::Bug(command) => bug::run(&invocation, command)?,
        Command::Memory(command) => memory::run(&invocation, command)?,
        Command::Handoff(command) => handoff::run(&invocation, command)?,
        Command::Activity => activity::run(&invocation)?,
        Command::Explain { last } => explain::run(&invocation, last)?,
        Command::Cron(command) => return memory::cron(&invocation, command),
        Command::Mcp => mcp::serve(invocation)?,
        Command::Usage(options) => usage::run(&invocation, options)?,
        Command::Report => report::run(&invocation)?,
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Options::command(), "wolfctl", &mut script);
            output::print(String::from_utf8(script)?)?;
        }
    }
    Ok(ExitCode::SUCCESS)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_daemon_that_hangs_up_is_a_failure_and_a_reader_that_does_is_none() {
        let hung_up = std::io::Error::from(std::io::ErrorKind::BrokenPipe);
        assert_eq!(exit_code(Err(hung_up.into())), ExitCode::FAILURE);
        assert_eq!(exit_code(Err(output::ReaderGone.into())), ExitCode::SUCCESS);
    }
}
