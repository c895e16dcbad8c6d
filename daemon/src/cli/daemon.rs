//! `wolfctl daemon`.

use std::process::ExitCode;

use anyhow::Result;

use super::invocation::Invocation;
use super::{client, output};
use crate::app::reports::DaemonInfo;
use crate::error::OrWarn;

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
    match command {
        Command::Start => show(invocation, &invocation.start_daemon()?)?,
        Command::Stop => {
            invocation.stop_daemon()?;
            show(invocation, &DaemonInfo::default())?;
        }
        Command::Restart => {
            if let Err(error) = invocation.stop_daemon() {
                // Whenever it does end, the next hook has to start another.
                std::fs::remove_file(invocation.home.stopped_marker()).or_warn("cannot lift the stop");
                return Err(error);
            }
            show(invocation, &invocation.start_daemon()?)?;
        }
        Command::Status => {
            let daemon = invocation.sync(false);
            show(invocation, &daemon)?;
            return Ok(output::failure_if(!daemon.running));
        }
        Command::Logs { lines } => output::print(last_lines(&client::log_text(&invocation.home)?, lines))?,
    }
    Ok(ExitCode::SUCCESS)
}

fn show(invocation: &Invocation, daemon: &DaemonInfo) -> Result<()> {
    invocation.show(daemon, |daemon| {
        format!("The daemon is {}.\n{}", describe(daemon), daemon.problems.join("\n"))
    })
}

fn last_lines(text: &str, count: usize) -> String {
    let lines: Vec<&str> = text.lines().collect();
    lines[lines.len().saturating_sub(count)..].join("\n")
}

pub fn describe(daemon: &DaemonInfo) -> String {
    if let (Some(pid), Some(version)) = (daemon.pid, &daemon.version) {
        format!("running (pid {pid}, version {version})")
    } else if daemon.running {
        "running, but out of reach".to_owned()
    } else {
        "not running".to_owned()
    }
}
