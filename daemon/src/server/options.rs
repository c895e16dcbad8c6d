//! The command line of `wolfd`.

use std::path::PathBuf;

use clap::Parser;
use wolf_protocol::Release;

/// The wolfd daemon. Hooks and wolfctl start it when they need it.
#[derive(Parser)]
#[command(name = "wolfd", version = &*Release::current().to_string().leak())]
pub struct Options {
    /// Exit at once if the daemon was stopped with `wolfctl daemon stop`
    #[arg(long)]
    pub on_demand: bool,
    /// As a service manager starts it: the same, without asking that manager
    #[arg(long)]
    pub service: bool,
    /// The daemon's folder, where a service manager cannot set WOLF_HOME
    #[arg(long)]
    pub home: Option<PathBuf>,
    /// Check the three programs, and migrate copies of the databases
    #[arg(long)]
    pub self_test: bool,
    /// Run one scan, as the child of a daemon or of wolfctl
    #[arg(long, hide = true)]
    pub scan: bool,
    /// Print the symbols of the text on stdin, as if it were in this file
    #[arg(long, hide = true)]
    pub outline: Option<String>,
    /// Take in what is new in the agents' logs, as the child of a daemon
    #[arg(long, hide = true)]
    pub import: bool,
    /// Replay the agents' logs with this scratch folder and print the estimate, as the child of wolfctl
    #[arg(long, hide = true)]
    pub estimate: Option<PathBuf>,
}
