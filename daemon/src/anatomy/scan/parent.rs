//! The side of a scan that starts the child and waits for it.

use std::io::{BufRead, BufReader, Write};
use std::process::{ChildStdin, ChildStdout, ExitStatus, Stdio};

use anyhow::{Context, Result, anyhow, bail};
use parking_lot::Mutex;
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

/// Lets another thread end a scan. What the scan has not committed by then is undone.
#[derive(Default)]
pub struct Cancellation(Mutex<ChildInput>);

/// The child takes the closing of its input as the sign to give up.
#[derive(Default)]
enum ChildInput {
    #[default]
    NoChild,
    Open {
        _stdin: ChildStdin,
    },
    Cancelled,
}

impl Cancellation {
    pub fn cancel(&self) {
        *self.0.lock() = ChildInput::Cancelled;
    }

    pub fn is_cancelled(&self) -> bool {
        matches!(*self.0.lock(), ChildInput::Cancelled)
    }

    fn hold_open(&self, stdin: ChildStdin) {
        let mut input = self.0.lock();
        if !matches!(*input, ChildInput::Cancelled) {
            *input = ChildInput::Open { _stdin: stdin };
        }
    }
}

impl Job {
    pub fn run(self, home: &Home) -> Result<Outcome> {
        self.run_until(home, &Cancellation::default())
    }

    /// Runs the child to its end, again after each crash.
    pub fn run_until(mut self, home: &Home, cancellation: &Cancellation) -> Result<Outcome> {
        while self.crashers.len() < MOST_CRASHES {
            let Ending { last_message, status } = self.run_child(home, cancellation)?;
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

    fn run_child(&self, home: &Home, cancellation: &Cancellation) -> Result<Ending> {
        let mut child = platform::wolfd()?
            .arg("--scan")
            .env("WOLF_HOME", home.dir())
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .spawn()
            .context(Error::environment("cannot run wolfd, which belongs beside wolfctl"))?;
        let mut stdin = child.stdin.take().context("the child has no input")?;
        // A child that has died already is still waited for, since its status says why.
        writeln!(stdin, "{}", serde_json::to_string(self)?).or_warn("cannot hand the scan its job");
        cancellation.hold_open(stdin);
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
