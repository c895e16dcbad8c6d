//! What a search's arguments say about the form of its output.

use std::path::{Path, PathBuf};

use crate::governor::arguments::{Arguments, BARE_NUMBER};
use crate::governor::invocation::Invocation;
use crate::governor::output::to_owned;

#[rustfmt::skip]
const GREP_OPTIONS_WITH_VALUES: &[&str] = &[
    "e", "f", "m", "A", "B", "C", "d", "D", "directories", "regexp", "file", "max-count",
    "after-context", "before-context", "context", "include", "exclude", "exclude-dir",
];
#[rustfmt::skip]
const RG_OPTIONS_WITH_VALUES: &[&str] = &[
    "e", "f", "m", "A", "B", "C", "d", "g", "t", "T", "r", "M", "j", "E", "regexp", "file", "max-count",
    "after-context", "before-context", "context", "glob", "iglob", "type", "type-not", "replace",
    "max-columns", "max-depth", "sort", "sortr", "color",
];
const OTHER_FORMAT_OPTIONS: &[&str] = &["c", "count", "count-matches", "json", "p", "pretty", "stats"];
const NAMES_ONLY_OPTIONS: &[&str] = &["l", "files", "files-with-matches", "files-without-match", "name-only"];
const PATTERN_OPTIONS: &[&str] = &["e", "f", "regexp", "file"];
const CONTEXT_OPTIONS: &[&str] = &[
    "A",
    "B",
    "C",
    BARE_NUMBER,
    "after-context",
    "before-context",
    "context",
    "passthru",
];
const GIT_CONTEXT_OPTIONS: &[&str] = &["W", "function-context", "show-function"];

/// What is searched.
#[derive(Clone, Copy, PartialEq)]
pub enum Input {
    Files,
    /// Named by an earlier command, so there may be only one.
    UnknownFiles,
    Pipe,
}

#[derive(Clone, Copy, PartialEq)]
enum Tool {
    Grep,
    Ripgrep,
    GitGrep,
}

/// What a search prints.
pub enum Request {
    Matches(Query),
    FileNames,
}

#[derive(Debug)]
pub struct Query {
    pub(super) dir: PathBuf,
    pub(super) names: Names,
    pub(super) is_numbered: bool,
    pub(super) has_context: bool,
    /// What `git grep` was given after its pattern. A revision among them comes before each name.
    pub(super) revisions: Vec<String>,
}

/// Whether lines start with a file's name.
#[derive(Debug, PartialEq)]
pub enum Names {
    Always,
    Never,
    AsHeadings,
    /// Only if this one operand is a folder.
    IfUnder(String),
    /// Only if several files were searched.
    Perhaps,
}

impl Request {
    /// `None` for another program, or for output in another format. The program `git` stands for `git grep`.
    pub fn parse(invocation: Invocation, dir: &Path, input: Input) -> Option<Self> {
        let (tool, options_with_values) = match invocation.program {
            "grep" | "egrep" | "fgrep" => (Tool::Grep, GREP_OPTIONS_WITH_VALUES),
            "git" => (Tool::GitGrep, GREP_OPTIONS_WITH_VALUES),
            "rg" => (Tool::Ripgrep, RG_OPTIONS_WITH_VALUES),
            _ => return None,
        };
        let arguments = Arguments::parse(invocation.words, options_with_values);
        if arguments.has_any(OTHER_FORMAT_OPTIONS) {
            return None;
        }
        // To ripgrep, `-L` means following links.
        if arguments.has_any(NAMES_ONLY_OPTIONS) || (tool != Tool::Ripgrep && arguments.has("L")) {
            return Some(Self::FileNames);
        }
        let files = if arguments.has_any(PATTERN_OPTIONS) {
            &arguments.operands[..]
        } else {
            arguments.operands.get(1..)?
        };
        let is_git = tool == Tool::GitGrep;
        let asks_for_numbers = arguments.has_any(&["n", "line-number", "vimgrep", "column"]);
        Some(Self::Matches(Query {
            dir: dir.to_owned(),
            names: Names::of(tool, &arguments, files, input),
            is_numbered: asks_for_numbers && !arguments.has_any(&["N", "no-line-number"]),
            has_context: arguments.has_any(CONTEXT_OPTIONS) || (is_git && arguments.has_any(GIT_CONTEXT_OPTIONS)),
            revisions: if is_git { to_owned(files) } else { Vec::new() },
        }))
    }
}

impl Names {
    fn of(tool: Tool, arguments: &Arguments, files: &[&str], input: Input) -> Self {
        let no_names_letter = if tool == Tool::Ripgrep { "I" } else { "h" };
        if input == Input::Pipe || arguments.has_any(&[no_names_letter, "no-filename"]) {
            return Self::Never;
        }
        if arguments.has("heading") {
            return Self::AsHeadings;
        }
        if tool == Tool::GitGrep || arguments.has_any(&["H", "with-filename", "vimgrep"]) {
            return Self::Always;
        }
        if input == Input::UnknownFiles {
            return Self::Perhaps;
        }
        let recurses = tool == Tool::Ripgrep
            || arguments.has_any(&["r", "R", "recursive"])
            || arguments.value(&["d", "directories"]) == Some("recurse");
        match files {
            [] if recurses => Self::Always,
            [only] if is_expanded_by_the_shell(only) => Self::Perhaps,
            [only] if recurses => Self::IfUnder(only.trim_end_matches('/').to_owned()),
            [] | [_] => Self::Never,
            _ => Self::Always,
        }
    }
}

fn is_expanded_by_the_shell(word: &str) -> bool {
    word.contains(['*', '?', '[', '{', '$', '~', '`'])
}
