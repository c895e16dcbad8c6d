//! Claude Code's payloads and replies.

use serde_json::Value;
use wolf_protocol::Envelope;
use wolf_protocol::envelope::var;

use super::{ABILITIES, Claude, folders, registration, rivals};
use crate::harness::{Adapter, bare_event, hook_reply, string};
use crate::hooks::event::{Call, Delivery, FileEdit, Kind, Outcome, ShellResult, Start, Tool};
use crate::hooks::{Event, Reply};
use crate::json::items;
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
            "SubagentStart" => Kind::SubagentStart,
            // A background task's report arrives as a prompt too.
            "UserPromptSubmit" if !string(&payload["prompt"]).starts_with("<task-notification>") => {
                Kind::Prompt(string(&payload["prompt"]).to_owned())
            }
            "PreToolUse" => Kind::BeforeTool(call()),
            "PostToolUse" => {
                Kind::AfterTool(call(), outcome(payload, || rivals::rewrite_shell_output(envelope, project)))
            }
            "PostToolUseFailure" if payload["tool_name"] == "Bash" => {
                let result = ShellResult {
                    text: string(&payload["error"]).to_owned(),
                    has_failed: Some(payload["is_interrupt"] != true).filter(|&failed| failed),
                    ..ShellResult::default()
                };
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
        if matches!(event.kind, Kind::SessionStart(_) | Kind::SessionEnd) {
            event.native_memory =
                folders::auto_memory(&folders::config_dir(envelope.var("CLAUDE_CONFIG_DIR")), project);
        }
        event.carries_notes = CARRY_NOTES.contains(&event.name.as_str());
        Some(event)
    }

    fn encode(&self, event: &Event, payload: &Value, reply: Reply) -> Option<Value> {
        let output = reply.replacement.clone().zip(payload["tool_response"].as_object().cloned()).map(
            |(replacement, mut response)| {
                // A null voids the reply, and the persisted path would wrap ours in Claude's own preview.
                response.retain(|key, value| !value.is_null() && !key.starts_with("persistedOutput"));
                response.insert("stdout".into(), replacement.into());
                response.entry("stderr").or_insert("".into());
                response.entry("interrupted").or_insert(false.into());
                response.into()
            },
        );
        hook_reply(event, reply, output)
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
        "Write" => Tool::Edit(vec![FileEdit::whole(path("file_path"), string(&input["content"]))]),
        "Edit" => Tool::Edit(vec![FileEdit::replacing(path("file_path"), [replacement(input)])]),
        "MultiEdit" => {
            Tool::Edit(vec![FileEdit::replacing(path("file_path"), items(&input["edits"]).map(replacement))])
        }
        "NotebookEdit" => Tool::Edit(vec![FileEdit::whole(path("notebook_path"), string(&input["new_source"]))]),
        _ => Tool::Other,
    }
}

fn replacement(edit: &Value) -> (&str, &str) {
    (string(&edit["old_string"]), string(&edit["new_string"]))
}

fn outcome(payload: &Value, has_rival: impl FnOnce() -> bool) -> Outcome {
    let response = &payload["tool_response"];
    match string(&payload["tool_name"]) {
        "Bash" => {
            let text = string(&response["stdout"]).to_owned();
            let full_output = response["persistedOutputPath"].as_str().map(Into::into);
            let preview = full_output.is_some().then_some(PREVIEW_BYTES);
            let is_plain = response["interrupted"] != true && response["isImage"] != true;
            // Reading other hooks' settings is not worth it for a result too short to condense.
            let is_replaceable = is_plain && (text.len() > 200 || preview.is_some()) && !has_rival();
            Outcome::Shell(ShellResult {
                text,
                full_output,
                preview,
                is_replaceable,
                has_failed: (is_plain && response["backgroundTaskId"].is_null()).then_some(false),
            })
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
