//! The tool calls in Claude Code's transcripts.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::LazyLock;

use jiff::Timestamp;
use regex::bytes::Regex;
use serde::Deserialize;
use serde_json::Value;

use super::tools;
use crate::harness::content::Content;
use crate::harness::event::{Outcome, ReadResult, ShellResult, Tool};
use crate::harness::lenient;
use crate::harness::log_reading::{CallArguments, markers};
use crate::harness::logged_calls::{CallReader, LoggedCall, LoggedStep};
use crate::text::{self, regex};

/// A line without any of these is not parsed.
static MARKERS: LazyLock<Regex> = LazyLock::new(|| markers(&["tool_use", "tool_result", "compact_boundary"]));

#[derive(Default)]
pub struct Calls {
    /// By id.
    unanswered: HashMap<String, Unanswered>,
}

struct Unanswered {
    tool: Tool,
    description: String,
    cwd: PathBuf,
}

/// Read straight from the line, which skips the second copy of each result.
#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Row {
    subtype: Option<String>,
    pub timestamp: Option<Timestamp>,
    cwd: Option<PathBuf>,
    pub session_id: Option<String>,
    pub agent_id: Option<String>,
    message: Option<Message>,
    /// Older versions wrap a subagent's rows in its parent's transcript.
    data: Option<Progress>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Progress {
    agent_id: Option<String>,
    message: Option<Box<Row>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Message {
    /// A string, or a list of [`Block`].
    content: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Block<'a> {
    #[serde(rename = "type")]
    kind: &'a str,
    // Of a call
    id: &'a str,
    name: &'a str,
    input: Value,
    // Of a result
    tool_use_id: &'a str,
    content: Content<'a>,
    is_error: bool,
}

impl Row {
    fn blocks(&self) -> Vec<Block<'_>> {
        match &self.message {
            Some(message) => lenient::read(&message.content),
            None => Vec::new(),
        }
    }

    /// Without the results of tools.
    pub fn text(&self) -> String {
        let content = self
            .message
            .as_ref()
            .map(|message| lenient::read::<Content>(&message.content));
        content.unwrap_or_default().joined("")
    }

    /// The estimated tokens of each result in it, with the id of its call.
    pub fn result_sizes(&self) -> Vec<(&str, i64)> {
        let results = self.blocks().into_iter().filter(|block| block.kind == "tool_result");
        results
            .map(|block| (block.tool_use_id, text::tokens(&block.content.joined(""))))
            .collect()
    }

    fn unwrapped(self) -> Self {
        match self.data {
            Some(Progress {
                agent_id,
                message: Some(inner),
            }) => Self {
                agent_id,
                message: inner.message,
                subtype: inner.subtype,
                data: None,
                ..self
            },
            _ => self,
        }
    }
}

impl CallReader for Calls {
    fn steps_in(&mut self, line: &[u8]) -> Vec<LoggedStep> {
        if !MARKERS.is_match(line) {
            return Vec::new();
        }
        let Ok(row) = serde_json::from_slice(line).map(Row::unwrapped) else {
            return Vec::new();
        };
        let subagent = row.agent_id.clone().unwrap_or_default();
        if row.subtype.as_deref() == Some("compact_boundary") {
            return vec![LoggedStep::Compaction(subagent)];
        }
        let mut steps = Vec::new();
        for block in row.blocks() {
            if block.kind == "tool_use" {
                self.note_call(&row, &block);
            } else if let Some(call) = self.unanswered.remove(block.tool_use_id) {
                let text = without_reminders(block.content.joined(""));
                steps.push(LoggedStep::Call(Box::new(LoggedCall {
                    id: block.tool_use_id.to_owned(),
                    subagent: subagent.clone(),
                    cwd: call.cwd,
                    at: row.timestamp.unwrap_or_default().as_microsecond(),
                    characters: text.chars().count(),
                    outcome: outcome(&call.tool, text, block.is_error),
                    tool: call.tool,
                    description: call.description,
                })));
            }
        }
        steps
    }
}

impl Calls {
    fn note_call(&mut self, row: &Row, block: &Block) {
        let cwd = row.cwd.clone().unwrap_or_default();
        let call = Unanswered {
            tool: tools::tool(block.name, &block.input, &cwd),
            description: lenient::read::<CallArguments>(&block.input).describe(block.name),
            cwd,
        };
        self.unanswered.insert(block.id.to_owned(), call);
    }
}

/// Claude Code adds them after the hooks have run.
fn without_reminders(text: String) -> String {
    if !text.contains("<system-reminder>") {
        return text;
    }
    let reminder = regex!(r"(?s)[ \n]*<system-reminder>.*?</system-reminder>[ \n]*");
    reminder.replace_all(&text, "").into_owned()
}

fn outcome(tool: &Tool, text: String, is_error: bool) -> Outcome {
    match tool {
        Tool::Shell { .. } | Tool::PowerShell { .. } | Tool::Search { .. } => {
            let is_preview = text.starts_with("<persisted-output>");
            Outcome::Shell(ShellResult {
                as_printed: None,
                preview: is_preview.then_some(text.len()),
                is_replaceable: !is_error && !is_preview,
                has_failed: Some(is_error),
                full_output: None,
                text,
            })
        }
        _ if is_error => Outcome::Failed,
        Tool::Read { .. } => read_result(&text).map_or(Outcome::Other, Outcome::Read),
        Tool::Edit(_) => Outcome::Edited,
        Tool::Other => Outcome::Other,
    }
}

/// `None` for what has no numbered lines, such as an image.
fn read_result(text: &str) -> Option<ReadResult> {
    let (first_line, _) = numbered(text)?;
    let lines = text::split_lines(text).map(|line| numbered(line).map_or(line, |(_, rest)| rest));
    Some(ReadResult {
        content: lines.collect::<Vec<_>>().join("\n"),
        first_line: first_line as usize,
        is_verbatim: true,
        is_replaceable: true,
        agent_answers_repeats: false,
    })
}

fn numbered(line: &str) -> Option<(u32, &str)> {
    let (number, rest) = line.split_once(['\t', '→'])?;
    Some((number.trim_start().parse().ok()?, rest))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::harness::testing::logged_calls;

    fn exchange(name: &str, input: Value, result: Value) -> [Value; 2] {
        let call = json!({ "type": "tool_use", "id": "c", "name": name, "input": input });
        let result = json!({ "type": "tool_result", "tool_use_id": "c", "content": result });
        [call, result].map(|block| json!({ "cwd": "/app", "message": { "content": [block] } }))
    }

    #[test]
    fn a_read_loses_its_numbers_and_its_reminder() {
        let text = "     7→a\tb\n8\t9\tc\n\n<system-reminder>\nMind it.\n</system-reminder>\n";
        let rows = exchange("Read", json!({ "file_path": "/app/a.rs" }), text.into());
        let call = logged_calls(Calls::default(), &rows).remove(0);
        let Outcome::Read(read) = call.outcome else {
            panic!("it is not a read")
        };
        assert_eq!((read.first_line, &*read.content), (7, "a\tb\n9\tc"));
        assert_eq!(call.description, "Read /app/a.rs");
    }

    #[test]
    fn a_wrapped_call_is_its_subagents_and_a_preview_cannot_be_replaced() {
        let preview = json!([{ "type": "text", "text": "<persisted-output>…" }]);
        let rows = exchange("Bash", json!({ "command": "ls" }), preview)
            .map(|row| json!({ "type": "progress", "data": { "agentId": "helper", "message": row } }));
        let call = logged_calls(Calls::default(), &rows).remove(0);
        assert_eq!(call.subagent, "helper");
        assert!(matches!(call.outcome, Outcome::Shell(result) if !result.is_replaceable));
    }
}
