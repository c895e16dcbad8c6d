//! Running under the user's service manager.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, ensure};
use wolf_protocol::{Home, launch};

use crate::project::{files, user_home};
use crate::text;

/// `systemctl --user` finds its manager through this, which a daemon started on demand does not inherit.
const RUNTIME_DIR: &str = "XDG_RUNTIME_DIR";

const START_CHECKS: usize = 80;

#[derive(Clone, Copy, PartialEq, clap::ValueEnum)]
pub enum Manager {
    Systemd,
    Launchd,
    Windows,
}

pub const NATIVE: Manager = if cfg!(windows) {
    Manager::Windows
} else if cfg!(target_os = "macos") {
    Manager::Launchd
} else {
    Manager::Systemd
};

/// It exists while a service is installed, and holds the value of [`RUNTIME_DIR`].
fn marker(home: &Home) -> PathBuf {
    home.dir().join("service")
}

impl Manager {
    pub fn file(self, home: &Home) -> PathBuf {
        let settings = || {
            directories::BaseDirs::new()
                .map(|dirs| dirs.config_dir().to_owned())
                .unwrap_or_default()
        };
        match self {
            Self::Systemd => settings().join("systemd/user/wolfd.service"),
            Self::Launchd => user_home().join("Library/LaunchAgents/wolfd.plist"),
            Self::Windows => home.dir().join("wolfd.task.xml"),
        }
    }

    pub fn definition(self, home: &Home) -> Result<String> {
        let template = match self {
            Self::Systemd => include_str!("../../../packaging/service/wolfd.service"),
            Self::Launchd => include_str!("../../../packaging/service/wolfd.plist"),
            Self::Windows => include_str!("../../../packaging/service/wolfd.task.xml"),
        };
        let wolfd = launch::binary(&launch::bin_dir()?, "wolfd");
        let [wolfd, home] = [&wolfd, home.dir()].map(Path::to_string_lossy);
        ensure!(
            !format!("{wolfd}{home}").contains(|c: char| c.is_control() || c == '"'),
            "a service cannot name a path with a quote or a line break"
        );
        let user = std::env::var("USERNAME").unwrap_or_default();
        let filled = text::regex!("@[A-Z]+@").replace_all(template, |slot: &regex::Captures| match (self, &slot[0]) {
            // systemd expands variables in arguments, but not in the program's path.
            (Self::Systemd, "@WOLFD@") => wolfd.replace('\\', r"\\").replace('%', "%%"),
            (Self::Systemd, _) => home.replace('\\', r"\\").replace('%', "%%").replace('$', "$$"),
            (_, slot) => {
                let value = if slot == "@WOLFD@" {
                    &wolfd
                } else if slot == "@HOME@" {
                    &*home
                } else {
                    &user
                };
                value.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;")
            }
        });
        Ok(filled.into_owned())
    }

    fn run(self, arguments: &[&str], runtime_dir: &str) -> Result<()> {
        let program = ["systemctl", "launchctl", "schtasks"][self as usize];
        let mut command = Command::new(program);
        command
            .args((self == Self::Systemd).then_some("--user"))
            .args(arguments)
            .stdin(Stdio::null());
        command.envs((!runtime_dir.is_empty()).then_some((RUNTIME_DIR, runtime_dir)));
        let output = command.output().with_context(|| format!("{program} cannot be run"))?;
        ensure!(
            output.status.success(),
            "{program}: {}",
            text::one_line(&String::from_utf8_lossy(&output.stderr))
        );
        Ok(())
    }
}

/// Writes the definition and enables it. If the manager refuses, hooks go on starting the daemon themselves.
pub fn install(home: &Home) -> Result<()> {
    let file = NATIVE.file(home);
    home.create()?;
    files::replace(&file, &NATIVE.definition(home)?)?;
    let path = &*file.to_string_lossy();
    let enabled = match NATIVE {
        Manager::Systemd => NATIVE
            .run(&["daemon-reload"], "")
            .and_then(|()| NATIVE.run(&["enable", path], "")),
        Manager::Launchd => {
            let _ = NATIVE.run(&["unload", path], "");
            NATIVE.run(&["load", "-w", path], "")
        }
        Manager::Windows => NATIVE.run(&["/Create", "/F", "/TN", "wolfd", "/XML", path], ""),
    };
    enabled.with_context(|| format!("{path} was written but not enabled, so the daemon still starts on demand"))?;
    Ok(files::replace(
        &marker(home),
        &std::env::var(RUNTIME_DIR).unwrap_or_default(),
    )?)
}

/// Whether there was a service to remove.
pub fn uninstall(home: &Home) -> Result<bool> {
    let file = NATIVE.file(home);
    let _ = std::fs::remove_file(marker(home));
    if !file.exists() {
        return Ok(false);
    }
    // A manager that is out of reach has nothing to forget.
    let _ = match NATIVE {
        Manager::Systemd => NATIVE.run(&["disable", "--now", "wolfd.service"], ""),
        Manager::Launchd => NATIVE.run(&["unload", &file.to_string_lossy()], ""),
        Manager::Windows => NATIVE.run(&["/Delete", "/F", "/TN", "wolfd"], ""),
    };
    std::fs::remove_file(file)?;
    Ok(true)
}

/// Whether a service is installed, and its manager has started a daemon for this folder.
pub fn start(home: &Home) -> bool {
    let arguments: &[&str] = match NATIVE {
        Manager::Systemd => &["start", "wolfd.service"],
        Manager::Launchd => &["start", "wolfd"],
        Manager::Windows => &["/Run", "/TN", "wolfd"],
    };
    let is_asked =
        std::fs::read_to_string(marker(home)).is_ok_and(|runtime_dir| NATIVE.run(arguments, &runtime_dir).is_ok());
    is_asked
        && (0..START_CHECKS).any(|_| {
            std::thread::sleep(std::time::Duration::from_millis(50));
            home.daemon_is_alive()
        })
}
