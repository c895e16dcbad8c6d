//! Taking in the events that clients spilled while the daemon was away or slow.
//!
//! A record is removed only once the database shows its event, and handling one twice changes nothing.

use std::collections::HashSet;
use std::fs;
use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use wolf_protocol::envelope::var;
use wolf_protocol::{EventId, spill};

use super::application::App;
use super::mailbox::{Mailbox, Message, Origin};
use super::routing;
use super::seen_events::Stored;
use super::services::Services;
use crate::error::OrWarn;
use crate::records::health;

const RECORDS_PER_COMMIT: usize = 256;
/// An actor with a record in a batch cannot be let go.
const ACTORS_PER_COMMIT: usize = 12;
const PATIENCE_PER_COMMIT: Duration = Duration::from_secs(3);

/// A record that an actor has been given.
struct Posted {
    path: PathBuf,
    id: EventId,
    mailbox: Arc<Mailbox>,
    stored: mpsc::Receiver<Stored>,
}

/// Says whether it got through the spill. The records of a stuck worktree wait for the next call.
pub fn replay(app: &App) -> bool {
    let _one_at_a_time = app.replaying.lock();
    // More writes would push out those that wait for the database, and the spill keeps its records meanwhile.
    if !app.services.store.writer.holds_nothing() {
        return true;
    }
    let mut is_done = true;
    let mut batch = Vec::new();
    for record in spill::pending(&app.services.home) {
        match post(app, &record.path) {
            Posting::Posted(record) => batch.push(record),
            Posting::Skipped => {}
            Posting::PutOff => is_done = false,
        }
        if is_full(&batch) {
            is_done &= conclude(&app.services, std::mem::take(&mut batch));
        }
    }
    is_done & conclude(&app.services, batch)
}

fn is_full(batch: &[Posted]) -> bool {
    let actors: HashSet<_> = batch.iter().map(|record| Arc::as_ptr(&record.mailbox)).collect();
    batch.len() == RECORDS_PER_COMMIT || actors.len() == ACTORS_PER_COMMIT
}

/// Waits for the actors, commits, and removes what is stored. Says whether every record was handled.
fn conclude(services: &Services, batch: Vec<Posted>) -> bool {
    let posted = batch.len();
    let deadline = Instant::now() + PATIENCE_PER_COMMIT;
    let mut handled = Vec::new();
    for record in batch {
        if let Some(stored) = record.mailbox.wait_unless_stuck(&record.stored, deadline) {
            handled.push((record, stored));
        }
    }
    if !handled.is_empty() {
        // One failed write fails the commit for all, so each record is looked up by itself.
        let is_committed = services.store.writer.commit().is_ok();
        for (record, stored) in &handled {
            remove_if_stored(services, record, *stored, is_committed);
        }
    }
    handled.len() == posted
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
    // Where the client names the root, only its actor touches the project's folder.
    let stated_root = envelope.var(var::ROOT).map(PathBuf::from);
    let Some(root) = stated_root.or_else(|| routing::root_of(&envelope)) else {
        tracing::warn!(folder = %envelope.cwd, "dropped a spilled event of a project that is gone");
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
    let (sender, stored) = mpsc::channel();
    let origin = Origin::Spill(sender);
    mailbox.post(Message::Event { envelope, origin });
    Posting::Posted(Posted {
        path: path.to_owned(),
        id,
        mailbox,
        stored,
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

fn remove_if_stored(services: &Services, record: &Posted, stored: Stored, is_committed: bool) {
    let is_stored = match stored {
        Stored::Nothing => is_committed,
        Stored::Row => health::is_recorded(&services.store.read(), record.id)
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
