//! Making way for a newer release: one that replaced this program, or whose client called.

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::sync::atomic::{AtomicI64, Ordering};
use std::time::{Duration, Instant};

use indexmap::IndexSet;
use jiff::Timestamp;
use parking_lot::{Condvar, Mutex};
use same_file::Handle;
use wolf_protocol::envelope::{now_micros, var};
use wolf_protocol::{Envelope, Release, Verb, launch};

use super::{Daemon, Exit};
use crate::app::reports::projects;
use crate::install::upgrade::{self, PROGRAMS, Stage, Update, candidate};
use crate::project::Project;
use crate::project::settings::UpdateMode;
use crate::project::watched::Stamp;
use crate::receipts::{Operation, Receipt};

const TICK: Duration = Duration::from_secs(5);
const QUIET_MICROS: i64 = 1_000_000;
/// A handover loses nothing, so agents that never pause do not put it off for good.
const LONGEST_WAIT: Duration = Duration::from_secs(10);
const MOST_FOLDERS: usize = 16;

#[derive(Default)]
pub struct Lookout {
    /// Where the clients of this release or a later one are.
    folders: Mutex<IndexSet<String>>,
    woken: Condvar,
    last_event: AtomicI64,
}

impl Lookout {
    pub fn see(&self, envelope: &Envelope) {
        // Trying out a wolfctl from somewhere else is not installing it.
        if envelope.verb == Verb::CONTROL {
            return;
        }
        self.last_event.store(now_micros(), Ordering::Relaxed);
        let (mut folders, dir) = (self.folders.lock(), envelope.var(var::BIN_DIR));
        if let Some(dir) = dir.filter(|dir| envelope.version >= Release::current() && !folders.contains(*dir)) {
            folders.insert(dir.to_owned());
            if folders.len() > MOST_FOLDERS {
                folders.shift_remove_index(0);
            }
            self.woken.notify_one();
        }
    }
}

/// A folder is judged again only when it or the circumstances change, and only a release that is no older
/// takes over, so there is no loop.
pub fn watch(daemon: Arc<Daemon>) {
    let own_dir = launch::bin_dir().unwrap_or_default();
    let own_file = launch::binary(&own_dir, "wolfd");
    let running = Handle::from_path(&own_file)
        .ok()
        .filter(|_| !crate::platform::is_replaced());
    std::thread::spawn(move || {
        let mut judged = HashMap::new();
        loop {
            let callers: Vec<PathBuf> = daemon.lookout.folders.lock().iter().map(PathBuf::from).collect();
            let (mode, is_gone) = (
                daemon.engine.settings.get().updates.mode,
                Handle::from_path(&own_file).ok() != running,
            );
            for dir in callers.into_iter().chain([own_dir.clone()]) {
                let stamps = PROGRAMS.map(|program| Stamp::of(&launch::binary(&dir, program)));
                let is_candidate = mode != UpdateMode::Off && stamps[0].is_some() && (is_gone || dir != own_dir);
                let case = (stamps, mode, is_gone);
                if is_candidate && judged.insert(dir.clone(), case) != Some(case) && judge(&daemon, &dir, mode, is_gone)
                {
                    return hand_over(&daemon, dir);
                }
            }
            daemon.lookout.woken.wait_for(&mut daemon.lookout.folders.lock(), TICK);
        }
    });
}

/// Whether to hand over. The same release is a successor only once this program's file is gone.
fn judge(daemon: &Daemon, dir: &Path, mode: UpdateMode, is_gone: bool) -> bool {
    let fail = |release, error: anyhow::Error| {
        Update::record(
            &daemon.home,
            release,
            Stage::Failed,
            format!("{error:#} (in {})", dir.display()),
        );
    };
    let Ok(release) = candidate::release(dir, "wolfd", &daemon.home).map_err(|error| fail(None, error)) else {
        return false;
    };
    let is_newer = release > Release::current();
    let is_successor = is_newer || is_gone && release == Release::current();
    if !is_successor
        || candidate::verify(dir, &daemon.home)
            .map_err(|error| fail(Some(release), error))
            .is_err()
    {
        return false;
    }
    let is_automatic = upgrade::is_automatic(mode, release);
    if is_newer {
        let (stage, operation) = match is_automatic {
            true => (Stage::Ready, Operation::RuntimeReady),
            false => (Stage::Available, Operation::RuntimeAvailable),
        };
        let advice = format!(
            "`{} daemon restart` switches to it.",
            launch::binary(dir, "wolfctl").display()
        );
        Update::record(&daemon.home, Some(release), stage, advice);
        announce(daemon, operation, release);
    }
    is_automatic
}

fn announce(daemon: &Daemon, operation: Operation, release: Release) {
    let receipt = Receipt::new(operation, &[&release.to_string()], Timestamp::now());
    let receipt = Receipt {
        release: Some((release.0, release.1, release.2)),
        ..receipt
    };
    let _ = daemon.engine.store.writer.commit();
    for project in projects::enrolled(&daemon.home)
        .into_iter()
        .flatten()
        .flat_map(|known| Project::open(&known.root))
    {
        daemon.engine.record_receipt(&project, receipt);
    }
}

fn hand_over(daemon: &Daemon, dir: PathBuf) {
    let since = Instant::now();
    let is_busy = || now_micros() - daemon.lookout.last_event.load(Ordering::Relaxed) < QUIET_MICROS;
    while is_busy() && since.elapsed() < LONGEST_WAIT {
        std::thread::sleep(Duration::from_millis(50));
    }
    tracing::info!(to = %dir.display(), "handing over");
    // Keeps an older client from starting its own daemon in the gap.
    let _ = launch::claim_attempt(&daemon.home);
    daemon.request_exit(Exit::HandOver(dir));
}
