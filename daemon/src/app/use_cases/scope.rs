//! One event, and all that a use case may look at to answer it.

use std::path::Path;
use std::sync::Arc;

use jiff::Timestamp;

use crate::app::advice::is_state;
use crate::app::services::Services;
use crate::app::state::Context;
use crate::app::state::meter::SessionName;
use crate::app::worktree::Worktree;
use crate::harness::event::{Event, Kind};
use crate::memory::review::Review;
use crate::memory::sessions::{Session, SharedSession};
use crate::project::Project;
use crate::project::config::Config;
use crate::project::pauses::Pauses;

/// How an event came to the daemon.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Arrival {
    /// Its client waits for the reply.
    Ask,
    Tell,
    /// From the spill, because the daemon was too slow. Its session goes on, so notes wait as those of a tell do.
    Late,
    /// From the spill, because the daemon was away. It is history, about which nothing is said to anyone.
    Replay,
}

impl Arrival {
    pub fn is_from_spill(self) -> bool {
        matches!(self, Self::Late | Self::Replay)
    }
}

pub struct Scope<'a> {
    pub services: &'a Services,
    pub worktree: &'a Arc<Worktree>,
    pub project: &'a Project,
    pub config: Arc<Config>,
    pub pauses: Arc<Pauses>,
    /// The event came with `WOLF_OFF`.
    pub is_run_off: bool,
    /// wolfd has been found to be off for this event, for whichever cause.
    pub is_off: bool,
    pub event: &'a Event,
    pub arrival: Arrival,
    pub context: &'a mut Context,
    /// Held until it is saved, so that it stays in memory.
    pub changed_session: Option<SharedSession>,
    /// The event comes from a log, and only the reply's size matters. None of its text may be written anywhere.
    pub is_rehearsal: bool,
}

impl<'a> Scope<'a> {
    pub fn new(
        services: &'a Services,
        worktree: &'a Arc<Worktree>,
        event: &'a Event,
        arrival: Arrival,
        context: &'a mut Context,
    ) -> Self {
        Self {
            services,
            worktree,
            project: &worktree.project,
            config: worktree.project.config(),
            pauses: services.personal.pauses(),
            is_run_off: false,
            is_off: false,
            event,
            arrival,
            context,
            changed_session: None,
            is_rehearsal: false,
        }
    }

    /// Whether the reply goes anywhere.
    pub fn is_heard(&self) -> bool {
        self.arrival == Arrival::Ask
    }

    pub fn time(&self) -> Timestamp {
        Timestamp::from_microsecond(self.event.at).unwrap_or_default()
    }

    pub fn review(&self) -> Review {
        Review::of(&self.services.home, self.project, &self.services.settings.get())
    }

    pub fn session(&self) -> SharedSession {
        self.services
            .session(self.project, self.event.agent.name, &self.event.session)
    }

    pub fn session_name(&self) -> SessionName<'a> {
        SessionName {
            agent: self.event.agent.name,
            id: &self.event.session,
        }
    }

    /// The session is saved among the event's effects.
    pub fn update_session<T>(&mut self, change: impl FnOnce(&mut Session) -> T) -> T {
        let shared = self.session();
        self.changed_session = Some(shared.clone());
        let mut session = shared.lock();
        if session.updated_at == 0 {
            session.began_at = Some(self.event.at);
        }
        session.updated_at = session.updated_at.max(self.event.at);
        if self.shows_the_sessions_worktree(&session) {
            session.settle_in(self.project.worktree_name());
        }
        change(&mut session)
    }

    /// A session is in the worktree where its turns start and end. Its tools and subagents may visit others.
    fn shows_the_sessions_worktree(&self, session: &Session) -> bool {
        let is_first_sign = session.worktree.is_none();
        if !self.event.subagent.is_empty() {
            return is_first_sign && self.project.worktree_name().is_empty();
        }
        let is_between_tools = matches!(
            self.event.kind,
            Kind::SessionStart(_) | Kind::Prompt(_) | Kind::BeforeCompaction | Kind::TurnEnd | Kind::SessionEnd
        );
        is_first_sign || is_between_tools
    }

    /// The file's path in the project. `None` outside it, in another worktree, and for our own state and git's.
    pub fn tracked(&self, path: &Path) -> Option<String> {
        self.project.own_file(path).filter(|relative| !is_state(relative))
    }

    /// Whether the thing with this key has yet to be said in this context. If so, the key is now reserved.
    pub fn reserve(&mut self, key: &str) -> bool {
        self.arrival != Arrival::Replay && self.context.said.insert(key.to_owned())
    }

    /// As [`Self::reserve`], for what is said once across the session's compactions and the daemon's restarts.
    pub fn reserve_in_session(&mut self, key: &str) -> bool {
        let was_said = self.session().lock().said.contains(key);
        !was_said && self.reserve(key)
    }
}
