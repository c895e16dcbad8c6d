//! A person has typed a prompt.

use super::response::Response;
use super::scope::Scope;
use super::{handover, reminders};
use crate::harness::prompts;

pub fn handle(scope: &mut Scope, prompt: &str) -> Response {
    let mut response = Response::default();
    // A subagent's prompt was written by its parent.
    let words = prompts::own_words(prompt).filter(|_| scope.event.subagent.is_empty());
    let words = words.unwrap_or_default();
    if scope.update_session(|session| session.checkpoint.on_prompt(&words)) {
        reminders::of_the_rule(scope, &mut response);
    }
    handover::offer_packet(scope, &mut response);
    response
}
