//! Replies to Gemini CLI. A replaced result is a file that it reads in the result's place.

use std::path::PathBuf;

use serde::Serialize;
use serde_json::Value;

use super::payload::Payload;
use super::tools::{self, Framed, Input};
use crate::error::OrWarn;
use crate::harness::event::{Event, Replacement, Reply};
use crate::harness::{hook_reply, lenient};
use crate::text;

const LONGEST_NAMED_CALL: usize = 400;

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct HookReply<'a> {
    #[serde(skip_serializing_if = "Option::is_none")]
    decision: Option<&'static str>,
    #[serde(skip_serializing_if = "Option::is_none")]
    reason: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    system_message: Option<String>,
    #[serde(skip_serializing_if = "Option::is_none")]
    hook_specific_output: Option<EventOutput<'a>>,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct EventOutput<'a> {
    hook_event_name: &'a str,
    #[serde(flatten)]
    request: Request,
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
enum Request {
    AdditionalContext(String),
    TailToolCallRequest { name: &'static str, args: ReadArguments },
}

#[derive(Serialize)]
struct ReadArguments {
    file_path: PathBuf,
}

pub fn encode(event: &Event, payload: &Value, reply: Reply) -> Option<Vec<u8>> {
    if reply == Reply::default() {
        return None;
    }
    let notes = hook_reply::joined_notes(&reply);
    let mut messages = Vec::from_iter(reply.notice);
    let request = match &reply.replacement {
        Some(replacement) => {
            let payload: Payload = lenient::read(payload);
            messages.push(name_of_hidden_call(&payload));
            // Without the stand-in nothing is printed, so nothing is booked.
            Some(read_of_stand_in(event, &payload, replacement, notes)?)
        }
        None => notes.map(Request::AdditionalContext),
    };
    hook_reply::to_json(&HookReply {
        decision: reply.denial.is_some().then_some("deny"),
        reason: reply.denial,
        system_message: (!messages.is_empty()).then(|| messages.join("\n")),
        hook_specific_output: request.map(|request| EventOutput {
            hook_event_name: &event.name,
            request,
        }),
    })
}

/// The terminal shows the tail call in place of the model's own, and a person has to see what was run.
fn name_of_hidden_call(payload: &Payload) -> String {
    let input: Input = lenient::read(&payload.tool_input);
    let call = match payload.tool_name {
        tools::SHELL => input.command.to_owned(),
        tools::READ => format!("{} {}", tools::READ, input.file_path),
        search => format!("{search} {}", payload.tool_input),
    };
    let call = text::one_line(&call);
    format!(
        "wolfd shortened the result of: {}",
        text::clip(&call, LONGEST_NAMED_CALL)
    )
}

fn read_of_stand_in(
    event: &Event,
    payload: &Payload,
    replacement: &Replacement,
    notes: Option<String>,
) -> Option<Request> {
    let mut result = replaced(payload, replacement)?;
    // A note in the reply would be added to the first result, and go with it.
    if let Some(notes) = notes {
        let escaped = notes.replace('<', "&lt;").replace('>', "&gt;");
        result += &format!("\n\n<hook_context>{escaped}</hook_context>");
    }
    let written = payload.stand_ins()?.write(&result, event.at);
    Some(Request::TailToolCallRequest {
        name: tools::READ,
        args: ReadArguments {
            file_path: written.or_warn("a result is left whole")?,
        },
    })
}

/// The frame stays, since it tells the model and the agent that a command's output is not to be trusted.
fn replaced(payload: &Payload, replacement: &Replacement) -> Option<String> {
    let shown = payload.tool_response.llm_content.get()?;
    Some(match replacement {
        Replacement::Text(text) if payload.tool_name == tools::SHELL => Framed::output(shown)?.around(text),
        Replacement::Text(text) => text.clone(),
        Replacement::Lines(kept) => {
            let (file, _first_line) = Framed::file(shown);
            let lines: Vec<&str> = text::split_lines(file.text).skip(kept.start).take(kept.len()).collect();
            file.around(&lines.join("\n"))
        }
    })
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::harness::disk;
    use crate::harness::testing::{Scratch, payload, printed, replacing};

    /// The reply, and the file that it has read.
    fn stand_in(name: &str, reply: Reply) -> (String, Option<String>) {
        let scratch = Scratch::new();
        scratch.write("chats/main.jsonl", "");
        let mut payload = payload(name);
        payload["transcript_path"] = scratch.project.root.join("chats/main.jsonl").to_str().into();
        let reply = printed(&scratch.hook("gemini", payload), reply);
        let parsed: Value = serde_json::from_str(&reply).unwrap_or_default();
        let file = parsed["hookSpecificOutput"]["tailToolCallRequest"]["args"]["file_path"].as_str();
        (reply, file.and_then(|file| disk::text(file.as_ref())))
    }

    #[test]
    fn a_stand_in_keeps_the_frame_and_holds_the_notes_and_the_person_is_told_what_ran() {
        let mut reply = replacing(Replacement::Text("short".to_owned()));
        reply.notes.push("a <note>".to_owned());
        let (reply, file) = stand_in("gemini/AfterTool.shell-in-folder", reply);
        let file = file.unwrap();
        assert!(file.starts_with("<untrusted_context>\nOutput: short\nProcess Group PGID: "));
        assert!(file.ends_with("</untrusted_context>\n\n<hook_context>a &lt;note&gt;</hook_context>"));
        assert!(reply.starts_with(r#"{"systemMessage":"wolfd shortened the result of: ls","#));
    }

    #[test]
    fn a_folded_read_keeps_its_heading() {
        let (_, file) = stand_in("gemini/AfterTool.read-ranged", replacing(Replacement::Lines(1..2)));
        assert!(file.unwrap().ends_with("--- FILE CONTENT (truncated) ---\nthree"));
    }

    #[test]
    fn nothing_is_printed_where_the_stand_in_would_be_cut() {
        let reply = replacing(Replacement::Text("x".repeat(5000)));
        assert_eq!(
            stand_in("gemini/AfterTool.shell-in-folder", reply),
            (String::new(), None)
        );
    }
}
