//! What a finished command means for the project's memory: a past fix to offer, or a failure to remember.

use super::response::Response;
use super::scope::Scope;
use super::{own_state, recall, state_files};
use crate::app::state::effect::Effect;
use crate::governor::Plan;
use crate::harness::event::ShellResult;
use crate::memory::failures::{Failure, Finished};
use crate::memory::{buglog, cerebrum, status};
use crate::syntax::Script;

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

pub fn learn(scope: &mut Scope, response: &mut Response, script: &Script, result: &ShellResult) {
    let command = script.in_bash();
    // It may have changed the branch, and a deletion counts only where the fix was seen.
    response.effects.push(Effect::RefreshFixes);
    if own_state::is_named_in(command) {
        after_command_on_our_state(scope, response, command);
        if own_state::is_all_of(command) {
            return;
        }
    }
    if scope.is_heard() {
        offer_fixes(scope, response, command, result);
    }
    follow_failures(scope, script, result);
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
    let mut fixes = known_fixes.recall(|recall| recall.for_failure(&result.text));
    if own_state::is_named_in(command) {
        // A fix that this very command printed has matched its own text.
        let is_printed = |part: &str| !part.is_empty() && result.text.contains(part);
        fixes.retain(|(_, bug)| !is_printed(&bug.id) && !is_printed(&bug.fix));
    }
    if fixes.is_empty() {
        return;
    }
    // A search or a print that shows an error's text did not fail.
    if has_failed || Plan::of(command, &scope.event.cwd).family().is_run() {
        recall::offer(scope, response, fixes, "for this error");
        recall::waive_reminder(scope);
    }
}

fn follow_failures(scope: &mut Scope, script: &Script, result: &ShellResult) {
    let finished = Finished {
        written: script.written,
        command: script.in_bash(),
        output: &result.text,
        has_failed: result.has_failed,
    };
    let has_open_failure = scope.session().lock().checkpoint.last_failure.is_some();
    if has_open_failure || finished.may_have_failed() {
        let resolved = scope.update_session(|session| session.checkpoint.on_command(&finished));
        scope.context.has_mended_a_failure |= resolved.iter().any(Failure::was_hard);
    }
}
