//! Codex's payloads, and the events that they stand for.

use std::path::Path;

use serde::Deserialize;

use super::profile::ABILITIES;
use super::{sessions, todos};
use crate::harness::event::{Call, Event, Kind, Outcome, ShellResult, Start, Tool};
use crate::harness::hook_call::HookCall;
use crate::harness::{lenient, patch};

/// On any other event, a note fails the hook.
const CARRY_NOTES: [&str; 5] = [
    "SessionStart",
    "SubagentStart",
    "UserPromptSubmit",
    "PreToolUse",
    "PostToolUse",
];

#[derive(Default, Deserialize)]
#[serde(default)]
struct Payload<'a> {
    transcript_path: &'a str,
    /// Why the session starts.
    source: &'a str,
    prompt: &'a str,
    tool_use_id: &'a str,
    tool_name: &'a str,
    tool_input: Input<'a>,
    tool_response: &'a str,
    tool_target_is_remote: bool,
    review_only: bool,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Input<'a> {
    /// A shell command, or a patch.
    command: &'a str,
}

pub fn decode(call: HookCall) -> Event {
    let payload: Payload = lenient::read(call.payload);
    let mut event = call.bare_event(&ABILITIES);
    event.kind = payload.kind(&event);
    event.host = Box::new(todos::in_rollout(payload.transcript_path));
    event.carries_notes = CARRY_NOTES.contains(&event.name.as_str());
    event
}

impl Payload<'_> {
    fn kind(&self, event: &Event) -> Kind {
        match event.name.as_str() {
            "SessionStart" => Kind::SessionStart(self.start()),
            "SubagentStart" => Kind::SubagentStart,
            "UserPromptSubmit" => Kind::Prompt(self.prompt.to_owned()),
            "PreToolUse" => Kind::BeforeTool(self.call(&event.cwd)),
            "PostToolUse" => {
                let call = self.call(&event.cwd);
                let outcome = self.outcome(&call.tool);
                Kind::AfterTool(call, outcome)
            }
            "PreCompact" => Kind::BeforeCompaction,
            "Stop" => Kind::TurnEnd,
            "SessionEnd" => Kind::SessionEnd,
            _ => Kind::Other,
        }
    }

    fn start(&self) -> Start {
        match self.source {
            "compact" => Start::Compacted,
            "resume" => Start::Continued,
            _ => Start::Fresh,
        }
    }

    fn call(&self, cwd: &Path) -> Call {
        Call {
            id: self.tool_use_id.to_owned(),
            tool: self.tool(cwd),
        }
    }

    fn tool(&self, cwd: &Path) -> Tool {
        if self.tool_target_is_remote || self.review_only {
            return Tool::Other;
        }
        match self.tool_name {
            "Bash" => Tool::in_native_shell(self.tool_input.command),
            "apply_patch" => Tool::Edit(patch::edits(self.tool_input.command, cwd)),
            _ => Tool::Other,
        }
    }

    fn outcome(&self, tool: &Tool) -> Outcome {
        if !tool.is_shell() {
            // A patch that does not apply gets no such event.
            return Outcome::Edited;
        }
        let exit_code = sessions::exit_code(Path::new(self.transcript_path), self.tool_use_id);
        Outcome::Shell(ShellResult {
            text: self.tool_response.to_owned(),
            has_failed: exit_code.map(|code| code != 0),
            ..ShellResult::default()
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::harness::testing::{Scratch, payload};

    fn event(payload: serde_json::Value) -> Event {
        Scratch::new().hook("codex", payload).event
    }

    #[test]
    fn a_result_is_never_replaceable_and_without_a_rollout_its_end_is_unknown() {
        let mut payload = payload("codex/post-tool-use.bash");
        payload["transcript_path"].take();
        let Kind::AfterTool(_, Outcome::Shell(result)) = event(payload).kind else {
            panic!("it is not a shell result");
        };
        assert_eq!(
            (&*result.text, result.has_failed, result.is_replaceable),
            ("one\ntwo\n", None, false)
        );
    }

    #[test]
    fn a_patch_edits_each_of_its_files() {
        let kind = event(payload("codex/pre-tool-use.apply-patch-multi")).kind;
        assert!(matches!(kind, Kind::BeforeTool(Call { tool: Tool::Edit(edits), .. }) if edits.len() > 1));
    }

    #[test]
    fn a_command_on_another_machine_is_none_of_ours() {
        let mut payload = payload("codex/pre-tool-use.bash");
        payload["tool_target_is_remote"] = true.into();
        assert!(matches!(
            event(payload).kind,
            Kind::BeforeTool(Call { tool: Tool::Other, .. })
        ));
    }

    #[test]
    fn the_end_of_a_turn_carries_no_note() {
        assert!(event(payload("codex/user-prompt-submit")).carries_notes);
        assert!(!event(payload("codex/stop")).carries_notes);
    }
}
