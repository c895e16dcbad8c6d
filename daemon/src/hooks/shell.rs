//! The governor's part in each event.

use std::cell::LazyCell;
use std::collections::HashMap;
use std::io::Read;
use std::path::PathBuf;

use indexmap::IndexMap;

use super::context::remember;
use super::event::{Delivery, ShellResult};
use super::turn::Turn;
use crate::estimates::{self, Figures};
use crate::governor::{self, Family, Plan, Shape, history, saved};
use crate::project::config::{CapHints, Governing};
use crate::receipts::Operation;
use crate::text::{self, CHARS_PER_CODE_TOKEN, regex};

const LARGEST_FULL_OUTPUT: u64 = 16 << 20;

#[derive(Default)]
pub struct ShellMemory {
    /// By command and by the name of the saved copy: what this context got in a shorter form.
    shortened: HashMap<String, Family>,
    /// By call: long results whose delivery a batch event has yet to show.
    awaited: IndexMap<String, Awaited>,
    /// By call: the folder that a command started in. A result's own has already followed its `cd`.
    started_in: IndexMap<String, PathBuf>,
    /// Another hook's rewrite has won over ours.
    has_rival: bool,
}

struct Awaited {
    family: Family,
    /// `None` where no saving may be claimed.
    baseline: Option<i64>,
    /// The last line of our replacement, if we sent one.
    pointer: Option<String>,
}

/// What the agent would show the model of it.
fn shown_tokens(result: &ShellResult) -> i64 {
    result.preview.map_or_else(|| text::tokens(&result.text), |bytes| (bytes as f64 / CHARS_PER_CODE_TOKEN) as i64)
}

impl Turn<'_> {
    pub(super) fn before_shell(&mut self, call_id: &str, command: &str) {
        remember(&mut self.context.lock().shell.started_in, call_id, self.event.cwd.clone());
        if self.is_heard
            && self.config.bash.filter_mode != CapHints::Off
            && let Shape::Run { family: family @ (Family::Test | Family::Build), is_capped: false } =
                Plan::of(command, &self.event.cwd).shape
            && family.mode(&self.config.bash.governor) == Governing::Suggest
        {
            self.suggest(family);
        }
    }

    fn suggest(&mut self, family: Family) {
        self.note_once(format!("suggest:{}", family.key()), family.key(), family.suggestion().to_owned());
    }

    pub(super) fn after_shell(&mut self, call_id: &str, command: &str, result: &ShellResult) {
        let cwd = self.context.lock().shell.started_in.shift_remove(call_id).unwrap_or_else(|| self.event.cwd.clone());
        let plan = LazyCell::new(|| Plan::of(command, &cwd));
        self.govern(call_id, command, &plan, result);
        let entered = self.replacement.as_deref().map_or_else(|| shown_tokens(result), text::tokens);
        if entered >= history::LONG_FROM_TOKENS {
            history::record_command(&self.engine.store, self.project, command, entered, self.event.at);
        }
        if self.replacement.is_none()
            && result.preview.is_none()
            && regex!(r"\b(cat|nl|head|tail|sed)\b").is_match(command)
        {
            governor::printed_files(&plan, &result.text)
                .into_iter()
                .for_each(|(path, text)| self.after_print(call_id, path, &text));
        }
    }

    fn govern(
        &mut self,
        call_id: &str,
        command: &str,
        plan: &LazyCell<Plan, impl FnOnce() -> Plan>,
        result: &ShellResult,
    ) {
        let shown_tokens = shown_tokens(result);
        let asked_before = self.context.lock().shell.shortened.get(command.trim()).copied();
        if let Some(family) = asked_before.or_else(|| self.saved_copy_in(command)) {
            return self.estimate(family.key(), Figures { refetched: shown_tokens, ..Figures::default() });
        }
        if result.preview.is_none() && shown_tokens <= self.config.bash.governor.threshold_tokens.into()
            || !self.is_heard
        {
            return;
        }
        let (family, mode) = (plan.family(), plan.family().mode(&self.config.bash.governor));
        if mode == Governing::Off || governor::must_pass_whole(plan, &result.text) {
            return;
        }
        if mode == Governing::Suggest || !self.event.agent.replaces_output {
            self.suggest(family);
        } else if result.is_replaceable && !self.context.lock().shell.has_rival {
            self.replacement = self.shorten(plan, result);
        }
        let baseline = result.preview.is_none().then_some(shown_tokens);
        match self.replacement.clone() {
            Some(replacement) => self.book_replacement(call_id, command, family, baseline, replacement),
            None if self.event.agent.reports_batches => {
                remember(
                    &mut self.context.lock().shell.awaited,
                    call_id,
                    Awaited { family, baseline: None, pointer: None },
                );
            }
            None => self.estimate(
                family.key(),
                Figures { results: 1, baseline: shown_tokens, entered: shown_tokens, ..Figures::default() },
            ),
        }
    }

    /// `None` unless the original is safely on disk.
    fn shorten(&self, plan: &Plan, result: &ShellResult) -> Option<String> {
        let mut full_output = Vec::new();
        if let Some(path) = &result.full_output {
            let file = Some(path).filter(|path| path.is_file()).and_then(|path| std::fs::File::open(path).ok())?;
            file.take(LARGEST_FULL_OUTPUT)
                .read_to_end(&mut full_output)
                .ok()
                .filter(|&size| (size as u64) < LARGEST_FULL_OUTPUT)?;
        }
        let original = if result.full_output.is_some() { &full_output } else { result.text.as_bytes() };
        let log = saved::path_for(self.project, original).ok()?;
        let (whole, shown) = (String::from_utf8_lossy(original), result.text.len());
        let shorter = match (result.preview, &result.full_output) {
            (Some(bytes), _) => governor::summarise(plan, &whole, &log, bytes)?,
            (None, None) => governor::condense(plan, &whole, &log)?,
            // The saving has to be against the part that the model would have seen.
            (None, Some(_)) => governor::condense(plan, &whole, &log)
                .filter(|shorter| shorter.len() as f64 <= governor::LARGEST_SHARE * shown as f64)
                .or_else(|| governor::summarise(plan, &whole, &log, shown / 3))?,
        };
        saved::store(&log, original)
            .inspect_err(|error| tracing::warn!(%error, "cannot save a copy of shell output"))
            .ok()?;
        Some(shorter)
    }

    fn book_replacement(
        &mut self,
        call_id: &str,
        command: &str,
        family: Family,
        baseline: Option<i64>,
        replacement: String,
    ) {
        let (context, account, is_confirmed_later) =
            (self.context.clone(), self.account(), self.event.agent.reports_batches);
        let (call_id, command) = (call_id.to_owned(), command.trim().to_owned());
        let record = self.recorder(Operation::OutputCondensed, &[replacement.lines().last().unwrap_or_default()]);
        let (project, entered) = (self.project.clone(), text::tokens(&replacement));
        self.on_delivery(move |engine| {
            let (at, baseline_or_same) = (jiff::Timestamp::now(), baseline.unwrap_or(entered));
            let row = history::Replacement {
                id: 0,
                at,
                family: family.key().to_owned(),
                command: command.clone(),
                baseline: baseline_or_same,
                entered,
            };
            history::record_replacement(&engine.store, &project, row, replacement.clone());
            let pointer = replacement.lines().last().unwrap_or_default();
            let memory = &mut context.lock().shell;
            memory.shortened.extend(
                [command.as_str()].into_iter().chain(saved::mentioned_in(pointer)).map(|key| (key.to_owned(), family)),
            );
            let figures = if is_confirmed_later {
                remember(
                    &mut memory.awaited,
                    &call_id,
                    Awaited { family, baseline, pointer: Some(pointer.to_owned()) },
                );
                Figures { unconfirmed: 1, ..Figures::default() }
            } else {
                record(engine);
                Figures { results: 1, condensed: 1, baseline: baseline_or_same, entered, ..Figures::default() }
            };
            estimates::add(&engine.store, &account, family.key(), figures);
        });
    }

    /// The family to charge, if `text` refers to a saved copy.
    fn saved_copy_in(&self, text: &str) -> Option<Family> {
        saved::mentioned_in(text)
            .map(|name| self.context.lock().shell.shortened.get(name).copied().unwrap_or(Family::Unknown))
    }

    pub(super) fn charge_for_saved_copy(&self, path: &std::path::Path, content: &str) {
        if let Some(family) = self.saved_copy_in(&path.to_string_lossy()) {
            self.estimate(family.key(), Figures { refetched: text::tokens(content), ..Figures::default() });
        }
    }

    pub(super) fn confirm_shell(&self, delivery: &Delivery) {
        let Some(awaited) = self.context.lock().shell.awaited.shift_remove(&delivery.call_id) else { return };
        let entered = text::tokens(&delivery.text);
        let mut figures = Figures { results: 1, baseline: entered, entered, ..Figures::default() };
        match awaited.pointer {
            Some(pointer) if delivery.text.contains(&pointer) => {
                self.recorder(Operation::OutputCondensed, &[&pointer])(self.engine);
                figures =
                    Figures { condensed: 1, unconfirmed: -1, baseline: awaited.baseline.unwrap_or(entered), ..figures };
            }
            // The original means that our reply was discarded; anything else is another hook's work.
            Some(_) => {
                self.context.lock().shell.has_rival |= awaited.baseline.is_some_and(|baseline| baseline != entered)
            }
            None => {}
        }
        self.estimate(awaited.family.key(), figures);
    }
}
