//! `wolfctl uninstall`, for one project, for all, for the global hooks, or for wolfd itself.

use anyhow::Result;

use super::invocation::Invocation;
use super::{everywhere, global, init, removal};

#[derive(clap::Args)]
#[command(after_help = "Examples:\n  wolfctl uninstall\n  wolfctl uninstall --self --dry-run")]
pub struct Options {
    /// In every enrolled project
    #[arg(long, group = "reach")]
    all: bool,
    /// Undo `init --global`
    #[arg(long, group = "reach")]
    global: bool,
    /// Remove wolfd itself: all hooks, the service, the daemon and the installed files. Your data stays
    #[arg(long = "self", group = "reach")]
    itself: bool,
    /// With --self, also delete the ledger, checkpoints, approvals, backups and your settings
    #[arg(long, requires = "itself", conflicts_with_all = ["all", "global"])]
    delete_data: bool,
    /// Say what would change, and change nothing
    #[arg(long)]
    dry_run: bool,
}

/// `wolfctl` describes every command, and so names the man pages.
pub fn run(invocation: &Invocation, options: &Options, wolfctl: fn() -> clap::Command) -> Result<()> {
    if options.itself {
        return removal::run(invocation, wolfctl(), options.delete_data, options.dry_run);
    }
    if options.all {
        return everywhere::uninstall(invocation, options.dry_run);
    }
    let uninstall = if options.global {
        global::uninstall
    } else {
        init::uninstall
    };
    let (outcome, text) = uninstall(invocation, options.dry_run)?;
    invocation.show(&outcome, |_| text)
}
