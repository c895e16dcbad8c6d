//! The user's service manager on each operating system: its definition of a service, and its commands.

use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

use anyhow::{Context, Result, bail};
use directories::BaseDirs;
use wolf_protocol::Home;

use crate::error::{Error, OrWarn};
use crate::text;

/// `systemctl --user` finds its manager through this, which a daemon started on demand does not inherit.
const RUNTIME_DIR: &str = "XDG_RUNTIME_DIR";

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

/// What [`Manager::start`] needs in a process that lacks this one's environment. It may be empty.
pub fn manager_address() -> String {
    std::env::var(RUNTIME_DIR).unwrap_or_default()
}

impl Manager {
    /// Where the definition belongs.
    pub fn file(self, home: &Home) -> PathBuf {
        let user_folder =
            |pick: fn(&BaseDirs) -> &Path| BaseDirs::new().map_or(PathBuf::new(), |dirs| pick(&dirs).into());
        match self {
            Self::Systemd => user_folder(BaseDirs::config_dir).join("systemd/user/wolfd.service"),
            Self::Launchd => user_folder(BaseDirs::home_dir).join("Library/LaunchAgents/wolfd.plist"),
            Self::Windows => home.dir().join("wolfd.task.xml"),
        }
    }

    pub fn definition(self, wolfd: &Path, home: &Home) -> Result<String> {
        let wolfd = wolfd.to_string_lossy();
        let home = home.dir().to_string_lossy();
        if wolfd.chars().chain(home.chars()).any(|c| c.is_control() || c == '"') {
            bail!(Error::environment(
                "a service cannot name a path with a quote or a line break"
            ));
        }
        // All slots are filled in one pass, since a path may look like one.
        let fill = |slot: &regex::Captures| match &slot[0] {
            "@WOLFD@" => self.escaped_program(&wolfd),
            "@HOME@" => self.escaped_argument(&home),
            _user => self.escaped_argument(&std::env::var("USERNAME").unwrap_or_default()),
        };
        Ok(text::regex!("@[A-Z]+@").replace_all(self.template(), fill).into_owned())
    }

    /// The Task Scheduler reads only UTF-16, with its mark.
    pub fn encoded(self, definition: &str) -> Vec<u8> {
        match self {
            Self::Systemd | Self::Launchd => definition.into(),
            Self::Windows => {
                let document = format!("\u{feff}<?xml version=\"1.0\" encoding=\"UTF-16\"?>\n{definition}");
                document.encode_utf16().flat_map(u16::to_le_bytes).collect()
            }
        }
    }

    fn template(self) -> &'static str {
        match self {
            Self::Systemd => include_str!("../../../packaging/service/wolfd.service"),
            Self::Launchd => include_str!("../../../packaging/service/wolfd.plist"),
            Self::Windows => include_str!("../../../packaging/service/wolfd.task.xml"),
        }
    }

    fn escaped_program(self, path: &str) -> String {
        match self {
            Self::Systemd => path.replace('\\', r"\\").replace('%', "%%"),
            Self::Launchd | Self::Windows => path.replace('&', "&amp;").replace('<', "&lt;").replace('>', "&gt;"),
        }
    }

    /// systemd expands variables in arguments, but not in the program's path.
    fn escaped_argument(self, argument: &str) -> String {
        match self {
            Self::Systemd => self.escaped_program(argument).replace('$', "$$"),
            Self::Launchd | Self::Windows => self.escaped_program(argument),
        }
    }

    pub fn enable(self, definition: &Path) -> Result<()> {
        let path = &*definition.to_string_lossy();
        match self {
            Self::Systemd => {
                self.run(&["daemon-reload"])?;
                self.run(&["enable", path])
            }
            Self::Launchd => {
                self.run(&["unload", path]).or_warn("no earlier service was unloaded");
                self.run(&["load", "-w", path])
            }
            Self::Windows => self.run(&["/Create", "/F", "/TN", "wolfd", "/XML", path]),
        }
    }

    pub fn disable(self, definition: &Path) -> Result<()> {
        match self {
            Self::Systemd => self.run(&["disable", "--now", "wolfd.service"]),
            Self::Launchd => self.run(&["unload", &definition.to_string_lossy()]),
            Self::Windows => self.run(&["/Delete", "/F", "/TN", "wolfd"]),
        }
    }

    /// `address` is what [`manager_address`] gave when the service was installed.
    pub fn start(self, address: &str) -> Result<()> {
        let mut command = self.command(match self {
            Self::Systemd => &["start", "wolfd.service"],
            Self::Launchd => &["start", "wolfd"],
            Self::Windows => &["/Run", "/TN", "wolfd"],
        });
        if !address.is_empty() {
            command.env(RUNTIME_DIR, address);
        }
        run_to_end(command)
    }

    fn run(self, arguments: &[&str]) -> Result<()> {
        run_to_end(self.command(arguments))
    }

    fn command(self, arguments: &[&str]) -> Command {
        let mut command = Command::new(match self {
            Self::Systemd => "systemctl",
            Self::Launchd => "launchctl",
            Self::Windows => "schtasks",
        });
        if self == Self::Systemd {
            command.arg("--user");
        }
        command.args(arguments).stdin(Stdio::null());
        command
    }
}

fn run_to_end(mut command: Command) -> Result<()> {
    let program = command.get_program().to_string_lossy().into_owned();
    let output = command
        .output()
        .with_context(|| Error::environment(format!("{program} cannot be run")))?;
    if !output.status.success() {
        let complaint = text::one_line(&String::from_utf8_lossy(&output.stderr));
        bail!(Error::environment(format!("{program}: {complaint}")));
    }
    Ok(())
}

#[cfg(test)]
mod tests {
    use super::*;

    fn definition(manager: Manager, folder: &str) -> Result<String> {
        manager.definition(Path::new(&format!("{folder}/wolfd")), &Home::at(folder))
    }

    #[test]
    fn each_manager_gets_a_path_in_its_own_escapes() {
        let unit = definition(Manager::Systemd, "/5% $a @HOME@").unwrap();
        assert!(
            unit.contains(r#""/5%% $a @HOME@/wolfd" --service --home "/5%% $$a @HOME@""#),
            "{unit}"
        );
        assert!(
            definition(Manager::Launchd, "/a&<b>")
                .unwrap()
                .contains("/a&amp;&lt;b&gt;/wolfd")
        );
    }

    #[test]
    fn a_task_is_stored_as_utf16_and_says_so() {
        let bytes = Manager::Windows.encoded("<Task>é</Task>");
        let units: Vec<u16> = bytes
            .chunks(2)
            .map(|pair| u16::from_le_bytes([pair[0], pair[1]]))
            .collect();
        let expected = "\u{feff}<?xml version=\"1.0\" encoding=\"UTF-16\"?>\n<Task>é</Task>";
        assert_eq!(String::from_utf16(&units).unwrap(), expected);
    }

    #[test]
    fn a_path_that_could_end_its_line_or_its_quotes_is_refused() {
        assert!(definition(Manager::Systemd, "/a\nb").is_err());
        assert!(definition(Manager::Windows, "/a\"b").is_err());
    }
}
