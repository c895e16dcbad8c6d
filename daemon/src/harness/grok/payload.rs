//! Grok's payloads, and the events that they stand for.

use std::path::Path;
use std::sync::LazyLock;

use serde::Deserialize;
use serde_json::Value;

use super::host::GrokHost;
use super::profile::ABILITIES;
use super::tools::{self, Response};
use super::{registration, todos};
use crate::harness::claude;
use crate::harness::event::{Call, Event, Kind, Start};
use crate::harness::hook_call::HookCall;
use crate::harness::lenient::{self, Maybe, Present};
use crate::harness::subagents::SubagentSessions;
use crate::project::Project;

static SUBAGENTS: LazyLock<SubagentSessions> = LazyLock::new(SubagentSessions::default);

/// Grok sends each of Claude Code's keys in a spelling of its own too.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct OwnKeys {
    hook_event_name: Present,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Payload<'a> {
    #[serde(rename = "subagentId")]
    subagent_id: Maybe<&'a str>,
    #[serde(rename = "subagentType")]
    subagent_type: Maybe<&'a str>,
    transcript_path: &'a str,
    /// Why the session starts.
    source: &'a str,
    /// Why the turn ends.
    reason: &'a str,
    prompt: &'a str,
    tool_use_id: &'a str,
    tool_name: &'a str,
    /// Its shape depends on the tool.
    tool_input: Value,
    tool_response: Response<'a>,
}

pub fn recognises(call: HookCall) -> bool {
    if !call.argument().is_empty() {
        return false;
    }
    call.envelope.var("GROK_HOOK_EVENT").is_some() || lenient::read::<OwnKeys>(call.payload).hook_event_name.is_some()
}

pub fn decode(call: HookCall, project: &Project) -> Option<Event> {
    let global_files = [registration::global_file, claude::registration::global_file];
    let is_stray = |file| claude::registration::is_stray(call.envelope, project, file);
    if claude::registration::is_duplicate(call.envelope, project) || global_files.into_iter().any(is_stray) {
        return None;
    }
    let payload: Payload = lenient::read(call.payload);
    let mut event = call.bare_event(&ABILITIES);
    // The parent announces its subagent, but the event is the subagent's first.
    if event.name == "SubagentStart"
        && let Some(subagent) = payload.subagent_id.get()
        && subagent != event.session
    {
        SUBAGENTS.record(subagent, &event.session);
        event.session = subagent.to_owned();
    }
    SUBAGENTS.file_under_main_session(&mut event);
    event.kind = payload.kind(&event);
    if matches!(event.kind, Kind::AfterTool(..)) {
        event.host = Box::new(GrokHost::of(call, payload.tool_name, project));
    } else {
        event.host = Box::new(todos::in_transcript(payload.transcript_path));
    }
    // Grok drops a note on any other event, or starts another round for it.
    event.carries_notes = matches!(event.kind, Kind::BeforeTool(_) | Kind::AfterTool(..));
    Some(event)
}

impl Payload<'_> {
    fn kind(&self, event: &Event) -> Kind {
        match event.name.as_str() {
            "PreToolUse" => Kind::BeforeTool(self.call(&event.cwd)),
            "PostToolUse" => Kind::AfterTool(self.call(&event.cwd), self.tool_response.outcome()),
            "PreCompact" => Kind::BeforeCompaction,
            "SubagentStart" => Kind::SubagentStart,
            name if !self.subagent_type.is_some() => self.kind_in_main_conversation(name),
            _ => Kind::Other,
        }
    }

    fn kind_in_main_conversation(&self, name: &str) -> Kind {
        match name {
            "SessionStart" if self.source == "load" => Kind::SessionStart(Start::Continued),
            "SessionStart" => Kind::SessionStart(Start::Fresh),
            "UserPromptSubmit" => Kind::Prompt(self.prompt.to_owned()),
            "Stop" if self.reason != "shutdown" => Kind::TurnEnd,
            "SessionEnd" => Kind::SessionEnd,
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
    use crate::harness::testing::{Scratch, payload};
    use crate::harness::todo_lists::todo;
    use crate::memory::todos::TodoChange;

    fn event(name: &str) -> Event {
        Scratch::new().hook("", payload(&format!("grok/{name}"))).event
    }

    #[test]
    fn grok_is_told_from_claude_by_its_own_keys() {
        assert_eq!(event("session-start").agent.name, "grok");
    }

    #[test]
    fn a_subagents_events_are_filed_under_the_session_that_started_it() {
        let start = event("subagent-start");
        let later = event("post-bash-in-subagent");
        assert!(!start.subagent.is_empty());
        assert_eq!((later.session, later.subagent), (start.session, start.subagent));
    }

    #[test]
    fn a_failed_command_loses_its_exit_line_and_is_not_replaced() {
        let Kind::AfterTool(_, Outcome::Shell(result)) = event("post-bash-exit3").kind else {
            panic!("it is not a shell result");
        };
        assert_eq!(
            (&*result.text, result.has_failed, result.is_replaceable),
            ("out\nboom\n", Some(true), false)
        );
    }

    #[test]
    fn a_read_that_failed_gave_the_model_no_lines() {
        assert!(matches!(event("post-read").kind, Kind::AfterTool(_, Outcome::Read(read)) if read.is_verbatim));
        assert!(matches!(
            event("post-read-missing").kind,
            Kind::AfterTool(_, Outcome::Other)
        ));
    }

    #[test]
    fn the_todo_list_is_that_of_the_result_since_a_call_may_name_one_item() {
        let mut sent = payload("grok/post-write");
        sent["tool_name"] = "todo_write".into();
        sent["tool_input"] = json!({ "merge": true, "todos": [{ "id": "1", "status": "completed" }] });
        let whole = json!([{ "content": "Parse", "status": "completed" }, { "content": "Test", "status": "pending" }]);
        sent["tool_response"] = json!({ "type": "Todo", "TodosUpdated": { "todos": whole } });

        let kind = Scratch::new().hook("", sent).event.kind;
        let Kind::AfterTool(_, Outcome::TodosChanged(TodoChange::WholeList(list))) = kind else {
            panic!("it is not a to-do list");
        };
        assert_eq!(list, [todo("Parse", "completed"), todo("Test", "pending")]);
    }

    #[test]
    fn the_stop_at_shutdown_ends_no_turn() {
        assert!(matches!(event("stop").kind, Kind::TurnEnd));
        assert!(matches!(event("stop-shutdown").kind, Kind::Other));
    }
}
