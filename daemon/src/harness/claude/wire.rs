//! Claude Code's payloads and replies.

use serde_json::{Map, Value, json};
use wolf_protocol::Envelope;
use wolf_protocol::envelope::var;

use super::{ABILITIES, Claude, registration, rivals};
use crate::harness::{Adapter, bare_event, string};
use crate::hooks::event::{Call, Delivery, FileEdit, Kind, Outcome, Preview, ShellResult, Start, Tool};
use crate::hooks::{Event, Reply};
use crate::project::Project;

/// How much of a persisted output Claude shows the model.
const PREVIEW_BYTES: usize = 2000;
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

impl Adapter for Claude {
    fn decode(&self, envelope: &Envelope, payload: &Value, project: &Project) -> Option<Event> {
        if envelope.var(var::SHARED).is_some() && registration::is_registered_locally(project) {
            return None;
        }
        let mut event = bare_event(&ABILITIES, envelope, payload);
        let call = || Call { id: string(&payload["tool_use_id"]).to_owned(), tool: tool(payload, &event) };
        event.kind = match event.name.as_str() {
            "SessionStart" => Kind::SessionStart(match string(&payload["source"]) {
                "compact" => Start::Compacted,
                "resume" | "fork" => Start::Continued,
                _ => Start::Fresh,
            }),
            "PreToolUse" => Kind::BeforeTool(call()),
            "PostToolUse" => {
                Kind::AfterTool(call(), outcome(payload, || rivals::rewrite_shell_output(envelope, project)))
            }
            "PostToolUseFailure" if payload["tool_name"] == "Bash" => {
                let result = ShellResult { text: string(&payload["error"]).to_owned(), ..ShellResult::default() };
                Kind::AfterTool(call(), Outcome::Shell(result))
            }
            "PostToolBatch" => {
                Kind::Batch(payload["tool_calls"].as_array().into_iter().flatten().map(delivery).collect())
            }
            "PreCompact" => Kind::BeforeCompaction,
            "Stop" => Kind::TurnEnd,
            "SessionEnd" => Kind::SessionEnd,
            _ => Kind::Other,
        };
        event.carries_notes = CARRY_NOTES.contains(&event.name.as_str());
        Some(event)
    }

    fn encode(&self, event: &Event, payload: &Value, reply: Reply) -> Option<Value> {
        let mut output = Map::new();
        if !reply.notes.is_empty() {
            output.insert("additionalContext".into(), reply.notes.join("\n").into());
        }
        if let Some(reason) = reply.denial {
            output.extend([
                ("permissionDecision".into(), "deny".into()),
                ("permissionDecisionReason".into(), reason.into()),
            ]);
        }
        if let Some(replacement) = reply.replacement {
            let mut response = payload["tool_response"].as_object()?.clone();
            // A null voids the reply, and the persisted path would wrap ours in Claude's own preview.
            response.retain(|key, value| !value.is_null() && !key.starts_with("persistedOutput"));
            response.insert("stdout".into(), replacement.into());
            response.entry("stderr").or_insert("".into());
            response.entry("interrupted").or_insert(false.into());
            output.insert("updatedToolOutput".into(), response.into());
        }
        (!output.is_empty()).then(|| {
            output.shift_insert(0, "hookEventName".into(), event.name.clone().into());
            json!({ "hookSpecificOutput": output })
        })
    }
}

fn tool(payload: &Value, event: &Event) -> Tool {
    let input = &payload["tool_input"];
    let path = |key: &str| event.cwd.join(string(&input[key]));
    match string(&payload["tool_name"]) {
        "Bash" => Tool::Shell { command: string(&input["command"]).to_owned() },
        "Read" => Tool::Read {
            path: path("file_path"),
            is_whole: ["offset", "limit", "pages"].iter().all(|key| input[key].is_null()),
        },
        "Write" | "Edit" | "MultiEdit" => Tool::Edit(vec![FileEdit { path: path("file_path") }]),
        "NotebookEdit" => Tool::Edit(vec![FileEdit { path: path("notebook_path") }]),
        _ => Tool::Other,
    }
}

fn outcome(payload: &Value, has_rival: impl FnOnce() -> bool) -> Outcome {
    let response = &payload["tool_response"];
    match string(&payload["tool_name"]) {
        "Bash" => {
            let text = string(&response["stdout"]).to_owned();
            let preview = response["persistedOutputPath"]
                .as_str()
                .map(|path| Preview { full_output: path.into(), bytes: PREVIEW_BYTES });
            let is_plain = response["interrupted"] != true && response["isImage"] != true;
            // Reading other hooks' settings is not worth it for a result too short to condense.
            let is_replaceable = is_plain && (text.len() > 200 || preview.is_some()) && !has_rival();
            Outcome::Shell(ShellResult { text, preview, is_replaceable })
        }
        "Read" if response["type"] == "text" => {
            Outcome::Read { content: string(&response["file"]["content"]).to_owned() }
        }
        "Write" | "Edit" | "MultiEdit" | "NotebookEdit" => Outcome::Edited,
        _ => Outcome::Other,
    }
}

fn delivery(call: &Value) -> Delivery {
    let text = match &call["tool_response"] {
        Value::Array(blocks) => blocks.iter().map(|block| string(&block["text"])).collect(),
        response => string(response).to_owned(),
    };
    Delivery { call_id: string(&call["tool_use_id"]).to_owned(), text }
}
