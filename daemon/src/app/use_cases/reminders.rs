//! The two reminders that help memory fill itself. Each comes once a session, and quotes nothing that was captured.

use super::recall;
use super::response::{Response, session_note};
use super::scope::Scope;

const RULE_REMINDER: &str = "record-a-rule";

/// The note waits for the next prompt, because one at the end of a turn would force another turn.
pub fn of_the_fix(scope: &mut Scope, response: &mut Response) {
    if std::mem::take(&mut scope.context.has_mended_a_failure) {
        let text = "wolfd: a command passed after failing several times. If the fix could be needed again, keep it: \
                    `wolfctl bug add --error '<the error>' --fix '<what mended it>'`";
        remind(scope, response, recall::REMINDER, text);
    }
}

pub fn of_the_rule(scope: &mut Scope, response: &mut Response) {
    let text = "wolfd: if the user has just corrected you in a way that holds beyond this task, keep it: \
                `wolfctl rule add '<the rule, in one sentence>'`";
    remind(scope, response, RULE_REMINDER, text);
}

/// For a session that has just recorded a rule.
pub fn waive_that_of_the_rule(scope: &mut Scope) {
    scope.update_session(|session| session.said.insert(RULE_REMINDER.to_owned()));
}

fn remind(scope: &mut Scope, response: &mut Response, key: &str, text: &str) {
    if !scope.project.is_guest() && scope.reserve_in_session(key) {
        response.note(session_note(key.to_owned(), "reminder", text.to_owned()));
    }
}
