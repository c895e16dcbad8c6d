//! A file is about to be read: a hint from the index, or a refusal of what the context already holds.

use std::path::Path;

use super::read_tracking::{self, LARGEST_TRACKED};
use super::response::{Response, once_note};
use super::scope::Scope;
use super::{forgetting, receipts, results};
use crate::anatomy::index::{Entry, Symbol};
use crate::anatomy::outline;
use crate::app::state::effect::Effect;
use crate::harness::event::ReadRange;
use crate::project::config::Duplicates;
use crate::project::normalise;
use crate::receipts::Operation;
use crate::records::estimates::Figures;
use crate::text;

pub const LARGE_FROM_TOKENS: i64 = 2000;
/// Agents give only the first page of a longer file.
const PAGED_FROM_TOKENS: i64 = 25_000;
const JUMPS_WITHOUT_MAP: usize = 2;
const LONGEST_OUTLINE: usize = 8000;
const SYMBOLS_WITHOUT_SKELETON: usize = 5;

struct LargeFile {
    entry: Entry,
    symbols: Vec<Symbol>,
}

struct Refusal<'a> {
    path: &'a str,
    /// What the saving is booked under.
    source: &'static str,
    /// Of the file.
    tokens: i64,
    reason: String,
}

pub fn handle(scope: &mut Scope, path: &Path, range: &ReadRange) -> Response {
    let mut response = Response::default();
    if !scope.is_heard() {
        return response;
    }
    let Some(relative) = scope.tracked(path) else {
        return response;
    };
    if scope.context.reads.held.contains_key(&relative) {
        refuse_if_duplicate(scope, &mut response, &relative, path, range);
    } else if range.is_whole() {
        before_whole_read(scope, &mut response, &relative);
    } else if !range.skips_the_top() || count_jump(scope, &relative) > JUMPS_WITHOUT_MAP {
        // An agent that goes straight to a line knows its way, unless it keeps coming back for others.
        hint_for_part(scope, &mut response, &relative);
    }
    response
}

pub fn hint_for_part(scope: &mut Scope, response: &mut Response, relative: &str) {
    if let Some(file) = large_file_without_hint(scope, relative) {
        hint(scope, response, relative, &file);
    }
}

fn count_jump(scope: &mut Scope, relative: &str) -> usize {
    let jumps = &mut scope.context.reads.jumps;
    let count = jumps.get(relative).map_or(1, |earlier| earlier + 1);
    jumps.put(relative, count);
    count
}

fn refuse_if_duplicate(scope: &mut Scope, response: &mut Response, relative: &str, path: &Path, range: &ReadRange) {
    if !range.is_whole()
        || scope.config.reads.duplicate_mode != Duplicates::Deny
        || results::was_last_shortened(scope, &read_tracking::call_of(&normalise(path), range))
    {
        return;
    }
    let Some(tokens) = tokens_if_held_unchanged(scope, relative, path) else {
        return;
    };
    let refusal = Refusal {
        path: relative,
        source: "duplicate_read",
        tokens,
        reason: duplicate_refusal(relative, tokens),
    };
    if refuse(scope, response, refusal) {
        let evidence = [&scope.event.session, &scope.event.subagent, relative];
        let receipt = receipts::record(scope, Operation::ReadDenied, &evidence);
        response.on_delivery.extend(receipt);
    }
}

pub fn duplicate_refusal(path: &str, tokens: i64) -> String {
    format!(
        "wolfd: {path} (~{tokens} tokens, estimated) is unchanged since it was read in this context. \
         If its content is no longer there, read it again; that goes through."
    )
}

fn tokens_if_held_unchanged(scope: &mut Scope, relative: &str, path: &Path) -> Option<i64> {
    let held = scope.context.reads.held.get(relative)?;
    let tokens = held.tokens;
    let is_unchanged = text::short_hash(read_tracking::small_text(path)?) == held.hash;
    (is_unchanged && !forgetting::may_have_missed_events(scope)).then_some(tokens)
}

/// A context is refused each path once at most, so the retry always passes. Says whether it was refused now.
fn refuse(scope: &mut Scope, response: &mut Response, refusal: Refusal) -> bool {
    let path = refusal.path.to_owned();
    if scope.context.experiment.is_left_unshortened || !scope.context.denied.insert(path.clone()) {
        return false;
    }
    let source = refusal.source;
    let figures = Figures {
        results: 1,
        condensed: 1,
        baseline: refusal.tokens,
        entered: text::tokens(&refusal.reason),
        ..Figures::default()
    };
    response.denial = Some(refusal.reason);
    response.on_miss.push(Effect::ReleaseDenial { path: path.clone() });
    response.on_delivery.push(Effect::RememberRefusal { path, source });
    response.on_delivery.push(Effect::Estimate { source, figures });
    true
}

fn before_whole_read(scope: &mut Scope, response: &mut Response, relative: &str) {
    let Some(file) = large_file_without_hint(scope, relative) else {
        return;
    };
    if scope.config.reads.outline_first && refuse_with_outline(scope, response, relative, &file) {
        scope.reserve(&hint_key(relative));
        response.on_miss.push(Effect::ReleaseKey(hint_key(relative)));
        return;
    }
    // A note arrives together with the result, so it can help only with lines that the result lacks.
    if file.entry.tokens >= PAGED_FROM_TOKENS {
        hint(scope, response, relative, &file);
    }
}

/// `None` where an outline would not be much shorter than the file.
pub fn outline_refusal(path: &str, tokens: i64, description: &str, symbols: &[Symbol]) -> Option<String> {
    let reason = format!(
        "wolfd: {path} is ~{tokens} tokens (estimated), so this is its outline, by line. \
         Read a range, or read it again for all of it.\n{description}\n{}",
        text::clip(&outline::signatures(symbols), LONGEST_OUTLINE)
    );
    (!symbols.is_empty() && text::tokens(&reason) < tokens / 2).then_some(reason)
}

fn refuse_with_outline(scope: &mut Scope, response: &mut Response, relative: &str, file: &LargeFile) -> bool {
    let tokens = file.entry.tokens;
    let Some(reason) = outline_refusal(relative, tokens, &file.entry.description, &file.symbols) else {
        return false;
    };
    let refusal = Refusal {
        path: relative,
        source: "outline",
        tokens,
        reason,
    };
    refuse(scope, response, refusal)
}

fn hint_key(relative: &str) -> String {
    format!("hint:{relative}")
}

fn hint(scope: &mut Scope, response: &mut Response, relative: &str, file: &LargeFile) {
    let most_symbols = if scope.config.reads.skeleton_hints {
        usize::MAX
    } else {
        SYMBOLS_WITHOUT_SKELETON
    };
    let text = outline::hint(&file.entry, &file.symbols, most_symbols);
    let key = hint_key(relative);
    if !text.is_empty() && scope.reserve(&key) {
        response.note(once_note(key, "read_hint", text));
    }
}

/// Never line numbers of content that has changed since.
fn large_file_without_hint(scope: &Scope, relative: &str) -> Option<LargeFile> {
    if scope.context.said.contains(&hint_key(relative)) {
        return None;
    }
    let file = scope.worktree.index.read(|index| {
        let Some(entry) = index.entry(relative)? else {
            return Ok(None);
        };
        let is_large = entry.tokens >= LARGE_FROM_TOKENS && entry.stamp.size as u64 <= LARGEST_TRACKED;
        if !is_large || !entry.is_current(&scope.project.root) {
            return Ok(None);
        }
        let symbols = index.symbols(&entry)?;
        Ok(Some(LargeFile { entry, symbols }))
    })?;
    (!scope.review().is_strict).then_some(file)
}
