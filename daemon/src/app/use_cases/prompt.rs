//! A person has typed a prompt.

use super::handover;
use super::response::Response;
use super::scope::Scope;

pub fn handle(scope: &mut Scope, prompt: &str) -> Response {
    let mut response = Response::default();
    scope.update_session(|session| session.checkpoint.on_prompt(prompt));
    handover::offer_packet(scope, &mut response);
    response
}
