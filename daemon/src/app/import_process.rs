//! The child processes that import the agents' logs, so that their memory goes back to the system.

use std::io;
use std::process::{Child, Stdio};
use std::time::{Duration, Instant};

use anyhow::{Context, Result, bail};
use parking_lot::Mutex;
use wolf_protocol::Home;

use crate::error::OrWarn;
use crate::platform;

/// How long a stop lets an import go on. Most are over much sooner, and a long one resumes where it was cut.
const PATIENCE_AT_EXIT: Duration = Duration::from_secs(2);
const LOOK_AGAIN_AFTER: Duration = Duration::from_millis(10);

static RUNNING: Mutex<Vec<Child>> = Mutex::new(Vec::new());

pub fn import_usage(home: &Home) -> Result<()> {
    let mut running = RUNNING.lock();
    let mut child = platform::wolfd()?
        .arg("--import")
        .env("WOLF_HOME", home.dir())
        .stdin(Stdio::null())
        .stdout(Stdio::null())
        .stderr(Stdio::piped())
        .spawn()?;
    let (id, stderr) = (child.id(), child.stderr.take());
    running.push(child);
    drop(running);

    // This ends when the child does.
    let complaint = stderr.map(io::read_to_string);
    let ended = RUNNING.lock().extract_if(.., |child| child.id() == id).next();
    let status = ended.context("the import was ended")?.wait()?;
    if !status.success() {
        bail!("{} ({status})", complaint.transpose()?.unwrap_or_default().trim());
    }
    Ok(())
}

/// For the daemon's end: whoever is told that it has stopped may then copy or delete its folder.
pub fn end_imports() {
    let mut running = RUNNING.lock();
    let deadline = Instant::now() + PATIENCE_AT_EXIT;
    for child in running.iter_mut() {
        end_by(child, deadline).or_warn("an import goes on after the daemon");
    }
    // It is never unlocked, so that no further import starts.
    std::mem::forget(running);
}

fn end_by(child: &mut Child, deadline: Instant) -> io::Result<()> {
    while child.try_wait()?.is_none() {
        if Instant::now() > deadline {
            child.kill()?;
        }
        std::thread::sleep(LOOK_AGAIN_AFTER);
    }
    Ok(())
}
