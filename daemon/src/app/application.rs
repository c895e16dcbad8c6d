//! The application as the ways in see it: events go to their worktree's actor, and others wait for those.

use std::path::{Path, PathBuf};
use std::sync::{Arc, mpsc};
use std::time::{Duration, Instant};

use parking_lot::Mutex;
use tokio::sync::oneshot;
use wolf_protocol::envelope::var;
use wolf_protocol::project::canonical_root;
use wolf_protocol::{Envelope, Home, spill};

use super::chores::Chores;
use super::mailbox::{Answer, Mailbox, Message, Origin, STUCK_AFTER};
use super::personal_watch::PersonalWatch;
use super::registry::Registry;
use super::routing;
use super::services::Services;
use super::worktree::Worktree;
use crate::error::OrWarn;
use crate::store::Store;

/// With a request's own work, these stay under the time that wolfctl waits for an answer.
const PATIENCE_FOR_ONE: Duration = Duration::from_secs(2);
const PATIENCE_FOR_ALL: Duration = Duration::from_secs(4);
const PATIENCE_AT_EXIT: Duration = Duration::from_secs(5);

pub struct App {
    pub services: Arc<Services>,
    pub(super) registry: Registry,
    pub(super) personal_watch: PersonalWatch,
    /// Held while the spill is taken in.
    pub(super) replaying: Mutex<()>,
    /// For the file work of routing, which the transport must not do.
    routing: Chores,
}

impl App {
    pub fn new(home: Home, store: Store) -> Arc<Self> {
        let services = Arc::new(Services::new(home, store));
        Arc::new(Self {
            registry: Registry::new(services.clone()),
            personal_watch: PersonalWatch::start(services.personal.clone(), services.file_watch.clone()),
            replaying: Mutex::default(),
            routing: Chores::new(services.panics.clone()),
            services,
        })
    }

    /// It never blocks.
    pub fn tell(self: &Arc<Self>, envelope: Envelope) {
        self.route(Arc::new(envelope), Origin::Teller);
    }

    /// It never blocks. An answer that never comes is one that says nothing.
    pub fn ask(self: &Arc<Self>, envelope: Envelope) -> oneshot::Receiver<Answer> {
        let (asker, answer) = oneshot::channel();
        self.route(Arc::new(envelope), Origin::Asker(asker));
        answer
    }

    fn route(self: &Arc<Self>, envelope: Arc<Envelope>, origin: Origin) {
        self.services.client_folders.note(&envelope);
        if let Some(root) = envelope.var(var::ROOT).map(PathBuf::from) {
            return self.post(&root, envelope, origin);
        }
        // The client is of an earlier release, or has left the decision to us.
        let app = self.clone();
        self.routing.add("Finding an event's project", move || {
            if let Some(root) = routing::root_of(&envelope) {
                app.post(&root, envelope, origin);
            }
            Ok(())
        });
    }

    fn post(&self, root: &Path, envelope: Arc<Envelope>, origin: Origin) {
        match self.mailbox(root) {
            Some(mailbox) if !mailbox.is_full() => mailbox.post(Message::Event { envelope, origin }),
            _ => {
                let home = self.services.home.clone();
                self.routing
                    .add("Spilling an event", move || Ok(spill::write(&home, &envelope)?));
            }
        }
    }

    pub(super) fn mailbox(&self, root: &Path) -> Option<Arc<Mailbox>> {
        self.registry.mailbox(root).or_warn("cannot start a worktree's actor")
    }

    /// The worktree around a folder, once its actor has applied every event that has arrived. The actor then
    /// keeps it open for the next request.
    pub fn worktree(&self, cwd: &Path) -> Option<Arc<Worktree>> {
        let root = canonical_root(cwd)?;
        if !self.has_caught_up(&root) {
            tracing::warn!(project = %root.display(), "a request goes on without the events before it");
        }
        self.services.open_worktree(&root)
    }

    /// Waits a moment for the worktree's actor to apply every event that has arrived.
    pub(super) fn has_caught_up(&self, root: &Path) -> bool {
        self.routing.finish_within(STUCK_AFTER);
        let Some(mailbox) = self.mailbox(root) else {
            return false;
        };
        post_barrier(&mailbox).recv_timeout(PATIENCE_FOR_ONE).is_ok()
    }

    /// Waits until every actor has applied what has arrived, except for one that is stuck.
    pub fn catch_up(&self) {
        let deadline = Instant::now() + PATIENCE_FOR_ALL;
        self.routing.finish_within(PATIENCE_FOR_ALL);
        for mailbox in self.registry.mailboxes() {
            if !mailbox.is_idle() {
                mailbox.wait_unless_stuck(&post_barrier(&mailbox), deadline);
            }
        }
    }

    /// Applies and commits all that has arrived. What a stuck actor has not got to is left in the spill.
    pub fn shut_down(&self) -> anyhow::Result<()> {
        // It is never unlocked: a record that is taken in from now on would be removed without its commit.
        std::mem::forget(self.replaying.lock());
        self.routing.finish();
        for mailbox in self.registry.shut_down(PATIENCE_AT_EXIT) {
            for envelope in mailbox.take_unfinished() {
                spill::write(&self.services.home, &envelope).or_warn("cannot spill an event");
            }
        }
        // The second commit stores what followed from the first.
        self.services
            .store
            .writer
            .commit()
            .or_warn("cannot commit before the end");
        self.services.store.writer.close()
    }
}

fn post_barrier(mailbox: &Mailbox) -> mpsc::Receiver<()> {
    let (done, barrier) = mpsc::channel();
    mailbox.post(Message::Barrier(done));
    barrier
}
