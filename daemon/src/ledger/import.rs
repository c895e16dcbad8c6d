//! Reading what is new in many logs, on several threads, into one writer.

use std::collections::HashMap;
use std::io::Read;
use std::path::{Path, PathBuf};
use std::sync::atomic::{AtomicUsize, Ordering};
use std::sync::mpsc;

use anyhow::Result;
use indicatif::ProgressBar;
use serde::de::DeserializeOwned;
use serde::{Deserialize, Serialize};
use wolf_protocol::Home;

use super::Finding;
use super::writer::Writer;
use crate::project::watched::Stamp;
use crate::store::{self, database::LEDGER};
use crate::text;
use crate::text::logfile::{self, Lines};

const BATCH: usize = 2048;
const MOST_THREADS: usize = 3;
/// Someone may be waiting for a smaller import, so it keeps its priority and shows no progress.
const LONG_FROM_BYTES: u64 = 32 << 20;
const HEAD_BYTES: u64 = 512;

pub type Found<'a> = &'a mut dyn FnMut(Finding);

pub struct Log {
    pub path: PathBuf,
    pub stamp: Stamp,
    pub read: fn(&Path, &mut Cursor, Found) -> Result<()>,
}

/// Where a reader stopped.
#[derive(Clone, Default, Serialize, Deserialize)]
#[serde(default)]
pub struct Cursor {
    pub offset: u64,
    /// Lines that were damaged or over the limit.
    pub skipped: u64,
    /// A hash of the file's start, which shows whether it is still the same file.
    head: String,
    state: serde_json::Value,
}

fn head(path: &Path, offset: u64) -> std::io::Result<String> {
    let mut bytes = Vec::new();
    std::fs::File::open(path)?
        .take(offset.min(HEAD_BYTES))
        .read_to_end(&mut bytes)?;
    Ok(text::short_hash(bytes))
}

impl Cursor {
    /// Gives each new line to `take`, with what it noted of the earlier ones. `None` from it counts a damaged line.
    pub fn read_lines<State: Default + Serialize + DeserializeOwned>(
        &mut self,
        path: &Path,
        mut take: impl FnMut(&mut State, &[u8]) -> Option<()>,
    ) -> Result<()> {
        if logfile::is_compressed(path) || path.metadata()?.len() < self.offset || head(path, self.offset)? != self.head
        {
            *self = Self::default();
        }
        let (mut lines, mut state) = (
            Lines::open(path, self.offset)?,
            State::deserialize(&self.state).unwrap_or_default(),
        );
        let mut damaged = 0;
        while let Some(line) = lines.next_line()? {
            damaged += u64::from(!line.starts_with(b"{") || !line.ends_with(b"}") || take(&mut state, line).is_none());
        }
        let (offset, skipped) = (lines.offset, self.skipped + lines.skipped + damaged);
        *self = Self {
            offset,
            skipped,
            head: head(path, offset)?,
            state: serde_json::to_value(state)?,
        };
        Ok(())
    }
}

enum Message<'a> {
    Findings(Vec<Finding>),
    /// With the log's last findings.
    Done(&'a Log, Vec<Finding>, Cursor, Option<String>),
}

fn lock(home: &Home) -> Result<std::fs::File> {
    let lock = wolf_protocol::platform::private_file()
        .append(true)
        .create(true)
        .open(home.dir().join("ledger.lock"))?;
    lock.lock()?;
    Ok(lock)
}

pub fn set_aside_if_damaged(home: &Home) -> Result<bool> {
    let _lock = lock(home)?;
    Ok(LEDGER
        .is_damaged(home)
        .then(|| LEDGER.set_aside(home))
        .transpose()?
        .is_some())
}

/// Whether anything changed. Importing a thing twice changes nothing, so it may be cut short anywhere.
pub fn run(home: &Home, logs: &[Log], inherited: &[Finding], progress: &ProgressBar) -> Result<bool> {
    let _lock = lock(home)?;
    let import = || {
        let mut writer = Writer::new(LEDGER.open(home)?);
        inherited.iter().try_for_each(|finding| writer.add(finding))?;
        read_all(&mut writer, logs, progress)?;
        writer.finish()
    };
    match import() {
        Err(error) if store::is_corruption(&error) => LEDGER.set_aside(home).and_then(|()| import()),
        outcome => outcome,
    }
}

fn read_all(writer: &mut Writer, logs: &[Log], progress: &ProgressBar) -> Result<()> {
    let mut known: HashMap<String, Stamp> = writer.stamps()?;
    let mut due = Vec::new();
    for log in logs
        .iter()
        .filter(|log| known.remove(&*log.path.to_string_lossy()) != Some(log.stamp))
    {
        due.push((log, writer.cursor(&log.path)?));
    }
    known
        .keys()
        .filter(|path| !Path::new(path).exists())
        .try_for_each(|path| writer.forget(path))?;
    let bytes: u64 = due
        .iter()
        .map(|(log, cursor)| (log.stamp.size as u64).saturating_sub(cursor.offset))
        .sum();
    let is_long = bytes >= LONG_FROM_BYTES;
    progress.set_length(due.len() as u64);
    let (next, threads) = (
        AtomicUsize::new(0),
        std::thread::available_parallelism()?
            .get()
            .min(MOST_THREADS)
            .min(due.len()),
    );
    std::thread::scope(|scope| {
        if is_long {
            crate::platform::lower_priority();
        }
        let (sender, messages) = mpsc::sync_channel(4);
        for sender in vec![sender; threads] {
            let (next, due) = (&next, &due);
            scope.spawn(move || {
                while let Some((log, cursor)) = due.get(next.fetch_add(1, Ordering::Relaxed))
                    && read_one(log, cursor.clone(), &sender).is_some()
                {}
            });
        }
        for message in messages {
            match message {
                Message::Findings(findings) => findings.iter().try_for_each(|finding| writer.add(finding))?,
                Message::Done(log, findings, cursor, problem) => {
                    writer.add_last(&findings)?;
                    writer.save(log, &cursor, problem)?;
                    is_long.then(|| progress.inc(1));
                }
            }
        }
        progress.finish_and_clear();
        Ok(())
    })
}

/// `None` once the writer has given up.
fn read_one<'a>(log: &'a Log, mut cursor: Cursor, sender: &mpsc::SyncSender<Message<'a>>) -> Option<()> {
    let mut findings: Vec<Finding> = Vec::new();
    let outcome = (log.read)(&log.path, &mut cursor, &mut |finding| {
        if !findings.last_mut().is_some_and(|last| last.grow_to(&finding)) {
            findings.push(finding);
        }
        if findings.len() == BATCH {
            let _ = sender.send(Message::Findings(std::mem::take(&mut findings)));
        }
    });
    sender
        .send(Message::Done(
            log,
            findings,
            cursor,
            outcome.err().map(|error| format!("{error:#}")),
        ))
        .ok()
}
