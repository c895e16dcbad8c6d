//! Following a log that only grows, for the rows that say that the model has lost earlier results.

use std::io;
use std::path::PathBuf;
use std::time::{Duration, Instant};

use super::host::History;
use crate::text::logfile::Lines;

/// More than this cannot be read within a hook's deadline.
const LARGEST_BACKLOG: u64 = 8 << 20;
const UNREADABLE: &str = "the agent's log cannot be followed";

pub enum Loss {
    /// With the cause, for `explain`.
    Results(&'static str),
    /// One that no hook has announced.
    Compaction,
}

pub struct LogFollower {
    log: PathBuf,
    offset: u64,
    loss_in_row: fn(&[u8]) -> Option<Loss>,
    has_compacted: bool,
    /// Until then, a log that has never been there counts as empty.
    awaited_until: Option<Instant>,
}

impl LogFollower {
    /// From the log's end. It need not exist yet.
    pub fn new(log: PathBuf, loss_in_row: fn(&[u8]) -> Option<Loss>) -> Self {
        Self {
            offset: log.metadata().map_or(0, |metadata| metadata.len()),
            log,
            loss_in_row,
            has_compacted: false,
            awaited_until: None,
        }
    }

    /// For an agent that may create its log only after its first tools have run.
    pub fn awaited_for(self, patience: Duration) -> Self {
        Self {
            awaited_until: Some(Instant::now() + patience),
            ..self
        }
    }

    fn is_yet_to_come(&self) -> bool {
        let is_awaited = self.awaited_until.is_some_and(|until| Instant::now() < until);
        is_awaited && self.offset == 0 && !self.log.exists()
    }

    fn read_on(&mut self) -> io::Result<Option<&'static str>> {
        let length = self.log.metadata()?.len();
        if length < self.offset || length - self.offset > LARGEST_BACKLOG {
            self.offset = length;
            return Ok(Some(UNREADABLE));
        }
        let mut lines = Lines::open(&self.log, self.offset)?;
        let mut cause = None;
        while let Some(row) = lines.next_line()? {
            match (self.loss_in_row)(row) {
                Some(Loss::Results(found)) => cause = cause.or(Some(found)),
                Some(Loss::Compaction) => {
                    self.has_compacted = true;
                    cause = Some("the context was compacted");
                }
                None => {}
            }
        }
        self.offset = lines.offset;
        Ok(cause)
    }
}

impl History for LogFollower {
    fn loss(&mut self) -> Option<&'static str> {
        if self.is_yet_to_come() {
            return None;
        }
        // Without a log, nothing shows what the model still has.
        self.read_on().unwrap_or(Some(UNREADABLE))
    }

    fn loss_up_to(&mut self, _prompt_id: &str) -> Option<&'static str> {
        self.loss()
    }

    fn take_compaction(&mut self) -> bool {
        std::mem::take(&mut self.has_compacted)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn loss_in_row(row: &[u8]) -> Option<Loss> {
        match row {
            b"rewound" => Some(Loss::Results("rewound")),
            b"compacted" => Some(Loss::Compaction),
            _ => None,
        }
    }

    #[test]
    fn each_new_loss_is_told_once_and_a_log_that_shrank_or_went_counts_as_one() {
        let log = tempfile::NamedTempFile::new().unwrap();
        std::fs::write(&log, "compacted\n").unwrap();
        let mut follower = LogFollower::new(log.path().to_owned(), loss_in_row);
        let mut after = |text: &str| {
            std::fs::write(&log, text).unwrap();
            (follower.loss(), follower.take_compaction())
        };
        assert_eq!(after("compacted\nsaid\n"), (None, false));
        assert_eq!(after("compacted\nsaid\nrewound\n"), (Some("rewound"), false));
        assert!(after("compacted\nsaid\nrewound\ncompacted\n").1);
        assert_eq!(after("compacted\nsaid\nrewound\ncompacted\n"), (None, false));
        assert_eq!(after("said\n"), (Some(UNREADABLE), false));
        drop(log);
        assert_eq!(follower.loss(), Some(UNREADABLE));
    }

    #[test]
    fn a_log_that_is_yet_to_come_is_no_loss_while_it_is_awaited() {
        let folder = tempfile::tempdir().unwrap();
        let log = folder.path().join("log");
        let follower = |patience| LogFollower::new(log.clone(), loss_in_row).awaited_for(patience);
        assert_eq!(follower(Duration::ZERO).loss(), Some(UNREADABLE));
        let mut patient = follower(Duration::from_secs(3600));
        assert_eq!(patient.loss(), None);
        std::fs::write(&log, "rewound\n").unwrap();
        assert_eq!(patient.loss(), Some("rewound"));
        std::fs::remove_file(&log).unwrap();
        assert_eq!(patient.loss(), Some(UNREADABLE));
    }
}
