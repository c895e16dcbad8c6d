//! An edit is about to be made: the rules and past fixes that bear on it.

use super::response::Response;
use super::scope::Scope;
use super::{advising, recall};
use crate::app::advice::RuledEdit;
use crate::harness::event::{FileEdit, TextChange};
use crate::project::normalise;

pub fn handle(scope: &mut Scope, call_id: &str, edits: &[FileEdit]) -> Response {
    let files = edits.iter().map(|edit| normalise(&edit.path)).collect();
    scope.context.holdings.open_edits.put(call_id, files);

    let mut response = Response::default();
    if !scope.is_heard() {
        return response;
    }
    let edits = Vec::from_iter(edits.iter().filter_map(|edit| RuledEdit::of(scope.project, edit)));
    advising::before_edit(scope, &mut response, &edits);
    if response.denial.is_none() {
        for RuledEdit { file, edit } in &edits {
            offer_fixes(scope, &mut response, file, edit);
        }
    }
    response
}

fn offer_fixes(scope: &mut Scope, response: &mut Response, relative: &str, edit: &FileEdit) {
    let census = scope.worktree.lessons.census();
    let mut added = String::new();
    for TextChange { before, after } in &edit.changes {
        added += &census.new_lines(before.as_deref().unwrap_or_default(), after);
    }
    let known_fixes = scope.worktree.fixes(&scope.services.store);
    let fixes = known_fixes.recall(|recall| recall.for_edit(relative, &added));
    recall::offer(scope, response, fixes, &format!("that may bear on {relative}"));
}
