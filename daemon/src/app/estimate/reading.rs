//! Reading the logs, once, for all the lanes.

use std::collections::HashSet;
use std::hash::{BuildHasher, RandomState};
use std::io;
use std::sync::Arc;

use crate::harness::event::{Outcome, ReadResult};
use crate::harness::logged_calls::{CallReader, LoggedStep};
use crate::harness::{Agent, agent_named, logs};
use crate::ledger::import::Log;
use crate::text::{self, logfile::Lines};

const STEPS_PER_BATCH: usize = 64;
/// An agent that takes replacements shows only a preview of a longer output, so nothing of it is ours to keep out.
const LONGEST_REPLACED: usize = 30_000;

pub struct CallLog {
    pub agent: Agent,
    pub log: Log,
    reader: Box<dyn CallReader>,
}

/// Steps that follow each other in one log.
pub struct Batch {
    pub agent: Agent,
    /// Counts up from one log to the next.
    pub log: usize,
    pub steps: Vec<LoggedStep>,
}

/// In the order in which their work began, since a family backs off for what went before. A fork comes after its parent.
pub fn call_logs() -> Vec<CallLog> {
    let mut found = Vec::new();
    for place in logs::folders_of_this_process() {
        let Some(agent) = agent_named(&place.agent) else {
            continue;
        };
        for log in agent.usage_logs(&place.path) {
            found.extend(agent.call_reader().map(|reader| CallLog { agent, log, reader }));
        }
    }
    found.sort_by_cached_key(|one| (one.first_call_at(), one.log.stamp.changed_nanos));
    found
}

impl CallLog {
    /// `None` also for a log that cannot be read, which the replay then reports.
    fn first_call_at(&self) -> Option<i64> {
        let mut reader = self.agent.call_reader()?;
        let mut lines = Lines::open(&self.log.path, 0).ok()?;
        loop {
            if let Some(LoggedStep::Call(call)) = reader.steps_in(lines.next_line().ok()??).first() {
                return Some(call.at);
            }
        }
    }
}

#[derive(Default)]
pub struct Reading {
    hasher: RandomState,
    /// Hashes of their ids. A fork repeats the calls of its parent.
    known_calls: HashSet<u64>,
    logs_begun: usize,
    /// Lines that are plainly no row, or over the limit.
    pub damaged_lines: u64,
}

impl Reading {
    pub fn read(&mut self, mut log: CallLog, mut send: impl FnMut(Arc<Batch>)) -> io::Result<()> {
        self.logs_begun += 1;
        let (agent, number) = (log.agent, self.logs_begun);
        let mut send = |steps| {
            send(Arc::new(Batch {
                agent,
                log: number,
                steps,
            }))
        };
        let mut lines = Lines::open(&log.log.path, 0)?;
        let mut steps = Vec::new();
        while let Some(line) = lines.next_line()? {
            self.damaged_lines += u64::from(!line.starts_with(b"{") || !line.ends_with(b"}"));
            steps.extend(
                log.reader
                    .steps_in(line)
                    .into_iter()
                    .filter_map(|step| self.if_new(step)),
            );
            if steps.len() >= STEPS_PER_BATCH {
                send(std::mem::take(&mut steps));
            }
        }
        self.damaged_lines += lines.skipped;
        send(steps);
        Ok(())
    }

    fn if_new(&mut self, mut step: LoggedStep) -> Option<LoggedStep> {
        let LoggedStep::Call(call) = &mut step else {
            return Some(step);
        };
        if !self.known_calls.insert(self.hasher.hash_one(&call.id)) {
            return None;
        }
        match &mut call.outcome {
            Outcome::Shell(result) if call.characters > LONGEST_REPLACED => {
                result.preview = Some(result.text.len());
                result.is_replaceable = false;
            }
            Outcome::Read(read) => call.characters = characters_shown(read, |_| true),
            _ => {}
        }
        Some(step)
    }
}

/// Of the lines at the positions that are kept, each with its number. Older versions padded the numbers.
pub fn characters_shown(read: &ReadResult, is_kept: impl Fn(usize) -> bool) -> usize {
    const TAB_AND_NEWLINE: usize = 2;
    let mut characters = 0;
    for (position, line) in text::split_lines(&read.content).enumerate() {
        if is_kept(position) {
            let digits = (read.first_line + position).max(1).ilog10() as usize + 1;
            characters += digits + line.chars().count() + TAB_AND_NEWLINE;
        }
    }
    characters
}
