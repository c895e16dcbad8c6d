//! Noticing that a daemon was killed. What it had not committed is then lost, and cannot even be counted.

use std::fs::{self, File};
use std::io::{self, ErrorKind};
use std::path::PathBuf;

use jiff::Timestamp;
use wolf_protocol::Home;

/// Exists from a daemon's start until it has stopped in good order.
fn running_marker(home: &Home) -> PathBuf {
    home.dir().join("running")
}

/// Its modification time says when the latest abrupt end was noticed.
fn record(home: &Home) -> PathBuf {
    home.dir().join("ended-abruptly")
}

/// For the daemon that holds the lock.
pub fn note_start(home: &Home) -> io::Result<()> {
    if running_marker(home).exists() {
        tracing::warn!("the previous daemon ended abruptly, so its last events may be missing");
        File::create(record(home))?.set_modified(std::time::SystemTime::now())?;
    }
    File::create(running_marker(home)).map(drop)
}

pub fn note_stop(home: &Home) -> io::Result<()> {
    match fs::remove_file(running_marker(home)) {
        Err(error) if error.kind() == ErrorKind::NotFound => Ok(()),
        removal => removal,
    }
}

/// `None` if there has been none.
pub fn last_noticed(home: &Home) -> Option<Timestamp> {
    record(home).metadata().ok()?.modified().ok()?.try_into().ok()
}
