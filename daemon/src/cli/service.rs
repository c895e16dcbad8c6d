//! `wolfctl service` and `wolfctl upgrade`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::json;
use wolf_protocol::{Release, launch};

use super::format;
use super::invocation::Invocation;
use super::output;
use crate::install::service;
use crate::install::upgrade::{self, Update};
use crate::platform::service::Manager;
use crate::project::settings::{UpdateMode, UserSettings};

#[derive(clap::Subcommand)]
pub enum Command {
    /// Start the daemon at login, and again if it fails
    Install {
        /// Only print the definition for this service manager
        #[arg(long, value_name = "MANAGER")]
        print: Option<Manager>,
    },
    /// Remove the service; the daemon then starts on demand
    Uninstall,
}

pub fn run(invocation: &Invocation, command: Command) -> Result<()> {
    match command {
        Command::Install { print: Some(manager) } => output::print(service::definition(manager, &invocation.home)?),
        Command::Install { print: None } => install(invocation),
        Command::Uninstall => uninstall(invocation),
    }
}

fn install(invocation: &Invocation) -> Result<()> {
    service::install(&invocation.home)?;
    // One that was started on demand makes way.
    invocation.stop_daemon()?;
    let daemon = invocation.start_daemon()?;
    let file = service::file(&invocation.home);
    let text = format!("Installed and started {}", file.display());
    invocation.show(&json!({ "file": file, "daemon": daemon }), |_| text)
}

fn uninstall(invocation: &Invocation) -> Result<()> {
    let removed = service::uninstall(&invocation.home)?;
    let file = service::file(&invocation.home);
    let text = if removed {
        format!("Removed {}. The daemon now starts on demand.", file.display())
    } else {
        "No service is installed.".to_owned()
    };
    invocation.show(&json!({ "file": file, "removed": removed }), |_| text)
}

#[derive(clap::Args)]
#[command(after_help = "Example:\n  wolfctl upgrade --from wolfd-0.2.0-x86_64-unknown-linux-gnu.tar.gz")]
pub struct Upgrade {
    /// Verify this release archive, then replace the three programs. Nothing is downloaded
    #[arg(long, value_name = "ARCHIVE")]
    from: Option<PathBuf>,
    /// Only show the running release and any newer one, as without --from
    #[arg(long, conflicts_with = "from")]
    status: bool,
}

pub fn upgrade(invocation: &Invocation, options: Upgrade) -> Result<()> {
    let mode = UserSettings::new(&invocation.home).get().updates.mode;
    match options.from {
        Some(archive) => install_archive(invocation, &archive, mode),
        None => show_releases(invocation, mode),
    }
}

fn show_releases(invocation: &Invocation, mode: UpdateMode) -> Result<()> {
    let running = invocation.sync(false).version;
    let installed = Release::current().to_string();
    let update = Update::known(&invocation.home);
    let news = match &update {
        Some(update) => update.text(),
        None => "No newer release is installed.".to_owned(),
    };
    let text = format!(
        "Installed: {installed}. Running: {}. updates.mode is {}.\n{news}",
        running.as_deref().unwrap_or("no daemon"),
        format::word(&mode)
    );
    let report = json!({ "installed": installed, "running": running, "mode": mode, "update": update });
    invocation.show(&report, |_| text)
}

fn install_archive(invocation: &Invocation, archive: &Path, mode: UpdateMode) -> Result<()> {
    let release =
        upgrade::archive::install(archive, &launch::bin_dir()?, &invocation.home).context("nothing was upgraded")?;
    let next = if upgrade::is_automatic(mode, release) {
        "A running daemon hands over to it at a quiet moment."
    } else {
        "updates.mode leaves the switch to you: run `wolfctl daemon restart`."
    };
    let text = format!("Verified and installed {release}. {next}");
    invocation.show(&json!({ "installed": release.to_string() }), |_| text)
}
