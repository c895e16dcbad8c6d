//! Claude Code's payloads and replies.

use serde_json::Value;
use wolf_protocol::Envelope;
use wolf_protocol::envelope::var;

use super::host::{self, ClaudeHost};
use super::{ABILITIES, Claude, folders, registration};
use crate::harness::event::{
    Call, Delivery, FileEdit, Kind, Outcome, ReadResult, Replacement, ShellResult, Start, Tool,
};
use crate::harness::event::{Event, Reply};
use crate::harness::{Adapter, bare_event, hook_reply, read_range, search_call, string};
use crate::project::Project;
use crate::text::json::items;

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
        let call = || Call {
            id: string(&payload["tool_use_id"]).to_owned(),
            tool: tool(payload, &event),
        };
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
            "PostToolUse" => Kind::AfterTool(call(), outcome(envelope, payload)),
            "PostToolUseFailure" if payload["tool_name"] == "Bash" => {
                let result = ShellResult {
                    text: string(&payload["error"]).to_owned(),
                    has_failed: Some(payload["is_interrupt"] != true).filter(|&failed| failed),
                    ..ShellResult::default()
                };
                Kind::AfterTool(call(), Outcome::Shell(result))
            }
            "PostToolUseFailure" => Kind::AfterTool(call(), Outcome::Failed),
            "PostToolBatch" => Kind::Batch(
                items(&payload["tool_calls"])
                    .map(|call| delivery(call, &event))
                    .collect(),
            ),
            "PreCompact" => Kind::BeforeCompaction,
            "Stop" => Kind::TurnEnd,
            "SessionEnd" => Kind::SessionEnd,
            _ => Kind::Other,
        };
        if matches!(event.kind, Kind::SessionStart(_) | Kind::SessionEnd) {
            event.native_memory =
                folders::auto_memory(&folders::config_dir(envelope.var("CLAUDE_CONFIG_DIR")), project);
        }
        if matches!(event.kind, Kind::Prompt(_) | Kind::BeforeTool(_) | Kind::AfterTool(..)) {
            event.host = Box::new(ClaudeHost::of(envelope, payload, project));
        }
        event.carries_notes = CARRY_NOTES.contains(&event.name.as_str());
        Some(event)
    }

    fn encode(&self, event: &Event, payload: &Value, reply: Reply) -> Option<Value> {
        let output = reply
            .replacement
            .as_ref()
            .map(|replacement| replaced(payload, replacement));
        hook_reply(event, reply, output)
    }
}

/// The tool's response with our text in it. Claude ignores one of any other shape.
fn replaced(payload: &Value, replacement: &Replacement) -> Value {
    let mut response = payload["tool_response"].as_object().cloned().unwrap_or_default();
    // A null voids the reply, and the persisted path would wrap ours in Claude's own preview.
    response.retain(|key, value| !value.is_null() && !key.starts_with("persistedOutput"));
    let mut response = Value::Object(response);
    match replacement {
        Replacement::Lines(kept) => {
            let file = &mut response["file"];
            let lines: Vec<&str> = crate::text::split_lines(string(&file["content"]))
                .skip(kept.start)
                .take(kept.len())
                .collect();
            file["content"] = lines.join("\n").into();
            file["startLine"] = (first_line(file) + kept.start).into();
            file["numLines"] = kept.len().into();
        }
        Replacement::Text(text) if payload["tool_name"] == "Bash" => {
            response["stdout"] = text.as_str().into();
            response["stderr"] = string(&response["stderr"]).into();
            response["interrupted"] = false.into();
        }
        Replacement::Text(text) if response["mode"] == "content" => response["content"] = text.as_str().into(),
        Replacement::Text(text) => response["filenames"] = text.split('\n').collect(),
    }
    response
}

fn first_line(file: &Value) -> usize {
    file["startLine"]
        .as_u64()
        .and_then(|line| u32::try_from(line).ok())
        .map_or(1, |line| line as usize)
}

fn tool(payload: &Value, event: &Event) -> Tool {
    let input = &payload["tool_input"];
    let path = |key: &str| event.cwd.join(string(&input[key]));
    match string(&payload["tool_name"]) {
        "Bash" => Tool::Shell {
            command: string(&input["command"]).to_owned(),
        },
        "Read" => Tool::Read {
            path: path("file_path"),
            range: read_range(input),
        },
        name @ ("Grep" | "Glob") => Tool::Search {
            search: search_call(name, input),
            lists_files: input["output_mode"] != "content",
        },
        "Write" => Tool::Edit(vec![FileEdit::whole(path("file_path"), string(&input["content"]))]),
        "Edit" => Tool::Edit(vec![FileEdit::replacing(path("file_path"), [replacement(input)])]),
        "MultiEdit" => Tool::Edit(vec![FileEdit::replacing(
            path("file_path"),
            items(&input["edits"]).map(replacement),
        )]),
        "NotebookEdit" => Tool::Edit(vec![FileEdit::whole(
            path("notebook_path"),
            string(&input["new_source"]),
        )]),
        _ => Tool::Other,
    }
}

fn replacement(edit: &Value) -> (&str, &str) {
    (string(&edit["old_string"]), string(&edit["new_string"]))
}

fn outcome(envelope: &Envelope, payload: &Value) -> Outcome {
    let response = &payload["tool_response"];
    match string(&payload["tool_name"]) {
        "Bash" => {
            let full_output = response["persistedOutputPath"].as_str().map(Into::into);
            let is_plain = response["interrupted"] != true && response["isImage"] != true;
            Outcome::Shell(ShellResult {
                text: string(&response["stdout"]).to_owned(),
                preview: full_output.is_some().then_some(PREVIEW_BYTES),
                full_output,
                is_replaceable: is_plain,
                has_failed: (is_plain && response["backgroundTaskId"].is_null()).then_some(false),
            })
        }
        "Grep" | "Glob" if response["mode"] != "count" => {
            let text = match response["content"].as_str().filter(|_| response["mode"] == "content") {
                Some(matches) => matches.to_owned(),
                None => items(&response["filenames"]).map(string).collect::<Vec<_>>().join("\n"),
            };
            Outcome::Shell(ShellResult {
                text,
                is_replaceable: true,
                has_failed: Some(false),
                ..ShellResult::default()
            })
        }
        "Read" if response["type"] == "text" => Outcome::Read(ReadResult {
            content: string(&response["file"]["content"]).to_owned(),
            first_line: first_line(&response["file"]),
            is_verbatim: true,
            // Claude would tell the model to go on from the wrong line.
            is_replaceable: response["file"]["truncatedByTokenCap"] != true,
            agent_answers_repeats: host::answers_repeated_reads(envelope),
        }),
        "Read" if response["type"] == "file_unchanged" => Outcome::Unchanged,
        "Write" | "Edit" | "MultiEdit" | "NotebookEdit" => Outcome::Edited,
        _ => Outcome::Other,
    }
}

fn delivery(call: &Value, event: &Event) -> Delivery {
    let text = match &call["tool_response"] {
        Value::Array(blocks) => blocks.iter().map(|block| string(&block["text"])).collect(),
        response => string(response).to_owned(),
    };
    Delivery {
        call_id: string(&call["tool_use_id"]).to_owned(),
        tool: tool(call, event),
        is_refused: text.starts_with("<tool_use_error>"),
        is_preview: text.starts_with("<persisted-output>"),
        text,
    }
}
