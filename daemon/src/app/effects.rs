//! Carrying out what the use cases asked for. Writes are only queued here, and slow work becomes a chore.

use std::collections::HashSet;
use std::path::PathBuf;
use std::sync::Arc;

use jiff::ZonedDateTime;
use rusqlite::Connection;

use super::handoffs;
use super::services::Services;
use super::state::effect::{Effect, Shortening};
use super::state::holdings::{Awaited, LastResult, Sent};
use super::state::{Context, ContextKey};
use super::worktree::Worktree;
use crate::anatomy::touches;
use crate::error::OrWarn;
use crate::governor::cuts::Cut;
use crate::governor::{experiment, history};
use crate::handover::arrivals::{self, Claim, WaitingPacket};
use crate::ledger::{PlanLimit, limits};
use crate::memory::native::Native;
use crate::memory::sessions::{self, Session, SharedSession};
use crate::memory::{journal, rules};
use crate::receipts::Receipt;
use crate::records::estimates::{self, Account, Figures};
use crate::records::{decisions, runs_off};

/// Everything that the effects of one event act on.
pub struct Executor<'a> {
    pub services: &'a Services,
    pub worktree: &'a Arc<Worktree>,
    pub key: &'a ContextKey,
    pub context: &'a mut Context,
    pub edited: &'a mut HashSet<String>,
    /// The event's time, in microseconds.
    pub at: i64,
}

impl Executor<'_> {
    pub fn carry_out(&mut self, effects: Vec<Effect>) {
        for effect in effects {
            self.carry_out_one(effect);
        }
    }

    fn carry_out_one(&mut self, effect: Effect) {
        let (services, worktree) = (self.services, self.worktree);
        let (store, project) = (&services.store, &worktree.project);
        match effect {
            // Each would write to a memory that a guest does not have.
            Effect::FlushJournal | Effect::SyncNativeMemory { .. } if project.is_guest() => {}
            Effect::ExportEdits if project.is_guest() => self.edited.clear(),

            Effect::Estimate { source, figures } => self.estimate(source, figures),
            Effect::Explain(decision) => decisions::record(store, &project.id, decision),
            Effect::Touch { path, touch } => touches::record(store, self.account(), path, touch, self.at),
            Effect::CountRuleHit { rule } => rules::record_hit(store, project.id.clone(), rule),
            Effect::CountLongCommand { command, tokens } => {
                history::record_command(store, project, &command, tokens, self.at)
            }
            Effect::ListReplacement { row, shown } => history::record_replacement(store, project, row, shown),
            Effect::SettleReplacement { listed_at, delivery } => history::settle(store, project, listed_at, delivery),

            Effect::Receipt(receipt) => services.receipts.record(&project.id, receipt),
            Effect::ReceiptOnceSessionIsStored(receipt) => self.record_once_session_is_stored(receipt),
            Effect::MarkReceiptShown(showing) => services.receipts.settle(showing),

            Effect::RememberShortening(shortening) => self.remember_shortening(*shortening),
            Effect::ForgetShortenedCall { key } => services.shortened_calls.forget(store, key),
            Effect::MarkFetchedAgain { charge_id } => {
                services.track_records.mark_fetched_again(store, &project.id, charge_id)
            }
            Effect::AwaitBatch { call_id, sent } => self.await_batch(&call_id, *sent),
            Effect::BookReplacement(sent) => self.book_replacement(*sent),
            Effect::RemoveSavedCopy(path) => {
                std::fs::remove_file(path).or_warn("cannot remove a copy of shell output");
            }

            Effect::JoinExperiment => experiment::join(store, self.account(), self.at),
            Effect::LeaveExperiment => experiment::leave(store, self.account()),
            Effect::CountInExperiment(counts) => experiment::count(store, self.account(), counts),

            Effect::RememberRefusal { path, source } => self.context.reads.refused.put(&path, source),
            Effect::ReleaseDenial { path } => {
                self.context.denied.remove(&path);
            }
            Effect::ReleaseKey(key) => {
                self.context.said.remove(&key);
            }

            Effect::SaveSession(session) => sessions::save(store, project, &session),
            Effect::MarkStartNoteDelivered => self.update_session(|session| session.owed_start = None),
            Effect::MarkSaidInSession { key } => self.update_session(|session| _ = session.said.insert(key)),
            Effect::TakeInPacket { packet, claim } => self.take_in_packet(*packet, claim),
            Effect::FlushJournal => self.flush_journal(),
            Effect::DrainInbox => handoffs::drain_inbox(services, project),
            Effect::RefreshFixes => worktree.refresh_fixes(store),
            Effect::RefreshLessons(rules) => worktree.lessons.refresh(&rules),
            Effect::SyncNativeMemory { folder } => self.sync_native_memory(folder),
            Effect::ImportUsage => services.importing.after_a_turn(),
            Effect::RecordLimits(reported) => self.record_limits(reported),
            Effect::RecordRunOff => runs_off::record(store, project.id.clone(), self.key.agent, self.at),
            Effect::SelfTest => self.self_test(),

            Effect::CheckIndex => worktree.index.check_surroundings(),
            Effect::MarkEdited { path } => {
                worktree.index.mark_relative(path.clone());
                self.edited.insert(path);
            }
            Effect::ExportEdits => worktree.index.export_for(std::mem::take(self.edited)),
        }
    }

    fn account(&self) -> Account {
        Account {
            project: self.worktree.project.id.clone(),
            agent: self.key.agent,
            session: self.key.session.clone(),
        }
    }

    fn session(&self) -> SharedSession {
        self.services
            .session(&self.worktree.project, self.key.agent, &self.key.session)
    }

    fn update_session(&self, change: impl FnOnce(&mut Session)) {
        let session = self.session();
        change(&mut session.lock());
        sessions::save(&self.services.store, &self.worktree.project, &session);
    }

    fn estimate(&self, source: &'static str, figures: Figures) {
        estimates::add(&self.services.store, &self.account(), source, figures);
    }

    fn record_limits(&self, reported: Vec<PlanLimit>) {
        let (agent, at) = (self.key.agent, self.at);
        let write = move |db: &Connection| {
            reported
                .iter()
                .try_for_each(|limit| limits::record_repeated(db, agent, limit, at))
        };
        self.services.store.writer.queue(write);
    }

    fn record_once_session_is_stored(&self, receipt: Receipt) {
        let session = self.session();
        // Such a session is never stored, so there is nothing to give a receipt for.
        if session.lock().read_failure.is_some() {
            return;
        }
        let project = &self.worktree.project;
        let receipts = self.services.receipts.clone();
        let project_id = project.id.clone();
        let write = sessions::write(project, &session);
        let record = move || receipts.record(&project_id, receipt);
        self.services.store.writer.queue_then(write, record);
    }

    /// Notes what the context lacks, and that repeating the call has to give it.
    fn remember_shortening(&mut self, shortening: Shortening) {
        let Services {
            store,
            shortened_calls,
            track_records,
            ..
        } = self.services;
        let has_loss = shortening.has_loss();
        let mut charge = shortening.charge;
        if has_loss {
            charge.id = track_records.add(store, &self.worktree.project.id, charge.family, charge.stage, self.at);
        }
        let holdings = &mut self.context.holdings;
        let last_result = LastResult::Shortened(has_loss.then(|| charge.clone()));
        holdings.last_results.put(&shortening.context_key, last_result);
        if let Some(copy) = &shortening.copy {
            holdings.copies.put(copy, charge.clone());
        }
        let cut = Cut::new(
            &shortening.call,
            &shortening.original,
            &shortening.thinned,
            &shortening.shown,
        );
        holdings.cuts.add(charge, cut);
        shortened_calls.remember(store, shortening.context_key, self.at);
        shortened_calls.remember(store, shortening.project_key, self.at);
    }

    fn await_batch(&mut self, call_id: &str, sent: Sent) {
        let unconfirmed = Figures {
            unconfirmed: 1,
            ..Figures::default()
        };
        self.estimate(sent.family, unconfirmed);
        let holdings = &mut self.context.holdings;
        if let Some(awaited) = holdings.take_awaited(call_id) {
            let sent = Some(sent);
            holdings.await_delivery(call_id, Awaited { sent, ..awaited });
        }
    }

    fn book_replacement(&mut self, sent: Sent) {
        self.estimate(sent.family, sent.figures());
        if let Some(receipt) = sent.receipt {
            self.services.receipts.record(&self.worktree.project.id, receipt);
        }
        self.context.holdings.admit(sent.passage);
    }

    /// Its task becomes part of the session's own checkpoint.
    fn take_in_packet(&self, packet: WaitingPacket, claim: Claim) {
        let shared = self.session();
        packet.add_to(&mut shared.lock().checkpoint);
        let (store, project) = (&self.services.store, &self.worktree.project);
        sessions::save(store, project, &shared);
        arrivals::delivered(store, project, packet, claim);
    }

    fn flush_journal(&self) {
        let store = self.services.store.clone();
        let project = self.worktree.project.clone();
        let session = self.session();
        self.worktree.chores.add("Writing the journal", move || {
            journal::flush_unasked(&project, &session)?;
            sessions::save(&store, &project, &session);
            Ok(())
        });
    }

    fn sync_native_memory(&self, folder: PathBuf) {
        let home = self.services.home.clone();
        let settings = self.services.settings.get();
        let project = self.worktree.project.clone();
        self.worktree.chores.add("Syncing the agent's own memory", move || {
            let native = Native {
                home: &home,
                project: &project,
                folder: &folder,
            };
            native.sync(&settings, ZonedDateTime::now().date())?;
            Ok(())
        });
    }

    fn self_test(&self) {
        let worktree = self.worktree.clone();
        self.worktree.chores.add("The self-test", move || {
            worktree.self_test();
            Ok(())
        });
    }
}
