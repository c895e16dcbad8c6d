//! wolfctl.

mod client;
mod daemon;
mod init;
mod output;
mod report;
mod status;

use std::io::{self, ErrorKind};
use std::path::PathBuf;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::{CommandFactory, Parser, Subcommand};
use wolf_protocol::{Home, Release};

use crate::project::Project;

/// Set up and inspect wolfd, the quiet middleware for coding agents.
#[derive(Parser)]
#[command(name = "wolfctl", version = &*Release::current().to_string().leak())]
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
        /// Say what would change, and change nothing
        #[arg(long)]
        dry_run: bool,
    },
    /// Show whether hooks are arriving; exit 1 on a problem
    Status,
    /// Show the tokens kept out of context, and those put in
    Report,
    /// Start, stop or look at the daemon
    #[command(subcommand)]
    Daemon(daemon::Command),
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
    fn project(&self) -> Result<Project> {
        Project::around(&self.cwd)
    }
}

pub fn main() -> ExitCode {
    match run(Options::parse()) {
        Ok(code) => code,
        Err(error) if error.downcast_ref::<io::Error>().is_some_and(|error| error.kind() == ErrorKind::BrokenPipe) => {
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("wolfctl: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(options: Options) -> Result<ExitCode> {
    let home = Home::from_env().context("neither HOME nor WOLF_HOME is set")?;
    let cwd = std::env::current_dir().context("the current folder no longer exists")?;
    let invocation = Invocation { home, cwd, json: options.json };
    match options.command {
        Command::Status => return status::run(&invocation),
        Command::Daemon(command) => return daemon::run(&invocation, command),
        Command::Init(options) => init::init(&invocation, &options)?,
        Command::Uninstall { dry_run } => init::uninstall(&invocation, dry_run)?,
        Command::Report => report::run(&invocation)?,
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Options::command(), "wolfctl", &mut script);
            output::print(String::from_utf8(script)?)?;
        }
    }
    Ok(ExitCode::SUCCESS)
}
