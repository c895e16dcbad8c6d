//! The tool calls in Codex's rollouts.

use std::collections::HashMap;
use std::path::PathBuf;
use std::sync::LazyLock;

use jiff::Timestamp;
use regex::bytes::Regex;
use serde::Deserialize;
use serde_json::Value;

use super::rollout::Row;
use crate::harness::content::Content;
use crate::harness::event::{Outcome, ShellResult, Tool};
use crate::harness::lenient::{self, Maybe, TextOr};
use crate::harness::log_reading::markers;
use crate::harness::logged_calls::{CallReader, LoggedCall, LoggedStep};
use crate::harness::patch;
use crate::text::regex;

/// A line without any of these is not parsed.
static MARKERS: LazyLock<Regex> =
    LazyLock::new(|| markers(&["_call", "_call_output", "session_meta", "turn_context", "compacted"]));

#[derive(Default)]
pub struct Calls {
    cwd: PathBuf,
    /// By id: the tool and its description.
    unanswered: HashMap<String, (Tool, String)>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Payload<'a> {
    #[serde(rename = "type")]
    kind: &'a str,
    cwd: Maybe<&'a str>,
    call_id: &'a str,
    name: &'a str,
    /// JSON, for a function.
    arguments: &'a str,
    /// A patch or a script.
    input: &'a str,
    output: Content<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ShellArguments<'a> {
    #[serde(borrow)]
    cmd: Maybe<&'a str>,
    /// In older versions the shell, its flags, and last the command.
    command: TextOr<'a, Vec<&'a str>>,
}

impl CallReader for Calls {
    fn steps_in(&mut self, line: &[u8]) -> Vec<LoggedStep> {
        if !MARKERS.is_match(line) {
            return Vec::new();
        }
        let parsed: Value = serde_json::from_slice(line).unwrap_or_default();
        let row: Row<Payload> = lenient::read(&parsed);
        match (row.kind, row.payload.kind) {
            ("session_meta" | "turn_context", _) => {
                if let Some(cwd) = row.payload.cwd.get() {
                    self.cwd = cwd.into();
                }
            }
            ("compacted", _) => return vec![LoggedStep::Compaction(String::new())],
            (_, "function_call" | "custom_tool_call") => self.note_call(&row.payload),
            (_, "function_call_output" | "custom_tool_call_output") => return Vec::from_iter(self.answer(&row)),
            _ => {}
        }
        Vec::new()
    }
}

impl Calls {
    fn note_call(&mut self, call: &Payload) {
        let described = match command_of(call) {
            Some(command) => {
                let description = format!("{} {command}", call.name);
                (Tool::in_native_shell(&command), description)
            }
            None if call.name == "apply_patch" => {
                (Tool::Edit(patch::edits(call.input, &self.cwd)), call.name.to_owned())
            }
            None => {
                let subject = first_scripted_command(call.input).unwrap_or_default();
                (Tool::Other, format!("{} {subject}", call.name))
            }
        };
        self.unanswered.insert(call.call_id.to_owned(), described);
    }

    fn answer(&mut self, row: &Row<Payload>) -> Option<LoggedStep> {
        let (tool, description) = self.unanswered.remove(row.payload.call_id)?;
        let answer = row.payload.output.joined("");
        let (header, output) = answer.split_once("\nOutput:\n").unwrap_or(("", &answer));
        let text = output.trim_matches('\n');
        let has_failed = regex!("code:? [1-9]").is_match(header);
        let outcome = match tool {
            Tool::Shell { .. } | Tool::PowerShell { .. } => Outcome::Shell(ShellResult {
                text: text.to_owned(),
                is_replaceable: !has_failed,
                has_failed: Some(has_failed),
                ..ShellResult::default()
            }),
            Tool::Edit(_) if text.starts_with("Success") => Outcome::Edited,
            Tool::Edit(_) => Outcome::Failed,
            _ => Outcome::Other,
        };
        Some(LoggedStep::Call(Box::new(LoggedCall {
            id: row.payload.call_id.to_owned(),
            subagent: String::new(),
            cwd: self.cwd.clone(),
            at: row.timestamp.parse::<Timestamp>().unwrap_or_default().as_microsecond(),
            tool,
            description,
            outcome,
            characters: text.chars().count(),
        })))
    }
}

/// Also that of a script which runs one command and calls no other tool.
fn command_of(call: &Payload) -> Option<String> {
    if call.name == "exec" && call.input.matches("tools.").count() == 1 {
        return first_scripted_command(call.input);
    }
    let parsed: Value = serde_json::from_str(call.arguments).ok()?;
    let ShellArguments { cmd, command } = lenient::read(&parsed);
    match (cmd.get().or(command.text()), &command.other()[..]) {
        (Some(line), _) | (None, &[_, "-lc" | "-c", line]) => Some(line.to_owned()),
        (None, []) => None,
        (None, words) => shlex::try_join(words.iter().copied()).ok(),
    }
}

fn first_scripted_command(script: &str) -> Option<String> {
    let literal = regex!(r#"(?-u:\b)cmd"?[ \n]*:[ \n]*("(?:[^"\\]|\\.)*")"#).captures(script)?;
    serde_json::from_str(&literal[1]).ok()
}

/// The id of the call that this row answers, and the text that the model got.
pub fn result_in(row: &Value) -> Option<(&str, String)> {
    let Row { payload, .. } = lenient::read::<Row<Payload>>(row);
    let is_result = payload.kind.ends_with("_call_output");
    is_result.then(|| (payload.call_id, payload.output.joined("")))
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::harness::testing::logged_calls;

    fn answered(mut call: Value, output: &str) -> LoggedCall {
        call["call_id"] = "c".into();
        let result = json!({ "type": "function_call_output", "call_id": "c", "output": output });
        let rows = [call, result].map(|payload| json!({ "type": "response_item", "payload": payload }));
        logged_calls(Calls::default(), &rows).remove(0)
    }

    #[test]
    fn a_command_is_found_in_each_versions_way_of_calling_the_shell() {
        let function = |arguments: Value| json!({ "type": "function_call", "arguments": arguments.to_string() });
        let script = r#"text((await tools.exec_command({cmd: "ls \u002da"})).output)"#;
        for call in [
            function(json!({ "cmd": "ls -a" })),
            function(json!({ "command": "ls -a" })),
            function(json!({ "command": ["bash", "-lc", "ls -a"] })),
            function(json!({ "command": ["ls", "-a"] })),
            json!({ "type": "custom_tool_call", "name": "exec", "input": script }),
        ] {
            let tool = answered(call, "").tool;
            assert!(
                matches!(&tool, Tool::Shell { command } if command == "ls -a"),
                "{tool:?}"
            );
        }
    }

    #[test]
    fn the_header_says_whether_it_failed_and_is_no_part_of_the_result() {
        let call = json!({ "type": "function_call", "arguments": r#"{"cmd": "make"}"# });
        let Outcome::Shell(result) = answered(call, "Process exited with code 2\nOutput:\nNo rule\n").outcome else {
            panic!("it is not a command")
        };
        assert_eq!((&*result.text, result.has_failed), ("No rule", Some(true)));
    }
}
