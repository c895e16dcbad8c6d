//! The payloads of our plugin, `packaging/opencode/wolfd.ts`, and the events that they stand for.

use std::path::Path;
use std::sync::LazyLock;

use serde::Deserialize;
use serde_json::Value;

use super::host::OpenCodeHost;
use super::profile::ABILITIES;
use super::tools::{self, Response};
use crate::harness::event::{Call, Event, Kind, Start};
use crate::harness::hook_call::HookCall;
use crate::harness::lenient::{self, Maybe};
use crate::harness::subagents::SubagentSessions;
use crate::project::Project;

const CARRY_NOTES: [&str; 2] = ["chat.message", "tool.execute.after"];

static SUBAGENTS: LazyLock<SubagentSessions> = LazyLock::new(SubagentSessions::default);

#[derive(Default, Deserialize)]
#[serde(default)]
struct Payload<'a> {
    /// Only where a subagent's session is created.
    parent_id: Maybe<&'a str>,
    prompt: &'a str,
    tool_use_id: &'a str,
    tool_name: &'a str,
    /// Its shape depends on the tool.
    tool_input: Value,
}

pub fn decode(call: HookCall, project: &Project) -> Event {
    let payload: Payload = lenient::read(call.payload);
    let mut event = call.bare_event(&ABILITIES);
    if let Some(parent) = payload.parent_id.get() {
        SUBAGENTS.record(&event.session, parent);
    }
    SUBAGENTS.file_under_main_session(&mut event);
    if let Some(folder) = tools::working_folder(&payload.tool_input) {
        event.cwd.push(folder);
    }
    event.kind = payload.kind(&event, &lenient::read(call.payload));
    event.host = Box::new(OpenCodeHost::of(call.envelope, project));
    event.carries_notes = CARRY_NOTES.contains(&event.name.as_str());
    event
}

impl Payload<'_> {
    fn kind(&self, event: &Event, response: &Response) -> Kind {
        match event.name.as_str() {
            "tool.execute.before" => Kind::BeforeTool(self.call(&event.cwd)),
            "tool.execute.after" => Kind::AfterTool(
                self.call(&event.cwd),
                response.outcome(self.tool_name, &self.tool_input),
            ),
            "experimental.session.compacting" => Kind::BeforeCompaction,
            "experimental.text.complete" => Kind::TextWritten,
            name if event.subagent.is_empty() => self.kind_in_main_conversation(name),
            "session.created" => Kind::SubagentStart,
            _ => Kind::Other,
        }
    }

    fn kind_in_main_conversation(&self, name: &str) -> Kind {
        match name {
            "session.created" => Kind::SessionStart(Start::Fresh),
            "chat.message" => Kind::Prompt(self.prompt.to_owned()),
            "session.idle" | "session.error" => Kind::TurnEnd,
            "session.deleted" | "dispose" => Kind::SessionEnd,
            _ => Kind::Other,
        }
    }

    fn call(&self, cwd: &Path) -> Call {
        Call {
            id: self.tool_use_id.to_owned(),
            tool: tools::tool(self.tool_name, &self.tool_input, cwd),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::harness::event::Outcome;
    use crate::harness::testing::Scratch;

    fn event(payload: Value) -> Event {
        Scratch::new().hook("opencode", payload).event
    }

    #[test]
    fn a_subagent_at_any_depth_belongs_to_the_main_session_and_ends_no_turn() {
        let created =
            |id, parent| json!({ "hook_event_name": "session.created", "session_id": id, "parent_id": parent });
        assert!(matches!(event(created("child", "main")).kind, Kind::SubagentStart));
        event(created("grandchild", "child"));
        let idle = event(json!({ "hook_event_name": "session.idle", "session_id": "grandchild" }));
        assert_eq!((&*idle.session, &*idle.subagent), ("main", "grandchild"));
        assert!(matches!(idle.kind, Kind::Other));
    }

    #[test]
    fn a_command_runs_in_its_own_folder_and_without_an_exit_code_is_not_replaced() {
        let event = event(json!({
            "hook_event_name": "tool.execute.after", "tool_name": "bash", "output": "", "exit": null,
            "tool_input": { "command": "make", "workdir": "src" },
        }));
        assert!(event.cwd.ends_with("src"));
        assert!(matches!(event.kind, Kind::AfterTool(_, Outcome::Shell(result)) if !result.is_replaceable));
    }
}
