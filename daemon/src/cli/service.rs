//! `wolfctl service` and `wolfctl upgrade`.

use std::path::PathBuf;

use anyhow::{Context, Result};
use serde_json::json;
use wolf_protocol::{Release, launch};

use super::{Invocation, output};
use crate::install::service::{self, Manager, NATIVE};
use crate::install::upgrade::{self, Update};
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
    let (home, file) = (&invocation.home, NATIVE.file(&invocation.home));
    match command {
        Command::Install { print: Some(manager) } => output::print(manager.definition(home)?),
        Command::Install { print: None } => {
            service::install(home)?;
            // One that was started on demand makes way.
            let daemon = invocation.stop_daemon().and_then(|()| invocation.start_daemon())?;
            invocation.show(&json!({ "file": file, "daemon": daemon }), |_| {
                format!("Installed and started {}", file.display())
            })
        }
        Command::Uninstall => {
            let removed = service::uninstall(home)?;
            invocation.show(&json!({ "file": file, "removed": removed }), |_| match removed {
                true => format!("Removed {}. The daemon now starts on demand.", file.display()),
                false => "No service is installed.".to_owned(),
            })
        }
    }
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
