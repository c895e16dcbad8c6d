//! `wolfctl daemon`.

use std::process::ExitCode;

use anyhow::Result;

use super::{Invocation, client, output};
use crate::app::reports::DaemonInfo;

#[derive(clap::Subcommand)]
pub enum Command {
    /// Start the daemon, and let hooks start it again
    Start,
    /// Stop the daemon; hooks spill their events until the next start
    Stop,
    /// Stop the daemon, then start it
    Restart,
    /// Say whether the daemon is running; exit 1 if it is not
    Status,
    /// Print the end of the daemon's log
    Logs {
        /// How many lines (also -n)
        #[arg(short = 'n', long, default_value_t = 50)]
        lines: usize,
    },
}

pub fn run(invocation: &Invocation, command: Command) -> Result<ExitCode> {
    let info = match command {
        Command::Start => invocation.start_daemon()?,
        Command::Stop => invocation.stop_daemon().map(|()| DaemonInfo::default())?,
        Command::Restart => invocation.stop_daemon().and_then(|()| invocation.start_daemon())?,
        Command::Status => invocation.sync(false),
        Command::Logs { lines } => {
            let log = client::log_text(&invocation.home)?;
            let all: Vec<&str> = log.lines().collect();
            output::print(all[all.len().saturating_sub(lines)..].join("\n"))?;
            return Ok(ExitCode::SUCCESS);
        }
    };
    invocation.show(&info, |info| {
        format!("The daemon is {}.\n{}", describe(info), info.problems.join("\n"))
    })?;
    Ok(if matches!(command, Command::Status) && !info.running {
        ExitCode::FAILURE
    } else {
        ExitCode::SUCCESS
    })
}

pub fn describe(info: &DaemonInfo) -> String {
    match (info.pid, &info.version) {
        (Some(pid), Some(version)) => format!("running (pid {pid}, version {version})"),
        _ if info.running => "running, but out of reach".to_owned(),
        _ => "not running".to_owned(),
    }
}
