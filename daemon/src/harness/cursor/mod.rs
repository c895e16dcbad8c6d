//! Cursor, which gets a rule file and no hooks.

mod payload;

use super::hook_call::HookCall;
use super::interface::Harness;

pub struct Cursor;

impl Harness for Cursor {
    fn recognises(&self, call: HookCall) -> bool {
        payload::recognises(call)
    }
}
