//! From one envelope to its answer. A failure here costs that envelope alone.

use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;

use crate::harness::Decoded;
use wolf_protocol::envelope::{now_micros, var};
use wolf_protocol::{Envelope, Verb};

use super::Daemon;

use crate::app::{Arrival, Promise};
use crate::records::health::{self, Beat};
use crate::{harness, text};

const MOST_RECENT: usize = 16_384;

#[derive(Default)]
pub struct Answer {
    pub bytes: Vec<u8>,
    pub promise: Option<Promise>,
}

#[derive(Default)]
pub struct Progress {
    is_done: bool,
    is_late: bool,
}

/// Turns a panic into its message.
pub fn shielded<T>(work: impl FnOnce() -> T) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(work)).map_err(|panic| {
        let message = panic
            .downcast_ref::<String>()
            .map(String::as_str)
            .or_else(|| panic.downcast_ref::<&str>().copied());
        format!("panicked: {}", text::clip(message.unwrap_or_default(), 80))
    })
}

impl Daemon {
    pub(super) fn event(&self, envelope: &Envelope, arrival: Arrival) -> Answer {
        let is_late = envelope.var(var::LATE).is_some();
        let is_new = self.is_new(envelope, arrival);
        let answer = is_new
            .then(|| shielded(|| self.handle(envelope, arrival)).ok()?)
            .flatten();
        // A miss is counted against the event's record, so it waits for whichever thread is making that.
        let mut recent = self.recent.lock();
        let mut long_done = Progress { is_done: true, is_late };
        let progress = recent.get_mut(&envelope.id).unwrap_or(&mut long_done);
        *progress = Progress {
            is_done: progress.is_done || is_new,
            is_late: progress.is_late || is_late,
        };
        if progress.is_done && progress.is_late {
            health::record_miss(&self.engine.store, envelope.id);
        }
        answer.unwrap_or_default()
    }

    fn is_new(&self, envelope: &Envelope, arrival: Arrival) -> bool {
        if arrival == Arrival::Replay && health::is_recorded(&self.engine.store.read(), envelope.id).unwrap_or(false) {
            return false;
        }
        let mut recent = self.recent.lock();
        if recent.len() == MOST_RECENT {
            recent.drain(..MOST_RECENT / 2);
        }
        !recent.contains_key(&envelope.id) && recent.insert(envelope.id, Progress::default()).is_none()
    }

    fn handle(&self, envelope: &Envelope, arrival: Arrival) -> Option<Answer> {
        let worktree = self.engine.worktree(Path::new(&envelope.cwd))?;
        let project = &worktree.project;
        let reject =
            |reason: String| health::record_rejection(&self.engine.store, project.id.clone(), envelope.id, reason);
        if envelope.verb == Verb::REJECT {
            reject(text::clip(&String::from_utf8_lossy(&envelope.payload), 40).into_owned());
            return None;
        }
        self.learn_log_folders(envelope);
        let hook = match harness::decode(envelope, project) {
            Decoded::Hook(hook) => hook,
            Decoded::NotOurs => return None,
            Decoded::NotJson => {
                reject("not JSON".to_owned());
                return None;
            }
        };
        let outcome = shielded(|| {
            let (reply, promise) = self.engine.handle(&worktree, &hook.event, arrival)?;
            let Some(bytes) = hook.encode(reply) else {
                promise.release();
                return None;
            };
            Some(Answer {
                bytes,
                promise: Some(promise),
            })
        });
        let event = hook.event;
        let beat = Beat {
            id: envelope.id,
            project: project.id.clone(),
            agent: event.agent.name,
            session: event.session,
            subagent: event.subagent,
            name: event.name,
            at: envelope.sent_at,
            latency: (arrival != Arrival::Replay).then(|| (now_micros() - envelope.sent_at).max(0)),
            error: outcome.as_ref().err().cloned(),
        };
        health::record(&self.engine.store, beat);
        outcome.ok()?
    }

    pub(super) fn learn_log_folders(&self, envelope: &Envelope) {
        let mut known = self.log_variables.lock();
        // A process id would make every session's variables new.
        let variables = envelope
            .vars
            .iter()
            .filter(|(name, _)| !name.ends_with("_PID"))
            .cloned()
            .collect();
        if known.len() < MOST_RECENT && known.insert(variables) {
            harness::logs::remember(&self.engine.store, |name| envelope.var(name).map(str::to_owned));
        }
    }

    pub(super) fn acknowledge(&self, promise: Promise) {
        let _ = shielded(|| promise.keep(&self.engine));
    }

    pub(super) fn control(&self, envelope: &Envelope) -> Answer {
        let outcome = shielded(|| self.serve_request(envelope).map_err(|error| format!("{error:#}"))).flatten();
        Answer {
            bytes: serde_json::to_vec(&outcome).unwrap_or_default(),
            promise: None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_panic_becomes_an_error_for_that_work_alone() {
        assert_eq!(
            shielded(|| -> u8 { panic!("at {}", 7) }),
            Err("panicked: at 7".to_owned())
        );
        assert_eq!(shielded(|| 1), Ok(1));
    }
}
