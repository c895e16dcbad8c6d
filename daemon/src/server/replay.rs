//! Taking in the events that clients spilled while the daemon was away or slow.

use std::fs;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use notify::{EventKindMask, RecursiveMode, Watcher};
use wolf_protocol::{launch, spill};

use super::Daemon;
use crate::app::Arrival;

/// How often to look without being told, where the watch fails or misses something.
const POLL: Duration = Duration::from_secs(5);
const ABANDONED_DRAFT: Duration = Duration::from_secs(60);

pub fn watch(daemon: Arc<Daemon>) {
    std::thread::spawn(move || {
        let (sender, changes) = mpsc::sync_channel(1);
        let notifier = sender.clone();
        let config = notify::Config::default().with_event_kinds(EventKindMask::CREATE | EventKindMask::MODIFY_NAME);
        let _watcher =
            notify::RecommendedWatcher::new(move |_| _ = notifier.try_send(()), config).and_then(|mut watcher| {
                watcher
                    .watch(&daemon.home.spill_dir(), RecursiveMode::NonRecursive)
                    .map(|()| watcher)
            });
        remove_abandoned_drafts(&daemon);
        daemon.replay();
        launch::forget_attempts(&daemon.home);
        loop {
            let _ = changes.recv_timeout(POLL);
            daemon.replay();
        }
    });
}

fn remove_abandoned_drafts(daemon: &Daemon) {
    for entry in fs::read_dir(daemon.home.spill_dir()).into_iter().flatten().flatten() {
        let age = entry
            .metadata()
            .and_then(|metadata| metadata.modified())
            .ok()
            .and_then(|time| time.elapsed().ok());
        if entry.path().extension().is_some_and(|extension| extension == "tmp") && age > Some(ABANDONED_DRAFT) {
            let _ = fs::remove_file(entry.path());
        }
    }
}

impl Daemon {
    /// A record is removed only after its event is committed, and handling one twice changes nothing.
    pub(super) fn replay(&self) {
        let _one_at_a_time = self.replaying.lock();
        let records = spill::pending(&self.home);
        for record in &records {
            match spill::read(&record.path) {
                Ok(envelope) => drop(self.event(&envelope, Arrival::Replay)),
                Err(error) => {
                    tracing::warn!(%error, "dropped an unreadable spill record");
                    let _ = fs::remove_file(&record.path).and_then(|()| spill::count_drop(&self.home));
                }
            }
        }
        if records.is_empty() {
            return;
        }
        match self.engine.store.writer.commit() {
            Ok(()) => records.iter().for_each(|record| _ = fs::remove_file(&record.path)),
            // They were not stored, so the next attempt must not take them for duplicates.
            Err(_) => self.recent.lock().clear(),
        }
    }
}
