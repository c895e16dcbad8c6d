//! An edit has been made, or has failed.

use std::path::Path;

use super::response::Response;
use super::results::LARGEST_RESULT;
use super::scope::Scope;
use super::{explaining, state_files};
use crate::anatomy::touches::Touch;
use crate::app::state::effect::Effect;
use crate::app::state::expected::Expected;
use crate::app::state::holdings::{Awaited, Holdings};
use crate::governor::fold::passage::{Origin, Passage, hash_lines};
use crate::governor::instructions;
use crate::harness::event::{FileEdit, TextChange};
use crate::memory::sessions::Edit;
use crate::project::normalise;
use crate::text;

pub fn after_success(scope: &mut Scope, call_id: &str, edits: &[FileEdit]) -> Response {
    let mut response = Response::default();
    scope.context.holdings.open_edits.take(call_id);
    for edit in edits {
        let file = normalise(&edit.path);
        trace_changes(&mut scope.context.holdings, &file, edit);
        if !scope.event.agent.reports_batches {
            mirror_changes(&mut scope.context.holdings, edit);
        }
        mirror_written_file(scope, call_id, &file, edit);

        if let Some(relative) = scope.tracked(&edit.path) {
            record(scope, &mut response, relative, edit);
        } else if let Some(name) = scope.project.relative(&edit.path) {
            state_files::after_write(scope, &mut response, &name);
        }
    }
    response
}

pub fn after_failure(scope: &mut Scope, call_id: &str, edits: &[FileEdit]) -> Response {
    let holdings = &mut scope.context.holdings;
    holdings.open_edits.take(call_id);
    for edit in edits {
        holdings.fail_edit(&normalise(&edit.path));
    }
    Response::default()
}

/// `edit` is as the model gave it.
pub fn mirror_changes(holdings: &mut Holdings, edit: &FileEdit) {
    let file = normalise(&edit.path);
    for TextChange { before, after } in &edit.changes {
        if let Some(before) = before {
            holdings.mirror.apply_edit(&file, before, after);
        }
    }
}

/// So that a later result can show that the edit was undone.
fn trace_changes(holdings: &mut Holdings, file: &Path, edit: &FileEdit) {
    holdings.mirror.mark_edited(file);
    for TextChange { before, after } in &edit.changes {
        match before {
            Some(before) => holdings.edit_traces.add(file, before, after),
            None => holdings.edit_traces.forget(file),
        }
    }
}

/// A file that the model wrote whole is in its context.
fn mirror_written_file(scope: &mut Scope, call_id: &str, file: &Path, edit: &FileEdit) {
    let Some(text) = edit.whole_text() else { return };
    let is_mirrored = scope.event.agent.replaces_output
        && !scope.arrival.is_from_spill()
        && !instructions::is_file(file)
        && text.len() <= LARGEST_RESULT;
    if !is_mirrored {
        return;
    }
    let passage = Passage::whole(Origin::Written(file.to_owned()), hash_lines(text));
    if !scope.event.agent.reports_batches {
        return scope.context.holdings.mirror.add(passage);
    }
    let awaited = Awaited {
        subject: explaining::subject(scope),
        original: Some(Expected::new(text, false)),
        passage: Some(passage),
        counted_under: None,
        sent: None,
    };
    scope.context.holdings.await_delivery(call_id, awaited);
}

fn record(scope: &mut Scope, response: &mut Response, path: String, edit: &FileEdit) {
    scope.context.in_flight.put(&path, ());
    let tokens = edit.changes.iter().map(|change| text::tokens(&change.after)).sum();
    let edit = Edit {
        worktree: scope.project.worktree_name(),
        path: path.clone(),
        tokens,
        at: scope.event.at,
    };
    let is_in_the_sessions_worktree = scope.update_session(|session| session.record_edit(edit));
    response.effects.push(Effect::MarkEdited { path: path.clone() });
    if is_in_the_sessions_worktree {
        response.effects.push(Effect::Touch {
            path,
            touch: Touch::Edit,
        });
    }
}
