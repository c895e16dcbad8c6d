//! The side of a scan that starts the child and waits for it.

use std::io::{BufRead, BufReader, Write};
use std::process::{ChildStdout, ExitStatus, Stdio};

use anyhow::{Context, Result, anyhow, bail};
use wolf_protocol::Home;

use super::job::{Job, Message, Outcome};
use crate::error::{Error, Kind, OrWarn};
use crate::platform::{self, crash::is_crash};

const MOST_CRASHES: usize = 20;

/// How one child ended.
struct Ending {
    last_message: Option<Message>,
    status: ExitStatus,
}

impl Job {
    /// Runs the child to its end, again after each crash.
    pub fn run(mut self, home: &Home) -> Result<Outcome> {
        while self.crashers.len() < MOST_CRASHES {
            let Ending { last_message, status } = self.run_child(home)?;
            match last_message {
                Some(Message::Done(outcome)) => return outcome.map_err(|error| anyhow!(error)),
                Some(Message::Parsing(path)) if is_crash(status) => self.crashers.push(path),
                None if is_crash(status) && !self.careful => self.careful = true,
                _ => bail!(Error::environment(format!("the scan was cut short ({status})"))),
            }
        }
        let message = format!("the scan gave up after {MOST_CRASHES} files crashed the parser");
        bail!(Error::new(Kind::Internal, message))
    }

    fn run_child(&self, home: &Home) -> Result<Ending> {
        let mut child = platform::wolfd()?
            .arg("--scan")
            .env("WOLF_HOME", home.dir())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .context(Error::environment("cannot run wolfd, which belongs beside wolfctl"))?;
        // Open for as long as we live: the child takes its closing as the sign to give up.
        let mut stdin = child.stdin.take().context("the child has no input")?;
        // A child that has died already is still waited for, since its status says why.
        writeln!(stdin, "{}", serde_json::to_string(self)?).or_warn("cannot hand the scan its job");
        let last_message = last_message(child.stdout.take().context("the child has no output")?);
        Ok(Ending {
            last_message,
            status: child.wait()?,
        })
    }
}

fn last_message(output: ChildStdout) -> Option<Message> {
    let mut last = None;
    for line in BufReader::new(output).lines() {
        let Some(line) = line.or_warn("cannot read the scan's output") else {
            break;
        };
        if let Some(message) = serde_json::from_str(&line).or_warn("cannot understand the scan's output") {
            last = Some(message);
        }
    }
    last
}
