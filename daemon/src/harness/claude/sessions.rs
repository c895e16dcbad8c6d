//! Claude Code's transcripts: which sessions a project has, and what was said in each.

use std::collections::HashMap;
use std::path::Path;

use anyhow::Result;
use serde::Deserialize;
use serde_json::Value;

use super::folders::{LONGEST_FOLDER_NAME, folder_name};
use super::profile::NAME;
use super::todos;
use crate::handover::{Said, Source};
use crate::harness::content::Content;
use crate::harness::lenient::{self, Maybe, TextOr};
use crate::harness::log_reading::{self, CallArguments, Listener};
use crate::harness::{disk, prompts};
use crate::project::Project;
use crate::text::logfile;

/// How far into a transcript its folder is looked for.
const OPENING_ROWS: usize = 50;

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Row<'a> {
    #[serde(rename = "type")]
    kind: &'a str,
    timestamp: &'a str,
    cwd: Maybe<&'a str>,
    is_meta: bool,
    is_compact_summary: bool,
    is_sidechain: bool,
    message: Message<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Message<'a> {
    #[serde(borrow)]
    content: TextOr<'a, Vec<TextOr<'a, Block<'a>>>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct Block<'a> {
    #[serde(rename = "type")]
    kind: Maybe<&'a str>,
    text: &'a str,
    /// The tool that is called.
    name: &'a str,
    id: &'a str,
    /// Its shape depends on the tool.
    input: Value,
    /// A tool's result, and the call that it is for.
    tool_use_id: &'a str,
    content: Content<'a>,
}

/// A call of a to-do tool, whose result is yet to come.
struct TodoCall {
    tool: String,
    input: Value,
}

pub fn list(projects: &Path, project: &Project) -> Vec<Source> {
    // A session that started in a subfolder has a longer folder name. Other projects may have, too.
    let roots = std::iter::once(&project.root).chain(project.former_roots());
    let prefixes: Vec<String> = roots
        .map(|root| folder_name(root).chars().take(LONGEST_FOLDER_NAME).collect())
        .collect();
    let mut sessions = Vec::new();
    for folder in disk::children(projects) {
        let name = folder.file_name().unwrap_or_default().to_string_lossy();
        if !prefixes.iter().any(|prefix| name.starts_with(prefix)) {
            continue;
        }
        for file in disk::children(&folder) {
            sessions.extend(session_in(&file, project));
        }
    }
    sessions
}

fn session_in(file: &Path, project: &Project) -> Option<Source> {
    let id = file.file_name()?.to_str()?.strip_suffix(".jsonl")?;
    if !log_reading::is_in(&starting_folder(file)?, project) {
        return None;
    }
    log_reading::session_in_file(NAME, id, file)
}

fn starting_folder(file: &Path) -> Option<String> {
    for row in disk::if_present(logfile::rows(file), file)?.take(OPENING_ROWS) {
        if let Some(cwd) = lenient::read::<Row>(&row).cwd.get() {
            return Some(cwd.to_owned());
        }
    }
    None
}

pub fn read(file: &Path, listener: Listener) -> Result<()> {
    let mut todo_calls = HashMap::new();
    for row in logfile::rows(file)? {
        let row: Row = lenient::read(&row);
        if !row.is_part_of_the_conversation() {
            continue;
        }
        let todo_changes = row.todo_changes(&mut todo_calls);
        for said in row.things_said().into_iter().chain(todo_changes) {
            if listener(row.timestamp, said).is_break() {
                return Ok(());
            }
        }
    }
    Ok(())
}

impl Row<'_> {
    fn is_part_of_the_conversation(&self) -> bool {
        matches!(self.kind, "user" | "assistant") && !self.is_meta && !self.is_compact_summary && !self.is_sidechain
    }

    /// `calls` are by their ids.
    fn todo_changes(&self, calls: &mut HashMap<String, TodoCall>) -> Vec<Said> {
        let mut changes = Vec::new();
        for block in self.message.content.other().iter().map(TextOr::other) {
            if todos::TOOLS.contains(&block.name) {
                let (tool, input) = (block.name.to_owned(), block.input.clone());
                calls.insert(block.id.to_owned(), TodoCall { tool, input });
            } else if let Some(call) = calls.remove(block.tool_use_id) {
                changes.extend(todos::change(&call.tool, &call.input, &block.content.joined("")).map(Said::Todos));
            }
        }
        changes
    }

    fn things_said(&self) -> Vec<Said> {
        let content = &self.message.content;
        if let Some(text) = content.text() {
            return Vec::from_iter(self.said_in_text(text));
        }
        let mut things = Vec::new();
        for block in content.other() {
            things.extend(match block.text() {
                Some(text) => self.said_in_text(text),
                None => self.said_in_block(block.other()),
            });
        }
        things
    }

    fn said_in_block(&self, block: &Block) -> Option<Said> {
        let input: CallArguments = lenient::read(&block.input);
        match block.kind.get().unwrap_or("text") {
            "text" => self.said_in_text(block.text),
            "tool_use" if matches!(block.name, "Edit" | "MultiEdit" | "Write") => Some(Said::Edit(input.path())),
            "tool_use" => Some(Said::Call(input.describe(block.name))),
            "tool_result" => Some(Said::Result(block.content.joined("\n"))),
            _ => None,
        }
    }

    fn said_in_text(&self, text: &str) -> Option<Said> {
        if self.kind == "assistant" {
            return Some(Said::Answer(text.to_owned()));
        }
        prompts::own_words(text).map(Said::Prompt)
    }
}

#[cfg(test)]
mod tests {
    use serde_json::json;

    use super::*;
    use crate::harness::testing::{log_of, story};

    #[test]
    fn a_story_holds_what_was_typed_answered_and_called_and_no_reasoning() {
        let blocks = json!([
            { "type": "thinking", "thinking": "Private" },
            { "type": "text", "text": "On it" },
            { "type": "tool_use", "name": "Bash", "input": { "description": "List", "command": "ls" } },
            { "type": "tool_use", "name": "Edit", "input": { "file_path": "a.rs" } },
        ]);
        let result = json!([{ "type": "tool_result", "content": [{ "text": "a" }, { "text": "b" }] }]);
        let log = log_of(&[
            json!({ "type": "user", "isMeta": null, "timestamp": 7, "message": { "content": "Fix it" } }),
            json!({ "type": "user", "message": { "content": "<command-name>/clear" } }),
            json!({ "type": "user", "isSidechain": true, "message": { "content": "A subagent's task" } }),
            json!({ "type": "assistant", "message": { "content": blocks } }),
            json!({ "type": "user", "message": { "content": result } }),
        ]);
        assert_eq!(
            story(|listener| read(log.path(), listener)),
            [
                "prompt: Fix it",
                "answer: On it",
                "call: Bash ls",
                "edit: a.rs",
                "result: a\nb"
            ]
        );
    }
}
