//! Keeping one worktree's index fresh while the daemon runs.

use std::collections::HashSet;
use std::path::{Path, PathBuf};
use std::sync::{Arc, Weak};
use std::time::{Duration, Instant};

use anyhow::Result;
use notify::{EventKindMask, RecommendedWatcher, RecursiveMode, Watcher};
use parking_lot::{Condvar, Mutex};
use wolf_protocol::Home;

use super::index::{self, Index};
use super::{export, scan};
use crate::project::Project;
use crate::project::watched::Stamp;

/// A rescan waits for this much quiet, but no longer than [`LONGEST_DELAY`]. A query waits for neither.
const QUIET: Duration = Duration::from_millis(750);
const LONGEST_DELAY: Duration = Duration::from_secs(30);
const MOST_NAMED_CHANGES: usize = 2000;

pub struct LiveIndex {
    home: Home,
    project: Arc<Project>,
    work: Mutex<Work>,
    changed: Condvar,
    watcher: Mutex<Option<RecommendedWatcher>>,
    reader: Mutex<Option<Index>>,
}

#[derive(Default)]
struct Work {
    pending: Option<Pending>,
    /// Counts of scans, by which a waiter knows that its own has run.
    started: u64,
    finished: u64,
    has_thread: bool,
    edited: HashSet<String>,
    surroundings: Vec<Option<Stamp>>,
    watch_problem: Option<String>,
    scan_problem: Option<String>,
    kept: Option<String>,
}

struct Pending {
    /// `None` is the whole tree.
    paths: Option<HashSet<String>>,
    export_for: Vec<String>,
    since: Instant,
    due: Instant,
}

impl LiveIndex {
    pub fn new(home: &Home, project: Arc<Project>) -> Arc<Self> {
        Arc::new_cyclic(|live: &Weak<Self>| {
            let live = live.clone();
            let on_event = move |event| live.upgrade().into_iter().for_each(|live| live.on_watch_event(&event));
            let config = notify::Config::default()
                .with_event_kinds(EventKindMask::CORE)
                .with_follow_symlinks(false);
            let watcher = RecommendedWatcher::new(on_event, config);
            let work = Work {
                watch_problem: watcher.as_ref().err().map(ToString::to_string),
                ..Work::default()
            };
            let (changed, reader) = Default::default();
            Self {
                home: home.clone(),
                project,
                work: work.into(),
                changed,
                watcher: watcher.ok().into(),
                reader,
            }
        })
    }

    /// The first call sweeps, because nothing watched the tree until now.
    pub fn wake(self: &Arc<Self>) {
        if self.work.lock().surroundings.is_empty() {
            self.check_surroundings();
        }
    }

    fn on_watch_event(self: &Arc<Self>, event: &notify::Result<notify::Event>) {
        let Some(event) = event.as_ref().ok().filter(|event| !event.need_rescan()) else {
            return self.schedule(None, QUIET, false);
        };
        for path in &event.paths {
            match path.file_name().and_then(|name| name.to_str()) {
                Some(".gitignore" | ".ignore" | "pyvenv.cfg" | "CACHEDIR.TAG" | ".git") => {
                    path.parent().into_iter().for_each(|folder| self.mark(folder))
                }
                Some(name) if scan::is_never_indexed(name) => {}
                _ => self.mark(path),
            }
        }
    }

    /// Notes that a file or folder has changed.
    pub fn mark(self: &Arc<Self>, path: &Path) {
        if let Some(relative) = path.strip_prefix(&self.project.root).ok().and_then(Path::to_str) {
            self.schedule(Some(relative.replace(std::path::MAIN_SEPARATOR, "/")), QUIET, false);
        }
    }

    /// Notes an agent's own edit, which the end of its turn will export.
    pub fn mark_edit(self: &Arc<Self>, relative: String) {
        self.work.lock().edited.insert(relative.clone());
        self.schedule(Some(relative), QUIET, false);
    }

    pub fn end_turn(self: &Arc<Self>) {
        let edited = std::mem::take(&mut self.work.lock().edited);
        edited
            .into_iter()
            .for_each(|path| self.schedule(Some(path), Duration::ZERO, true));
    }

    fn schedule(self: &Arc<Self>, path: Option<String>, delay: Duration, export: bool) {
        let (mut work, now) = (self.work.lock(), Instant::now());
        let pending = work.pending.get_or_insert(Pending {
            paths: Some(HashSet::new()),
            export_for: Vec::new(),
            since: now,
            due: now + delay,
        });
        pending.export_for.extend(path.clone().filter(|_| export));
        match (&mut pending.paths, path) {
            (Some(paths), Some(path)) if paths.len() < MOST_NAMED_CHANGES => drop(paths.insert(path)),
            (paths, _) => *paths = None,
        }

        if pending.due > now {
            pending.due = (now + delay).min(pending.since + LONGEST_DELAY);
        }
        if !work.has_thread {
            let live = self.clone();
            work.has_thread = std::thread::Builder::new()
                .spawn(move || live.work_while_needed())
                .is_ok();
        } else if delay.is_zero() {
            self.changed.notify_all();
        }
    }

    /// Sweeps if something that is not watched has moved: HEAD, the settings, or a hand-edited description.
    pub fn check_surroundings(self: &Arc<Self>) {
        let now = self.surroundings();
        if std::mem::replace(&mut self.work.lock().surroundings, now.clone()) != now {
            self.schedule(None, Duration::ZERO, false);
        }
    }

    fn surroundings(&self) -> Vec<Option<Stamp>> {
        let in_git = self.project.git.iter().flat_map(|git| {
            [
                git.own.join("HEAD"),
                git.own.join("logs/HEAD"),
                git.common.join("info/exclude"),
            ]
        });
        let in_wolf =
            [".wolf/config.json", export::MARKDOWN_FILE, export::JSON_FILE].map(|name| self.project.root.join(name));
        in_git.chain(in_wolf).map(|path| Stamp::of(&path)).collect()
    }

    /// Returns once every change made before the call is in the index, or says why it may not be.
    pub fn refresh(self: &Arc<Self>, patience: Duration) -> Option<String> {
        self.check_surroundings();
        let is_trusted = {
            let work = self.work.lock();
            cfg!(target_os = "linux") && work.watch_problem.is_none() && work.scan_problem.is_none()
        };
        if is_trusted && (self.work.lock().has_thread || index::path(&self.home, &self.project).exists()) {
            self.await_watch_events();
        } else {
            self.schedule(None, Duration::ZERO, false);
        }
        let mut work = self.work.lock();
        let awaited = work.started + u64::from(work.pending.is_some());
        if let Some(pending) = &mut work.pending {
            pending.due = Instant::now();
            self.changed.notify_all();
        }
        if self
            .changed
            .wait_while_for(&mut work, |work| work.finished < awaited, patience)
            .timed_out()
        {
            return Some("A scan is still running, so this may be incomplete or stale.".to_owned());
        }
        work.scan_problem
            .as_ref()
            .map(|problem| format!("The latest scan failed, so this may be stale: {problem}"))
    }

    /// The watcher's thread reads the kernel's events and our requests in one loop. So by the second
    /// answer, it has passed on every event from before the first.
    fn await_watch_events(&self) {
        if let Some(watcher) = self.watcher.lock().as_mut() {
            (0..2).for_each(|_| drop(watcher.configure(notify::Config::default())));
        }
    }

    /// The evidence of the latest scan that kept entries which it could not reach, once.
    pub fn take_kept(&self) -> Option<String> {
        self.work.lock().kept.take()
    }

    pub fn problems(&self) -> Vec<String> {
        let work = self.work.lock();
        let unwatched = work.watch_problem.iter().map(|cause| {
            format!("Files cannot be watched ({cause}), so each query checks their metadata instead. On Linux, raise fs.inotify.max_user_watches.")
        });
        unwatched
            .chain(
                work.scan_problem
                    .iter()
                    .map(|cause| format!("The latest scan failed: {cause}. Run `wolfctl scan`.")),
            )
            .collect()
    }

    /// `None` without an index. It never waits for a scan.
    pub fn read<T>(&self, read: impl FnOnce(&Index) -> Result<Option<T>>) -> Option<T> {
        let mut reader = self.reader.lock();
        if reader.is_none() {
            *reader = Index::open(&self.home, &self.project).ok()?;
        }
        read(reader.as_ref()?).ok()?
    }

    fn work_while_needed(self: &Arc<Self>) {
        let mut work = self.work.lock();
        while let Some(due) = work.pending.as_ref().map(|pending| pending.due) {
            let Some(pending) = work.pending.take_if(|_| due <= Instant::now()) else {
                self.changed.wait_until(&mut work, due);
                continue;
            };
            work.started += 1;
            let outcome = parking_lot::MutexGuard::unlocked(&mut work, || self.rescan(pending));
            work.scan_problem = outcome
                .inspect_err(|error| tracing::warn!("{error:#}"))
                .err()
                .map(|error| format!("{error:#}"));
            work.finished += 1;
            self.changed.notify_all();
        }
        work.has_thread = false;
    }

    fn rescan(&self, pending: Pending) -> Result<()> {
        let mut job = scan::Job::whole(self.project.root.clone());
        job.only = pending.paths.map(Vec::from_iter);
        job.export_for = pending.export_for;
        let mut new_folders = self.watch_folders();
        loop {
            if !self.project.root.exists() {
                return Ok(());
            }
            job.only.iter_mut().for_each(|paths| paths.append(&mut new_folders));
            let outcome = job.clone().run(&self.home)?;
            // A rebuild puts a new file in the old one's place.
            *self.reader.lock() = None;
            self.work.lock().kept = outcome.evidence_of_keeping();
            new_folders = if outcome.folders_changed {
                self.watch_folders()
            } else {
                Vec::new()
            };
            if new_folders.is_empty() {
                return Ok(());
            }
            // Something may have changed in them between the scan and the watch.
            job.only = Some(Vec::new());
        }
    }

    /// Watches the index's folders one by one, and so never an ignored one. Returns those that are new.
    fn watch_folders(&self) -> Vec<String> {
        let folders = Index::open(&self.home, &self.project)
            .ok()
            .flatten()
            .and_then(|index| index.folders().ok())
            .unwrap_or_default();
        let mut slot = self.watcher.lock();
        let Some(watcher) = slot.as_mut() else {
            return Vec::new();
        };
        let mut stale: HashSet<PathBuf> = watcher
            .watched_paths()
            .into_iter()
            .flatten()
            .map(|watched| watched.path)
            .collect();
        let mut new = Vec::new();
        for folder in folders {
            let path = self.project.root.join(&folder);
            if stale.remove(&path) {
                continue;
            }
            match watcher.watch(&path, RecursiveMode::NonRecursive) {
                Ok(()) => new.push(folder),
                Err(error) if matches!(error.kind, notify::ErrorKind::MaxFilesWatch) => {
                    // Giving ours back lets other projects, and other programs, keep watching.
                    *slot = None;
                    self.work.lock().watch_problem = Some("the system's limit is used up".to_owned());
                    return Vec::new();
                }
                Err(_) => {}
            }
        }
        stale.iter().for_each(|path| drop(watcher.unwatch(path)));
        new
    }
}
