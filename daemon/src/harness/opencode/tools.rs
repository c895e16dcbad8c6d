//! OpenCode's tools: what each is given, and what our plugin passes on of its result.

use std::ops::Range;
use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;

use crate::harness::event::{FileEdit, Outcome, ReadResult, ShellResult, Tool};
use crate::harness::hook_call::{read_range, search_tool};
use crate::harness::lenient::{self, Maybe};
use crate::harness::{patch, todo_lists};

pub const TODO_TOOL: &str = "todowrite";

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
struct Input<'a> {
    command: &'a str,
    workdir: Maybe<&'a str>,
    file_path: &'a str,
    content: &'a str,
    old_string: &'a str,
    new_string: &'a str,
    patch_text: &'a str,
}

/// These keys are at the top of the payload.
#[derive(Default, Deserialize)]
#[serde(default)]
pub struct Response<'a> {
    /// As the model gets it.
    output: &'a str,
    exit: Maybe<i64>,
    /// Where OpenCode saved the whole of an output that it cut.
    output_path: Maybe<&'a str>,
    /// The lines of a read, without their numbers.
    file_text: Maybe<&'a str>,
}

/// A read's output: the file's lines, each after its number, between OpenCode's own opening and closing.
pub struct ShownFile<'a> {
    opening: &'a str,
    lines: Vec<&'a str>,
    closing: Vec<&'a str>,
    first_line: usize,
}

/// The folder that the model chose for a command.
pub fn working_folder(given: &Value) -> Option<&str> {
    lenient::read::<Input>(given).workdir.get()
}

pub fn tool(name: &str, given: &Value, cwd: &Path) -> Tool {
    let input: Input = lenient::read(given);
    let path = cwd.join(input.file_path);
    match name {
        "bash" => Tool::Shell {
            command: input.command.to_owned(),
        },
        "read" => Tool::Read {
            path,
            range: read_range(given),
        },
        "grep" | "glob" => search_tool(name, given, name == "glob"),
        "write" => Tool::Edit(vec![FileEdit::whole(path, input.content)]),
        "edit" => Tool::Edit(vec![FileEdit::replacing(path, [(input.old_string, input.new_string)])]),
        "apply_patch" => Tool::Edit(patch::edits(input.patch_text, cwd)),
        _ => Tool::Other,
    }
}

impl<'a> Response<'a> {
    /// A tool that fails gets no such event.
    pub fn outcome(&self, tool: &str, given: &Value) -> Outcome {
        match tool {
            "bash" => Outcome::Shell(self.shell_result()),
            "grep" | "glob" => Outcome::Shell(ShellResult {
                text: self.output.to_owned(),
                is_replaceable: true,
                has_failed: Some(false),
                ..ShellResult::default()
            }),
            "read" => self.read_result().map_or(Outcome::Other, Outcome::Read),
            TODO_TOOL => todo_lists::whole_list(given).map_or(Outcome::Other, Outcome::TodosChanged),
            _ => Outcome::Edited,
        }
    }

    fn shell_result(&self) -> ShellResult {
        let has_failed = self.exit.get().map(|code| code != 0);
        ShellResult {
            text: self.output.to_owned(),
            full_output: self.output_path.get().map(PathBuf::from),
            as_printed: None,
            preview: None,
            is_replaceable: has_failed == Some(false),
            has_failed,
        }
    }

    /// `None` for a folder or an image.
    fn read_result(&self) -> Option<ReadResult> {
        let content = self.file_text.get()?.to_owned();
        let shown = self.shown_file();
        Some(ReadResult {
            content,
            first_line: shown.as_ref().map_or(1, |shown| shown.first_line),
            is_verbatim: shown.is_some(),
            is_replaceable: shown.is_some(),
            agent_answers_repeats: false,
        })
    }

    /// `None` if the output is not the file's text, as after another plugin's change, or was not sent.
    pub fn shown_file(&self) -> Option<ShownFile<'a>> {
        let (opening, body) = self.output.split_once("<content>\n")?;
        let (first_number, _) = body.split_once(": ")?;
        let first_line = first_number.parse::<u32>().ok()? as usize;
        let mut shown_lines = body.split('\n');
        let mut lines = Vec::new();
        for (file_line, number) in self.file_text.get()?.split('\n').zip(first_line..) {
            let shown_line = shown_lines.next()?;
            if shown_line != format!("{number}: {file_line}") {
                return None;
            }
            lines.push(shown_line);
        }
        Some(ShownFile {
            opening,
            lines,
            closing: shown_lines.collect(),
            first_line,
        })
    }
}

impl ShownFile<'_> {
    pub fn with_only(&self, kept: Range<usize>) -> String {
        let lines = self.lines[kept].join("\n");
        let closing = self.closing.join("\n");
        format!("{}<content>\n{lines}\n{closing}", self.opening)
    }
}
