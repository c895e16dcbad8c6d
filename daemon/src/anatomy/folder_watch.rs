//! The system's watches on one worktree's folders.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::Arc;

use notify::{ErrorKind, EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
use parking_lot::Mutex;
use wolf_protocol::project::WOLF_DIR;

use super::scan;
use crate::error::OrWarn;
use crate::platform;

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
    /// Where the whole tree is watched, the folders whose changes are passed on.
    wanted: Option<Arc<Mutex<HashSet<PathBuf>>>>,
}

impl FolderWatch {
    pub fn new(root: PathBuf, on_change: impl Fn(Change) + Send + Sync + 'static) -> Self {
        Self::with(root, Arc::new(on_change), platform::WATCHES_WHOLE_TREES)
    }

    fn with(root: PathBuf, on_change: OnChange, watches_whole_tree: bool) -> Self {
        Self {
            root,
            on_change,
            state: Mutex::new(State::NotStarted),
            wanted: watches_whole_tree.then(Arc::default),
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
        if let Some(wanted) = &self.wanted {
            let mut wanted = wanted.lock();
            let before = std::mem::replace(&mut *wanted, folders.iter().map(|name| self.root.join(name)).collect());
            return folders
                .into_iter()
                .filter(|name| !before.contains(&self.root.join(name)))
                .collect();
        }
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
        match self.new_watcher() {
            Ok(watcher) => State::Watching(watcher),
            Err(error) => State::Failed(error.to_string()),
        }
    }

    fn new_watcher(&self) -> notify::Result<RecommendedWatcher> {
        let (on_change, wanted) = (self.on_change.clone(), self.wanted.clone());
        let on_event = move |mut event: notify::Result<notify::Event>| {
            if let (Ok(event), Some(wanted)) = (&mut event, &wanted) {
                let wanted = wanted.lock();
                event
                    .paths
                    .retain(|path| path.parent().is_some_and(|folder| wanted.contains(folder)));
            }
            pass_on(event, &*on_change);
        };
        let config = notify::Config::default()
            .with_event_kinds(EventKindMask::CORE)
            .with_follow_symlinks(false);
        let mut watcher = RecommendedWatcher::new(on_event, config)?;
        if self.wanted.is_some() {
            watcher.watch(&self.root, RecursiveMode::Recursive)?;
        }
        Ok(watcher)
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

#[cfg(test)]
mod tests {
    use std::fs;
    use std::time::Duration;

    use wolf_protocol::platform::real_path;

    use super::*;

    #[test]
    fn either_way_of_watching_passes_on_only_the_changes_in_the_given_folders() {
        for watches_whole_tree in [false, true] {
            let dir = tempfile::tempdir().unwrap();
            let root = real_path(dir.path()).unwrap();
            for folder in ["src/deep", "node_modules/left-pad"] {
                fs::create_dir_all(root.join(folder)).unwrap();
            }
            let (sender, changes) = std::sync::mpsc::channel();
            let report = move |change: Change| {
                if let Change::At(path) = change
                    && path.is_file()
                {
                    _ = sender.send(path.to_owned());
                }
            };
            let watch = FolderWatch::with(root.clone(), Arc::new(report), watches_whole_tree);
            let folders = |names: &[&str]| Vec::from_iter(names.iter().map(|name| (*name).to_owned()));
            assert_eq!(watch.watch_only(folders(&["", "src"])), ["", "src"]);
            assert_eq!(watch.watch_only(folders(&["", "src", "src/deep"])), ["src/deep"]);
            for file in ["node_modules/left-pad/index.js", "src/deep/a.rs"] {
                fs::write(root.join(file), "text").unwrap();
            }
            assert_eq!(
                changes.recv_timeout(Duration::from_secs(60)).unwrap(),
                root.join("src/deep/a.rs")
            );
        }
    }
}
