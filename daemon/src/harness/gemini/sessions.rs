//! Which sessions a project has in Gemini CLI's logs, and what was said in each.

use std::path::{Path, PathBuf};

use anyhow::Result;
use indexmap::IndexMap;
use serde_json::Value;

use super::chats::{self, Row, ToolCall};
use super::payload::without_referenced_files;
use super::profile::NAME;
use super::tools::{self, Framed, Input};
use crate::handover::{Said, Source};
use crate::harness::event::Tool;
use crate::harness::log_reading::{self, CallArguments, Listener};
use crate::harness::{disk, lenient, prompts};
use crate::project::Project;
use crate::text::logfile::{self, Lines};

struct Message {
    at: String,
    things: Vec<Said>,
}

pub fn list(place: &Path, project: &Project) -> Vec<Source> {
    let mut sessions = Vec::new();
    for folder in disk::subfolders(place) {
        if chats::started_in(&folder).is_some_and(|cwd| log_reading::is_in(&cwd, project)) {
            let files = disk::children(&folder.join(chats::FOLDER));
            sessions.extend(files.iter().filter_map(|file| session_in(file)));
        }
    }
    sessions
}

fn session_in(file: &Path) -> Option<Source> {
    if file.extension()? != "jsonl" {
        return None;
    }
    let first_row = disk::if_present(logfile::rows(file), file)?.next()?;
    log_reading::session_in_file(NAME, lenient::read::<Row>(&first_row).session_id, file)
}

pub fn read(file: &Path, listener: Listener) -> Result<()> {
    for Message { at, things } in messages_in(file)?.into_values() {
        for said in things {
            if listener(&at, said).is_break() {
                return Ok(());
            }
        }
    }
    Ok(())
}

/// By id, each in its last form.
fn messages_in(file: &Path) -> Result<IndexMap<String, Message>> {
    let folder = file.ancestors().nth(2).and_then(chats::started_in);
    let started_in = PathBuf::from(folder.unwrap_or_default());
    let mut messages = IndexMap::new();
    // A compaction writes a summary, then what it keeps under new ids, and then a patch.
    let mut is_in_compaction = false;
    let mut lines = Lines::open(file, 0)?;
    while let Some(line) = lines.next_line()? {
        // Damaged lines are reported when the log is imported.
        let value: Value = serde_json::from_slice(line).unwrap_or_default();
        let row: Row = lenient::read(&value);
        if chats::follows_a_summary(line) {
            messages.pop();
            is_in_compaction = true;
        } else if row.patch.is_some() {
            is_in_compaction = false;
        } else if let Some(first_gone) = row.rewind_to.get() {
            messages.truncate(messages.get_index_of(first_gone).unwrap_or(messages.len()));
        } else if !row.id.is_empty() && !is_in_compaction {
            let (at, things) = (row.timestamp.to_owned(), things_said(&row, &started_in));
            messages.insert(row.id.to_owned(), Message { at, things });
        }
    }
    Ok(messages)
}

fn things_said(row: &Row, started_in: &Path) -> Vec<Said> {
    let text = row.display_content.as_ref().unwrap_or(&row.content).joined("\n");
    let mut things = Vec::new();
    match row.kind {
        "user" => things.extend(prompts::own_words(without_referenced_files(&text)).map(Said::Prompt)),
        "gemini" if !text.trim().is_empty() => things.push(Said::Answer(text)),
        _ => {}
    }
    for call in &row.tool_calls {
        things.extend(things_done(call, started_in));
    }
    things
}

fn things_done(call: &ToolCall, started_in: &Path) -> Vec<Said> {
    if call.status == "success" {
        if let Some(change) = tools::todo_change(call.name, &call.args) {
            return vec![Said::Todos(change)];
        }
        if let Tool::Edit(_) = tools::tool(call.name, &call.args, started_in) {
            return vec![Said::Edit(
                started_in.join(lenient::read::<Input>(&call.args).file_path),
            )];
        }
    }
    let mut things = vec![Said::Call(
        lenient::read::<CallArguments>(&call.args).describe(call.name),
    )];
    if let Some(part) = call.result.first() {
        things.push(Said::Result(without_frame(&part.text())));
    }
    things
}

/// Without our notes too. A command's exit code stays.
fn without_frame(result: &str) -> String {
    let result = result.split("\n\n<hook_context>").next().unwrap_or(result);
    let Some(framed) = Framed::output(result) else {
        return result.to_owned();
    };
    match framed.closing.lines().find(|line| line.starts_with("Exit Code")) {
        Some(exit_code) => format!("{exit_code}\n{}", framed.text),
        None => framed.text.to_owned(),
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::harness::testing::{log_of, story};

    #[test]
    fn a_story_has_each_message_once_and_neither_summaries_nor_what_was_rewound() {
        let said = |id: &str, kind: &str, text: &str| json!({ "id": id, "type": kind, "content": [{ "text": text }] });
        let ran = |result: Value| {
            let call = json!({ "name": "run_shell_command", "args": { "command": "make" }, "result": result });
            json!({ "id": "3", "type": "gemini", "content": "", "toolCalls": [call] })
        };
        let output = "Output: boom\nExit Code: 2\n\n<hook_context>wolfd: a note</hook_context>";
        let log = log_of(&[
            said("1", "user", "<session_context>\nToday\n</session_context>"),
            said("2", "user", "Build it<hook_context>wolfd: rules</hook_context>"),
            ran(json!(null)),
            ran(json!([{ "functionResponse": { "response": { "output": output } } }])),
            said("4", "user", "<state_snapshot>Routine</state_snapshot>"),
            said("5", "gemini", "Got it. Thanks for the additional context!"),
            said("6", "user", "Build it"),
            json!({ "$patch": { "removeIds": ["2", "3"] } }),
            said("7", "user", "A mistake"),
            json!({ "$rewindTo": "7" }),
            said("8", "gemini", "Done"),
        ]);
        let expected = [
            "prompt: Build it",
            "call: run_shell_command make",
            "result: Exit Code: 2\nboom",
            "answer: Done",
        ];
        assert_eq!(story(|listener| read(log.path(), listener)), expected);
    }
}
