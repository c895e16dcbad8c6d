//! What one model context (agent, session, subagent) has seen and been told.

use std::collections::HashSet;
use std::mem::take;
use std::path::PathBuf;

use jiff::Timestamp;

use super::holdings::Holdings;
use super::meter::Meter;
use super::note::{Note, Validity, WaitingNotes};
use super::participation::Participation;
use super::reads::Reads;
use super::recent::Recent;
use crate::memory::lessons::Task;
use crate::project::changes::Lookup;

#[derive(Default)]
pub struct Context {
    /// Keys of the things that are said only once.
    pub said: HashSet<String>,
    pub waiting: WaitingNotes,
    pub holdings: Holdings,
    /// By call id: the folder that a command started in. A result's own has already followed its `cd`.
    pub started_in: Recent<PathBuf>,
    pub reads: Reads,
    /// The lessons that its latest prompt came close to.
    pub task: Task,
    /// Tool batches since its start.
    pub steps: u32,
    /// The next text that the model writes is its summary.
    pub is_summarising: bool,
    /// It is a new session whose start was not answered, so it may still take a packet that waits for one.
    pub is_owed_a_packet: bool,
    /// It knows of any start note that its session is owed. Not so after the daemon's restart.
    pub knows_its_start: bool,
    /// In this turn, a command passed after failing several times.
    pub has_mended_a_failure: bool,
    /// The question to git that its restore could not wait for.
    pub late_changes: Option<Lookup>,
    /// How many events had been dropped when it last looked. `None` before its first event.
    pub known_drops: Option<u64>,
    /// When its latest event was sent. It outlasts a compaction.
    pub heard_at: Option<Timestamp>,
    /// When an event last brought a change to its to-do list. It outlasts a compaction.
    pub todos_told_at: Option<Timestamp>,
    /// Paths for which a read was denied. They outlast a compaction.
    pub denied: HashSet<String>,
    /// The files that were read or edited, the latest last. They outlast a compaction.
    pub in_flight: Recent<()>,
    /// It outlasts a compaction.
    pub meter: Meter,
    /// It outlasts a compaction.
    pub experiment: Participation,
}

impl Context {
    /// The model no longer has what it was shown.
    pub fn start_afresh(&mut self) {
        self.forget_results();
        self.waiting.keep_only_those_for_the_session();
        *self = Self {
            waiting: take(&mut self.waiting),
            holdings: take(&mut self.holdings),
            known_drops: self.known_drops,
            heard_at: self.heard_at,
            todos_told_at: self.todos_told_at,
            knows_its_start: self.knows_its_start,
            denied: take(&mut self.denied),
            in_flight: take(&mut self.in_flight),
            meter: take(&mut self.meter),
            experiment: take(&mut self.experiment),
            ..Self::default()
        };
    }

    /// The model may no longer have its earlier results.
    pub fn forget_results(&mut self) {
        self.reads = Reads::default();
        self.holdings.forget();
    }

    /// wolfd is or was switched off. What was due to be said is dropped, and may be said anew when there is cause.
    pub fn fall_silent(&mut self) {
        self.forget_results();
        for note in self.waiting.take_all() {
            if let Validity::Call { once: Some(key) } | Validity::Session { key } = &note.validity {
                self.said.remove(key);
            }
        }
        self.task = Task::default();
        self.late_changes = None;
        self.is_summarising = false;
        self.is_owed_a_packet = false;
        self.has_mended_a_failure = false;
    }

    /// For the notes of a reply that did not reach the agent.
    pub fn take_back(&mut self, notes: Vec<Note>) {
        let mut still_due = Vec::new();
        for note in notes {
            match &note.validity {
                Validity::Call { once: None } => {}
                Validity::Call { once: Some(key) } => {
                    self.said.remove(key);
                }
                Validity::Packet { is_for_new_session } => self.is_owed_a_packet |= is_for_new_session,
                Validity::Context | Validity::UntilRepeated | Validity::Session { .. } => still_due.push(note),
            }
        }
        self.waiting.put_back(still_due);
    }
}
