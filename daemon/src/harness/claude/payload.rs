//! Claude Code's payloads, and the events that they stand for.

use std::path::Path;

use serde::Deserialize;
use serde_json::Value;
use wolf_protocol::Envelope;

use super::hook_places::Places;
use super::host::ClaudeHost;
use super::profile::ABILITIES;
use super::tools::{self, Response};
use super::{auto_memory, gauge, registration, status_line, todos};
use crate::harness::content::Content;
use crate::harness::event::{Call, Delivery, Event, Kind, Outcome, ShellResult, Start};
use crate::harness::hook_call::HookCall;
use crate::harness::lenient::{self, Maybe};
use crate::project::Project;

/// On other events a note forces a model turn, or voids the whole reply.
const CARRY_NOTES: [&str; 7] = [
    "SessionStart",
    "SubagentStart",
    "UserPromptSubmit",
    "PreToolUse",
    "PostToolUse",
    "PostToolUseFailure",
    "PostToolBatch",
];

#[derive(Default, Deserialize)]
#[serde(default)]
struct Payload<'a> {
    transcript_path: &'a str,
    agent_id: &'a str,
    prompt_id: Maybe<&'a str>,
    /// Why the session starts.
    source: &'a str,
    prompt: &'a str,
    tool_use_id: &'a str,
    tool_name: &'a str,
    /// Its shape depends on the tool.
    tool_input: Value,
    tool_response: Response<'a>,
    error: &'a str,
    is_interrupt: bool,
    tool_calls: Vec<BatchedCall<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct BatchedCall<'a> {
    tool_use_id: &'a str,
    tool_name: &'a str,
    tool_input: Value,
    /// As the model gets it.
    tool_response: Content<'a>,
}

/// Its hooks run the client with no argument.
pub fn recognises(call: HookCall) -> bool {
    matches!(call.argument(), "" | status_line::ARGUMENT)
}

pub fn decode(call: HookCall, project: &Project) -> Option<Event> {
    let mut event = call.bare_event(&ABILITIES);
    if call.argument() == status_line::ARGUMENT {
        event.name = "StatusLine".to_owned();
        event.kind = Kind::StatusLine(Box::new(gauge::read(call.payload)));
        return Some(event);
    }
    if registration::is_duplicate(call.envelope, project)
        || registration::is_stray(call.envelope, project, registration::global_file)
    {
        return None;
    }
    let payload: Payload = lenient::read(call.payload);
    event.kind = payload.kind(&event, call.envelope);
    event.carries_notes = CARRY_NOTES.contains(&event.name.as_str());
    match event.kind {
        Kind::SessionStart(_) | Kind::SessionEnd => {
            event.native_memory = auto_memory::folder(project, &|name| call.envelope.var(name).map(str::to_owned));
        }
        Kind::Prompt(_) | Kind::BeforeTool(_) | Kind::AfterTool(..) => {
            event.host = Box::new(payload.host(call, project));
        }
        _ => {}
    }
    Some(event)
}

impl Payload<'_> {
    fn kind(&self, event: &Event, envelope: &Envelope) -> Kind {
        let cwd = &event.cwd;
        match event.name.as_str() {
            "SessionStart" => Kind::SessionStart(self.start()),
            "SubagentStart" => Kind::SubagentStart,
            // A background task's report arrives as a prompt too.
            "UserPromptSubmit" if self.prompt.starts_with("<task-notification>") => Kind::Other,
            "UserPromptSubmit" => Kind::Prompt(self.prompt.to_owned()),
            "PreToolUse" => Kind::BeforeTool(self.call(cwd)),
            "PostToolUse" => Kind::AfterTool(self.call(cwd), self.tool_response.outcome(self.tool_name, envelope)),
            "PostToolUseFailure" => Kind::AfterTool(self.call(cwd), self.failure()),
            "PostToolBatch" => Kind::Batch(self.tool_calls.iter().map(|call| call.delivery(cwd)).collect()),
            "PreCompact" => Kind::BeforeCompaction,
            "Stop" => Kind::TurnEnd,
            "SessionEnd" => Kind::SessionEnd,
            _ => Kind::Other,
        }
    }

    fn start(&self) -> Start {
        match self.source {
            "compact" => Start::Compacted,
            "resume" | "fork" => Start::Continued,
            _ => Start::Fresh,
        }
    }

    fn call(&self, cwd: &Path) -> Call {
        Call {
            id: self.tool_use_id.to_owned(),
            tool: tools::tool(self.tool_name, &self.tool_input, cwd),
        }
    }

    fn failure(&self) -> Outcome {
        if !tools::is_shell(self.tool_name) {
            return Outcome::Failed;
        }
        Outcome::Shell(ShellResult {
            text: self.error.to_owned(),
            has_failed: if self.is_interrupt { None } else { Some(true) },
            ..ShellResult::default()
        })
    }

    fn host(&self, call: HookCall, project: &Project) -> ClaudeHost {
        ClaudeHost {
            places: Places::of(call.envelope, project),
            parse_shell: call.parse_shell,
            tool: self.tool_name.to_owned(),
            transcript: self.transcript_path.into(),
            subagent: self.agent_id.to_owned(),
            prompt_id: self.prompt_id.get().map(str::to_owned),
        }
    }
}

impl BatchedCall<'_> {
    fn delivery(&self, cwd: &Path) -> Delivery {
        let text = self.tool_response.joined("");
        Delivery {
            call_id: self.tool_use_id.to_owned(),
            tool: tools::tool(self.tool_name, &self.tool_input, cwd),
            is_refused: text.starts_with("<tool_use_error>"),
            is_preview: text.starts_with("<persisted-output>"),
            todo_change: todos::change(self.tool_name, &self.tool_input, &text),
            text,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::harness::event::Tool;
    use crate::harness::testing::{Scratch, payload};

    fn kind(name: &str) -> Kind {
        Scratch::new().hook("", payload(&format!("claude/{name}"))).event.kind
    }

    fn shell_result(name: &str) -> ShellResult {
        match kind(name) {
            Kind::AfterTool(_, Outcome::Shell(result)) => result,
            other => panic!("{other:?}"),
        }
    }

    #[test]
    fn a_start_says_whether_the_history_is_still_there() {
        assert!(matches!(kind("SessionStart.clear"), Kind::SessionStart(Start::Fresh)));
        assert!(matches!(
            kind("SessionStart.fork"),
            Kind::SessionStart(Start::Continued)
        ));
        assert!(matches!(
            kind("SessionStart.compact"),
            Kind::SessionStart(Start::Compacted)
        ));
    }

    #[test]
    fn a_background_tasks_report_is_not_a_prompt() {
        assert!(matches!(kind("UserPromptSubmit"), Kind::Prompt(_)));
        assert!(matches!(kind("UserPromptSubmit.task-notification"), Kind::Other));
    }

    #[test]
    fn a_command_has_succeeded_only_once_it_has_finished() {
        assert_eq!(shell_result("PostToolUse.Bash").has_failed, Some(false));
        assert_eq!(shell_result("PostToolUse.Bash-background").has_failed, None);
        assert_eq!(shell_result("PostToolUseFailure.Bash").has_failed, Some(true));
    }

    #[test]
    fn of_a_persisted_output_the_model_gets_only_a_preview() {
        let result = shell_result("PostToolUse.Bash-persisted");
        assert!(result.full_output.is_some() && result.preview.is_some());
    }

    #[test]
    fn a_read_keeps_its_range_and_one_that_claude_cut_is_not_replaced() {
        let Kind::AfterTool(call, Outcome::Read(result)) = kind("PostToolUse.Read-ranged") else {
            panic!("it is not a read");
        };
        let Tool::Read { range, .. } = call.tool else {
            panic!("it is not a read");
        };
        assert!(range.skips_the_top() && range.first_line as usize == result.first_line && result.is_replaceable);
        let capped = kind("PostToolUse.Read-token-capped");
        assert!(matches!(capped, Kind::AfterTool(_, Outcome::Read(result)) if !result.is_replaceable));
    }

    #[test]
    fn a_batch_shows_a_call_that_claude_refused() {
        assert!(matches!(kind("PostToolBatch.invalid-edit"), Kind::Batch(calls) if calls[0].is_refused));
    }
}
