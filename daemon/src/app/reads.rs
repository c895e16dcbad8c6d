//! Before a read: hints from the index, and refusing a file that the context already holds.

use std::path::Path;

use indexmap::IndexMap;

use super::context::remember;
use super::holdings::LastResult;
use super::read_folding::call_of;
use super::turn::Turn;
use crate::anatomy::index::{Entry, Symbol};
use crate::anatomy::outline;
use crate::anatomy::touches::{self, Touch};
use crate::harness::event::{Delivery, ReadRange};
use crate::project::config::Duplicates;
use crate::project::{files, normalise};
use crate::receipts::Operation;
use crate::records::estimates::{self, Figures};
use crate::text;

const LARGE_FROM_TOKENS: i64 = 2000;
/// No agent passes a larger file whole, and hashing it would eat into the deadline.
const LARGEST_TRACKED: u64 = 1 << 20;
/// Agents give only the first page of a longer file.
const PAGED_FROM_TOKENS: i64 = 25_000;
const JUMPS_WITHOUT_MAP: usize = 2;
const LONGEST_OUTLINE: usize = 8000;
const SYMBOLS_WITHOUT_SKELETON: usize = 5;

#[derive(Default)]
pub struct ReadMemory {
    /// By path: files that the model received whole.
    held: IndexMap<String, Held>,
    /// By path: how many reads began in the middle of the file.
    jumps: IndexMap<String, usize>,
    /// By path: a denied read, and the source that is charged if the model reads the file after all.
    refused: IndexMap<String, &'static str>,
}

struct Held {
    hash: String,
    tokens: i64,
    /// The call that brought it, until a batch event has shown its delivery.
    call_id: Option<String>,
    /// Its first, middle and last lines, by which that delivery is recognised.
    samples: Vec<String>,
}

fn small_text(path: &Path) -> Option<String> {
    path.metadata()
        .ok()
        .filter(|metadata| metadata.len() <= LARGEST_TRACKED)
        .and_then(|_| files::read(path).ok()?)
}

/// Agents drop a byte-order mark, carriage returns and blank lines at the ends.
fn meaningful_lines(text: &str) -> impl Iterator<Item = &str> {
    text::split_lines(text::without_bom(text).trim()).map(str::trim_end)
}

impl Turn<'_> {
    /// `None` outside the project, and for our own state.
    pub(super) fn tracked(&self, path: &Path) -> Option<String> {
        self.project
            .relative(path)
            .filter(|relative| !relative.starts_with(".wolf/") && !relative.starts_with(".git/"))
    }

    pub(super) fn before_read(&mut self, path: &Path, range: &ReadRange) {
        let Some(relative) = self.tracked(path).filter(|_| self.is_heard) else {
            return;
        };
        let is_whole = range.is_whole();
        let holds_a_version = self.context.lock().reads.held.contains_key(&relative);
        if !holds_a_version {
            // An agent that goes straight to a line knows its way, unless it keeps coming back for others.
            if !range.skips_the_top() || self.count_jump(&relative) > JUMPS_WITHOUT_MAP {
                self.hint(&relative, is_whole);
            }
        } else if is_whole
            && self.config.reads.duplicate_mode == Duplicates::Deny
            && !matches!(
                self.last_result(&call_of(&normalise(path), range)),
                Some(LastResult::Shortened(_))
            )
            && let Some(tokens) = self.held_tokens(&relative, path)
        {
            self.refuse_duplicate(&relative, tokens);
        }
    }

    fn count_jump(&self, relative: &str) -> usize {
        let jumps = &mut self.context.lock().reads.jumps;
        let count = jumps.get(relative).map_or(1, |earlier| earlier + 1);
        remember(jumps, relative, count);
        count
    }

    /// Whether the model was refused this file, and has not had it since.
    pub(super) fn was_refused(&self, path: &Path) -> bool {
        let has_refusals = !self.context.lock().reads.refused.is_empty();
        has_refusals
            && self
                .tracked(path)
                .is_some_and(|relative| self.context.lock().reads.refused.contains_key(&relative))
    }

    /// The size of the file, if the context holds exactly what is on disk now.
    fn held_tokens(&self, relative: &str, path: &Path) -> Option<i64> {
        let (hash, tokens) = self
            .context
            .lock()
            .reads
            .held
            .get(relative)
            .map(|held| (held.hash.clone(), held.tokens))?;
        (text::short_hash(small_text(path)?) == hash && !self.engine.may_have_missed_events()).then_some(tokens)
    }

    fn refuse_duplicate(&mut self, relative: &str, tokens: i64) {
        let denial = format!(
            "wolfd: {relative} (~{tokens} tokens, estimated) is unchanged since it was read in this context. \
             If its content is no longer there, read it again; that goes through."
        );
        if self.refuse_read(relative, "duplicate_read", tokens, denial) {
            self.on_delivery(self.recorder(
                Operation::ReadDenied,
                &[&self.event.session, &self.event.subagent, relative],
            ));
        }
    }

    /// A context is refused each path once at most, so the retry always passes.
    fn refuse_read(&mut self, relative: &str, source: &'static str, tokens: i64, reason: String) -> bool {
        if !self.context.lock().denied.insert(relative.to_owned()) {
            return false;
        }
        let figures = Figures {
            results: 1,
            condensed: 1,
            baseline: tokens,
            entered: text::tokens(&reason),
            ..Figures::default()
        };
        let (account, context, relative) = (self.account(), self.context.clone(), relative.to_owned());
        self.denial = Some(reason);
        self.on_delivery(move |engine| {
            remember(&mut context.lock().reads.refused, &relative, source);
            estimates::add(&engine.store, &account, source, figures);
        });
        true
    }

    fn hint(&mut self, relative: &str, is_whole: bool) {
        let key = format!("hint:{relative}");
        if self.context.lock().said.contains(&key) {
            return;
        }
        let Some((entry, symbols)) = self.large_entry(relative).filter(|_| !self.review().is_strict) else {
            return;
        };
        if self.config.reads.outline_first && is_whole && !symbols.is_empty() {
            let outline = format!(
                "wolfd: {relative} is ~{} tokens (estimated), so this is its outline, by line. Read a range, or read it again for all of it.\n{}\n{}",
                entry.tokens,
                entry.description,
                text::clip(&outline::signatures(&symbols), LONGEST_OUTLINE)
            );
            if text::tokens(&outline) < entry.tokens / 2 && self.refuse_read(relative, "outline", entry.tokens, outline)
            {
                self.context.lock().said.insert(key);
                return;
            }
        }
        // A note arrives together with the result, so it can help only with lines that the result lacks.
        if is_whole && entry.tokens < PAGED_FROM_TOKENS {
            return;
        }
        let most = if self.config.reads.skeleton_hints {
            usize::MAX
        } else {
            SYMBOLS_WITHOUT_SKELETON
        };
        self.note_once(key, "read_hint", outline::hint(&entry, &symbols, most));
    }

    /// Never line numbers of content that has changed since.
    fn large_entry(&self, relative: &str) -> Option<(Entry, Vec<Symbol>)> {
        self.worktree.index.read(|index| {
            let is_wanted = |entry: &Entry| {
                entry.tokens >= LARGE_FROM_TOKENS
                    && entry.stamp.size as u64 <= LARGEST_TRACKED
                    && entry.is_current(&self.project.root)
            };
            index
                .entry(relative)?
                .filter(is_wanted)
                .map(|entry| index.symbols(&entry).map(|symbols| (entry, symbols)))
                .transpose()
        })
    }

    pub(super) fn after_read(&mut self, call_id: &str, path: &Path, received: &str) {
        let Some(relative) = self.tracked(path) else { return };
        self.session().lock().reads += 1;
        let whole = small_text(path)
            .filter(|on_disk| on_disk == received || meaningful_lines(on_disk).eq(meaningful_lines(received)));
        let (hash, tokens) = (whole.as_ref().map(text::short_hash), text::tokens(received));
        let mut context = self.context.lock();
        let is_repeat = context
            .reads
            .held
            .get(&relative)
            .is_some_and(|held| Some(&held.hash) == hash.as_ref());
        if let Some(source) = context.reads.refused.get(&relative) {
            self.estimate(
                source,
                Figures {
                    refetched: tokens,
                    ..Figures::default()
                },
            );
        }
        if let Some(hash) = hash.filter(|_| tokens > 0 && self.arrival != super::Arrival::Replay) {
            let lines: Vec<&str> = meaningful_lines(received).collect();
            let samples = [0, lines.len() / 2, lines.len().saturating_sub(1)]
                .iter()
                .filter_map(|&at| Some((*lines.get(at)?).to_owned()))
                .collect();
            remember(
                &mut context.reads.held,
                &relative,
                Held {
                    hash,
                    tokens,
                    call_id: Some(call_id.to_owned()),
                    samples,
                },
            );
            context.reads.refused.shift_remove(&relative);
        }
        remember(&mut context.in_flight, &relative, ());
        touches::record(
            &self.engine.store,
            self.account(),
            relative,
            Touch::Read { tokens, is_repeat },
            self.event.at,
        );
    }

    /// A shell command is never denied, and is only known to be a read once it has run.
    pub(super) fn after_print(&mut self, call_id: &str, path: &Path, received: &str) {
        self.after_read(call_id, path, received);
        if let Some(relative) = self
            .tracked(path)
            .filter(|_| self.is_heard && !self.event.agent.has_read_tool)
            && !self.context.lock().reads.held.contains_key(&relative)
        {
            self.hint(&relative, false);
        }
    }

    /// Withdraws a read that something cut or replaced on its way to the model.
    pub(super) fn confirm_read(&self, delivery: &Delivery) {
        let size = text::tokens(&delivery.text);
        self.context.lock().reads.held.retain(|_, held| {
            held.call_id.take_if(|call_id| *call_id == delivery.call_id).is_none()
                || size >= held.tokens * 9 / 10
                    && std::mem::take(&mut held.samples)
                        .iter()
                        .all(|line| delivery.text.contains(line))
        });
    }
}
