//! Cursor runs Claude Code's hooks too, with a protocol of its own. Its calls are recognised, so that they are
//! not answered as Claude's.

use serde::Deserialize;

use crate::harness::claude;
use crate::harness::hook_call::HookCall;
use crate::harness::lenient::{self, Present};

#[derive(Default, Deserialize)]
#[serde(default)]
struct OwnKeys {
    cursor_version: Present,
    conversation_id: Present,
}

pub fn recognises(call: HookCall) -> bool {
    if !claude::payload::recognises(call) {
        return false;
    }
    let keys: OwnKeys = lenient::read(call.payload);
    keys.cursor_version.is_some() || keys.conversation_id.is_some()
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use crate::harness::event::Reply;
    use crate::harness::testing::Scratch;

    #[test]
    fn a_claude_hook_that_cursor_runs_is_answered_with_nothing() {
        let payload = json!({ "hook_event_name": "PreToolUse", "hookEventName": "", "cursor_version": null });
        let hook = Scratch::new().hook("", payload);
        let reply = Reply {
            denial: Some("no".to_owned()),
            ..Reply::default()
        };
        assert_eq!((hook.event.agent.name, hook.encode(reply)), ("other", None));
    }
}
