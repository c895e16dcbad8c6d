//! From one pipeline to the shape of its output.

use std::path::{Path, PathBuf};

use super::arguments::Arguments;
use super::family::Family;
use super::invocation::Invocation;
use super::line_range::{self, Lines};
use super::print::Source;
use super::search::{Input, Request};
use super::shape::Shape;
use super::{diff, listing, print, runners};
use crate::platform::separators::from_shell;
use crate::project::normalise;
use crate::syntax::shell::Command;
use crate::text::regex;

const SILENT_PROGRAMS: &[&str] = &["true", ":", "set", "export", "mkdir", "sleep", "test", "["];
const GIT_OPTIONS_WITH_VALUES: &[&str] = &[
    "n", "S", "G", "L", "U", "x", "author", "grep", "since", "until", "after", "before",
];

/// `None` for a pipeline that prints nothing. A `cd` changes `dir`.
pub fn shape_of(pipeline: &[Command], dir: &mut PathBuf) -> Option<Shape> {
    let (first, later) = pipeline.split_first()?;
    let first = Invocation::of(&first.words);
    let mut shape = match first.program {
        "cd" | "pushd" => {
            *dir = enter(dir, first.words.last().map_or("~", String::as_str));
            return None;
        }
        program if later.is_empty() && SILENT_PROGRAMS.contains(&program) => return None,
        "echo" | "printf" if later.is_empty() => echo(first),
        _ => first_stage(first, dir).unwrap_or_else(|| run(first)),
    };
    for stage in later {
        shape = after_stage(shape, Invocation::of(&stage.words), dir);
    }
    if !pipeline.last()?.is_redirected {
        return Some(shape);
    }
    match shape {
        // Its errors still show.
        Shape::Run { family, .. } => Some(Shape::Run {
            family,
            is_capped: true,
        }),
        _ => None,
    }
}

/// Whether a stage picks lines by their place. A `head` is only a guard against a flood.
pub fn picks_lines(pipeline: &[Command]) -> bool {
    pipeline
        .iter()
        .any(|command| matches!(Invocation::of(&command.words).program, "tail" | "sed"))
}

pub fn shows_definitions(command: &Command) -> bool {
    let invocation = Invocation::of(&command.words);
    let subcommand = invocation.words.iter().find(|word| !word.starts_with('-'));
    invocation.program.trim_end_matches(".exe") == "wolfctl" && subcommand.is_some_and(|word| word == "show")
}

/// How many lines a final `head` lets through.
pub fn head_limit(pipeline: &[Command]) -> Option<usize> {
    let last = Invocation::of(&pipeline.last()?.words);
    if last.program != "head" {
        return None;
    }
    line_range::selection(last)?.lines.amount()
}

/// Whether its arguments are files to stage or a message to store, which it does not print.
pub fn only_records(command: &Command) -> bool {
    let opening = command.words[..command.words.len().min(6)].join(" ");
    regex!(r"\bgit (-C \S+ )?(add|commit)\b|\bgh (pr|issue) (create|comment|edit)\b").is_match(&opening)
}

/// An unexpanded folder gives a path that names no file, so nothing is looked up under it.
fn enter(dir: &Path, target: &str) -> PathBuf {
    normalise(&dir.join(from_shell(target)))
}

/// The shape of a command that starts a pipeline, if it is one whose output we can read.
fn first_stage(invocation: Invocation, dir: &Path) -> Option<Shape> {
    let words = invocation.words;
    match invocation.program {
        "pwd" | "wc" | "date" | "which" | "whoami" => Some(Shape::Remark),
        "grep" | "egrep" | "fgrep" | "rg" => search(invocation, dir, Input::Files),
        "git" => git(words, dir),
        "find" => find(words, dir),
        "fd" | "fdfind" => fd(words),
        "ls" => listing::Query::of_ls(words).map(Shape::Listing),
        "cat" => cat(words, dir),
        "nl" => {
            let files = Arguments::parse(words, &["b", "w", "s"]).operands;
            Some(Shape::Print(
                print::Query::of_files(&files, dir, Lines::All)?.numbered(),
            ))
        }
        "head" | "tail" | "sed" => {
            let selection = line_range::selection(invocation)?;
            print::Query::of_files(&selection.files, dir, selection.lines).map(Shape::Print)
        }
        _ => None,
    }
}

fn run(invocation: Invocation) -> Shape {
    Shape::Run {
        family: runners::family(invocation),
        is_capped: runners::is_quiet(invocation),
    }
}

fn echo(invocation: Invocation) -> Shape {
    let runs_a_command = |word: &String| word.contains("$(") || word.contains('`');
    if invocation.words.iter().any(runs_a_command) {
        return Shape::UNKNOWN;
    }
    match echoed_text(invocation) {
        Some(text) if !text.contains(['$', '\\']) => Shape::Echo(text.trim_matches('\n').to_owned()),
        _ => Shape::Remark,
    }
}

/// `None` for a format that is too intricate to follow.
fn echoed_text(invocation: Invocation) -> Option<String> {
    let unescaped = |text: &str| text.replace("\\n", "\n");
    match (invocation.program, invocation.words) {
        ("printf", [format]) if !format.contains('%') => Some(unescaped(format)),
        ("printf", [dashes, format]) if dashes == "--" && !format.contains('%') => Some(unescaped(format)),
        ("printf", [format, text]) if format.matches('%').count() == 1 => Some(unescaped(format).replace("%s", text)),
        ("printf", _) => None,
        (_, [flag, words @ ..]) if flag == "-e" => Some(unescaped(&words.join(" "))),
        (_, words) => Some(words.join(" ")),
    }
}

fn search(invocation: Invocation, dir: &Path, input: Input) -> Option<Shape> {
    match Request::parse(invocation, dir, input)? {
        Request::Matches(query) => Some(Shape::Search(query)),
        Request::FileNames => Some(Shape::PATHS),
    }
}

fn find(words: &[String], dir: &Path) -> Option<Shape> {
    if let Some(at) = words.iter().position(|word| word == "-exec") {
        let mut executed = Invocation::of(&words[at + 1..]);
        // With `;` in place of `+` it runs once for each file, and prints no names.
        let end = executed.words.iter().position(|word| word == "+")?;
        executed.words = &executed.words[..end];
        return search(executed, dir, Input::UnknownFiles);
    }
    let own_format = regex!("^-(f?printf|f?ls|execdir|ok)");
    if words.iter().any(|word| own_format.is_match(word)) {
        return None;
    }
    Some(Shape::PATHS)
}

fn fd(words: &[String]) -> Option<Shape> {
    let arguments = Arguments::parse(words, &["e", "t", "d", "E"]);
    let has_own_format = arguments.has_any(&["x", "X", "exec", "exec-batch", "l", "0"]);
    if has_own_format {
        return None;
    }
    Some(Shape::PATHS)
}

fn cat(words: &[String], dir: &Path) -> Option<Shape> {
    let arguments = Arguments::parse(words, &[]);
    let alters_lines = arguments.has_any(&["b", "s", "A", "v", "e", "E", "t", "T"]);
    if alters_lines {
        return None;
    }
    let query = print::Query::of_files(&arguments.operands, dir, Lines::All)?;
    let is_numbered = arguments.has_any(&["n", "number"]);
    Some(Shape::Print(if is_numbered { query.numbered() } else { query }))
}

fn git(mut words: &[String], dir: &Path) -> Option<Shape> {
    let mut dir = dir.to_owned();
    loop {
        words = match words {
            [flag, target, rest @ ..] if flag == "-C" => {
                dir = enter(&dir, target);
                rest
            }
            [flag, _setting, rest @ ..] if flag == "-c" => rest,
            [flag, rest @ ..] if flag.starts_with('-') => rest,
            [subcommand, rest @ ..] => return git_subcommand(subcommand, rest, dir),
            [] => return None,
        };
    }
}

fn git_subcommand(subcommand: &str, words: &[String], dir: PathBuf) -> Option<Shape> {
    let arguments = Arguments::parse(words, GIT_OPTIONS_WITH_VALUES);
    let operands = &arguments.operands;
    let names_files_at_revisions = !operands.is_empty() && operands.iter().all(|operand| operand.contains(':'));
    match subcommand {
        "grep" => search(Invocation { program: "git", words }, &dir, Input::Files),
        "ls-files" if !arguments.has_any(&["s", "stage", "t", "v", "z", "eol", "debug", "format"]) => {
            Some(Shape::PATHS)
        }
        "ls-tree" if arguments.has("name-only") => Some(Shape::PATHS),
        "show" if names_files_at_revisions => {
            let sources = operands.iter().map(|name| Source::at_revision(name, &dir)).collect();
            Some(Shape::Print(print::Query { sources }))
        }
        "show" | "log" | "diff" => diff::Query::parse(subcommand, &arguments, dir).map(Shape::Diff),
        "status" | "branch" | "rev-parse" | "remote" => Some(Shape::Remark),
        _ => None,
    }
}

/// What becomes of `shape` in a later stage of its pipeline.
fn after_stage(shape: Shape, stage: Invocation, dir: &Path) -> Shape {
    if runners::family(stage) == Family::Unknown {
        filtered(shape, stage, dir).unwrap_or(Shape::UNKNOWN)
    } else if shape.family() == Family::Test {
        shape
    } else {
        run(stage)
    }
}

/// `None` if the filter leaves output that we cannot read.
fn filtered(shape: Shape, filter: Invocation, dir: &Path) -> Option<Shape> {
    let only_copies = filter.program == "tee" || (filter.program == "cat" && filter.words.is_empty());
    if only_copies {
        return Some(shape);
    }
    match shape {
        Shape::Run { family, is_capped } => Some(Shape::Run {
            family,
            is_capped: is_capped || filter.program != "cat",
        }),
        Shape::Remark => Some(shape),
        Shape::Print(query) => filtered_print(query, filter, dir),
        _ => filtered_lines(shape, filter, dir),
    }
}

fn filtered_print(query: print::Query, filter: Invocation, dir: &Path) -> Option<Shape> {
    match filter.program {
        "head" | "tail" | "sed" => Some(Shape::Print(query.narrowed(lines_taken_from_pipe(filter)?))),
        "nl" => Some(Shape::Print(query.numbered())),
        "cat" if filter_arguments(filter).has("n") => Some(Shape::Print(query.numbered())),
        "grep" | "egrep" | "rg" => search(filter, dir, Input::Pipe),
        _ => None,
    }
}

/// A shape survives a filter that only drops or reorders lines which stand by themselves.
fn filtered_lines(shape: Shape, filter: Invocation, dir: &Path) -> Option<Shape> {
    let lines_stand_alone = shape.is_paths() || matches!(shape, Shape::Search(_));
    let survives = match filter.program {
        "xargs" if shape.is_paths() => return xargs(filter.words, dir),
        "head" | "tail" | "sed" => lines_taken_from_pipe(filter).is_some(),
        "sort" => lines_stand_alone && !filter_arguments(filter).has("z"),
        "uniq" | "grep" | "egrep" => {
            let changing_lines = ["c", "count", "n", "o", "l", "b", "H", "A", "B", "C"];
            lines_stand_alone && !filter_arguments(filter).has_any(&changing_lines)
        }
        _ => false,
    };
    survives.then_some(shape)
}

fn filter_arguments(filter: Invocation<'_>) -> Arguments<'_> {
    Arguments::parse(filter.words, &["e", "k", "t"])
}

fn lines_taken_from_pipe(filter: Invocation) -> Option<Lines> {
    let selection = line_range::selection(filter)?;
    selection.files.is_empty().then_some(selection.lines)
}

fn xargs(words: &[String], dir: &Path) -> Option<Shape> {
    let at = words
        .iter()
        .position(|word| regex!("^([ef]?grep|rg)$").is_match(word))?;
    let runs_one_by_one = words[..at].iter().any(|word| regex!("^-([IiL]|n1?$)").is_match(word));
    if runs_one_by_one {
        return None;
    }
    search(Invocation::of(&words[at..]), dir, Input::UnknownFiles)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::syntax::shell;

    fn shape(line: &str) -> Option<Shape> {
        shape_of(&shell::parse(line).unwrap()[0], &mut PathBuf::from("/p"))
    }

    #[test]
    fn a_cd_prints_nothing_and_moves_what_follows() {
        let mut dir = PathBuf::from("/p/a");
        assert!(shape_of(&shell::parse("cd ../b").unwrap()[0], &mut dir).is_none());
        assert_eq!(dir, Path::new("/p/b"));
    }

    #[test]
    fn an_echo_is_a_marker_only_when_its_text_is_known() {
        for line in ["echo next part", r"echo -e '\nnext part'", r"printf 'next %s\n' part"] {
            assert!(
                matches!(shape(line), Some(Shape::Echo(text)) if text == "next part"),
                "{line}"
            );
        }
        assert!(matches!(shape("echo $HOME"), Some(Shape::Remark)));
        assert!(shape("echo `date`").unwrap().is_run());
    }

    #[test]
    fn a_filter_keeps_a_shape_only_if_it_leaves_lines_as_they_are() {
        let cases = [
            ("grep -rn x . | sort | uniq | tee out", Family::Search),
            ("grep -rn x . | uniq -c", Family::Unknown),
            ("git diff | sort", Family::Unknown),
            ("cat a | nl | head -5", Family::Print),
            ("cat a | head other", Family::Unknown),
            ("find . | xargs -n1 grep x", Family::Unknown),
            ("find . -printf %s", Family::Unknown),
            ("git log --graph", Family::Unknown),
        ];
        for (line, family) in cases {
            assert_eq!(shape(line).unwrap().family(), family, "{line}");
        }
    }

    #[test]
    fn of_redirected_commands_only_a_run_still_prints() {
        assert!(shape("cat a > b").is_none());
        assert!(matches!(shape("make > log"), Some(Shape::Run { is_capped: true, .. })));
    }
}
