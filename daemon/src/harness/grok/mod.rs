//! Grok, which runs the hooks that are registered for Claude Code, with its own tools and results.

mod host;
pub mod profile;
pub mod usage;

use std::ops::Range;
use std::sync::LazyLock;

use serde_json::Value;
use wolf_protocol::Envelope;
use wolf_protocol::envelope::var;

use super::claude::registration;
use super::{Adapter, Family, bare_event, hook_reply, read_range};
use crate::harness::event::{
    Abilities, Call, FileEdit, Kind, Outcome, ReadResult, Replacement, ShellResult, Start, Tool,
};
use crate::harness::event::{Event, Reply};
use crate::project::Project;
use crate::text::json::string;
use host::GrokHost;

pub struct Grok;

static ABILITIES: Abilities = Abilities {
    replaces_output: true,
    drops_results_between_prompts: true,
    ..Abilities::bare("grok")
};
static FAMILY: LazyLock<Family> = LazyLock::new(Family::default);

impl Adapter for Grok {
    fn decode(&self, envelope: &Envelope, payload: &Value, project: &Project) -> Option<Event> {
        if envelope.var(var::SHARED).is_some() && registration::is_registered_locally(project) {
            return None;
        }
        let mut event = bare_event(&ABILITIES, envelope, payload);
        if let Some(child) = payload["subagentId"]
            .as_str()
            .filter(|child| event.name == "SubagentStart" && *child != event.session)
        {
            FAMILY.adopt(child, &std::mem::replace(&mut event.session, child.to_owned()));
        }
        FAMILY.place(&mut event);
        let call = || Call {
            id: string(&payload["tool_use_id"]).to_owned(),
            tool: tool(payload, &event),
        };
        event.kind = match event.name.as_str() {
            "PreToolUse" => Kind::BeforeTool(call()),
            "PostToolUse" => Kind::AfterTool(call(), outcome(&payload["tool_response"])),
            "PreCompact" => Kind::BeforeCompaction,
            "SubagentStart" => Kind::SubagentStart,
            _ if payload["subagentType"].is_string() => Kind::Other,
            "SessionStart" => Kind::SessionStart(if payload["source"] == "load" {
                Start::Continued
            } else {
                Start::Fresh
            }),
            "UserPromptSubmit" => Kind::Prompt(string(&payload["prompt"]).to_owned()),
            "Stop" if payload["reason"] != "shutdown" => Kind::TurnEnd,
            "SessionEnd" => Kind::SessionEnd,
            _ => Kind::Other,
        };
        if matches!(event.kind, Kind::AfterTool(..)) {
            event.host = Box::new(GrokHost::of(envelope, payload, project));
        }
        // Grok drops a note on any other event, or starts another round for it.
        event.carries_notes = matches!(event.kind, Kind::BeforeTool(_) | Kind::AfterTool(..));
        Some(event)
    }

    fn encode(&self, event: &Event, payload: &Value, reply: Reply) -> Option<Value> {
        let output = reply.replacement.as_ref().map(|replacement| {
            let mut result = payload["tool_response"].clone();
            match replacement {
                Replacement::Text(text) => {
                    result["output_for_prompt"] = format!("exit: {}\n{text}", result["exit_code"]).into();
                }
                Replacement::Lines(kept) => keep_lines(&mut result["FileContent"], kept),
            }
            result
        });
        hook_reply(event, reply, output)
    }
}

/// Grok numbers the first line that it shows, and every tenth line of the file.
fn numbered<'a>(lines: impl Iterator<Item = &'a str>, first_line: usize) -> String {
    let with_number = |(line, number): (&str, usize)| {
        if number == first_line || number % 10 == 0 {
            format!("{number}→{line}")
        } else {
            line.to_owned()
        }
    };
    lines.zip(first_line..).map(with_number).collect::<Vec<_>>().join("\n")
}

fn first_line(file: &Value) -> Option<usize> {
    string(&file["content"])
        .split_once('→')?
        .0
        .parse::<u32>()
        .ok()
        .map(|line| line as usize)
}

fn keep_lines(file: &mut Value, kept: &Range<usize>) {
    let lines = string(&file["raw_output"]).lines().skip(kept.start).take(kept.len());
    let content = numbered(lines, first_line(file).unwrap_or(1) + kept.start);
    file["content_concise"] = content.as_str().into();
    file["content"] = content.into();
}

fn read_result(file: &Value) -> ReadResult {
    let (raw, first_line) = (string(&file["raw_output"]), first_line(file).unwrap_or(1));
    // Anything else, such as a cut line or an added reminder, means that the model did not get just these lines.
    let is_plain = numbered(raw.lines(), first_line).trim_end() == string(&file["content"]).trim_end();
    let content = raw.lines().collect::<Vec<_>>().join("\n");
    ReadResult {
        content,
        first_line,
        is_verbatim: is_plain,
        is_replaceable: is_plain,
        agent_answers_repeats: false,
    }
}

fn tool(payload: &Value, event: &Event) -> Tool {
    let input = &payload["tool_input"];
    let (field, path) = (
        |key: &str| string(&input[key]),
        |key: &str| event.cwd.join(string(&input[key])),
    );
    match string(&payload["tool_name"]) {
        _ if !input.is_object() => Tool::Other,
        "run_terminal_command" => Tool::Shell {
            command: field("command").to_owned(),
        },
        "read_file" => Tool::Read {
            path: path("target_file"),
            range: read_range(input),
        },
        "write" => Tool::Edit(vec![FileEdit::whole(path("file_path"), field("content"))]),
        "search_replace" => Tool::Edit(vec![FileEdit::replacing(
            path("file_path"),
            [(field("old_string"), field("new_string"))],
        )]),
        _ => Tool::Other,
    }
}

/// A tool that failed still gets this event, with another key in its result.
fn outcome(result: &Value) -> Outcome {
    match string(&result["type"]) {
        "Bash" => {
            let text = string(&result["output_for_prompt"])
                .split_once('\n')
                .unwrap_or_default()
                .1
                .to_owned();
            let has_failed = result["exit_code"]
                .as_i64()
                .filter(|_| result["timed_out"] != true)
                .map(|code| code != 0);
            let full_output = result["output_file"]
                .as_str()
                .filter(|_| result["truncated"] == true)
                .map(Into::into);
            Outcome::Shell(ShellResult {
                is_replaceable: has_failed == Some(false),
                text,
                full_output,
                preview: None,
                has_failed,
            })
        }
        "ReadFile" if result["FileContent"].is_object() => Outcome::Read(read_result(&result["FileContent"])),
        "SearchReplace" if result["EditsApplied"].is_object() => Outcome::Edited,
        "SearchReplace" => Outcome::Failed,
        _ => Outcome::Other,
    }
}
