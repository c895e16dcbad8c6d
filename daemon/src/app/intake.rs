//! One envelope's way through an actor: decode, respond, answer, carry out the effects, record.

use std::sync::Arc;

use tracing::field::Empty;
use wolf_protocol::envelope::{now_micros, var};
use wolf_protocol::misses::Misses;
use wolf_protocol::{Envelope, Verb, global};

use super::effects::Executor;
use super::mailbox::{Answer, Mailbox, Origin, PendingAck, SentReply};
use super::panics;
use super::seen_events::Stored;
use super::services::Services;
use super::state::effect::Effect;
use super::state::{ContextKey, WorktreeState};
use super::switch;
use super::twins::{Kinship, Reach, Sender, Sighting};
use super::use_cases::{self, Arrival, Scope};
use super::worktree::Worktree;
use crate::error::OrWarn;
use crate::harness::event::Kind;
use crate::harness::{self, Decoded, Hook};
use crate::records::health::{self, EventRecord};
use crate::text;

pub struct Intake<'a> {
    pub services: &'a Services,
    pub worktree: &'a Arc<Worktree>,
    pub mailbox: &'a Arc<Mailbox>,
    pub state: &'a mut WorktreeState,
}

enum Sending {
    /// The actor hears later what became of the reply.
    UnderWay,
    /// There was nothing to print, or nobody to print it. Whatever the reply reserved is released.
    NotSent(Box<SentReply>),
}

impl Intake<'_> {
    pub fn take(&mut self, envelope: &Envelope, origin: Origin) {
        let project = self.worktree.project.root.display();
        let span = tracing::info_span!("event", id = %envelope.id, %project, agent = Empty, name = Empty);
        let _entered = span.enter();

        let arrival = self.arrival_of(envelope, &origin);
        let (mut asker, spill) = match origin {
            Origin::Teller => (None, None),
            Origin::Asker(asker) => (Some(asker), None),
            Origin::Spill(spill) => (None, Some(spill)),
        };
        let mut send = |answer| match asker.take() {
            Some(asker) => asker.send(answer),
            None => Err(answer),
        };
        let stored = match self.stored_earlier(envelope, arrival) {
            Some(stored) => stored,
            None => {
                let decoded = panics::caught(|| self.decode(envelope));
                let stored = match &decoded {
                    Ok(Some(hook)) if self.answer_if_twin(envelope, hook, arrival, &mut send) => Stored::Nothing,
                    _ => self.handle(envelope, decoded, arrival, &mut send),
                };
                self.services.seen_events.add(envelope.id, stored);
                stored
            }
        };
        if envelope.var(var::LATE).is_some() {
            tracing::info!("an event missed its deadline");
            health::record_miss(&self.services.store, envelope.id);
            let misses = Misses::of(&self.services.home, &self.worktree.project.root);
            misses.reset().or_warn("clients cannot be told that answers come again");
        }
        if let Some(spill) = spill {
            // The replay may have stopped waiting, and then tries again.
            let _ = spill.send(stored);
        }
    }

    /// Books a reply that reached the agent, or takes back one that did not.
    pub fn settle(&mut self, reply: SentReply, was_delivered: bool) {
        let effects = if was_delivered {
            reply.booking.delivered()
        } else {
            reply.booking.missed(self.state.contexts.of(&reply.context))
        };
        self.carry_out(&reply.context, reply.at, effects);
    }

    fn arrival_of(&self, envelope: &Envelope, origin: &Origin) -> Arrival {
        let was_meant_for_us = envelope.var(var::LATE).is_some() || envelope.sent_at > self.services.started_at;
        match origin {
            Origin::Teller => Arrival::Tell,
            Origin::Asker(_) => Arrival::Ask,
            Origin::Spill(_) if was_meant_for_us => Arrival::Late,
            Origin::Spill(_) => Arrival::Replay,
        }
    }

    /// `None` for an event that is new.
    fn stored_earlier(&self, envelope: &Envelope, arrival: Arrival) -> Option<Stored> {
        let seen = self.services.seen_events.get(envelope.id);
        if seen.is_some() || !arrival.is_from_spill() {
            return seen;
        }
        let is_recorded = health::is_recorded(&self.services.store.read(), envelope.id)
            .or_warn("cannot tell whether an event is new")?;
        is_recorded.then_some(Stored::Row)
    }

    /// `None` for what is no event, or none of ours.
    fn decode(&self, envelope: &Envelope) -> Option<Box<Hook>> {
        let project = &self.worktree.project;
        let rejected_because = if envelope.verb == Verb::REJECT {
            text::clip(&String::from_utf8_lossy(&envelope.payload), 40).into_owned()
        } else {
            match harness::decode(envelope, project) {
                Decoded::Hook(hook) => return Some(hook),
                Decoded::NotOurs => return None,
                Decoded::NotJson => "not JSON".to_owned(),
            }
        };
        health::record_rejection(&self.services.store, project.id.clone(), envelope.id, rejected_because);
        None
    }

    /// Says whether another registration has sent this event already. It is then not recorded again.
    fn answer_if_twin(
        &mut self,
        envelope: &Envelope,
        hook: &Hook,
        arrival: Arrival,
        send: &mut dyn FnMut(Answer) -> Result<(), Answer>,
    ) -> bool {
        if global::in_force().is_none() {
            return false;
        }
        let reach = match arrival {
            Arrival::Ask => Reach::Everything,
            Arrival::Tell | Arrival::Late | Arrival::Replay => Reach::Nothing,
        };
        let kinship = self.services.twins.meet(Sighting {
            fingerprint: hook.fingerprint(),
            is_unique: hook.is_unique(),
            sent_at: envelope.sent_at,
            sender: Sender::of(envelope),
            reach,
        });
        // A result that was taken in twice would be folded against itself.
        let is_harmless_twice = matches!(
            hook.event.kind,
            Kind::SessionStart(_) | Kind::SubagentStart | Kind::BeforeTool(_)
        );
        if kinship == Kinship::TwinThatHearsMore && is_harmless_twice {
            self.respond(hook, arrival, is_run_off(envelope), send);
        }
        kinship != Kinship::First
    }

    /// `send` gives the answer back if nobody waits for it.
    fn handle(
        &mut self,
        envelope: &Envelope,
        decoded: Result<Option<Box<Hook>>, String>,
        arrival: Arrival,
        send: &mut dyn FnMut(Answer) -> Result<(), Answer>,
    ) -> Stored {
        let mut record = EventRecord {
            id: envelope.id,
            project: self.worktree.project.id.clone(),
            agent: "other",
            session: String::new(),
            subagent: String::new(),
            name: "undecoded event".to_owned(),
            at: envelope.sent_at,
            latency: None,
            error: None,
        };
        let mut answered_at = None;
        match decoded {
            Ok(None) => return Stored::Nothing,
            Err(panic) => record.error = Some(panic),
            Ok(Some(hook)) => {
                let span = tracing::Span::current();
                span.record("agent", hook.event.agent.name);
                span.record("name", &hook.event.name);
                let is_run_off = is_run_off(envelope);
                let mut send_and_time = |answer| {
                    answered_at = Some(now_micros());
                    send(answer)
                };
                record.error = panics::caught(|| self.respond(&hook, arrival, is_run_off, &mut send_and_time)).err();
                record.agent = hook.event.agent.name;
                record.session = hook.event.session;
                record.subagent = hook.event.subagent;
                record.name = hook.event.name;
            }
        }
        if !arrival.is_from_spill() {
            let answered_at = answered_at.unwrap_or_else(now_micros);
            record.latency = Some(answered_at.saturating_sub(envelope.sent_at).max(0));
        }
        tracing::debug!(?arrival, micros = record.latency, "handled");
        health::record(&self.services.store, record);
        self.services.learn_log_folders(envelope);
        Stored::Row
    }

    fn respond(
        &mut self,
        hook: &Hook,
        arrival: Arrival,
        is_run_off: bool,
        send: &mut dyn FnMut(Answer) -> Result<(), Answer>,
    ) {
        let event = &hook.event;
        let key = ContextKey::of(event);
        let context = self.state.contexts.of(&key);
        let mut scope = Scope::new(self.services, self.worktree, event, arrival, context);
        scope.is_run_off = is_run_off;
        let conclusion = use_cases::respond(&mut scope);
        let is_silent = !scope.config.enabled || scope.is_off;

        let reply = SentReply {
            context: key.clone(),
            at: event.at,
            booking: conclusion.booking,
        };
        let may_speak = !is_silent || conclusion.reply.denial.is_some();
        let bytes = if may_speak && arrival == Arrival::Ask {
            hook.encode(conclusion.reply)
        } else {
            None
        };
        // The answer leaves first, so that the agent waits for none of what follows.
        let sending = self.answer(bytes, reply, send);
        self.carry_out(&key, event.at, conclusion.effects);
        if let Sending::NotSent(reply) = sending {
            self.settle(*reply, false);
        }
        if !is_silent && arrival != Arrival::Replay {
            self.worktree.index.wake();
        }
        if matches!(event.kind, Kind::AfterTool(..)) {
            self.services.importing.note_work();
        }
        if matches!(event.kind, Kind::SessionEnd) {
            self.state.contexts.end_session(&key);
        }
    }

    fn answer(
        &self,
        bytes: Option<Vec<u8>>,
        reply: SentReply,
        send: &mut dyn FnMut(Answer) -> Result<(), Answer>,
    ) -> Sending {
        let Some(bytes) = bytes else {
            // It makes no difference whether anyone hears this.
            let _ = send(Answer::default());
            return Sending::NotSent(Box::new(reply));
        };
        let ack = Some(PendingAck::new(self.mailbox.clone(), reply));
        match send(Answer { bytes, ack }) {
            Ok(()) => Sending::UnderWay,
            Err(returned) => match returned.ack.and_then(PendingAck::withdraw) {
                Some(reply) => Sending::NotSent(reply),
                None => Sending::UnderWay,
            },
        }
    }

    fn carry_out(&mut self, key: &ContextKey, at: i64, effects: Vec<Effect>) {
        if effects.is_empty() {
            return;
        }
        let mut executor = Executor {
            services: self.services,
            worktree: self.worktree,
            key,
            context: self.state.contexts.of(key),
            edited: &mut self.state.edited,
            at,
        };
        executor.carry_out(effects);
    }
}

fn is_run_off(envelope: &Envelope) -> bool {
    envelope.var(var::OFF).is_some_and(switch::is_asked_by)
}

#[cfg(test)]
mod tests {
    use wolf_protocol::Home;

    use super::*;
    use crate::store::Store;

    #[test]
    fn a_panic_while_decoding_is_recorded_as_a_failed_event() {
        let dir = tempfile::tempdir().unwrap();
        let root = wolf_protocol::platform::real_path(dir.path()).unwrap();
        std::fs::create_dir(root.join(".wolf")).unwrap();
        let home = Home::at(&root);
        let services = Services::new(home.clone(), Store::open(&home).unwrap());
        let worktree = services.open_worktree(&root).unwrap();
        let mut intake = Intake {
            services: &services,
            worktree: &worktree,
            mailbox: &Arc::default(),
            state: &mut WorktreeState::default(),
        };

        let envelope = Envelope::new(Verb::TELL, "", &root, b"{}".to_vec());
        let decoded = panics::caught(|| panic!("a bad index"));
        intake.handle(&envelope, decoded, Arrival::Tell, &mut Err);

        services.store.writer.commit().unwrap();
        let hooks = health::hooks(&services.store.read(), &worktree.project.id).unwrap();
        assert_eq!(hooks[0].last_error.as_deref(), Some("panicked: a bad index"));
        assert_eq!((hooks[0].count, hooks[0].errors), (1, 1));
    }
}
