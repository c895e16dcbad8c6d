//! wolfctl. `arguments` lists its commands, and each is carried out by the file of its name.

mod activity;
mod arguments;
mod blocks;
mod bug;
mod changes;
mod checkpoint;
mod client;
mod code;
mod config;
mod cron;
mod daemon;
mod dashboard;
mod each_project;
mod estimate;
mod everywhere;
mod explain;
mod format;
mod global;
mod guards;
mod handoff;
mod init;
mod invocation;
mod manual;
mod mcp;
mod memory;
mod merge;
mod migrate;
mod native;
mod output;
mod person;
mod range;
mod removal;
mod report;
mod report_advice;
mod report_experiment;
mod rule;
mod rule_test;
mod rule_text;
mod service;
mod status;
mod switch;
mod takeover;
mod uninstall;
mod usage;

use std::process::ExitCode;

use anyhow::Result;
use clap::{CommandFactory, Parser};

use arguments::{Arguments, Command};
use invocation::Invocation;

pub fn main() -> ExitCode {
    exit_code(run(Arguments::parse()))
}

fn exit_code(outcome: Result<ExitCode>) -> ExitCode {
    match outcome {
        Ok(code) => code,
        Err(error) if error.is::<output::ReaderGone>() => ExitCode::SUCCESS,
        Err(error) => {
            output::warn(format!("{error:#}"));
            ExitCode::FAILURE
        }
    }
}

fn run(arguments: Arguments) -> Result<ExitCode> {
    let invocation = Invocation::from_environment(arguments.json)?;
    wolf_protocol::global::follow(&invocation.home);
    if arguments.command.needs_memory() {
        invocation.project()?.ensure_memory()?;
    }
    match arguments.command {
        // These can answer in full and still exit 1.
        Command::Status { all: true } => return status::all(&invocation),
        Command::Status { all: false } | Command::Operations { .. } => return status::run(&invocation),
        Command::Daemon(command) => return daemon::run(&invocation, command),
        Command::Scan { check: true } => return code::check(&invocation),
        Command::Scan { check: false } => return code::scan(&invocation),
        Command::Show { targets } => return code::show(&invocation, &targets),
        Command::Cron(command) => return cron::run(&invocation, command),
        Command::MergeDriver(files) => return merge::run(&files),

        Command::Off(options) => switch::off(&invocation, &options)?,
        Command::On { all } => switch::on(&invocation, all)?,
        Command::Config(command) => config::run(&invocation, command)?,
        Command::Dashboard(options) => dashboard::run(&invocation, &options)?,
        Command::Service(command) => service::run(&invocation, command)?,
        Command::Upgrade(options) => service::upgrade(&invocation, options)?,
        Command::Update { project, dry_run, list } => {
            everywhere::update(&invocation, project.as_deref(), dry_run, list)?
        }
        Command::Restore { backup, dry_run } => takeover::restore(&invocation, backup.as_deref(), dry_run)?,
        Command::Maintenance { dry_run } => memory::maintain(&invocation, dry_run)?,
        Command::Init(options) => init::init(&invocation, &options)?,
        Command::Uninstall(options) => uninstall::run(&invocation, &options, Arguments::command)?,
        Command::Find { query, file: true } => code::file(&invocation, &query.join(" "))?,
        Command::Find { query, file: false } => code::find(&invocation, &query.join(" "))?,
        Command::Map { budget, focus } => code::map(&invocation, &focus.join(" "), budget)?,
        Command::Refs { target } => code::references(&invocation, &target)?,
        Command::Impact { revision } => code::impact(&invocation, revision.as_deref())?,
        Command::Migrate(options) => migrate::run(&invocation, &options)?,
        Command::Rule(command) => rule::run(&invocation, command)?,
        Command::Bug(command) => bug::run(&invocation, command)?,
        Command::Memory(command) => memory::run(&invocation, command)?,
        Command::Handoff(command) => handoff::run(&invocation, command)?,
        Command::Activity => activity::run(&invocation)?,
        Command::Explain { last } => explain::run(&invocation, last)?,
        Command::Mcp => mcp::serve(invocation)?,
        Command::Usage(options) => usage::run(&invocation, options)?,
        Command::Estimate => estimate::run(&invocation)?,
        Command::Report(range) => report::run(&invocation, &range)?,
        Command::Manual { man: Some(folder) } => manual::write_man_pages(Arguments::command(), &folder)?,
        Command::Manual { man: None } => output::print(manual::markdown(Arguments::command()))?,
        Command::Completions { shell } => output::print(manual::completions(Arguments::command(), shell)?)?,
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
