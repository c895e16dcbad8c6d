//! Copilot CLI's tools: what each is given, and what it returns. A hook gets them under Claude Code's names.

use std::path::{Path, PathBuf};

use serde::Deserialize;
use serde_json::Value;

use super::grouped;
use crate::harness::event::{FileEdit, Outcome, ReadRange, ReadResult, ShellResult, Tool};
use crate::harness::hook_call::search_tool;
use crate::harness::lenient::{self, Maybe};
use crate::harness::patch;
use crate::text::regex;

/// A read that is too long for the model has this after its lines, the last of which is cut.
const TRUNCATION: &str = "\n\n[Output truncated. ";
const TOO_LARGE_A_FILE: &str = "File too large to read at once (";

#[derive(Default, Deserialize)]
#[serde(default)]
struct Input<'a> {
    command: &'a str,
    path: &'a str,
    /// The first line and the last, which is -1 for the file's end.
    view_range: Vec<i64>,
    #[serde(borrow)]
    file_text: Maybe<&'a str>,
    old_str: &'a str,
    new_str: &'a str,
    output_mode: &'a str,
}

/// `name` is as a hook or as the log has it.
pub fn tool(name: &str, given: &Value, cwd: &Path) -> Tool {
    let input: Input = lenient::read(given);
    let path = cwd.join(input.path);
    match name {
        "Bash" | "bash" | "powershell" => Tool::in_native_shell(input.command),
        "Read" | "view" => input.read(path),
        "Grep" if input.output_mode == "count" => Tool::Other,
        // Unless it is asked for their content, it lists the files that match.
        "Grep" | "Glob" => search_tool(name, given, input.output_mode != "content"),
        "Write" | "Edit" | "create" | "edit" | "str_replace_editor" | "apply_patch" => match given.as_str() {
            Some(text) => Tool::Edit(patch::edits(text, cwd)),
            // One tool both reads and edits.
            None if input.command == "view" => input.read(path),
            None => Tool::Edit(vec![input.edit(path)]),
        },
        _ => Tool::Other,
    }
}

impl Input<'_> {
    fn read(&self, path: PathBuf) -> Tool {
        if path.is_dir() {
            return Tool::Other;
        }
        let line = |position: usize| u64::try_from(*self.view_range.get(position)?).ok();
        let range = ReadRange::of_lines(line(0), line(1));
        Tool::Read { path, range }
    }

    fn edit(&self, path: PathBuf) -> FileEdit {
        match self.file_text.get() {
            Some(text) => FileEdit::whole(path, text),
            None => FileEdit::replacing(path, [(self.old_str, self.new_str)]),
        }
    }
}

/// Of a call that succeeded, as a command does whatever its exit code.
pub fn outcome(tool: &Tool, shown: &str) -> Outcome {
    match tool {
        Tool::Edit(_) => Outcome::Edited,
        Tool::Read { .. } if shown.starts_with(TOO_LARGE_A_FILE) => Outcome::Other,
        Tool::Read { range, .. } => Outcome::Read(read_result(shown, range)),
        Tool::Search { .. } => Outcome::Shell(text_result(shown, Some(false))),
        _ if tool.is_shell() => {
            let (output, ending) = split_off_ending(shown);
            let has_failed = ending.map(|line| !line.ends_with(" exit code 0>"));
            Outcome::Shell(ShellResult {
                as_printed: grouped::as_printed(output),
                ..text_result(output, has_failed)
            })
        }
        _ => Outcome::Other,
    }
}

/// A command's output, and the line with its exit code if it has ended.
pub fn split_off_ending(shown: &str) -> (&str, Option<&str>) {
    let (output, last_line) = shown.rsplit_once('\n').unwrap_or(("", shown));
    if regex!(r"^<[^<>]* exit code -?\d+>$").is_match(last_line) {
        (output, Some(last_line))
    } else {
        (shown, None)
    }
}

fn text_result(text: &str, has_failed: Option<bool>) -> ShellResult {
    let saved = regex!(r"^Output too large to read at once \([^)]*\)\. Saved to: ([^\r\n]+)").captures(text);
    let full_output = saved.map(|found| PathBuf::from(&found[1]));
    // A command may print that sentence itself, about any file.
    let full_output = full_output.filter(|file| {
        let name = file.file_name().unwrap_or_default();
        name.to_string_lossy().contains("-copilot-tool-output-")
    });
    ShellResult {
        text: text.to_owned(),
        preview: full_output.is_some().then_some(text.len()),
        full_output,
        as_printed: None,
        is_replaceable: has_failed == Some(false),
        has_failed,
    }
}

/// The lines have no numbers.
fn read_result(shown: &str, range: &ReadRange) -> ReadResult {
    let content = shown.rsplit_once(TRUNCATION).map_or(shown, |(lines, _advice)| lines);
    let is_plain = content.len() == shown.len();
    ReadResult {
        content: content.to_owned(),
        first_line: range.first_line.clamp(1, u32::MAX.into()) as usize,
        is_verbatim: is_plain,
        is_replaceable: is_plain,
        agent_answers_repeats: false,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_command_that_has_ended_well_is_replaceable() {
        let ended = |shown: &str| match outcome(&Tool::in_native_shell("make"), shown) {
            Outcome::Shell(result) => (result.text, result.has_failed, result.is_replaceable),
            other => panic!("{other:?}"),
        };
        let passed = ended("ok\n<shellId: 7 completed with exit code 0>");
        assert_eq!(passed, ("ok".to_owned(), Some(false), true));
        let failed = ended("\n<shellId: 7 completed with exit code 10>");
        assert_eq!(failed, (String::new(), Some(true), false));
        let running = "<command started in background with shellId: 1>";
        assert_eq!(ended(running), (running.to_owned(), None, false));
    }

    #[test]
    fn a_read_that_was_cut_is_not_held() {
        let shown = format!("one\ntw{TRUNCATION}Use view_range=[2, ...] to continue reading.]");
        let read = read_result(&shown, &ReadRange::of_lines(None, None));
        assert_eq!((&*read.content, read.is_verbatim), ("one\ntw", false));
    }
}
