//! Replies to Codex. It cannot have a result replaced without an error, so its governor only suggests.

use crate::harness::event::{Event, Reply};
use crate::harness::hook_reply;

pub fn encode(event: &Event, reply: Reply) -> Option<Vec<u8>> {
    hook_reply::encode(event, reply, None)
}

#[cfg(test)]
mod tests {
    use crate::harness::event::Replacement;
    use crate::harness::testing::{Scratch, payload, printed, replacing};

    #[test]
    fn a_replacement_is_left_out_and_a_note_is_not() {
        let hook = Scratch::new().hook("codex", payload("codex/post-tool-use.bash"));
        let mut reply = replacing(Replacement::Text("short".to_owned()));
        reply.notes.push("a note".to_owned());
        assert_eq!(
            printed(&hook, reply),
            r#"{"hookSpecificOutput":{"hookEventName":"PostToolUse","additionalContext":"a note"}}"#
        );
    }
}
