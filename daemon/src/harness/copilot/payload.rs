//! Copilot CLI's payloads, and the events that they stand for.

use std::path::Path;
use std::sync::LazyLock;

use serde::Deserialize;
use serde_json::Value;

use super::host::CopilotHost;
use super::profile::{ABILITIES, NAME};
use super::{events, registration, tools};
use crate::harness::claude;
use crate::harness::event::{Call, Event, Kind, Outcome, Start};
use crate::harness::hook_call::{HookCall, call_id};
use crate::harness::lenient::{self, Present};
use crate::harness::subagents::SubagentSessions;
use crate::project::Project;

static SUBAGENTS: LazyLock<SubagentSessions> = LazyLock::new(SubagentSessions::default);

/// Claude Code sends no time. Grok does, but also spells its keys in a way of its own.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct TellingKeys {
    timestamp: Present,
    hook_event_name: Present,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Payload<'a> {
    /// In a subagent, whose own id is then the payload's session.
    parent_agent_id: &'a str,
    /// Why the session starts.
    source: &'a str,
    prompt: &'a str,
    pub tool_name: &'a str,
    /// Its shape depends on the tool. A patch is a string.
    tool_input: Value,
    pub tool_result: ToolResult<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct ToolResult<'a> {
    pub text_result_for_llm: &'a str,
}

pub fn recognises(call: HookCall) -> bool {
    if !call.argument().is_empty() {
        return call.argument() == NAME;
    }
    let keys: TellingKeys = lenient::read(call.payload);
    call.envelope.var("COPILOT_PROJECT_DIR").is_some() && keys.timestamp.is_some() && !keys.hook_event_name.is_some()
}

pub fn decode(call: HookCall, project: &Project) -> Option<Event> {
    let variables = |name: &str| call.envelope.var(name).map(str::to_owned);
    let is_from_claudes_settings = call.argument().is_empty();
    if is_from_claudes_settings
        && (registration::has_its_own(project, &variables)
            || claude::registration::is_duplicate(call.envelope, project))
    {
        return None;
    }
    let payload: Payload = lenient::read(call.payload);
    let mut event = call.bare_event(&ABILITIES);
    if !payload.parent_agent_id.is_empty() && event.session == event.subagent {
        SUBAGENTS.record(&event.subagent, payload.parent_agent_id);
        SUBAGENTS.file_under_main_session(&mut event);
    }
    event.kind = payload.kind(&event);
    let session = Path::new(&event.session).file_name().unwrap_or_default();
    event.host = Box::new(CopilotHost {
        log: events::place(&variables).join(session).join(events::FILE),
        home: events::home(&variables),
        root: project.root.clone(),
        tool: payload.tool_name.to_owned(),
        parse_shell: call.parse_shell,
    });
    event.carries_notes = !matches!(
        event.kind,
        Kind::BeforeCompaction | Kind::TurnEnd | Kind::SessionEnd | Kind::Other
    );
    Some(event)
}

impl Payload<'_> {
    fn kind(&self, event: &Event) -> Kind {
        let is_subagent = !event.subagent.is_empty();
        match event.name.as_str() {
            "PreToolUse" => Kind::BeforeTool(self.call(&event.cwd)),
            "PostToolUse" => {
                let call = self.call(&event.cwd);
                let outcome = tools::outcome(&call.tool, self.tool_result.text_result_for_llm);
                Kind::AfterTool(call, outcome)
            }
            "PostToolUseFailure" => Kind::AfterTool(self.call(&event.cwd), Outcome::Failed),
            "PreCompact" => Kind::BeforeCompaction,
            "UserPromptSubmit" if is_subagent => Kind::SubagentStart,
            _ if is_subagent => Kind::Other,
            "SessionStart" if self.source == "resume" => Kind::SessionStart(Start::Continued),
            "SessionStart" => Kind::SessionStart(Start::Fresh),
            "UserPromptSubmit" => Kind::Prompt(self.prompt.to_owned()),
            "Stop" => Kind::TurnEnd,
            "SessionEnd" => Kind::SessionEnd,
            _ => Kind::Other,
        }
    }

    fn call(&self, cwd: &Path) -> Call {
        Call {
            id: call_id(self.tool_name, &self.tool_input),
            tool: tools::tool(self.tool_name, &self.tool_input, cwd),
        }
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::harness::event::Tool;
    use crate::harness::testing::{Scratch, payload};
    use crate::harness::{Decoded, hook};

    fn event(name: &str) -> Event {
        Scratch::new().hook(NAME, payload(&format!("copilot/{name}"))).event
    }

    #[test]
    fn a_call_from_claudes_settings_is_copilots_and_gives_way_to_its_own_file() {
        let scratch = Scratch::new();
        let agent_of = |name: &str| {
            let mut envelope = scratch.envelope("", payload(name));
            envelope
                .vars
                .push(("COPILOT_PROJECT_DIR".to_owned(), "/app".to_owned()));
            match hook::decode(&envelope, &scratch.project) {
                Decoded::Hook(hook) => Some(hook.event.agent.name),
                _ => None,
            }
        };
        // Another agent may have been started by one of its hooks.
        let names = [
            "copilot/PreToolUse.Bash",
            "claude/PreToolUse.Bash",
            "grok/session-start",
        ];
        assert_eq!(names.map(agent_of), [Some(NAME), Some("claude"), Some("grok")]);
        let handler = json!({ "command": "/bin/wolf-hook copilot" });
        scratch.write(
            registration::HOOKS,
            json!({ "hooks": { "Stop": [{ "hooks": [handler] }] } }),
        );
        assert_eq!(names.map(agent_of), [None, Some("claude"), Some("grok")]);
    }

    #[test]
    fn a_subagent_is_filed_under_its_session_and_its_stop_ends_no_turn() {
        let (start, stop) = (event("UserPromptSubmit.subagent"), event("Stop.subagent"));
        assert!(matches!((&start.kind, &stop.kind), (Kind::SubagentStart, Kind::Other)));
        assert_eq!(start.session, event("SessionStart").session);
        assert!(!start.subagent.is_empty() && start.subagent != start.session);
    }

    #[test]
    fn a_patch_is_an_edit() {
        let kind = event("PreToolUse.Edit-patch").kind;
        assert!(
            matches!(kind, Kind::BeforeTool(Call { tool: Tool::Edit(edits), .. }) if edits[0].path.ends_with("p.txt"))
        );
    }

    #[test]
    fn an_output_that_the_agent_saved_is_only_a_preview() {
        let Kind::AfterTool(_, Outcome::Shell(result)) = event("PostToolUse.Bash-saved").kind else {
            panic!("it is not a shell result");
        };
        assert!(result.full_output.is_some() && result.preview.is_some() && result.is_replaceable);
    }
}
