//! Reading what is new in many logs, on several threads, into one writer.

use std::fs::{File, TryLockError};
use std::path::Path;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc::{self, SyncSender};
use std::time::{Duration, Instant, SystemTime};

use anyhow::{Context, Result};
use indicatif::ProgressBar;
use rusqlite::Connection;
use wolf_protocol::Home;
use wolf_protocol::platform::lockable_file;

use super::attribution;
pub use super::cursor::{Cursor, Found, Log};
use super::finding::Finding;
use super::writer::Writer;
use crate::error::OrWarn;
use crate::store::{self, database::LEDGER};

const LOCK_FILE: &str = "ledger.lock";
const SHORT_IMPORT: Duration = Duration::from_millis(500);
const BATCH: usize = 2048;
const MOST_WAITING_BATCHES: usize = 4;
const MOST_THREADS: usize = 3;
/// Someone may be waiting for a smaller import, so it keeps its priority and shows no progress.
const LONG_FROM_BYTES: u64 = 32 << 20;

/// Whether anything changed. Importing a thing twice changes nothing, so it may be cut short anywhere.
pub fn run(home: &Home, logs: &[Log], inherited: &[Finding], progress: &ProgressBar) -> Result<bool> {
    let _lock = lock(home)?;
    let import = || {
        let mut writer = Writer::new(LEDGER.open(home)?);
        writer.add(inherited)?;
        let due = due_logs(&mut writer, logs)?;
        read_all(&mut writer, &due, progress)?;
        let has_changed = writer.finish()?;
        let has_moved = attribution::follow_moves(home).or_warn("a moved worktree's usage stays under its old path");
        Ok(has_changed || has_moved == Some(true))
    };
    match import() {
        Err(error) if store::is_corruption(&error) => {
            LEDGER.set_aside(home)?;
            import()
        }
        outcome => outcome,
    }
}

/// What is committed. The ledger has no standing writer, so whoever first reads one of an earlier release migrates it.
pub fn snapshot(home: &Home) -> Result<Connection> {
    match LEDGER.snapshot(home) {
        Err(_) if LEDGER.is_outdated(home) => {
            let _lock =
                lock(home).context("the ledger is from an earlier release, and cannot be upgraded from here")?;
            LEDGER.open(home)?;
            LEDGER.snapshot(home)
        }
        opened => opened,
    }
}

/// When it was last changed. `None` before the first import.
pub fn written_at(home: &Home) -> Option<SystemTime> {
    // A commit changes only the write-ahead log.
    LEDGER
        .path(home)
        .with_extension("db-wal")
        .metadata()
        .ok()?
        .modified()
        .ok()
}

/// It gives a short one a moment to end.
pub fn is_under_way(home: &Home) -> bool {
    let Ok(lock) = File::open(home.dir().join(LOCK_FILE)) else {
        return false;
    };
    let started = Instant::now();
    while matches!(lock.try_lock_shared(), Err(TryLockError::WouldBlock)) {
        if started.elapsed() > SHORT_IMPORT {
            return true;
        }
        std::thread::sleep(SHORT_IMPORT / 20);
    }
    false
}

pub fn set_aside_if_damaged(home: &Home) -> Result<bool> {
    let _lock = lock(home)?;
    let is_damaged = LEDGER.is_damaged(home);
    if is_damaged {
        LEDGER.set_aside(home)?;
    }
    Ok(is_damaged)
}

/// It waits for as long as another import takes.
fn lock(home: &Home) -> Result<File> {
    let path = home.dir().join(LOCK_FILE);
    let lock = lockable_file().open(path)?;
    lock.lock()?;
    Ok(lock)
}

/// A log that has changed since it was read.
struct Due<'a> {
    log: &'a Log,
    cursor: Cursor,
}

impl Due<'_> {
    fn unread_bytes(&self) -> u64 {
        (self.log.stamp.size as u64).saturating_sub(self.cursor.offset)
    }
}

/// It also forgets the logs that are gone.
fn due_logs<'a>(writer: &mut Writer, logs: &'a [Log]) -> Result<Vec<Due<'a>>> {
    let mut known = writer.stamps()?;
    let mut due = Vec::new();
    for log in logs {
        if known.remove(&*log.path.to_string_lossy()) != Some(log.stamp) {
            let cursor = writer.cursor(&log.path)?;
            due.push(Due { log, cursor });
        }
    }
    for unlisted in known.keys() {
        if !Path::new(unlisted).exists() {
            writer.forget(unlisted)?;
        }
    }
    Ok(due)
}

/// From a reading thread to the writer.
enum Message<'a> {
    Findings(Vec<Finding>),
    Done {
        log: &'a Log,
        last_findings: Vec<Finding>,
        cursor: Cursor,
        problem: Option<String>,
    },
}

fn read_all(writer: &mut Writer, due: &[Due], progress: &ProgressBar) -> Result<()> {
    let is_long = due.iter().map(Due::unread_bytes).sum::<u64>() >= LONG_FROM_BYTES;
    if is_long {
        crate::platform::lower_priority();
    }
    progress.set_length(due.len() as u64);
    let cores = std::thread::available_parallelism()?.get();
    let next = &AtomicUsize::new(0);
    std::thread::scope(|scope| {
        let (sender, messages) = mpsc::sync_channel(MOST_WAITING_BATCHES);
        for _ in 0..cores.min(MOST_THREADS).min(due.len()) {
            let sender = sender.clone();
            scope.spawn(move || read_until_none_is_left(due, next, &sender));
        }
        // The messages end when the last sender is gone.
        drop(sender);
        for message in messages {
            match message {
                Message::Findings(findings) => writer.add(&findings)?,
                Message::Done {
                    log,
                    last_findings,
                    cursor,
                    problem,
                } => {
                    writer.add_last(&last_findings)?;
                    writer.save(log, &cursor, problem)?;
                    if is_long {
                        progress.inc(1);
                    }
                }
            }
        }
        progress.finish_and_clear();
        Ok(())
    })
}

/// A send fails only once the writer has given up, and the writer says why.
fn read_until_none_is_left<'a>(due: &[Due<'a>], next: &AtomicUsize, sender: &SyncSender<Message<'a>>) {
    while let Some(Due { log, cursor }) = due.get(next.fetch_add(1, Ordering::Relaxed)) {
        let mut cursor = cursor.clone();
        let mut findings = Vec::new();
        let mut is_writer_gone = false;
        let outcome = (log.read)(&log.path, &mut cursor, &mut |finding| {
            gather(&mut findings, finding);
            if findings.len() == BATCH {
                is_writer_gone |= sender.send(Message::Findings(std::mem::take(&mut findings))).is_err();
            }
        });
        let done = Message::Done {
            log,
            last_findings: findings,
            cursor,
            problem: outcome.err().map(|error| format!("{error:#}")),
        };
        if is_writer_gone || sender.send(done).is_err() {
            return;
        }
    }
}

fn gather(findings: &mut Vec<Finding>, finding: Finding) {
    if let Some(last) = findings.last_mut()
        && last.grow_to(&finding)
    {
        return;
    }
    findings.push(finding);
}
