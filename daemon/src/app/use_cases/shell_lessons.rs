//! What a finished command means for the project's memory: a past fix to offer, or a failure to remember.

use super::response::Response;
use super::scope::Scope;
use super::{recall, state_files};
use crate::app::state::effect::Effect;
use crate::governor::Plan;
use crate::harness::event::ShellResult;
use crate::memory::{buglog, cerebrum, status};

struct StateFile {
    name: &'static str,
    /// What a command holds if it writes the file without a redirection to its name.
    written_by: &'static str,
}

const STATE_FILES: [StateFile; 3] = [
    StateFile {
        name: cerebrum::FILE,
        written_by: "rule add",
    },
    StateFile {
        name: buglog::FILE,
        written_by: "bug add",
    },
    StateFile {
        name: status::FILE,
        written_by: "> .wolf/STATUS.md",
    },
];

pub fn learn(scope: &mut Scope, response: &mut Response, command: &str, result: &ShellResult) {
    if command.contains("wolfctl") || command.contains(".wolf/") {
        return after_command_on_our_state(scope, response, command);
    }
    if scope.is_heard() {
        offer_fixes(scope, response, command, result);
    }
    match result.has_failed {
        Some(true) => scope.update_session(|session| session.checkpoint.on_failure(command, &result.text)),
        Some(false) => after_success(scope, command),
        None => {}
    }
}

fn after_command_on_our_state(scope: &mut Scope, response: &mut Response, command: &str) {
    response.effects.push(Effect::DrainInbox);
    for file in STATE_FILES {
        let is_redirected = command.contains(file.name) && command.contains('>');
        if is_redirected || command.contains(file.written_by) {
            state_files::after_write(scope, response, file.name);
        }
    }
}

fn offer_fixes(scope: &mut Scope, response: &mut Response, command: &str, result: &ShellResult) {
    let has_failed = result.has_failed == Some(true);
    // A pipe hides the exit status.
    let may_have_failed = result.has_failed.is_none() || command.contains('|');
    if !has_failed && !may_have_failed {
        return;
    }
    let known_fixes = scope.worktree.fixes(&scope.services.store);
    let fixes = known_fixes.recall(|recall| recall.for_failure(&result.text));
    if fixes.is_empty() {
        return;
    }
    // A search or a print that shows an error's text did not fail.
    if has_failed || Plan::of(command, &scope.event.cwd).family().is_run() {
        recall::offer(scope, response, fixes, "for this error");
        recall::waive_reminder(scope);
    }
}

fn after_success(scope: &mut Scope, command: &str) {
    if scope.session().lock().checkpoint.last_failure.is_none() {
        return;
    }
    let ended = scope.update_session(|session| session.checkpoint.on_success(command));
    if let Some(failure) = ended
        && failure.was_worked_on
    {
        scope.context.mended_command = Some(failure.command);
    }
}
