//! Offering past fixes, before an edit and after a failure.

use std::sync::Arc;

use super::receipts;
use super::response::{Response, once_note};
use super::scope::Scope;
use crate::memory::buglog::{self, Bug};
use crate::receipts::Operation;
use crate::text;

const MOST_FIXES: usize = 2;
/// The key of the one reminder to record a fix that a session may get.
pub const REMINDER: &str = "record-a-fix";

/// Only ever the best two, so that a file with a long history does not bring two more with each edit.
pub fn offer(scope: &mut Scope, response: &mut Response, fixes: Vec<(String, Arc<Bug>)>, occasion: &str) {
    if fixes.is_empty() || scope.review().is_strict {
        return;
    }
    for (fix_key, bug) in fixes.into_iter().take(MOST_FIXES) {
        let key = format!("fix:{fix_key}");
        if scope.reserve(&key) {
            let mut note = once_note(key, "fix", describe(&bug, occasion));
            let receipt = receipts::record(scope, Operation::FixRetrieved, &[&fix_key, &scope.event.session]);
            note.on_delivery.extend(receipt);
            response.note(note);
        }
    }
}

/// For a session that has just recorded a fix, or been offered one for its error.
pub fn waive_reminder(scope: &mut Scope) {
    scope.update_session(|session| session.said.insert(REMINDER.to_owned()));
}

fn describe(bug: &Bug, occasion: &str) -> String {
    let part = |text: &str, limit| text::clip(&text::one_line(text), limit).into_owned();
    let id = bug.name();
    let error = part(&bug.error_message, 160);
    let fix = part(&bug.fix, 500);
    let mut cause = String::new();
    if !bug.root_cause.is_empty() {
        cause = format!(" Cause: \"{}\"", part(&bug.root_cause, 240));
    }
    let file = buglog::FILE;
    format!("wolfd: a past fix {occasion} ({file} {id}). Error: \"{error}\"{cause} Fix: \"{fix}\"")
}
