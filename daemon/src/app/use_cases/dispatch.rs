//! From an event to its use case, with the steps that every event goes through.

use jiff::Timestamp;

use super::conclusion::{self, Conclusion};
use super::response::Response;
use super::scope::Scope;
use super::{
    advising, batch, before_edit, before_read, before_shell, compaction, digest, edit_result, experiment, forgetting,
    prompt, read_result, receipts, restore, session_start, shell_result, spending, status_line, todos, turn_end,
    while_off,
};
use crate::governor::Family;
use crate::harness::event::{Call, Kind, Outcome, ShellResult, Tool};
use crate::syntax::Script;

pub fn respond(scope: &mut Scope) -> Conclusion {
    if !scope.config.enabled {
        // This event may be a compaction.
        scope.context.forget_results();
        return Conclusion::default();
    }
    let now = Timestamp::now();
    if let Some(cause) = while_off::cause(scope, now) {
        return while_off::respond(scope, cause);
    }
    while_off::catch_up_with_a_pause(scope);
    let forgetting = forgetting::forget_what_may_be_lost(scope);
    let in_experiment = experiment::follow(scope);
    todos::keep_track(scope);
    spending::advise(scope);
    let unannounced = session_start::start_if_unannounced(scope);
    let mut response = run_use_case(scope);
    response.follow(unannounced);
    response.effects.splice(..0, forgetting);
    response.effects.extend(in_experiment);
    session_start::make_up_for_a_lost_note(scope, &mut response);
    restore::add_late_changes(scope, &mut response);
    receipts::show_one(scope, &mut response);
    digest::repeat_rules_when_due(scope, &mut response);
    while_off::spare_the_files(scope, &mut response, now);
    conclusion::conclude(scope, response)
}

fn run_use_case(scope: &mut Scope) -> Response {
    match &scope.event.kind {
        Kind::SessionStart(start) => session_start::start_session(scope, *start),
        Kind::SubagentStart => session_start::start_subagent(scope),
        Kind::Prompt(text) => {
            let mut response = prompt::handle(scope, text);
            advising::at_prompt(scope, &mut response, text);
            response
        }
        Kind::BeforeTool(call) => before_tool(scope, call),
        Kind::AfterTool(call, outcome) => after_tool(scope, call, outcome),
        Kind::Batch(deliveries) => batch::handle(scope, deliveries),
        Kind::BeforeCompaction => compaction::handle(scope),
        Kind::TurnEnd => turn_end::end_turn(scope),
        Kind::SessionEnd => turn_end::end_session(scope),
        Kind::StatusLine(gauge) => status_line::handle(scope, gauge),
        Kind::TextWritten | Kind::Other => Response::default(),
    }
}

fn before_tool(scope: &mut Scope, call: &Call) -> Response {
    match &call.tool {
        Tool::Shell { command } => before_shell::handle(scope, &call.id, &Script::of_bash(command)),
        Tool::PowerShell { command } => before_shell::handle(scope, &call.id, &Script::of_powershell(command)),
        Tool::Read { path, range } => before_read::handle(scope, path, range),
        Tool::Edit(edits) => before_edit::handle(scope, &call.id, edits),
        Tool::Search { .. } | Tool::Other => Response::default(),
    }
}

fn after_tool(scope: &mut Scope, call: &Call, outcome: &Outcome) -> Response {
    match (&call.tool, outcome) {
        (Tool::Shell { command }, Outcome::Shell(result)) => {
            after_script(scope, call, &Script::of_bash(command), result)
        }
        (Tool::PowerShell { command }, Outcome::Shell(result)) => {
            after_script(scope, call, &Script::of_powershell(command), result)
        }
        (Tool::Search { search, lists_files }, Outcome::Shell(result)) => {
            let family = if *lists_files { Family::Listing } else { Family::Search };
            shell_result::after_search(scope, &call.id, search, family, result)
        }
        (Tool::Read { path, range }, Outcome::Read(read)) => read_result::handle(scope, &call.id, path, range, read),
        (Tool::Read { path, range }, Outcome::Unchanged) => read_result::after_unchanged(scope, path, range),
        (Tool::Edit(edits), Outcome::Edited) => edit_result::after_success(scope, &call.id, edits),
        (Tool::Edit(edits), Outcome::Failed) => edit_result::after_failure(scope, &call.id, edits),
        _ => Response::default(),
    }
}

fn after_script(scope: &mut Scope, call: &Call, script: &Script, result: &ShellResult) -> Response {
    let mut response = shell_result::after_command(scope, &call.id, script, result);
    advising::after_command(scope, &mut response, script, result);
    response
}
