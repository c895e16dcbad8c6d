//! The worktrees that have been heard from: an actor for each that is in use, and the contexts of those at rest.
//!
//! Nothing here touches the disk, so the transport may call it.

use std::io;
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::thread::JoinHandle;
use std::time::{Duration, Instant};

use indexmap::IndexMap;
use parking_lot::Mutex;

use super::actor::Actor;
use super::mailbox::Mailbox;
use super::services::Services;
use super::state::WorktreeState;
use crate::platform;

/// Each costs a thread, descriptors and one of the user's 128 inotify instances.
const MOST_ACTORS: usize = 24;
/// An idle actor stays for as long as it had been in use, within these bounds. Waking one costs a sweep of its files.
const SHORTEST_STAY: Duration = Duration::from_secs(30);
const LONGEST_STAY: Duration = Duration::from_secs(600);
/// Of the worktrees at rest, these many keep what their contexts hold, and for this long.
const MOST_WITH_RESULTS: usize = 8;
const RESULTS_KEPT_FOR: Duration = Duration::from_secs(3600);
const MOST_WORKTREES: usize = 1024;

struct Entry {
    state: Arc<Mutex<WorktreeState>>,
    actor: Option<RunningActor>,
    last_used: Instant,
    may_hold_results: bool,
}

struct RunningActor {
    mailbox: Arc<Mailbox>,
    thread: JoinHandle<()>,
    since: Instant,
}

impl RunningActor {
    /// Whoever is about to post, and each reply that is on its way, holds the mailbox too.
    fn is_idle(&self) -> bool {
        const REGISTRY_AND_ACTOR: usize = 2;
        // In this order, since only an actor at work makes a new reply.
        self.mailbox.is_idle() && Arc::strong_count(&self.mailbox) <= REGISTRY_AND_ACTOR
    }
}

#[derive(Default)]
struct Entries {
    /// By canonical root. The one that was used last comes last.
    all: IndexMap<PathBuf, Entry>,
    /// Actors that were let go, and may still be finishing their chores.
    leaving: Vec<JoinHandle<()>>,
}

pub struct Registry {
    services: Arc<Services>,
    entries: Mutex<Entries>,
}

impl Registry {
    pub fn new(services: Arc<Services>) -> Self {
        Self {
            services,
            entries: Mutex::default(),
        }
    }

    /// The mailbox of the worktree's actor, which is started if need be.
    pub fn mailbox(&self, root: &Path) -> io::Result<Arc<Mailbox>> {
        let mut entries = self.entries.lock();
        let entry = entries.touch(root);
        if let Some(actor) = &entry.actor {
            return Ok(actor.mailbox.clone());
        }
        let actor = self.start_actor(root, entry.state.clone())?;
        let mailbox = actor.mailbox.clone();
        entry.actor = Some(actor);
        entries.let_go_of_excess();
        Ok(mailbox)
    }

    pub fn mailboxes(&self) -> Vec<Arc<Mailbox>> {
        let entries = self.entries.lock();
        let actors = entries.all.values().filter_map(|entry| entry.actor.as_ref());
        actors.map(|actor| actor.mailbox.clone()).collect()
    }

    /// Of the worktrees that have an actor.
    pub fn active_roots(&self) -> Vec<PathBuf> {
        let entries = self.entries.lock();
        let active = entries.all.iter().filter(|(_, entry)| entry.actor.is_some());
        active.map(|(root, _)| root.clone()).collect()
    }

    pub fn all_roots(&self) -> Vec<PathBuf> {
        self.entries.lock().all.keys().cloned().collect()
    }

    /// Lets idle actors go, and gives back the memory of worktrees that have rested for long.
    pub fn tidy(&self, now: Instant) {
        let mut entries = self.entries.lock();
        entries.let_go_of_idle(now);
        entries.let_go_of_excess();
        entries.leaving.retain(|thread| !thread.is_finished());
        let has_forgotten = entries.forget_old_results(now);
        entries.forget_oldest_worktrees();
        drop(entries);
        if has_forgotten {
            platform::give_back_memory();
        }
    }

    /// Lets every actor work through its mailbox and end. Returns the mailboxes, which are empty unless one is stuck.
    pub fn shut_down(&self, patience: Duration) -> Vec<Arc<Mailbox>> {
        let mailboxes = self.mailboxes();
        let mut entries = self.entries.lock();
        for position in 0..entries.all.len() {
            entries.let_go(position);
        }
        let leaving = std::mem::take(&mut entries.leaving);
        drop(entries);

        let started = Instant::now();
        let running = || leaving.iter().filter(|thread| !thread.is_finished()).count();
        // Nobody is answered meanwhile, so a stuck actor is not waited for.
        let stuck = || mailboxes.iter().filter(|mailbox| mailbox.is_stuck()).count();
        while running() > stuck() && started.elapsed() < patience {
            std::thread::sleep(Duration::from_millis(2));
        }
        mailboxes
    }

    fn start_actor(&self, root: &Path, state: Arc<Mutex<WorktreeState>>) -> io::Result<RunningActor> {
        let mailbox = Arc::<Mailbox>::default();
        let actor = Actor {
            services: self.services.clone(),
            root: root.to_owned(),
            mailbox: mailbox.clone(),
            worktree: None,
        };
        let thread = std::thread::Builder::new()
            .name("worktree".to_owned())
            .stack_size(platform::WORKER_STACK)
            .spawn(move || actor.run(&state))?;
        Ok(RunningActor {
            mailbox,
            thread,
            since: Instant::now(),
        })
    }
}

impl Entries {
    fn touch(&mut self, root: &Path) -> &mut Entry {
        let now = Instant::now();
        match self.all.get_index_of(root) {
            Some(position) => self.all.move_index(position, self.all.len() - 1),
            None => {
                let entry = Entry {
                    state: Arc::default(),
                    actor: None,
                    last_used: now,
                    may_hold_results: true,
                };
                self.all.insert(root.to_owned(), entry);
            }
        }
        let last = self.all.len() - 1;
        let entry = &mut self.all[last];
        entry.last_used = now;
        entry.may_hold_results = true;
        entry
    }

    fn let_go(&mut self, position: usize) {
        if let Some(actor) = self.all[position].actor.take() {
            actor.mailbox.close();
            self.leaving.push(actor.thread);
        }
    }

    fn let_go_of_idle(&mut self, now: Instant) {
        for position in 0..self.all.len() {
            let entry = &self.all[position];
            let Some(actor) = &entry.actor else { continue };
            let time_in_use = entry.last_used.saturating_duration_since(actor.since);
            let stay = time_in_use.clamp(SHORTEST_STAY, LONGEST_STAY);
            if now.saturating_duration_since(entry.last_used) > stay && actor.is_idle() {
                self.let_go(position);
            }
        }
    }

    /// Those that were used longest ago go first.
    fn let_go_of_excess(&mut self) {
        let mut actors = self.all.values().filter(|entry| entry.actor.is_some()).count();
        for position in 0..self.all.len() {
            if actors > MOST_ACTORS && self.all[position].actor.as_ref().is_some_and(RunningActor::is_idle) {
                self.let_go(position);
                actors -= 1;
            }
        }
    }

    /// Says whether any were forgotten.
    fn forget_old_results(&mut self, now: Instant) -> bool {
        let mut has_forgotten = false;
        let at_rest = self.all.values_mut().rev().filter(|entry| entry.actor.is_none());
        for (later_ones, entry) in at_rest.enumerate() {
            let is_old = now.saturating_duration_since(entry.last_used) > RESULTS_KEPT_FOR;
            if entry.may_hold_results
                && (is_old || later_ones >= MOST_WITH_RESULTS)
                && let Some(mut state) = entry.state.try_lock()
            {
                state.contexts.forget_results();
                entry.may_hold_results = false;
                has_forgotten = true;
            }
        }
        has_forgotten
    }

    fn forget_oldest_worktrees(&mut self) {
        let mut excess = self.all.len().saturating_sub(MOST_WORKTREES);
        self.all.retain(|_, entry| {
            let goes = excess > 0 && entry.actor.is_none();
            excess -= usize::from(goes);
            !goes
        });
    }
}

#[cfg(test)]
mod tests {
    use wolf_protocol::Home;

    use super::*;
    use crate::store::Store;

    fn registry(dir: &Path) -> Registry {
        let home = Home::at(dir);
        Registry::new(Arc::new(Services::new(home.clone(), Store::open(&home).unwrap())))
    }

    #[test]
    fn an_idle_actor_is_let_go_but_not_while_a_reply_is_on_its_way() {
        let dir = tempfile::tempdir().unwrap();
        let registry = registry(dir.path());
        registry.mailbox(Path::new("/idle")).unwrap();
        let _held = registry.mailbox(Path::new("/answering")).unwrap();

        registry.tidy(Instant::now());
        assert_eq!(registry.active_roots().len(), 2);
        registry.tidy(Instant::now() + 2 * SHORTEST_STAY);
        assert_eq!(registry.active_roots(), [Path::new("/answering")]);
        assert_eq!(registry.all_roots().len(), 2);
    }

    #[test]
    fn past_the_limit_the_worktree_used_longest_ago_makes_room() {
        let dir = tempfile::tempdir().unwrap();
        let registry = registry(dir.path());
        for number in (0..MOST_ACTORS).chain([0, MOST_ACTORS]) {
            registry.mailbox(Path::new(&format!("/{number}"))).unwrap();
        }
        let active = registry.active_roots();
        assert_eq!(active.len(), MOST_ACTORS);
        assert!(active.contains(&"/0".into()) && !active.contains(&"/1".into()));
    }
}
