//! Taking in the events that clients spilled while the daemon was away or slow.
//!
//! A record is removed only once the database shows its event, and handling one twice changes nothing.

use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use wolf_protocol::project::canonical_root;
use wolf_protocol::{EventId, spill};

use super::application::App;
use super::mailbox::{Mailbox, Message, Sender};
use super::seen_events::Trace;
use super::services::Services;
use crate::error::OrWarn;
use crate::records::health;

const RECORDS_PER_COMMIT: usize = 256;
const PATIENCE_PER_COMMIT: Duration = Duration::from_secs(3);

/// A record that an actor has been given.
struct Posted {
    path: PathBuf,
    id: EventId,
    mailbox: Arc<Mailbox>,
    trace: mpsc::Receiver<Trace>,
}

/// Says whether it got through the spill. The records of a stuck worktree wait for the next call.
pub fn replay(app: &App) -> bool {
    let _one_at_a_time = app.replaying.lock();
    let mut is_done = true;
    for records in spill::pending(&app.services.home).chunks(RECORDS_PER_COMMIT) {
        let mut posted = Vec::new();
        for record in records {
            match post(app, &record.path) {
                Posting::Posted(record) => posted.push(record),
                Posting::Skipped => {}
                Posting::PutOff => is_done = false,
            }
        }
        let deadline = Instant::now() + PATIENCE_PER_COMMIT;
        let mut handled = Vec::new();
        for record in posted {
            match record.mailbox.wait_unless_stuck(&record.trace, deadline) {
                Some(trace) => handled.push((record, trace)),
                None => is_done = false,
            }
        }
        if handled.is_empty() {
            continue;
        }
        // One failed write fails the commit for all, so each record is looked up by itself.
        let is_committed = app.services.store.writer.commit().is_ok();
        for (record, trace) in handled {
            remove_if_stored(&app.services, &record, trace, is_committed);
        }
    }
    is_done
}

enum Posting {
    Posted(Posted),
    /// There is nothing in it for an actor.
    Skipped,
    PutOff,
}

fn post(app: &App, path: &Path) -> Posting {
    let envelope = match spill::read(path) {
        Ok(envelope) => Arc::new(envelope),
        Err(error) => return after_failed_read(&app.services, path, &error),
    };
    let Some(root) = canonical_root(Path::new(&envelope.cwd)) else {
        remove(path);
        return Posting::Skipped;
    };
    let Some(mailbox) = app.mailbox(&root) else {
        return Posting::PutOff;
    };
    if mailbox.is_stuck() {
        return Posting::PutOff;
    }
    let id = envelope.id;
    let (sender, trace) = mpsc::channel();
    let sender = Sender::Spill(sender);
    mailbox.post(Message::Event { envelope, sender });
    Posting::Posted(Posted {
        path: path.to_owned(),
        id,
        mailbox,
        trace,
    })
}

fn after_failed_read(services: &Services, path: &Path, error: &std::io::Error) -> Posting {
    use std::io::ErrorKind::{InvalidData, UnexpectedEof};
    if !matches!(error.kind(), InvalidData | UnexpectedEof) {
        tracing::warn!(%error, "a spill record cannot be read just now");
        return Posting::Skipped;
    }
    tracing::warn!(%error, "dropped a damaged spill record");
    if remove(path) {
        spill::count_drop(&services.home).or_warn("cannot count a dropped event");
    }
    Posting::Skipped
}

fn remove_if_stored(services: &Services, record: &Posted, trace: Trace, is_committed: bool) {
    let is_stored = match trace {
        Trace::None => is_committed,
        Trace::Recorded => health::is_recorded(&services.store.read(), record.id)
            .or_warn("cannot tell whether a replayed event is stored")
            .unwrap_or(false),
    };
    if is_stored {
        remove(&record.path);
    } else if services.store.writer.holds_nothing() {
        // Its write is not merely waiting, so the next attempt must not take the record for a duplicate.
        services.seen_events.forget(record.id);
    }
}

fn remove(path: &Path) -> bool {
    fs::remove_file(path).or_warn("cannot remove a spill record").is_some()
}
