//! Noticing new records in the spill.

use std::fs;
use std::sync::{Arc, mpsc};
use std::time::Duration;

use notify::event::{EventKind, ModifyKind};
use wolf_protocol::platform::real_path;
use wolf_protocol::{Home, launch};

use crate::app::App;
use crate::app::file_watch::Subscription;
use crate::app::replay::replay;
use crate::error::OrWarn;

/// How often to look without being told, where the watch fails or misses something.
const POLL: Duration = Duration::from_secs(5);
/// How soon to try again with records whose worktree was busy.
const RETRY: Duration = Duration::from_millis(100);
const ABANDONED_DRAFT: Duration = Duration::from_secs(60);

pub fn start(app: Arc<App>) {
    std::thread::spawn(move || {
        let home = &app.services.home;
        let (sender, changes) = mpsc::sync_channel(1);
        let _watch = watch(&app, sender.clone()).or_warn("the spill cannot be watched, so it is polled");
        remove_abandoned_drafts(home);
        let mut is_done = replay(&app);
        launch::forget_attempts(home);
        loop {
            // A timeout is as good a reason to look as a change.
            let _ = changes.recv_timeout(if is_done { POLL } else { RETRY });
            is_done = replay(&app);
        }
    });
}

fn watch(app: &App, changed: mpsc::SyncSender<()>) -> notify::Result<Subscription> {
    // Some systems report a path with its links resolved.
    let folder = real_path(app.services.home.spill_dir())?;
    app.services.file_watch.subscribe(folder, move |event| {
        if matches!(
            event.kind,
            EventKind::Create(_) | EventKind::Modify(ModifyKind::Name(_))
        ) {
            // If the channel is full, a look is due anyway.
            let _ = changed.try_send(());
        }
    })
}

/// A client that was killed while it wrote a record leaves one.
fn remove_abandoned_drafts(home: &Home) {
    let Some(entries) = fs::read_dir(home.spill_dir()).or_warn("cannot list the spill") else {
        return;
    };
    for path in entries.flatten().map(|entry| entry.path()) {
        if path.extension() != Some("tmp".as_ref()) {
            continue;
        }
        let written = path.metadata().and_then(|draft| draft.modified());
        if written.is_ok_and(|time| time.elapsed().unwrap_or_default() > ABANDONED_DRAFT) {
            fs::remove_file(&path).or_warn("cannot remove an abandoned spill record");
        }
    }
}
