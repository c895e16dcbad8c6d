//! `wolfd`: its life from taking the lock to handing it on, and the socket. It moves frames and decides nothing.

mod connection;
mod daemon;
mod home_check;
mod listener;
mod log;
mod options;
mod spill_watch;

use std::path::Path;
use std::process::ExitCode;

use anyhow::{Context, Result};
use clap::Parser;
use indicatif::{ProgressBar, ProgressStyle};
use wolf_protocol::Home;

use crate::anatomy::{current, scan};
use crate::app::{estimate, reports};
use crate::error::Error;
use crate::install::{service, upgrade};
use crate::platform;
use options::Options;

pub(crate) fn command() -> clap::Command {
    <Options as clap::CommandFactory>::command()
}

pub fn main() -> ExitCode {
    match run(&Options::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            tracing::error!("{error:#}");
            eprintln!("wolfd: {error:#}");
            ExitCode::FAILURE
        }
    }
}

fn run(options: &Options) -> Result<()> {
    if let Some(path) = &options.outline {
        return current::print_outline(path);
    }
    if let Some(scratch) = &options.estimate {
        return print_estimate(scratch);
    }
    let home = match &options.home {
        Some(folder) => Home::at(folder),
        None => Home::from_env().context(Error::environment("neither HOME nor WOLF_HOME is set"))?,
    };
    wolf_protocol::global::follow(&home);
    if options.scan || options.import {
        log::join(&home);
    }
    if options.scan {
        return scan::work(&home);
    }
    if options.import {
        platform::lower_priority();
        reports::usage::refresh(&home, &ProgressBar::hidden())?;
        return Ok(());
    }
    if options.self_test {
        println!("{}", upgrade::candidate::self_test(&home)?);
        return Ok(());
    }
    if options.on_demand && (!home.dir().exists() || service::start(&home)) {
        return Ok(());
    }
    daemon::run(&home, options)
}

/// Its progress shows on wolfctl's terminal, if that has one.
fn print_estimate(scratch: &Path) -> Result<()> {
    let style = ProgressStyle::with_template("Replaying logs {wide_bar} {bytes}/{total_bytes}")?;
    let estimate = estimate::estimate(scratch, &ProgressBar::no_length().with_style(style))?;
    Ok(serde_json::to_writer(std::io::stdout(), &estimate)?)
}
