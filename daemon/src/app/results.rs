//! What every read, search and shell result goes through: the checks before a replacement, and the books after it.

use std::cell::LazyCell;
use std::ops::Range;
use std::path::PathBuf;

use jiff::Timestamp;

use super::context::remember;
use super::expected::Expected;
use super::holdings::{Awaited, LastResult, Sent};
use super::turn::Turn;
use super::{Arrival, Engine};
use crate::governor::cuts::{Charge, Cut};
use crate::governor::fold::mirror::Mirror;
use crate::governor::fold::passage::Passage;
use crate::governor::fold::runs::Run;
use crate::governor::track_record::{BackOff, Stage};
use crate::governor::{Whole, condense, history};
use crate::harness::event::Replacement;
use crate::harness::host::OtherHooks;
use crate::receipts::Operation;
use crate::records::estimates::{self, Figures};
use crate::text;
use crate::text::secrets;

/// A larger result is neither folded nor remembered. No agent passes one to its model.
pub const LARGEST_RESULT: usize = 1 << 20;
const LARGEST_BOOKED_LATER: usize = 64 << 10;

pub struct ToolResult<'a> {
    pub call_id: &'a str,
    /// Equal for a call that is repeated.
    pub call: &'a str,
    pub text: &'a str,
    /// Of what the agent would show the model.
    pub tokens: i64,
    pub is_numbered: bool,
    /// The model gets only the start of `text`.
    pub is_previewed: bool,
    pub passage: Option<Passage>,
    /// The family whose figures count it even if it passes whole.
    pub counted_under: Option<&'static str>,
}

pub struct Change {
    pub replacement: Replacement,
    /// The lines that the model gets.
    pub shown: String,
    /// Says what a read lacks.
    pub marker: Option<String>,
    pub family: &'static str,
    pub stage: Stage,
    /// The positions of the lines that may be missing.
    pub thinned: Vec<Range<usize>>,
    /// Where the original of a cut result is saved.
    pub copy: Option<PathBuf>,
    pub summary: String,
    /// The lines as the model gets them, if later results may fold against them.
    pub passage: Option<Passage>,
}

impl Turn<'_> {
    pub(super) fn call_key(&self, call: &str) -> String {
        let event = self.event;
        text::short_hash(
            [
                &self.project.id,
                event.agent.name,
                &event.session,
                &event.subagent,
                call,
            ]
            .join("\0"),
        )
    }

    /// The same for every context of the project. A fork is not told which session it came from.
    fn project_call_key(&self, call: &str) -> String {
        text::short_hash([&self.project.id, call].join("\0"))
    }

    /// Whether a marker that this daemon does not remember may have promised the whole of this call's result.
    fn was_shortened_before(&self, call: &str) -> bool {
        let is_stored = |key: String| self.engine.shortened_calls.contains(&self.engine.store, &key);
        let is_continued = self.context.lock().holdings.is_continued;
        is_stored(self.call_key(call)) || is_continued && is_stored(self.project_call_key(call))
    }

    pub(super) fn last_result(&self, call: &str) -> Option<LastResult> {
        self.context
            .lock()
            .holdings
            .last_results
            .get(&self.call_key(call))
            .cloned()
    }

    pub(super) fn backed_off(&self) -> Vec<BackOff> {
        let now = Timestamp::from_microsecond(self.event.at).unwrap_or_default();
        self.engine
            .track_records
            .backed_off(&self.engine.store, &self.project.id, now)
    }

    /// The lines of a result that the context is sure to hold.
    pub(super) fn held_runs(&self, find: impl FnOnce(&Mirror) -> Vec<Run>) -> Vec<Run> {
        let runs = find(&self.context.lock().holdings.mirror);
        let is_sure = !runs.is_empty() && !self.engine.may_have_missed_events() && !self.has_forgotten_on_catching_up();
        if is_sure { runs } else { Vec::new() }
    }

    /// The costly checks, which wait until there is a shorter form to send. Rewrites race and the last one wins,
    /// so ours could undo another hook's redaction.
    pub(super) fn may_replace(&self, call: &str, original: &str) -> Result<(), Whole> {
        if self.engine.contexts.has_rival(self.event) {
            return Err(Whole::OtherHookRewrites("seen in what the model received".to_owned()));
        }
        let key = self.call_key(call);
        if self.last_result(call).is_none() && self.was_shortened_before(call) {
            remember(
                &mut self.context.lock().holdings.last_results,
                &key,
                LastResult::Shortened(None),
            );
            return Err(Whole::AskedAgain);
        }
        match self.event.host.other_hooks() {
            OtherHooks::Rewriting(place) => Err(Whole::OtherHookRewrites(place)),
            OtherHooks::Unclear(place) if secrets::are_in(original) => Err(Whole::OtherHookMayRedact(place)),
            _ => Ok(()),
        }
    }

    pub(super) fn conclude(&mut self, mut result: ToolResult, change: Result<Change, Whole>) {
        self.charge_for_refetches(&result, change.as_ref().ok());
        let passage = result.passage.take().filter(|_| self.arrival != Arrival::Replay);
        match change {
            Ok(change) => self.replace(&result, passage, change),
            Err(reason) => {
                self.decide("passed whole", reason.to_string());
                self.pass_whole(&result, passage);
            }
        }
    }

    fn awaited(&self, result: &ToolResult, passage: Option<Passage>) -> Awaited {
        Awaited {
            subject: self.subject(),
            original: (!result.is_previewed).then(|| Expected::new(result.text, result.is_numbered)),
            passage,
            counted_under: result.counted_under,
            sent: None,
        }
    }

    fn pass_whole(&self, result: &ToolResult, passage: Option<Passage>) {
        if self.event.agent.reports_batches {
            let awaited = self.awaited(result, passage);
            return self.context.lock().holdings.await_delivery(result.call_id, awaited);
        }
        if let Some(passage) = passage {
            self.context.lock().holdings.mirror.add(passage);
        }
        if let Some(family) = result.counted_under {
            let figures = Figures {
                results: 1,
                baseline: result.tokens,
                entered: result.tokens,
                ..Figures::default()
            };
            self.estimate(family, figures);
        }
    }

    fn replace(&mut self, result: &ToolResult, passage: Option<Passage>, mut change: Change) {
        self.decide(
            if change.stage == Stage::Fold {
                "folded"
            } else {
                "condensed"
            },
            change.summary.clone(),
        );
        let entered = text::tokens(&change.shown) + change.marker.as_deref().map_or(0, text::tokens);
        let sent = Sent {
            expected: Expected::new(&change.shown, result.is_numbered),
            family: change.family,
            baseline: (!result.is_previewed).then_some(result.tokens),
            entered,
            copy: change.copy.clone(),
            passage: change.passage.take().filter(|_| passage.is_some()),
        };
        self.remember_on_delivery(result, &change);
        if change.copy.is_some() {
            self.list_on_delivery(result, &change, &sent);
        }
        if self.event.agent.reports_batches {
            self.pass_whole(result, passage);
            self.await_on_delivery(result.call_id, sent);
        } else {
            self.book_on_delivery(sent);
        }
        self.marker = change.marker;
        self.replacement = Some(change.replacement);
    }

    /// Notes what the context lacks, and that repeating the call has to give it.
    fn remember_on_delivery(&mut self, result: &ToolResult, change: &Change) {
        let has_loss = change.thinned.iter().any(|lines| !lines.is_empty()) || change.copy.is_some();
        let position = self.context.lock().holdings.results;
        let mut charge = Charge {
            id: 0,
            family: change.family,
            stage: change.stage,
            position,
        };
        let (call, original) = (result.call.to_owned(), result.text.to_owned());
        let (thinned, shown) = (change.thinned.clone(), change.shown.clone());
        // The reply need not wait for this, unless it is so long that other events would have to.
        let cut = LazyCell::new(move || Cut::new(&call, &original, &thinned, &shown));
        if result.text.len() > LARGEST_BOOKED_LATER {
            LazyCell::force(&cut);
        }
        let copy = change
            .copy
            .as_ref()
            .and_then(|copy| Some(copy.file_name()?.to_string_lossy().into_owned()));
        let (context, project) = (self.context.clone(), self.project.id.clone());
        let (key, project_key, at) = (
            self.call_key(result.call),
            self.project_call_key(result.call),
            self.event.at,
        );
        self.on_delivery(move |engine| {
            engine.shortened_calls.remember(&engine.store, key.clone(), at);
            engine.shortened_calls.remember(&engine.store, project_key, at);
            if has_loss {
                charge.id = engine
                    .track_records
                    .add(&engine.store, &project, charge.family, charge.stage, at);
            }
            let cut = Cut::clone(&cut);
            let holdings = &mut context.lock().holdings;
            remember(
                &mut holdings.last_results,
                &key,
                LastResult::Shortened(has_loss.then(|| charge.clone())),
            );
            if let Some(copy) = copy {
                remember(&mut holdings.copies, &copy, charge.clone());
            }
            holdings.cuts.add(charge, cut);
        });
    }

    /// Adds a cut result to those that the dashboard shows.
    fn list_on_delivery(&mut self, result: &ToolResult, change: &Change, sent: &Sent) {
        let row = history::Replacement {
            id: 0,
            at: Timestamp::now(),
            family: change.family.to_owned(),
            command: result.call.to_owned(),
            baseline: sent.baseline.unwrap_or(sent.entered),
            entered: sent.entered,
        };
        let (project, shown) = (self.project.clone(), change.shown.clone());
        self.on_delivery(move |engine| history::record_replacement(&engine.store, &project, row, shown));
    }

    fn await_on_delivery(&mut self, call_id: &str, sent: Sent) {
        let (context, account, call_id) = (self.context.clone(), self.account(), call_id.to_owned());
        self.on_delivery(move |engine| {
            estimates::add(
                &engine.store,
                &account,
                sent.family,
                Figures {
                    unconfirmed: 1,
                    ..Figures::default()
                },
            );
            let holdings = &mut context.lock().holdings;
            if let Some(awaited) = holdings.take_awaited(&call_id) {
                holdings.await_delivery(
                    &call_id,
                    Awaited {
                        sent: Some(sent),
                        ..awaited
                    },
                );
            }
        });
    }

    /// For an agent that never shows what the model received: a printed reply is taken to have arrived.
    fn book_on_delivery(&mut self, sent: Sent) {
        let (context, account, receipt) = (self.context.clone(), self.account(), self.receipt_for(&sent));
        self.on_delivery(move |engine| {
            estimates::add(&engine.store, &account, sent.family, sent.figures());
            receipt.into_iter().for_each(|record| record(engine));
            if let Some(passage) = sent.passage {
                context.lock().holdings.mirror.add(passage);
            }
        });
    }

    /// A fold is too common to be worth a receipt.
    pub(super) fn receipt_for(&self, sent: &Sent) -> Option<impl FnOnce(&Engine) + Send + use<>> {
        Some(self.recorder(Operation::OutputCondensed, &[&condense::pointer(sent.copy.as_ref()?)]))
    }
}

impl Sent {
    /// What it comes to once it has arrived.
    pub fn figures(&self) -> Figures {
        let baseline = self.baseline.unwrap_or(self.entered);
        Figures {
            results: 1,
            condensed: 1,
            baseline,
            entered: self.entered,
            ..Figures::default()
        }
    }
}
