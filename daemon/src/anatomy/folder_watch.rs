//! The system's watches on one worktree's folders.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use notify::{ErrorKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
use parking_lot::Mutex;
use wolf_protocol::project::WOLF_DIR;

use super::scan;
use crate::error::OrWarn;

/// A change to one of these can take its whole folder into the index or out of it.
const DECIDING_NAMES: [&str; 5] = [".gitignore", ".ignore", "pyvenv.cfg", "CACHEDIR.TAG", ".git"];

pub enum Change<'a> {
    At(&'a Path),
    /// It is never indexed, and only named as left out.
    Temporary(&'a Path),
    /// Events were lost.
    Anywhere,
}

type OnChange = Arc<dyn Fn(Change) + Send + Sync>;

enum State {
    NotStarted,
    Watching(RecommendedWatcher),
    Failed(String),
    Closed,
}

pub struct FolderWatch {
    root: PathBuf,
    on_change: OnChange,
    state: Mutex<State>,
}

impl FolderWatch {
    pub fn new(root: PathBuf, on_change: impl Fn(Change) + Send + Sync + 'static) -> Self {
        Self {
            root,
            on_change: Arc::new(on_change),
            state: Mutex::new(State::NotStarted),
        }
    }

    /// Watches these folders and no others. Returns those that are new.
    pub fn watch_only(&self, folders: Vec<String>) -> Vec<String> {
        let mut state = self.state.lock();
        if let State::NotStarted = *state {
            *state = self.start();
        }
        let State::Watching(watcher) = &mut *state else {
            return Vec::new();
        };
        let watched = watcher
            .watched_paths()
            .or_warn("cannot list the watches")
            .unwrap_or_default();
        let mut stale: HashSet<PathBuf> = watched.into_iter().map(|watched| watched.path).collect();
        let mut new = Vec::new();
        for folder in folders {
            let path = self.root.join(&folder);
            if stale.remove(&path) {
                continue;
            }
            match watcher.watch(&path, RecursiveMode::NonRecursive) {
                Ok(()) => new.push(folder),
                Err(error) if matches!(error.kind, ErrorKind::MaxFilesWatch) => {
                    // Giving ours back lets other projects, and other programs, keep watching.
                    *state = State::Failed("the system's limit is used up".to_owned());
                    return Vec::new();
                }
                Err(error) if path.exists() => tracing::warn!(%error, "cannot watch a folder"),
                Err(_) => {}
            }
        }
        for path in stale {
            // It fails for a folder that is gone, whose watch went with it.
            let _ = watcher.unwatch(&path);
        }
        new
    }

    /// The watcher's thread reads the kernel's events and our requests in one loop. So by its second
    /// answer, whatever that is, it has passed on every event from before the first.
    pub fn catch_up(&self) {
        if let State::Watching(watcher) = &mut *self.state.lock() {
            for _ in 0..2 {
                let _ = watcher.configure(notify::Config::default());
            }
        }
    }

    pub fn problem(&self) -> Option<String> {
        match &*self.state.lock() {
            State::Failed(cause) => Some(cause.clone()),
            _ => None,
        }
    }

    pub fn close(&self) {
        *self.state.lock() = State::Closed;
    }

    fn start(&self) -> State {
        let on_change = self.on_change.clone();
        let config = notify::Config::default()
            .with_event_kinds(EventKindMask::CORE)
            .with_follow_symlinks(false);
        match RecommendedWatcher::new(move |event| pass_on(event, &*on_change), config) {
            Ok(watcher) => State::Watching(watcher),
            Err(error) => State::Failed(error.to_string()),
        }
    }
}

fn pass_on(event: notify::Result<notify::Event>, on_change: &dyn Fn(Change)) {
    let event = match event.or_warn("a watch failed") {
        Some(event) if !event.need_rescan() => event,
        _ => return on_change(Change::Anywhere),
    };
    for path in &event.paths {
        let name = path.file_name().and_then(|name| name.to_str()).unwrap_or_default();
        if DECIDING_NAMES.contains(&name) {
            on_change(Change::At(path.parent().unwrap_or(path)));
        } else if scan::is_temporary(name) {
            on_change(Change::Temporary(path));
        } else if name != WOLF_DIR {
            on_change(Change::At(path));
        }
    }
}
