//! Which sessions a project has in Copilot CLI's logs, and what was said in each.

use std::cmp::Reverse;
use std::collections::HashMap;
use std::path::{Path, PathBuf};

use anyhow::Result;
use serde::Deserialize;
use serde_json::Value;

use super::events::{self, Context, Row, SessionStart};
use super::profile::NAME;
use super::{todos, tools};
use crate::handover::{Said, Source};
use crate::harness::event::Tool;
use crate::harness::log_reading::{self, CallArguments, Listener};
use crate::harness::{disk, lenient, prompts};
use crate::memory::todos::TodoChange;
use crate::project::Project;
use crate::text::{logfile, regex};

const MOST_LOOKED_AT: usize = 2000;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Data<'a> {
    /// Of a start or a resumption.
    #[serde(borrow)]
    context: Context<'a>,

    // Of a message
    content: &'a str,
    /// Where a prompt came from, if not from the person.
    source: &'a str,
    is_autopilot_continuation: bool,

    // Of a tool call
    tool_call_id: &'a str,
    tool_name: &'a str,
    arguments: Value,
    success: bool,
    result: ToolResult<'a>,
    error: Failure<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct ToolResult<'a> {
    content: &'a str,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Failure<'a> {
    message: &'a str,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct PathArgument<'a> {
    path: &'a str,
}

#[derive(Default)]
struct Reader {
    cwd: PathBuf,
    /// By call id: the files of an edit that has yet to succeed.
    open_edits: HashMap<String, Vec<PathBuf>>,
}

pub fn list(place: &Path, project: &Project) -> Vec<Source> {
    let mut files: Vec<PathBuf> = events::files(place).collect();
    files.sort_by_cached_key(|file| Reverse(log_reading::modified_at(file)));
    files.truncate(MOST_LOOKED_AT);
    files.iter().filter_map(|file| session_in(file, project)).collect()
}

fn session_in(file: &Path, project: &Project) -> Option<Source> {
    let first_row = disk::if_present(logfile::rows(file), file)?.next()?;
    let start = lenient::read::<Row<SessionStart>>(&first_row).data;
    if start.context.cwd.is_empty() || !log_reading::is_in(start.context.cwd, project) {
        return None;
    }
    log_reading::session_in_file(NAME, start.session_id, file)
}

pub fn read(file: &Path, listener: Listener) -> Result<()> {
    let mut reader = Reader::default();
    for value in logfile::rows(file)? {
        let row: Row<Data> = lenient::read(&value);
        for said in reader.things_said(&row) {
            if listener(row.timestamp, said).is_break() {
                return Ok(());
            }
        }
    }
    if let Some(list) = todos::beside(file) {
        // Nothing is left to read, whatever the listener says.
        let _ = listener("", Said::Todos(TodoChange::WholeList(list)));
    }
    Ok(())
}

impl Reader {
    fn things_said(&mut self, row: &Row<Data>) -> Vec<Said> {
        let data = &row.data;
        if !data.context.cwd.is_empty() {
            self.cwd = data.context.cwd.into();
        }
        let mut things = match row.kind {
            "user.message" if matches!(data.source, "" | "user") && !data.is_autopilot_continuation => {
                Vec::from_iter(prompts::own_words(data.content).map(Said::Prompt))
            }
            "assistant.message" if !data.content.is_empty() => vec![Said::Answer(data.content.to_owned())],
            "tool.execution_start" => Vec::from_iter(self.call(data)),
            "tool.execution_complete" => self.result(data),
            _ => Vec::new(),
        };
        if !row.agent_id.is_empty() {
            // A subagent's talk is its own, but its edits are the session's.
            things.retain(|said| matches!(said, Said::Edit(_)));
        }
        things
    }

    fn call(&mut self, data: &Data) -> Option<Said> {
        if let Tool::Edit(edits) = tools::tool(data.tool_name, &data.arguments, &self.cwd) {
            let files = edits.into_iter().map(|edit| edit.path).collect();
            self.open_edits.insert(data.tool_call_id.to_owned(), files);
            return None;
        }
        let described = lenient::read::<CallArguments>(&data.arguments).describe(data.tool_name);
        let path = lenient::read::<PathArgument>(&data.arguments).path;
        Some(Said::Call(
            format!("{} {path}", described.trim_end()).trim_end().to_owned(),
        ))
    }

    fn result(&mut self, data: &Data) -> Vec<Said> {
        let edited = self.open_edits.remove(data.tool_call_id);
        if !data.success {
            return vec![Said::Result(data.error.message.to_owned())];
        }
        if let Some(files) = edited {
            return files.into_iter().map(Said::Edit).collect();
        }
        let start_of_notes = regex!(r#"\n\nTool "[^"]+" succeeded\. Additional guidance from "#);
        let without_notes = start_of_notes.split(data.result.content).next().unwrap_or_default();
        vec![Said::Result(without_notes.to_owned())]
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::harness::testing::{log_of, story};

    #[test]
    fn a_story_has_the_persons_words_and_only_the_edits_that_were_made() {
        let row = |kind: &str, data: Value| json!({ "type": kind, "data": data });
        let start = |id: &str, tool: &str, arguments: Value| {
            row(
                "tool.execution_start",
                json!({ "toolCallId": id, "toolName": tool, "arguments": arguments }),
            )
        };
        let noted = "one\n\nTool \"view\" succeeded. Additional guidance from postToolUse hooks:\nwolfd: a note";
        let end = |id: &str, success: bool| {
            let (result, error) = (json!({ "content": noted }), json!({ "message": "No match" }));
            let data = json!({ "toolCallId": id, "success": success, "result": result, "error": error });
            row("tool.execution_complete", data)
        };
        let log = log_of(&[
            row("user.message", json!({ "content": "Build it" })),
            row("user.message", json!({ "content": "A skill", "source": "skill-pdf" })),
            json!({ "type": "user.message", "agentId": "helper", "data": { "content": "Count" } }),
            start("1", "view", json!({ "path": "a.rs" })),
            end("1", true),
            start("2", "edit", json!({ "path": "a.rs" })),
            end("2", false),
            start("3", "create", json!({ "path": "b.rs", "file_text": "" })),
            end("3", true),
            row("assistant.message", json!({ "content": "Done" })),
        ]);
        let expected = [
            "prompt: Build it",
            "call: view a.rs",
            "result: one",
            "result: No match",
            "edit: b.rs",
            "answer: Done",
        ];
        assert_eq!(story(|listener| read(log.path(), listener)), expected);
    }
}
