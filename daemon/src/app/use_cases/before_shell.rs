//! A command is about to run.

use super::advising;
use super::response::{Response, once_note};
use super::scope::Scope;
use crate::governor::{self, Family, Plan};
use crate::project::config::{CapHints, Governing};
use crate::syntax::Script;

pub fn handle(scope: &mut Scope, call_id: &str, script: &Script) -> Response {
    let mut response = Response::default();
    let cwd = &scope.event.cwd;
    scope.context.started_in.put(call_id, cwd.clone());
    advising::before_command(scope, &mut response, script);
    // A suggestion can wait for a later command.
    let has_spoken = response.denial.is_some() || !response.notes.is_empty();
    if !scope.is_heard() || has_spoken || scope.config.bash.filter_mode == CapHints::Off {
        return response;
    }
    if !governor::may_run_tests_or_a_build(script.in_bash()) {
        return response;
    }
    let plan = Plan::of(script.in_bash(), cwd);
    if plan.is_unbounded_run() && plan.family().mode(&scope.config.bash.governor) == Governing::Suggest {
        suggest_less_output(scope, &mut response, plan.family());
    }
    response
}

/// Once for each family in a context.
pub fn suggest_less_output(scope: &mut Scope, response: &mut Response, family: Family) {
    let key = format!("suggest:{}", family.key());
    if scope.reserve(&key) {
        response.note(once_note(key, family.key(), family.suggestion().to_owned()));
    }
}
