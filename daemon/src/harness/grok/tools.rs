//! Grok's tools: what each is given, and what it returns.

use std::path::{Path, PathBuf};

use indexmap::IndexMap;
use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use crate::harness::event::{FileEdit, Outcome, ReadResult, ShellResult, Tool};
use crate::harness::hook_call::read_range;
use crate::harness::lenient::{self, Maybe};
use crate::harness::todo_lists;

pub const READ: &str = "read_file";
pub const SHELL: &str = "run_terminal_command";

#[derive(Default, Deserialize)]
#[serde(default)]
struct Input<'a> {
    command: &'a str,
    target_file: &'a str,
    file_path: &'a str,
    content: &'a str,
    old_string: &'a str,
    new_string: &'a str,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Response<'a> {
    #[serde(rename = "type")]
    kind: &'a str,

    // From the shell
    /// A line with the exit code, and then the output.
    output_for_prompt: &'a str,
    pub exit_code: Value,
    timed_out: bool,
    truncated: bool,
    output_file: Maybe<&'a str>,

    // From a read or an edit. One that failed has another key in place of these.
    #[serde(rename = "FileContent")]
    pub file: Maybe<ReadFile<'a>>,
    #[serde(rename = "EditsApplied")]
    edits_applied: Maybe<IndexMap<&'a str, IgnoredAny>>,

    /// From the to-do tool. It has the whole list, where the call may name only the items that change.
    #[serde(rename = "TodosUpdated")]
    todos_updated: Value,
}

#[derive(Default, Deserialize)]
#[serde(default)]
pub struct ReadFile<'a> {
    /// As the model gets it.
    content: &'a str,
    pub raw_output: &'a str,
}

pub fn tool(name: &str, given: &Value, cwd: &Path) -> Tool {
    if !given.is_object() {
        return Tool::Other;
    }
    let input: Input = lenient::read(given);
    let path = cwd.join(input.file_path);
    match name {
        SHELL => Tool::Shell {
            command: input.command.to_owned(),
        },
        READ => Tool::Read {
            path: cwd.join(input.target_file),
            range: read_range(given),
        },
        "write" => Tool::Edit(vec![FileEdit::whole(path, input.content)]),
        "search_replace" => Tool::Edit(vec![FileEdit::replacing(path, [(input.old_string, input.new_string)])]),
        _ => Tool::Other,
    }
}

impl Response<'_> {
    pub fn outcome(&self) -> Outcome {
        match (self.kind, self.file.as_ref()) {
            ("Bash", _) => Outcome::Shell(self.shell_result()),
            ("ReadFile", Some(file)) => Outcome::Read(file.result()),
            ("SearchReplace", _) if self.edits_applied.is_some() => Outcome::Edited,
            ("SearchReplace", _) => Outcome::Failed,
            ("Todo", _) => todo_lists::whole_list(&self.todos_updated).map_or(Outcome::Other, Outcome::TodosChanged),
            _ => Outcome::Other,
        }
    }

    fn shell_result(&self) -> ShellResult {
        let (_exit_line, output) = self.output_for_prompt.split_once('\n').unwrap_or_default();
        let has_failed = match self.exit_code.as_i64() {
            Some(code) if !self.timed_out => Some(code != 0),
            _ => None,
        };
        let full_output = if self.truncated { self.output_file.get() } else { None };
        ShellResult {
            text: output.to_owned(),
            full_output: full_output.map(PathBuf::from),
            as_printed: None,
            preview: None,
            is_replaceable: has_failed == Some(false),
            has_failed,
        }
    }
}

impl ReadFile<'_> {
    pub fn first_line(&self) -> usize {
        let (number, _) = self.content.split_once('→').unwrap_or_default();
        number.parse::<u32>().unwrap_or(1) as usize
    }

    fn result(&self) -> ReadResult {
        let lines: Vec<&str> = self.raw_output.lines().collect();
        let first_line = self.first_line();
        // Anything else, such as a cut line or an added reminder, means that the model did not get just these lines.
        let is_plain = numbered(&lines, first_line).trim_end() == self.content.trim_end();
        ReadResult {
            content: lines.join("\n"),
            first_line,
            is_verbatim: is_plain,
            is_replaceable: is_plain,
            agent_answers_repeats: false,
        }
    }
}

/// Grok numbers the first line that it shows, and every tenth line of the file.
pub fn numbered(lines: &[&str], first_line: usize) -> String {
    let mut text = String::new();
    for (line, number) in lines.iter().zip(first_line..) {
        if number != first_line {
            text.push('\n');
        }
        if number == first_line || number % 10 == 0 {
            text.push_str(&format!("{number}→"));
        }
        text.push_str(line);
    }
    text
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_first_line_and_every_tenth_have_a_number() {
        assert_eq!(numbered(&["a", "b", "c", "d"], 8), "8→a\nb\n10→c\nd");
    }
}
