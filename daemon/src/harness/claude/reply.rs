//! Replies to Claude Code. It ignores a replaced result that has any other shape than the tool's own.

use std::ops::Range;

use serde::{Deserialize, Serialize};
use serde_json::{Map, Value};

use super::tools::{self, ReadFile, Response};
use crate::harness::event::{Event, Kind, Replacement, Reply};
use crate::harness::hook_reply::{self, changed};
use crate::harness::lenient;
use crate::text;

#[derive(Default, Deserialize)]
#[serde(default)]
struct FinishedCall<'a> {
    tool_name: &'a str,
    tool_response: Response<'a>,
}

/// The fields that a replacement sets, for each kind of result.
#[derive(Serialize)]
#[serde(untagged)]
enum Changes<'a> {
    Shell {
        stdout: &'a str,
        stderr: &'a str,
        interrupted: bool,
    },
    MatchingLines {
        content: &'a str,
    },
    FileNames {
        filenames: Vec<&'a str>,
    },
    Read {
        file: KeptLines,
    },
}

#[derive(Serialize)]
#[serde(rename_all = "camelCase")]
struct KeptLines {
    content: String,
    start_line: usize,
    num_lines: usize,
}

pub fn encode(event: &Event, payload: &Value, reply: Reply) -> Option<Vec<u8>> {
    if matches!(event.kind, Kind::StatusLine(_)) {
        return reply.notice.map(String::into_bytes);
    }
    let result = reply.replacement.as_ref().and_then(|new| replaced(payload, new));
    hook_reply::encode(event, reply, result)
}

fn replaced(payload: &Value, replacement: &Replacement) -> Option<Value> {
    let call: FinishedCall = lenient::read(payload);
    let response = &call.tool_response;
    let changes = match replacement {
        Replacement::Lines(kept) => Changes::Read {
            file: kept_lines(&response.file, kept),
        },
        Replacement::Text(text) if tools::is_shell(call.tool_name) => Changes::Shell {
            stdout: text,
            stderr: response.stderr,
            interrupted: false,
        },
        Replacement::Text(text) if response.has_matching_lines() => Changes::MatchingLines { content: text },
        Replacement::Text(text) => Changes::FileNames {
            filenames: text.split('\n').collect(),
        },
    };
    changed(acceptable_original(payload), &changes)
}

/// A null voids the reply, and the persisted path would wrap ours in Claude's own preview.
fn acceptable_original(payload: &Value) -> Value {
    let mut members = match hook_reply::original_result(payload) {
        Value::Object(members) => members,
        _ => Map::new(),
    };
    members.retain(|key, value| !value.is_null() && !key.starts_with("persistedOutput"));
    Value::Object(members)
}

fn kept_lines(file: &ReadFile, kept: &Range<usize>) -> KeptLines {
    let lines: Vec<&str> = text::split_lines(file.content)
        .skip(kept.start)
        .take(kept.len())
        .collect();
    KeptLines {
        content: lines.join("\n"),
        start_line: file.first_line() + kept.start,
        num_lines: kept.len(),
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::harness::testing::{Scratch, payload, printed, replacing};

    fn reply_to(name: &str, reply: Reply) -> String {
        printed(&Scratch::new().hook("", payload(&format!("claude/{name}"))), reply)
    }

    #[test]
    fn no_opinion_prints_nothing() {
        assert_eq!(reply_to("PreToolUse.Read", Reply::default()), "");
    }

    #[test]
    fn a_notice_goes_to_the_person_and_notes_and_a_denial_to_the_model() {
        let reply = Reply {
            notes: vec!["a".to_owned(), "b".to_owned()],
            denial: Some("no".to_owned()),
            notice: Some("saved".to_owned()),
            replacement: None,
        };
        let expected = concat!(
            r#"{"systemMessage":"saved","hookSpecificOutput":{"hookEventName":"PreToolUse","#,
            r#""additionalContext":"a\nb","permissionDecision":"deny","permissionDecisionReason":"no"}}"#,
        );
        assert_eq!(reply_to("PreToolUse.Read", reply), expected);
    }

    #[test]
    fn the_lines_that_stay_of_a_read_keep_their_numbers() {
        let reply = reply_to("PostToolUse.Read", replacing(Replacement::Lines(1..3)));
        let file = r#"/a.txt","content":"two\nthree","numLines":2,"startLine":2,"totalLines":6}"#;
        assert!(reply.contains(file), "{reply}");
    }

    #[test]
    fn a_replaced_output_does_not_name_the_persisted_one() {
        let reply = reply_to(
            "PostToolUse.Bash-persisted",
            replacing(Replacement::Text("short".to_owned())),
        );
        assert!(
            reply.contains(r#"{"stdout":"short","stderr":"","interrupted":false,"#),
            "{reply}"
        );
        assert!(!reply.contains("persistedOutput"), "{reply}");
    }

    #[test]
    fn the_status_line_gets_plain_text() {
        let hook = Scratch::new().hook("statusline", payload("claude/statusLine.start"));
        let reply = Reply {
            notice: Some("saved".to_owned()),
            ..Reply::default()
        };
        assert_eq!(printed(&hook, reply), "saved");
    }
}
