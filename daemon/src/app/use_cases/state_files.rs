//! An agent may have written one of the files in `.wolf/`.

use super::response::{Response, session_note};
use super::scope::Scope;
use super::{recall, reminders};
use crate::app::state::effect::Effect;
use crate::error::OrWarn;
use crate::memory::{buglog, cerebrum};
use crate::text;

pub fn after_write(scope: &mut Scope, response: &mut Response, name: &str) {
    if name == buglog::FILE {
        response.effects.push(Effect::RefreshFixes);
        recall::waive_reminder(scope);
    }
    if name == cerebrum::FILE {
        reminders::waive_that_of_the_rule(scope);
    }
    let Some(&budget) = scope.config.context.state_budgets.get(name) else {
        return;
    };
    let Some(content) = scope
        .project
        .read(name)
        .or_warn("cannot check a file's budget")
        .flatten()
    else {
        return;
    };
    let tokens = text::prose_tokens(&content);
    let key = format!("budget:{name}");
    if tokens > budget && scope.reserve_in_session(&key) {
        let text = format!("wolfd: {name} is now ~{tokens} tokens (estimated), over its budget of {budget}.");
        response.note(session_note(key, "budget", text));
    }
}
