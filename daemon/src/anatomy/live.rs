//! Keeping one worktree's index fresh while it is in use.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;
use std::time::{Duration, Instant};

use anyhow::Result;
use parking_lot::{Condvar, Mutex, MutexGuard};
use wolf_protocol::Home;

use super::agenda::{Agenda, PendingScan};
use super::folder_watch::{Change, FolderWatch};
use super::index::{self, Index};
use super::scan::Cancellation;
use super::{export, scan};
use crate::error::OrWarn;
use crate::platform::{self, separators::with_forward_slashes};
use crate::project::watched::Stamp;
use crate::project::{Project, head};

/// A rescan waits for this much quiet, but no longer than [`LONGEST_DELAY`]. A query waits for neither.
const QUIET: Duration = Duration::from_millis(750);
const LONGEST_DELAY: Duration = Duration::from_secs(30);

/// How much of the index a question needs to be up to date.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Extent {
    /// All that follows from each file by itself, which is enough for any search.
    Files,
    /// Also what depends on all files at once: resolved imports, importance and sums.
    Links,
}

pub struct LiveIndex {
    home: Home,
    project: Arc<Project>,
    work: Mutex<Agenda>,
    changed: Condvar,
    watch: FolderWatch,
    reader: Mutex<Option<Index>>,
}

impl LiveIndex {
    /// It takes no descriptor and no watch before its first scan.
    pub fn new(home: &Home, project: Arc<Project>) -> Arc<Self> {
        Arc::new_cyclic(|live: &std::sync::Weak<Self>| {
            let live = live.clone();
            let on_change = move |change: Change| match (live.upgrade(), change) {
                (Some(live), Change::At(path)) => live.mark_unless_restless(path),
                (Some(live), Change::Temporary(path)) => live.mark_for_later(path),
                (Some(live), Change::Anywhere) => live.schedule_sweep(QUIET),
                (None, _) => {}
            };
            Self {
                home: home.clone(),
                watch: FolderWatch::new(project.root.clone(), on_change),
                project,
                work: Mutex::default(),
                changed: Condvar::new(),
                reader: Mutex::default(),
            }
        })
    }

    /// The first call sweeps, because nothing watched the tree until now.
    pub fn wake(self: &Arc<Self>) {
        if self.work.lock().surroundings.is_empty() {
            self.sweep_if_surroundings_changed(QUIET);
        }
    }

    /// Gives the watches back, and drops a scan that only the index needs: the next wake sweeps anyway.
    pub fn close(&self) {
        self.watch.close();
        let mut work = self.work.lock();
        work.pending.take_if(|pending| pending.export_for.is_empty());
        work.restless.release();
        work.linking_due = None;
        self.changed.notify_all();
    }

    /// Notes that a file or folder has changed.
    pub fn mark(self: &Arc<Self>, path: &Path) {
        if let Some(relative) = self.relative(path) {
            self.mark_relative(relative);
        }
    }

    fn mark_unless_restless(self: &Arc<Self>, path: &Path) {
        let Some(relative) = self.relative(path) else { return };
        let mut work = self.work.lock();
        let scans_started = work.started;
        if work.restless.holds(&relative, scans_started, Instant::now()) {
            return self.start_thread_if_none(&mut work);
        }
        drop(work);
        self.mark_relative(relative);
    }

    fn mark_for_later(self: &Arc<Self>, path: &Path) {
        let Some(relative) = self.relative(path) else { return };
        let is_held = self.work.lock().restless.hold(&relative, None);
        if !is_held {
            self.mark_relative(relative);
        }
    }

    /// A name that is not text is reached through its folder.
    fn relative(&self, path: &Path) -> Option<String> {
        let relative = path.strip_prefix(&self.project.root).ok()?;
        relative.ancestors().find_map(Path::to_str).map(with_forward_slashes)
    }

    pub fn mark_relative(self: &Arc<Self>, relative: String) {
        self.schedule(QUIET, |pending| pending.add(relative));
    }

    /// Scans the files that an agent has edited now, and writes the anatomy files if they are affected.
    pub fn export_for(self: &Arc<Self>, edited: HashSet<String>) {
        if edited.is_empty() {
            return;
        }
        self.schedule(Duration::ZERO, |pending| {
            pending.must_link = true;
            for path in edited {
                pending.export_for.push(path.clone());
                pending.add(path);
            }
        });
    }

    /// Sweeps if something that is not watched has moved: HEAD, the settings, or a hand-edited description.
    pub fn check_surroundings(self: &Arc<Self>) {
        self.sweep_if_surroundings_changed(Duration::ZERO);
    }

    fn sweep_if_surroundings_changed(self: &Arc<Self>, delay: Duration) {
        let stamps = self.surroundings();
        let earlier = std::mem::replace(&mut self.work.lock().surroundings, stamps.clone());
        if earlier != stamps {
            self.schedule_sweep(delay);
        }
    }

    fn surroundings(&self) -> Vec<Option<Stamp>> {
        let in_wolf = [export::MARKDOWN_FILE, export::JSON_FILE];
        let mut files = Vec::from(in_wolf.map(|name| self.project.root.join(name)));
        files.extend(self.project.settings_files());
        if let Some(git) = &self.project.git {
            files.extend([
                git.own.join("HEAD"),
                git.own.join("logs/HEAD"),
                git.own.join(head::REFTABLE_LIST),
                git.common.join("info/exclude"),
            ]);
        }
        files.iter().map(|file| Stamp::of(file)).collect()
    }

    fn schedule_sweep(self: &Arc<Self>, delay: Duration) {
        self.schedule(delay, |pending| pending.paths = None);
    }

    fn schedule(self: &Arc<Self>, delay: Duration, widen: impl FnOnce(&mut PendingScan)) {
        let now = Instant::now();
        let mut work = self.work.lock();
        let is_new = work.pending.is_none();
        let pending = work.pending.get_or_insert_with(|| PendingScan::after(delay));
        widen(pending);
        if pending.due > now {
            pending.due = (now + delay).min(pending.since + LONGEST_DELAY);
        }

        if is_new || delay.is_zero() {
            self.changed.notify_all();
        }
        self.start_thread_if_none(&mut work);
    }

    fn start_thread_if_none(self: &Arc<Self>, work: &mut Agenda) {
        if !work.has_thread {
            let live = self.clone();
            let thread = std::thread::Builder::new().spawn(move || live.work_while_needed());
            work.has_thread = thread.or_warn("a scan has to wait").is_some();
        }
    }

    /// Returns once every change made before the call is in the index, or says why it may not be.
    pub fn refresh(self: &Arc<Self>, extent: Extent, patience: Duration) -> Option<String> {
        self.check_surroundings();
        if self.knows_every_change() {
            self.watch.catch_up();
        } else {
            self.schedule_sweep(Duration::ZERO);
        }

        if extent == Extent::Links || self.work.lock().restless.holds_any() {
            self.schedule(Duration::ZERO, |pending| pending.must_link |= extent == Extent::Links);
        }

        let mut work = self.work.lock();
        let mut awaited = work.started;
        if let Some(pending) = &mut work.pending {
            pending.due = Instant::now();
            awaited += 1;
            if let (Some(linking), Extent::Files) = (&work.linking, extent) {
                linking.cancel();
            }
            self.changed.notify_all();
        }
        let wait = self
            .changed
            .wait_while_for(&mut work, |work| work.finished < awaited, patience);
        if wait.timed_out() {
            return Some("A scan is still running, so this may be incomplete or stale.".to_owned());
        }
        let problem = work.scan_problem.as_ref()?;
        Some(format!("The latest scan failed, so this may be stale: {problem}"))
    }

    fn knows_every_change(&self) -> bool {
        if !platform::WATCHER_CATCHES_UP || self.watch.problem().is_some() {
            return false;
        }
        let work = self.work.lock();
        work.scan_problem.is_none() && (work.has_a_scan() || index::path(&self.home, &self.project).exists())
    }

    /// The evidence of the latest scan that kept entries which it could not reach, once.
    pub fn take_kept(&self) -> Option<String> {
        self.work.lock().kept.take()
    }

    pub fn problems(&self) -> Vec<String> {
        let mut problems = Vec::new();
        if let Some(cause) = self.watch.problem() {
            problems.push(format!(
                "Files cannot be watched ({cause}), so each query checks their metadata instead. \
                 On Linux, raise fs.inotify.max_user_watches."
            ));
        }
        if let Some(cause) = &self.work.lock().scan_problem {
            problems.push(format!("The latest scan failed: {cause}. Run `wolfctl scan`."));
        }
        problems
    }

    /// `None` without an index. It never waits for a scan.
    pub fn read<T>(&self, read: impl FnOnce(&Index) -> Result<Option<T>>) -> Option<T> {
        let mut reader = self.reader.lock();
        if reader.is_none() {
            *reader = Index::open(&self.home, &self.project).or_warn("cannot open the index")?;
        }
        let found = read(reader.as_ref()?);
        if !platform::REPLACES_OPEN_FILES {
            // A rebuild may need to put a new file in this one's place at any time.
            *reader = None;
        }
        found.or_warn("cannot read the index")?
    }

    fn work_while_needed(&self) {
        let mut work = self.work.lock();
        while let Some(due) = work.next_due() {
            if Instant::now() < due {
                self.changed.wait_until(&mut work, due);
                continue;
            }
            if work.take_linking_if_due(Instant::now()) {
                self.link_meanwhile(&mut work);
            } else {
                self.scan_next(&mut work);
            }
        }
        work.has_thread = false;
    }

    fn scan_next(&self, work: &mut MutexGuard<Agenda>) {
        let pending = work.take_scan();
        work.started += 1;
        let outcome = MutexGuard::unlocked(work, || self.rescan(pending, &Cancellation::default()));
        work.scan_problem = outcome.err().map(|error| format!("{error:#}"));
        if let Some(problem) = &work.scan_problem {
            tracing::warn!(project = %self.project.root.display(), "a scan failed: {problem}");
        }
        work.finished += 1;
        self.changed.notify_all();
    }

    /// If it does not finish, the index still says what is unlinked, and the next scan finds that.
    fn link_meanwhile(&self, work: &mut MutexGuard<Agenda>) {
        let mut pending = PendingScan::after(Duration::ZERO);
        pending.must_link = true;
        let cancellation = work.linking.insert(Arc::default()).clone();
        let outcome = MutexGuard::unlocked(work, || self.rescan(pending, &cancellation));
        work.linking = None;
        if !cancellation.is_cancelled() {
            outcome.or_warn("cannot link the index");
        }
    }

    fn rescan(&self, pending: PendingScan, cancellation: &Cancellation) -> Result<()> {
        let mut job = scan::Job::whole(self.project.root.clone());
        let mut new_folders = self.watch_folders(pending.paths.as_ref());
        job.only = pending.paths.map(Vec::from_iter);
        job.export_for = pending.export_for;
        job.may_defer_linking = !pending.must_link;
        while self.project.root.exists() {
            if let Some(paths) = &mut job.only {
                paths.append(&mut new_folders);
            }
            let outcome = job.clone().run_until(&self.home, cancellation)?;
            // A rebuild puts a new file in the old one's place.
            *self.reader.lock() = None;
            let mut work = self.work.lock();
            work.kept = outcome.evidence_of_keeping();
            work.linking_due = outcome.deferred_linking.then(|| Instant::now() + QUIET);
            drop(work);
            new_folders = if outcome.folders_changed {
                self.watch_folders(None)
            } else {
                Vec::new()
            };
            if new_folders.is_empty() {
                break;
            }
            // Something may have changed in them between the scan and the watch.
            job.only = Some(Vec::new());
        }
        Ok(())
    }

    /// Hears only of the index's folders, and so never of an ignored one. Returns those that are new.
    fn watch_folders(&self, changed: Option<&HashSet<String>>) -> Vec<String> {
        let folders = self.folders_unless_watched(changed);
        match folders.or_warn("cannot list the folders to watch") {
            Some(None) => Vec::new(),
            folders => self.watch.watch_only(folders.flatten().unwrap_or_default()),
        }
    }

    /// `None` if the watcher has them already. A folder among the `changed` paths may have lost its watch.
    fn folders_unless_watched(&self, changed: Option<&HashSet<String>>) -> Result<Option<Vec<String>>> {
        let watched_version = self.work.lock().watched_version.take();
        let Some(index) = Index::open(&self.home, &self.project)? else {
            return Ok(Some(Vec::new()));
        };
        let version = scan::folders_version(&index)?;
        let mut is_watched = changed.is_some() && version.is_some() && version == watched_version;
        for path in changed.into_iter().flatten() {
            is_watched = is_watched && !scan::has_folder(&index, path)?;
        }
        let folders = if is_watched { None } else { Some(index.folders()?) };
        self.work.lock().watched_version = version;
        Ok(folders)
    }
}
