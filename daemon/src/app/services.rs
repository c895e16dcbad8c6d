//! What all worktrees share. No lock in here is held during slow work, so one project cannot hold up another.

use std::collections::{HashMap, HashSet};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::sync::atomic::AtomicUsize;
use std::sync::{Arc, Weak};

use jiff::Timestamp;
use parking_lot::Mutex;
use wolf_protocol::envelope::{now_micros, var};
use wolf_protocol::project::find_root;
use wolf_protocol::{Envelope, Home};

use super::budgets::Budgets;
use super::chores::Chores;
use super::client_folders::ClientFolders;
use super::exit::ExitRequest;
use super::file_watch::FileWatch;
use super::importing::Importing;
use super::moves;
use super::panics::Panics;
use super::seen_events::SeenEvents;
use super::sightings::Sightings;
use super::twins::Twins;
use super::worktree::Worktree;
use crate::error::OrWarn;
use crate::governor::repeat_calls::ShortenedCalls;
use crate::governor::track_record::TrackRecords;
use crate::harness;
use crate::ledger::prices::{self, Prices};
use crate::memory::fixes;
use crate::memory::sessions::{Sessions, SharedSession};
use crate::project::Project;
use crate::project::config::Visibility;
use crate::project::personal::Personal;
use crate::project::settings::UserSettings;
use crate::project::watched::Watched;
use crate::receipts::{Receipt, Receipts};
use crate::store::Store;
use crate::text::count;

const MOST_VARIABLE_SETS: usize = 16_384;

pub struct Services {
    pub home: Home,
    pub store: Arc<Store>,
    pub file_watch: Arc<FileWatch>,
    pub settings: UserSettings,
    pub personal: Arc<Personal>,
    pub receipts: Arc<Receipts>,
    pub exit: ExitRequest,
    /// Clients that are connected and silent.
    pub stalled_clients: AtomicUsize,

    /// In microseconds since the Unix epoch.
    pub(super) started_at: i64,
    pub track_records: TrackRecords,
    pub(super) shortened_calls: ShortenedCalls,
    pub(super) sightings: Sightings,
    pub(super) seen_events: SeenEvents,
    pub(super) twins: Twins,
    pub(super) client_folders: ClientFolders,
    pub(super) panics: Arc<Panics>,
    pub(super) importing: Importing,
    pub(super) budgets: Budgets,

    prices: Watched<Prices>,
    sessions: Sessions,
    /// By canonical root. They last for as long as an actor, a request or a job holds them.
    worktrees: Mutex<HashMap<PathBuf, Weak<Worktree>>>,
    /// By project id.
    fixes: Mutex<HashMap<String, Weak<fixes::RepositoryFixes>>>,
    /// Hashes of the sets of variables whose log folders are already on record.
    known_variables: Mutex<HashSet<u64>>,
}

impl Services {
    pub fn new(home: Home, store: Store) -> Self {
        let store = Arc::new(store);
        let panics = Arc::<Panics>::default();
        Self {
            settings: UserSettings::new(&home),
            personal: Personal::new(&home),
            receipts: Arc::new(Receipts::new(store.clone())),
            exit: ExitRequest::default(),
            stalled_clients: AtomicUsize::new(0),
            started_at: now_micros(),
            track_records: TrackRecords::default(),
            shortened_calls: ShortenedCalls::default(),
            sightings: Sightings::default(),
            seen_events: SeenEvents::default(),
            twins: Twins::default(),
            client_folders: ClientFolders::default(),
            importing: Importing::default(),
            budgets: Budgets::new(home.clone(), store.clone(), Chores::new(panics.clone())),
            prices: Watched::new(home.dir(), prices::OWN_FILE),
            sessions: Sessions::default(),
            file_watch: Arc::default(),
            worktrees: Mutex::default(),
            fixes: Mutex::default(),
            known_variables: Mutex::default(),
            home,
            store,
            panics,
        }
    }

    /// The worktree at this canonical root, shared with whoever has it open. It starts no actor.
    pub fn open_worktree(&self, root: &Path) -> Option<Arc<Worktree>> {
        let open = self.worktree_at(root);
        if let Some(worktree) = &open
            && worktree.project.is_current()
        {
            return open;
        }
        if find_root(root) != Some(root) {
            return None;
        }
        let project = Project::open(root).or_warn("cannot open a project")?;
        let project = project.with_settings_of(self.personal.clone());
        self.record_worktree(&project);
        let shared_fixes = if project.is_guest() {
            Arc::default()
        } else {
            self.shared_fixes(&project.id)
        };
        let chores = Chores::new(self.panics.clone());
        let opened = Arc::new(Worktree::new(&self.home, Arc::new(project), shared_fixes, chores));

        let mut worktrees = self.worktrees.lock();
        worktrees.retain(|_, worktree| worktree.strong_count() > 0);
        // Another thread may have opened it meanwhile.
        let outdated = open.as_ref().map(Arc::as_ptr);
        if let Some(other) = worktrees.get(root).filter(|other| Some(other.as_ptr()) != outdated)
            && let Some(other) = other.upgrade()
        {
            return Some(other);
        }
        worktrees.insert(root.to_owned(), Arc::downgrade(&opened));
        drop(worktrees);
        if !opened.project.is_guest() {
            opened.follow_bug_log(&self.file_watch, self.store.clone());
        }
        Some(opened)
    }

    pub(super) fn open_worktrees(&self) -> Vec<Arc<Worktree>> {
        self.worktrees.lock().values().filter_map(Weak::upgrade).collect()
    }

    fn record_worktree(&self, project: &Project) {
        let settled = moves::settle(&self.home, &self.store, project);
        if let Some(former) = settled.or_warn("a worktree's place cannot be recorded").flatten()
            && let Some(left) = self.worktree_at(&former)
            && left.project.id == project.id
        {
            left.project.mark_as_left();
        }
    }

    fn worktree_at(&self, root: &Path) -> Option<Arc<Worktree>> {
        self.worktrees.lock().get(root).and_then(Weak::upgrade)
    }

    fn shared_fixes(&self, project_id: &str) -> Arc<fixes::RepositoryFixes> {
        let mut all = self.fixes.lock();
        all.retain(|_, shared| shared.strong_count() > 0);
        let shared = all.get(project_id).and_then(Weak::upgrade).unwrap_or_default();
        all.insert(project_id.to_owned(), Arc::downgrade(&shared));
        shared
    }

    pub(super) fn session(&self, project: &Project, agent: &str, id: &str) -> SharedSession {
        self.sessions.of(&self.store, project, agent, id)
    }

    pub(super) fn prices(&self) -> Arc<Prices> {
        // The file is the user's own and may be a link to anywhere, so it is read without confinement.
        self.prices.get(|_, _| Prices::load(&self.home))
    }

    /// By `wolfctl off`.
    pub fn is_off(&self, project: &Project, now: Timestamp) -> bool {
        self.personal.pauses().is_off(&project.id, now)
    }

    pub fn record_receipt(&self, project: &Project, receipt: Receipt) {
        if project.config().visibility() != Visibility::Off && !self.is_off(project, Timestamp::now()) {
            self.receipts.record(&project.id, receipt);
        }
    }

    /// A client's variables may move an agent's logs to a place that the daemon's own do not show.
    pub(super) fn learn_log_folders(&self, envelope: &Envelope) {
        let mut hasher = DefaultHasher::new();
        for variable @ (name, _) in &envelope.vars {
            // These would make every session's or project's variables new.
            if !name.ends_with("_PID") && name != var::ROOT {
                variable.hash(&mut hasher);
            }
        }
        let mut known = self.known_variables.lock();
        let is_new = known.len() < MOST_VARIABLE_SETS && known.insert(hasher.finish());
        drop(known);
        if is_new {
            harness::logs::remember(&self.store, |name| envelope.var(name).map(str::to_owned));
        }
    }

    pub fn problems(&self) -> Vec<String> {
        let mut problems = Vec::new();
        if let Some(cause) = self.store.writer.failure() {
            let mut problem = format!(
                "The database in {} cannot be written: {cause}",
                self.home.dir().display()
            );
            let waiting = self.store.writer.waiting_events();
            if waiting > 0 {
                problem += &format!(". The daemon holds {} until it can be.", count(waiting, "event"));
            }
            problems.push(problem);
        }
        problems.extend(self.panics.problem());
        problems
    }
}
