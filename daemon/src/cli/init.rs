//! `wolfctl init` and `wolfctl uninstall`.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use clap::builder::PossibleValuesParser;
use wolf_protocol::platform::real_path;

use super::invocation::Invocation;
use super::{changes, code, each_project, global, guards, switch};
use crate::anatomy::scan;
use crate::app::requests::Request;
use crate::error::Error;
use crate::harness::{self, AGENTS, Scope};
use crate::install;
use crate::install::enrol::{self, Choices, Enrolled};
use crate::install::outcome::Outcome;
use crate::install::takeover::{self, records::Taken};
use crate::install::uninstall::{self, Tracked};

const EVERY_AGENT: &str = "all";
const GLOBAL_HOOKS_REMAIN: &str = "Your global hooks go on giving every git repository the governor, the index and the \
                                   ledger, without its memory. `wolfctl uninstall --global` removes them.";

#[derive(clap::Args)]
#[command(
    after_help = "Examples:\n  wolfctl init\n  wolfctl init --agent claude codex --shared\n  wolfctl init --global"
)]
pub struct Options {
    /// The project [default: the one around this folder]
    folder: Option<PathBuf>,
    /// The agents to set up [default: claude, and those that are installed]
    #[arg(long, num_args = 1.., value_delimiter = ',', ignore_case = true, value_parser = agent_names())]
    agent: Vec<String>,
    /// Register in files that are committed, for the whole team
    #[arg(long)]
    shared: bool,
    /// Leave `git status` empty, for a repository that is not yours
    #[arg(long, conflicts_with = "shared")]
    private: bool,
    /// Register once in your own settings, for every git repository, and enrol none
    #[arg(long, conflicts_with_all = ["folder", "shared", "private", "mcp", "all"])]
    global: bool,
    /// Also register `wolfctl mcp` as an MCP server
    #[arg(long)]
    mcp: bool,
    /// Say what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
    /// Take over every project in OpenWolf's registry
    #[arg(long)]
    all: bool,
}

fn agent_names() -> PossibleValuesParser {
    PossibleValuesParser::new(AGENTS.iter().map(|agent| agent.name()).chain([EVERY_AGENT]))
}

impl Options {
    fn choices(&self) -> Choices {
        let mut agents = Vec::new();
        for name in &self.agent {
            match name.to_lowercase().as_str() {
                EVERY_AGENT => agents.extend(AGENTS),
                name => agents.extend(harness::agent_named(name)),
            }
        }
        Choices {
            agents,
            scope: if self.shared { Scope::Shared } else { Scope::Local },
            with_mcp: self.mcp,
            is_private: self.private,
            dry_run: self.dry_run,
        }
    }
}

impl enrol::Daemon for Invocation {
    fn start(&self) -> Result<()> {
        self.start_daemon().map(drop)
    }

    fn take_in_records(&self) -> Result<Taken> {
        self.require(&Request::Inherit)
    }

    fn scan(&self, job: scan::Job) -> Result<scan::Outcome> {
        self.run_scan(job)
    }

    fn start_import(&self) {
        self.ask(&Request::ImportUsage, false);
    }
}

pub fn init(invocation: &Invocation, options: &Options) -> Result<()> {
    let choices = options.choices();
    if options.global {
        return global::init(invocation, &choices.agents, choices.dry_run);
    }
    if options.all {
        return each_project::run(invocation, takeover::registry()?, |there| enrol(there, &choices));
    }
    let folder = match &options.folder {
        Some(folder) => existing_folder(folder)?,
        None => invocation.cwd.clone(),
    };
    let (outcome, text) = enrol(&invocation.at(folder), &choices)?;
    invocation.show(&outcome, |_| text)
}

fn existing_folder(given: &Path) -> Result<PathBuf> {
    match real_path(given) {
        Ok(folder) if folder.is_dir() => Ok(folder),
        _ => bail!(Error::usage(format!("{} is not a folder", given.display()))),
    }
}

/// What was done, and that in words.
fn enrol(invocation: &Invocation, choices: &Choices) -> Result<(Outcome, String)> {
    if !choices.dry_run {
        guards::before_init(invocation)?;
    }
    let Enrolled {
        mut outcome,
        next_steps,
    } = enrol::enrol(&invocation.home, &invocation.cwd, choices, invocation)?;
    outcome.notes.extend(switch::reminder(invocation));
    let mut conclusion = outcome.scan.as_ref().map(code::describe).unwrap_or_default();
    conclusion += &format!(
        "\n{} is enrolled. Start your agent there; `wolfctl status` shows its events arriving.",
        outcome.project.display()
    );
    for step in next_steps {
        conclusion += &format!("\n\n{step}");
    }
    let text = changes::describe(&outcome, &conclusion);
    Ok((outcome, text))
}

/// What was done, and that in words.
pub fn uninstall(invocation: &Invocation, dry_run: bool) -> Result<(Outcome, String)> {
    if !dry_run {
        guards::before_uninstall(invocation)?;
    }
    let mut done = uninstall::uninstall(&invocation.home, &invocation.cwd, Tracked::Go, dry_run)?;
    let mut conclusion = "This folder registers no wolfd hooks.".to_owned();
    if done.is_enrolled {
        conclusion += " The files in .wolf/ were kept.";
    }
    if let Some(main) = &done.main_checkout {
        conclusion += &format!("\nHooks that are registered in {} still run here.", main.display());
    }
    if install::global::is_registered(&invocation.home) {
        done.outcome.notes.push(GLOBAL_HOOKS_REMAIN.to_owned());
    }
    for refusal in harness::refused_links(&done.outcome.project) {
        conclusion += &format!("\n{refusal}");
    }
    let text = changes::describe(&done.outcome, &conclusion);
    Ok((done.outcome, text))
}
