//! Claude Code's tools: what each is given, and what it returns.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde::de::IgnoredAny;
use serde_json::Value;
use wolf_protocol::Envelope;

use super::host;
use crate::harness::event::{FileEdit, Outcome, ReadResult, ShellResult, Tool};
use crate::harness::hook_call::{read_range, search_tool};
use crate::harness::lenient::{self, Maybe};

const BASH: &str = "Bash";
/// Its input, its results and its failures have the same form as Bash's.
const POWERSHELL: &str = "PowerShell";
/// How much of a persisted output Claude shows the model.
const PREVIEW_BYTES: usize = 2000;

#[derive(Default, Deserialize)]
#[serde(default)]
struct Input<'a> {
    command: &'a str,
    file_path: &'a str,
    output_mode: &'a str,
    content: &'a str,
    old_string: &'a str,
    new_string: &'a str,
    edits: Vec<TextEdit<'a>>,
    notebook_path: &'a str,
    new_source: &'a str,
    cell_id: &'a str,
    edit_mode: &'a str,
}

#[derive(Default, Deserialize)]
#[serde(default)]
struct TextEdit<'a> {
    old_string: &'a str,
    new_string: &'a str,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct Response<'a> {
    // From the shell
    stdout: &'a str,
    pub stderr: &'a str,
    interrupted: bool,
    is_image: bool,
    persisted_output_path: Maybe<&'a str>,
    background_task_id: Option<IgnoredAny>,

    // From a search
    mode: &'a str,
    content: Maybe<&'a str>,
    filenames: Vec<&'a str>,

    // From a read
    #[serde(rename = "type")]
    kind: &'a str,
    pub file: ReadFile<'a>,
}

#[derive(Default, Deserialize)]
#[serde(default, rename_all = "camelCase")]
pub struct ReadFile<'a> {
    pub content: &'a str,
    start_line: Maybe<u32>,
    truncated_by_token_cap: bool,
}

pub fn is_shell(name: &str) -> bool {
    [BASH, POWERSHELL].contains(&name)
}

pub fn tool(name: &str, given: &Value, cwd: &Path) -> Tool {
    let input: Input = lenient::read(given);
    let path = cwd.join(input.file_path);
    match name {
        BASH => Tool::Shell {
            command: input.command.to_owned(),
        },
        POWERSHELL => Tool::PowerShell {
            command: input.command.to_owned(),
        },
        "Read" => Tool::Read {
            path,
            range: read_range(given),
        },
        "Grep" | "Glob" => search_tool(name, given, input.output_mode != "content"),
        "Write" => Tool::Edit(vec![FileEdit::whole(path, input.content)]),
        "Edit" => Tool::Edit(vec![FileEdit::replacing(path, [(input.old_string, input.new_string)])]),
        "MultiEdit" => {
            let pairs = input.edits.iter().map(|edit| (edit.old_string, edit.new_string));
            Tool::Edit(vec![FileEdit::replacing(path, pairs)])
        }
        "NotebookEdit" => {
            // The id of an insertion is that of the cell before it.
            let cell = if input.edit_mode == "insert" { "" } else { input.cell_id };
            Tool::Edit(vec![FileEdit {
                cell: Some(cell.to_owned()),
                ..FileEdit::whole(cwd.join(input.notebook_path), input.new_source)
            }])
        }
        _ => Tool::Other,
    }
}

impl Response<'_> {
    pub fn outcome(&self, tool: &str, envelope: &Envelope) -> Outcome {
        match tool {
            BASH | POWERSHELL => Outcome::Shell(self.shell_result()),
            "Grep" | "Glob" if self.mode != "count" => Outcome::Shell(self.search_result()),
            "Read" if self.kind == "text" => Outcome::Read(self.file.result(envelope)),
            "Read" if self.kind == "file_unchanged" => Outcome::Unchanged,
            "Write" | "Edit" | "MultiEdit" | "NotebookEdit" => Outcome::Edited,
            _ => Outcome::Other,
        }
    }

    /// Whether a search gave matching lines, and not the names of files.
    pub fn has_matching_lines(&self) -> bool {
        self.mode == "content"
    }

    /// A command that fails has an event of its own.
    fn shell_result(&self) -> ShellResult {
        let full_output = self.persisted_output_path.get().map(PathBuf::from);
        let is_plain = !self.interrupted && !self.is_image;
        let has_finished = is_plain && self.background_task_id.is_none();
        ShellResult {
            text: self.stdout.to_owned(),
            as_printed: None,
            preview: full_output.is_some().then_some(PREVIEW_BYTES),
            full_output,
            is_replaceable: is_plain,
            has_failed: has_finished.then_some(false),
        }
    }

    fn search_result(&self) -> ShellResult {
        let text = match self.content.get() {
            Some(lines) if self.has_matching_lines() => lines.to_owned(),
            _ => self.filenames.join("\n"),
        };
        ShellResult {
            text,
            is_replaceable: true,
            has_failed: Some(false),
            ..ShellResult::default()
        }
    }
}

impl ReadFile<'_> {
    pub fn first_line(&self) -> usize {
        self.start_line.get().unwrap_or(1) as usize
    }

    fn result(&self, envelope: &Envelope) -> ReadResult {
        ReadResult {
            content: self.content.to_owned(),
            first_line: self.first_line(),
            is_verbatim: true,
            // Claude would tell the model to go on from the wrong line.
            is_replaceable: !self.truncated_by_token_cap,
            agent_answers_repeats: host::answers_repeated_reads(envelope),
        }
    }
}
