//! Hearing of changes in single folders. All listeners share one watcher, because the system allows few.

use std::path::PathBuf;
use std::sync::Arc;

use notify::{Event, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
use parking_lot::Mutex;

use crate::error::OrWarn;

struct Listener {
    folder: PathBuf,
    on_event: Box<dyn Fn(&Event) + Send + Sync>,
}

type Listeners = Arc<Mutex<Vec<Arc<Listener>>>>;

#[derive(Default)]
pub struct FileWatch {
    /// Started by the first listener.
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
    /// `on_event` runs on the watcher's thread. It must be quick, and must not drop a subscription.
    /// Events may be lost, so a listener also has to look for itself.
    pub fn subscribe(
        self: &Arc<Self>,
        folder: PathBuf,
        on_event: impl Fn(&Event) + Send + Sync + 'static,
    ) -> notify::Result<Subscription> {
        let mut slot = self.watcher.lock();
        let watcher = match &mut *slot {
            Some(watcher) => watcher,
            None => slot.insert(start(self.listeners.clone())?),
        };
        watcher.watch(&folder, RecursiveMode::NonRecursive)?;
        let on_event = Box::new(on_event);
        let listener = Arc::new(Listener { folder, on_event });
        self.listeners.lock().push(listener.clone());
        Ok(Subscription {
            watch: self.clone(),
            listener,
        })
    }
}

fn start(listeners: Listeners) -> notify::Result<RecommendedWatcher> {
    let pass_on = move |event: notify::Result<Event>| {
        let Some(event) = event.or_warn("a watch failed") else {
            return;
        };
        for listener in listeners.lock().iter() {
            if event.paths.iter().any(|path| path.starts_with(&listener.folder)) {
                (listener.on_event)(&event);
            }
        }
    };
    RecommendedWatcher::new(pass_on, notify::Config::default().with_event_kinds(EventKindMask::CORE))
}

impl Drop for Subscription {
    fn drop(&mut self) {
        let folder = &self.listener.folder;
        let mut watcher = self.watch.watcher.lock();
        let mut listeners = self.watch.listeners.lock();
        listeners.retain(|other| !Arc::ptr_eq(other, &self.listener));
        let is_still_wanted = listeners.iter().any(|other| other.folder == *folder);
        drop(listeners);

        if !is_still_wanted && let Some(watcher) = &mut *watcher {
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
    fn a_listener_hears_of_its_folder_after_another_has_left() {
        let dir = tempfile::tempdir().unwrap();
        let folder = wolf_protocol::platform::real_path(dir.path()).unwrap();
        let watch = Arc::<FileWatch>::default();
        let (changed, changes) = std::sync::mpsc::channel();
        let leaving = watch.subscribe(folder.clone(), |_| {}).unwrap();
        let report = move |event: &Event| _ = changed.send(event.paths.clone());
        let _staying = watch.subscribe(folder.clone(), report).unwrap();
        drop(leaving);
        std::fs::write(folder.join("log.json"), "[]").unwrap();
        assert_eq!(
            changes.recv_timeout(Duration::from_secs(60)).unwrap(),
            [folder.join("log.json")]
        );
    }
}
