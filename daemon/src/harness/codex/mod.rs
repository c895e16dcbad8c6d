//! Codex. It cannot have a result replaced without an error, so its governor only suggests.

pub mod profile;
pub mod registration;
mod rollout;
pub mod sessions;
pub mod usage;

use serde_json::Value;
use wolf_protocol::Envelope;

use super::{Adapter, bare_event, hook_reply, patch};
use crate::harness::event::{Abilities, Call, Kind, Notices, Outcome, ShellResult, Start, Tool};
use crate::harness::event::{Event, Reply};
use crate::project::Project;
use crate::text::json::string;

pub struct Codex;

static ABILITIES: Abilities = Abilities {
    restarts_after_compaction: true,
    has_read_tool: false,
    notices: Notices::Messages,
    ..Abilities::bare("codex")
};
/// On any other event, a note fails the hook.
const CARRY_NOTES: [&str; 5] = [
    "SessionStart",
    "SubagentStart",
    "UserPromptSubmit",
    "PreToolUse",
    "PostToolUse",
];

impl Adapter for Codex {
    fn decode(&self, envelope: &Envelope, payload: &Value, _: &Project) -> Option<Event> {
        let mut event = bare_event(&ABILITIES, envelope, payload);
        let command = string(&payload["tool_input"]["command"]);
        let tool = match string(&payload["tool_name"]) {
            _ if payload["tool_target_is_remote"] == true || payload["review_only"] == true => Tool::Other,
            "Bash" => Tool::Shell {
                command: command.to_owned(),
            },
            "apply_patch" => Tool::Edit(patch::edits(command, &event.cwd)),
            _ => Tool::Other,
        };
        let call = Call {
            id: string(&payload["tool_use_id"]).to_owned(),
            tool,
        };
        event.kind = match event.name.as_str() {
            "SessionStart" => Kind::SessionStart(match string(&payload["source"]) {
                "compact" => Start::Compacted,
                "resume" => Start::Continued,
                _ => Start::Fresh,
            }),
            "SubagentStart" => Kind::SubagentStart,
            "UserPromptSubmit" => Kind::Prompt(string(&payload["prompt"]).to_owned()),
            "PreToolUse" => Kind::BeforeTool(call),
            "PostToolUse" if matches!(call.tool, Tool::Shell { .. }) => {
                let has_failed =
                    sessions::exit_code(string(&payload["transcript_path"]).as_ref(), &call.id).map(|code| code != 0);
                let result = ShellResult {
                    text: string(&payload["tool_response"]).to_owned(),
                    has_failed,
                    ..ShellResult::default()
                };
                Kind::AfterTool(call, Outcome::Shell(result))
            }
            // A patch that does not apply gets no such event.
            "PostToolUse" => Kind::AfterTool(call, Outcome::Edited),
            "PreCompact" => Kind::BeforeCompaction,
            "Stop" => Kind::TurnEnd,
            "SessionEnd" => Kind::SessionEnd,
            _ => Kind::Other,
        };
        event.carries_notes = CARRY_NOTES.contains(&event.name.as_str());
        Some(event)
    }

    fn encode(&self, event: &Event, _: &Value, reply: Reply) -> Option<Value> {
        hook_reply(event, reply, None)
    }
}
