//! Bringing an index up to date. The work runs in a child `wolfd`, so that its memory goes back to the
//! system and a crash in a grammar costs one named file.

mod analyse;
mod exclusions;
mod link;
mod sweep;
mod walk;
mod worker;
mod writer;

use std::io::{BufRead, BufReader, Write};
use std::path::PathBuf;
use std::process::Stdio;

use anyhow::{Context, Result, anyhow, bail};
use serde::{Deserialize, Serialize};
use wolf_protocol::Home;

use super::index::State;

pub use exclusions::is_never_indexed;
pub use link::root_hash;
pub use sweep::check;
pub use worker::work;
pub use writer::between_scans;

const MOST_CRASHES: usize = 20;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Job {
    pub root: PathBuf,
    /// Files or folders to look at, relative to the root. `None` is the whole tree.
    pub only: Option<Vec<String>>,
    /// Also write `anatomy-index.json` and `anatomy.md`.
    pub export: bool,
    /// Write them if one of these files is indexed or was deleted, and git is not in mid-operation.
    pub export_for: Vec<String>,
    pub shows_progress: bool,
    /// After a crash: take one file at a time, and name each before parsing it.
    careful: bool,
    crashers: Vec<String>,
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Outcome {
    pub index: State,
    /// Files whose content was new to the index.
    pub updated: usize,
    pub removed: usize,
    /// Entries that stay although their files could not be reached.
    pub kept: usize,
    pub folders_changed: bool,
    /// Why the two anatomy files were left as they are.
    pub export_problem: Option<String>,
}

/// One line of the child's output.
#[derive(Serialize, Deserialize)]
enum Message {
    Parsing(String),
    Done(Result<Outcome, String>),
}

impl Outcome {
    pub fn evidence_of_keeping(&self) -> Option<String> {
        self.index
            .partial
            .as_ref()
            .filter(|_| self.kept > 0)
            .map(|cause| format!("{cause}:{}", self.kept))
    }
}

impl Job {
    pub fn whole(root: PathBuf) -> Self {
        Self {
            root,
            ..Self::default()
        }
    }

    /// Runs the child to its end, again after each crash.
    pub fn run(mut self, home: &Home) -> Result<Outcome> {
        while self.crashers.len() < MOST_CRASHES {
            let mut child = crate::platform::wolfd()?
                .arg("--scan")
                .env("WOLF_HOME", home.dir())
                .stdin(Stdio::piped())
                .stdout(Stdio::piped())
                .spawn()
                .context("cannot run wolfd, which belongs beside wolfctl")?;
            // Open for as long as we live: the child takes its closing as the sign to give up.
            let mut stdin = child.stdin.take().context("the child has no input")?;
            let _ = writeln!(stdin, "{}", serde_json::to_string(&self)?);
            let lines = BufReader::new(child.stdout.take().context("the child has no output")?).lines();
            let last = lines
                .map_while(Result::ok)
                .filter_map(|line| serde_json::from_str(&line).ok())
                .last();
            let status = child.wait()?;
            match last {
                Some(Message::Done(outcome)) => return outcome.map_err(|error| anyhow!(error)),
                Some(Message::Parsing(path)) if is_crash(status) => self.crashers.push(path),
                None if is_crash(status) && !self.careful => self.careful = true,
                _ => bail!("the scan was cut short ({status})"),
            }
        }
        bail!("the scan gave up after {MOST_CRASHES} files crashed the parser")
    }
}

#[cfg(unix)]
fn is_crash(status: std::process::ExitStatus) -> bool {
    use std::os::unix::process::ExitStatusExt;
    matches!(
        status.signal(),
        Some(libc::SIGSEGV | libc::SIGABRT | libc::SIGBUS | libc::SIGILL | libc::SIGFPE)
    )
}

/// An unhandled exception gives an exit code with the top bit set.
#[cfg(windows)]
fn is_crash(status: std::process::ExitStatus) -> bool {
    status.code().is_some_and(i32::is_negative)
}
