//! Making way for a newer release, when one of its clients calls.

use std::path::PathBuf;
use std::process::Command;
use std::sync::Arc;

use wolf_protocol::envelope::var;
use wolf_protocol::{Envelope, Release, launch};

use super::{Daemon, Exit};

/// Each newer release is looked at once, and only a newer daemon takes over, so there is no loop.
pub fn consider(daemon: &Arc<Daemon>, envelope: &Envelope) {
    let mut newest_seen = daemon.newest_seen.lock();
    let Some(dir) = envelope.var(var::BIN_DIR).filter(|_| envelope.version > *newest_seen).map(PathBuf::from) else {
        return;
    };
    *newest_seen = envelope.version;
    let daemon = daemon.clone();
    std::thread::spawn(move || {
        let output = Command::new(launch::binary(&dir, "wolfd")).arg("--version").output().ok();
        let release =
            output.and_then(|output| str::from_utf8(&output.stdout).ok()?.strip_prefix("wolfd ")?.parse().ok());
        if release > Some(Release::current()) {
            tracing::info!(from = %dir.display(), "handing over to a newer release");
            // Keeps an older client from starting its own daemon in the gap.
            let _ = launch::claim_attempt(&daemon.home);
            daemon.request_exit(Exit::HandOver(dir));
        }
    });
}
