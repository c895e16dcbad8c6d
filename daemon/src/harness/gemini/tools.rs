//! Gemini CLI's tools: what each is given, and what it returns.

use std::path::Path;

use serde::Deserialize;
use serde_json::Value;

use super::stand_ins::MOST_BYTES;
use crate::harness::event::{FileEdit, Outcome, ReadRange, ReadResult, ShellResult, Tool};
use crate::harness::hook_call::search_tool;
use crate::harness::lenient::{self, Maybe};
use crate::harness::todo_lists;
use crate::memory::todos::TodoChange;
use crate::text::regex;

pub const SHELL: &str = "run_shell_command";
pub const READ: &str = "read_file";
const TODOS: &str = "write_todos";
/// A nested `GEMINI.md` follows the first result from its folder, under this heading.
const NESTED_INSTRUCTIONS: &str = "\n--- Newly Discovered Project Context ---\n";

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Input<'a> {
    pub command: &'a str,
    /// The folder that a command runs in.
    pub dir_path: &'a str,
    pub file_path: &'a str,
    start_line: Maybe<u64>,
    end_line: Maybe<u64>,
    content: &'a str,
    old_string: &'a str,
    new_string: &'a str,
    todos: Vec<TodoItem<'a>>,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct TodoItem<'a> {
    description: &'a str,
    status: &'a str,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Response<'a> {
    /// No string for an image.
    #[serde(borrow)]
    pub llm_content: Maybe<&'a str>,
    /// A command that exits with a code other than 0 has none.
    pub error: Maybe<Failure>,
}

#[derive(Default, Deserialize)]
pub struct Failure {}

/// A tool's own text, and what Gemini CLI puts around it.
pub struct Framed<'a> {
    pub opening: &'a str,
    pub text: &'a str,
    pub closing: &'a str,
}

pub fn tool(name: &str, given: &Value, cwd: &Path) -> Tool {
    let input: Input = lenient::read(given);
    let path = cwd.join(input.file_path);
    match name {
        SHELL => Tool::in_native_shell(input.command),
        READ => Tool::Read {
            path,
            range: ReadRange::of_lines(input.start_line.get(), input.end_line.get()),
        },
        "grep_search" | "glob" => search_tool(name, given, name == "glob"),
        "write_file" => Tool::Edit(vec![FileEdit::whole(path, input.content)]),
        // This is how it creates a file.
        "replace" if input.old_string.is_empty() => Tool::Edit(vec![FileEdit::whole(path, input.new_string)]),
        "replace" => Tool::Edit(vec![FileEdit::replacing(path, [(input.old_string, input.new_string)])]),
        _ => Tool::Other,
    }
}

pub fn todo_change(name: &str, given: &Value) -> Option<TodoChange> {
    if name != TODOS {
        return None;
    }
    let items = lenient::read::<Input>(given).todos;
    let todos = items.iter().map(|item| todo_lists::todo(item.description, item.status));
    Some(TodoChange::WholeList(todos.collect()))
}

impl Response<'_> {
    pub fn outcome(&self, tool: &Tool) -> Outcome {
        let shown = self.llm_content.get();
        match (tool, shown) {
            (_, Some(shown)) if tool.is_shell() => Outcome::Shell(shell_result(shown, self.error.is_some())),
            _ if self.error.is_some() => Outcome::Failed,
            (Tool::Edit(_), _) => Outcome::Edited,
            (Tool::Read { .. }, Some(shown)) => Outcome::Read(read_result(shown)),
            (Tool::Search { .. }, Some(shown)) if is_passed_on_plainly(shown) => Outcome::Shell(ShellResult {
                text: shown.to_owned(),
                is_replaceable: true,
                has_failed: Some(false),
                ..ShellResult::default()
            }),
            _ => Outcome::Other,
        }
    }
}

fn is_passed_on_plainly(shown: &str) -> bool {
    shown.len() <= MOST_BYTES && !shown.contains(NESTED_INSTRUCTIONS)
}

fn shell_result(shown: &str, has_error: bool) -> ShellResult {
    let Some(framed) = Framed::output(shown) else {
        // It was cancelled, moved to the background or summarised.
        return ShellResult {
            text: shown.to_owned(),
            has_failed: has_error.then_some(true),
            ..ShellResult::default()
        };
    };
    let has_failed = has_error || framed.closing.contains("\nExit Code: ") || framed.closing.contains("\nSignal: ");
    ShellResult {
        text: if framed.text == "(empty)" { "" } else { framed.text }.to_owned(),
        is_replaceable: !has_failed,
        has_failed: Some(has_failed),
        ..ShellResult::default()
    }
}

fn read_result(shown: &str) -> ReadResult {
    let (framed, first_line) = Framed::file(shown);
    let content = framed.text.split(NESTED_INSTRUCTIONS).next().unwrap_or_default();
    ReadResult {
        content: content.to_owned(),
        first_line,
        is_verbatim: is_passed_on_plainly(shown),
        is_replaceable: is_passed_on_plainly(shown),
        agent_answers_repeats: false,
    }
}

impl<'a> Framed<'a> {
    /// Of a command that has ended.
    pub fn output(shown: &'a str) -> Option<Self> {
        let opening = regex!(r"^(<untrusted_context[^>]*>\n)?Output: ").find(shown)?.as_str();
        let ending = regex!(
            r"(?x) (\nExit\ Code:\ -?\d+)? (\nSignal:\ \w+)? (\nBackground\ PIDs:\ [\d,\ ]+)?
              (\nProcess\ Group\ PGID:\ \d+)? (\n</untrusted_context>)? $"
        );
        let rest = &shown[opening.len()..];
        let (text, closing) = rest.split_at(ending.find(rest)?.start());
        Some(Self { opening, text, closing })
    }

    /// Of a read, with the number of its first line. The lines have no numbers, and only a part has a heading.
    pub fn file(shown: &'a str) -> (Self, usize) {
        let heading = regex!(
            r"(?x) ^ \nIMPORTANT:\ The\ file\ content\ has\ been\ truncated\.\n
              Status:\ Showing\ lines\ (\d+)-.*\n .*\n \n ---\ FILE\ CONTENT\ \(truncated\)\ ---\n"
        );
        let (length, first_line) = match heading.captures(shown) {
            Some(found) => (found[0].len(), found[1].parse::<u32>().unwrap_or(1)),
            None => (0, 1),
        };
        let (opening, text) = shown.split_at(length);
        let closing = "";
        (Self { opening, text, closing }, first_line as usize)
    }

    pub fn around(&self, text: &str) -> String {
        [self.opening, text, self.closing].concat()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn an_output_is_taken_out_of_its_frame_and_only_an_ended_command_has_an_end() {
        let ended = |shown: &str| {
            let result = shell_result(shown, false);
            (result.text, result.has_failed)
        };
        let killed = "<untrusted_context source=\"remote\">\nOutput: a\nSignal: 9\n</untrusted_context>";
        assert_eq!(ended(killed), ("a".to_owned(), Some(true)));
        let quoting = "Output: Exit Code: 1\nmore\nProcess Group PGID: 7";
        assert_eq!(ended(quoting), ("Exit Code: 1\nmore".to_owned(), Some(false)));
        assert_eq!(ended("Output: (empty)"), (String::new(), Some(false)));
        assert_eq!(ended("Command moved to background (PID: 7).").1, None);
    }

    #[test]
    fn a_read_that_brings_instructions_along_is_never_replaced() {
        let read = read_result(&format!("one\n{NESTED_INSTRUCTIONS}Use tabs."));
        assert_eq!((&*read.content, read.is_replaceable), ("one\n", false));
    }
}
