//! `wolfctl service` and `wolfctl upgrade`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use serde_json::json;
use wolf_protocol::{Release, launch};

use super::{Invocation, output};
use crate::install::service;
use crate::install::upgrade::{self, Update};
use crate::platform::service::Manager;
use crate::project::settings::UserSettings;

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
    let (home, mode) = (&invocation.home, UserSettings::new(&invocation.home).get().updates.mode);
    let Some(archive) = options.from else {
        let (running, installed, update) = (
            invocation.sync(false).version,
            Release::current().to_string(),
            Update::known(home),
        );
        return invocation.show(
            &json!({ "installed": installed, "running": running, "mode": mode, "update": update }),
            |_| {
                let news = update
                    .as_ref()
                    .map_or_else(|| "No newer release is installed.".to_owned(), Update::text);
                let running = running.as_deref().unwrap_or("no daemon");
                format!(
                    "Installed: {installed}. Running: {running}. updates.mode is {}.\n{news}",
                    output::word(&mode)
                )
            },
        );
    };
    let release = upgrade::archive::install(&archive, &launch::bin_dir()?, home).context("nothing was upgraded")?;
    let next = match upgrade::is_automatic(mode, release) {
        true => "A running daemon hands over to it at a quiet moment.",
        false => "updates.mode leaves the switch to you: run `wolfctl daemon restart`.",
    };
    invocation.show(&json!({ "installed": release.to_string() }), |_| {
        format!("Verified and installed {release}. {next}")
    })
}
