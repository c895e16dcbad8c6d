//! One event being handled: the reply under construction, and what depends on its delivery.

use std::sync::Arc;

use super::context::SharedContext;
use super::explaining::Verdict;
use super::{Arrival, Engine, Event, Reply, Worktree};
use crate::harness::event::Replacement;
use crate::memory::review::Review;
use crate::memory::sessions::{self, Session, SharedSession};
use crate::project::Project;
use crate::project::config::Config;
use crate::records::decisions::{self, Decision};
use crate::records::estimates::{self, Account, Figures};
use crate::store::Store;
use crate::text;

/// Agents cut injected text at 10,000 characters or bytes.
pub const NOTE_BYTES: usize = 9000;
const MOST_WAITING_NOTES: usize = 16;

type Action = Box<dyn FnOnce(&Engine) + Send>;

pub struct Note {
    /// What its tokens are booked under.
    pub source: &'static str,
    pub text: String,
    /// Reserved in the context, and released if the note is not delivered.
    pub once: Option<String>,
    booking: Option<Action>,
}

pub struct Turn<'a> {
    pub engine: &'a Engine,
    pub worktree: &'a Arc<Worktree>,
    pub project: &'a Arc<Project>,
    pub arrival: Arrival,
    pub config: Arc<Config>,
    pub event: &'a Event,
    pub context: SharedContext,
    /// False for a tell or a replay, whose reply goes nowhere.
    pub is_heard: bool,
    pub replacement: Option<Replacement>,
    /// A note that is part of the replacement, and so can neither wait nor come alone.
    pub marker: Option<String>,
    pub verdict: Option<Verdict>,
    pub denial: Option<String>,
    pub notice: Option<String>,
    pub carries_notes: bool,
    notes: Vec<Note>,
    bookings: Vec<Action>,
}

/// What to book if the client acknowledges the reply, and to release if it does not.
pub struct Promise {
    store: Arc<Store>,
    /// Set if it is true only once the reply has arrived.
    decision: Option<Decision>,
    account: Account,
    context: SharedContext,
    notes: Vec<Note>,
    bookings: Vec<Action>,
}

impl<'a> Turn<'a> {
    pub fn new(engine: &'a Engine, worktree: &'a Arc<Worktree>, event: &'a Event, arrival: Arrival) -> Self {
        let project = &worktree.project;
        let (config, context) = (project.config(), engine.contexts.of(&project.id, event));
        Self {
            engine,
            worktree,
            project,
            arrival,
            config,
            event,
            context,
            is_heard: arrival == Arrival::Ask,
            replacement: None,
            marker: None,
            verdict: None,
            denial: None,
            notice: None,
            carries_notes: event.carries_notes,
            notes: Vec::new(),
            bookings: Vec::new(),
        }
    }

    pub fn account(&self) -> Account {
        Account {
            project: self.project.id.clone(),
            agent: self.event.agent.name,
            session: self.event.session.clone(),
        }
    }

    pub fn estimate(&self, source: &'static str, figures: Figures) {
        estimates::add(&self.engine.store, &self.account(), source, figures);
    }

    pub fn review(&self) -> Review {
        Review::of(&self.engine.home, self.project, &self.engine.settings.get())
    }

    pub fn session(&self) -> SharedSession {
        self.engine.sessions.of(
            &self.engine.store,
            self.project,
            self.event.agent.name,
            &self.event.session,
        )
    }

    /// `change` also gets the event's time. The result is stored with the next commit.
    pub fn update_session<T>(&self, change: impl FnOnce(&mut Session, i64) -> T) -> T {
        let shared = self.session();
        let mut session = shared.lock();
        session.updated_at = session.updated_at.max(self.event.at);
        sessions::save(&self.engine.store, self.project, &shared);
        change(&mut session, self.event.at)
    }

    /// Empty text is no note.
    pub fn note(&mut self, source: &'static str, text: String) {
        self.notes.extend((!text.is_empty()).then_some(Note {
            source,
            text,
            once: None,
            booking: None,
        }));
    }

    /// Adds a note unless this context has had the one with this key, and says whether it did.
    pub fn note_once(&mut self, key: String, source: &'static str, text: String) -> bool {
        let is_new =
            !text.is_empty() && self.arrival != Arrival::Replay && self.context.lock().said.insert(key.clone());
        self.notes.extend(is_new.then_some(Note {
            source,
            text,
            once: Some(key),
            booking: None,
        }));
        is_new
    }

    pub fn note_once_in_session(&mut self, key: String, source: &'static str, text: String) {
        if self.arrival != Arrival::Replay && self.update_session(|session, _| session.said.insert(key)) {
            self.note(source, text);
        }
    }

    /// Runs when the note that was just added is delivered, which may be with a later event.
    pub fn with_last_note(&mut self, booking: impl FnOnce(&Engine) + Send + 'static) {
        if let Some(note) = self.notes.last_mut() {
            note.booking = Some(Box::new(booking));
        }
    }

    /// Runs once the client has printed the reply, and never otherwise.
    pub fn on_delivery(&mut self, booking: impl FnOnce(&Engine) + Send + 'static) {
        self.bookings.push(Box::new(booking));
    }

    /// For an event from the spill.
    pub fn finish_unanswered(self) {
        if let Some(decision) = self.explain(&[]) {
            decisions::record(&self.engine.store, &self.project.id, decision);
        }
    }

    pub fn finish(mut self) -> (Reply, Promise) {
        let account = self.account();
        let mut context = self.context.lock();
        context.waiting.append(&mut self.notes);
        let mut room = NOTE_BYTES.saturating_sub(self.marker.as_ref().map_or(0, String::len));
        let fits = |note: &&Note| room.checked_sub(note.text.len() + 1).map(|left| room = left).is_some();
        let sendable = if self.is_heard && self.carries_notes {
            context.waiting.iter().take_while(fits).count()
        } else {
            0
        };
        let notes: Vec<Note> = context.waiting.drain(..sendable).collect();
        let excess = context.waiting.len().saturating_sub(MOST_WAITING_NOTES);
        context.waiting.drain(..excess);
        drop(context);
        let (store, mut decision) = (self.engine.store.clone(), self.explain(&notes));
        let changes_nothing = notes.is_empty() && self.replacement.is_none() && self.denial.is_none();
        if let Some(decision) = decision.take_if(|_| changes_nothing) {
            decisions::record(&store, &account.project, decision);
        }
        let reply = Reply {
            notes: self
                .marker
                .into_iter()
                .chain(notes.iter().map(|note| note.text.clone()))
                .collect(),
            replacement: self.replacement,
            denial: self.denial,
            notice: self.notice,
        };
        (
            reply,
            Promise {
                store,
                decision,
                account,
                context: self.context,
                notes,
                bookings: self.bookings,
            },
        )
    }
}

impl Promise {
    pub fn keep(self, engine: &Engine) {
        for note in self.notes {
            let figures = Figures {
                injected: text::tokens(&note.text),
                ..Figures::default()
            };
            estimates::add(&engine.store, &self.account, note.source, figures);
            note.booking.into_iter().for_each(|booking| booking(engine));
        }
        self.bookings.into_iter().for_each(|booking| booking(engine));
        if let Some(decision) = self.decision {
            decisions::record(&self.store, &self.account.project, decision);
        }
    }

    pub fn release(self) {
        if let Some(decision) = self.decision {
            let (outcome, reason) = (
                "left alone".to_owned(),
                "the reply did not reach the agent in time".to_owned(),
            );
            decisions::record(
                &self.store,
                &self.account.project,
                Decision {
                    outcome,
                    reason,
                    ..decision
                },
            );
        }
        let mut context = self.context.lock();
        self.notes
            .iter()
            .filter_map(|note| note.once.as_ref())
            .for_each(|key| _ = context.said.remove(key));
    }
}
