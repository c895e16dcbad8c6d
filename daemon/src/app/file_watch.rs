//! Hearing of changes to single files. All worktrees share one watcher, because the system allows few.

use std::path::{Path, PathBuf};
use std::sync::Arc;

use anyhow::{Context, Result};
use notify::{EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
use parking_lot::Mutex;

struct Listener {
    file: PathBuf,
    on_change: Box<dyn Fn() + Send + Sync>,
}

type Listeners = Arc<Mutex<Vec<Arc<Listener>>>>;

#[derive(Default)]
pub struct FileWatch {
    /// It exists only while someone listens.
    watcher: Mutex<Option<RecommendedWatcher>>,
    /// The watcher's thread takes this lock, so it is never held during a call to the watcher.
    listeners: Listeners,
}

/// The listening ends when this is dropped.
pub struct Subscription {
    watch: Arc<FileWatch>,
    listener: Arc<Listener>,
}

impl FileWatch {
    /// `on_change` runs on the watcher's thread. It must be quick, and must not drop a subscription.
    pub fn subscribe(
        self: &Arc<Self>,
        file: PathBuf,
        on_change: impl Fn() + Send + Sync + 'static,
    ) -> Result<Subscription> {
        let mut slot = self.watcher.lock();
        let watcher = match &mut *slot {
            Some(watcher) => watcher,
            None => slot.insert(start(self.listeners.clone())?),
        };
        // A watch on the file itself would end when another is renamed over it.
        watcher.watch(
            file.parent().context("the file has no folder")?,
            RecursiveMode::NonRecursive,
        )?;
        let on_change = Box::new(on_change);
        let listener = Arc::new(Listener { file, on_change });
        self.listeners.lock().push(listener.clone());
        Ok(Subscription {
            watch: self.clone(),
            listener,
        })
    }
}

fn start(listeners: Listeners) -> notify::Result<RecommendedWatcher> {
    let pass_on = move |event: notify::Result<notify::Event>| {
        // Whoever needs the file looks at it then, so a lost event only costs time.
        let Ok(event) = event else { return };
        for listener in listeners.lock().iter() {
            if event.paths.contains(&listener.file) {
                (listener.on_change)();
            }
        }
    };
    RecommendedWatcher::new(pass_on, notify::Config::default().with_event_kinds(EventKindMask::CORE))
}

impl Drop for Subscription {
    fn drop(&mut self) {
        let folder: Option<&Path> = self.listener.file.parent();
        let mut slot = self.watch.watcher.lock();
        let mut listeners = self.watch.listeners.lock();
        listeners.retain(|other| !Arc::ptr_eq(other, &self.listener));
        let is_last = listeners.is_empty();
        let is_folder_wanted = listeners.iter().any(|other| other.file.parent() == folder);
        drop(listeners);

        if is_last {
            *slot = None;
        } else if !is_folder_wanted && let (Some(watcher), Some(folder)) = (&mut *slot, folder) {
            // It fails for a folder that is gone, whose watch went with it.
            let _ = watcher.unwatch(folder);
        }
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;

    #[test]
    fn a_listener_hears_of_its_file_after_another_has_left() {
        let dir = tempfile::tempdir().unwrap();
        let file = dir.path().canonicalize().unwrap().join("log.json");
        let watch = Arc::<FileWatch>::default();
        let (changed, changes) = std::sync::mpsc::channel();
        let leaving = watch.subscribe(file.clone(), || {}).unwrap();
        let staying = watch.subscribe(file.clone(), move || _ = changed.send(())).unwrap();
        drop(leaving);
        std::fs::write(file, "[]").unwrap();
        changes.recv_timeout(Duration::from_secs(60)).unwrap();
        drop(staying);
        assert!(watch.watcher.lock().is_none());
    }
}
