//! From one pipeline to the shape of its output.

use std::path::{Path, PathBuf};

use super::arguments::Arguments;
use super::print::{Lines, Source};
use super::{Family, diff, listing, search};
use crate::project::normalise;
use crate::syntax::shell::{self, Command};
use crate::text::regex;

#[derive(Debug)]
pub enum Shape {
    Search(search::Query),
    Diff(diff::Query),
    Print(Vec<Source>),
    Listing(listing::Query),
    /// The text of an `echo`, which marks a place in the output.
    Echo(String),
    /// A few lines, as from `pwd` or `git status`, that look like no other shape.
    Remark,
    /// `is_capped`: the output is already cut, filtered, quietened or sent to a file.
    Run {
        family: Family,
        is_capped: bool,
    },
}

pub const UNKNOWN: Shape = Shape::Run {
    family: Family::Unknown,
    is_capped: false,
};

impl Shape {
    pub fn family(&self) -> Family {
        match self {
            Self::Search(_) => Family::Search,
            Self::Diff(_) => Family::Diff,
            Self::Print(_) => Family::Print,
            Self::Listing(_) => Family::Listing,
            Self::Echo(_) | Self::Remark => Family::Unknown,
            Self::Run { family, .. } => *family,
        }
    }
}

/// `None` for a pipeline that prints nothing. A `cd` changes `dir`.
pub fn shape_of(pipeline: &[Command], dir: &mut PathBuf) -> Option<Shape> {
    let mut stages = pipeline.iter().map(|command| program_and_arguments(&command.words));
    let (program, words) = stages.next()?;
    let mut shape = match program {
        "cd" | "pushd" => {
            *dir = enter(dir, words.last().map_or("~", String::as_str));
            return None;
        }
        "true" | ":" | "set" | "export" | "mkdir" | "sleep" | "test" | "[" if pipeline.len() == 1 => return None,
        "echo" | "printf" if pipeline.len() == 1 => echo(program, words),
        "pwd" | "wc" | "date" | "which" | "whoami" => Shape::Remark,
        _ => source(program, words, dir).unwrap_or_else(|| run(program, words)),
    };
    for (program, words) in stages {
        shape = match run_family(program, words) {
            Family::Unknown => filtered(shape, program, words, dir).unwrap_or(UNKNOWN),
            _ if shape.family() == Family::Test => shape,
            _ => run(program, words),
        };
    }
    match shape {
        shape if !pipeline.last()?.is_redirected => Some(shape),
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
        .any(|command| matches!(program_and_arguments(&command.words).0, "tail" | "sed"))
}

/// How many lines a final `head` lets through.
pub fn head_limit(pipeline: &[Command]) -> Option<usize> {
    let (program, words) = program_and_arguments(&pipeline.last()?.words);
    match line_range(program, words).filter(|_| program == "head")? {
        (Lines::Between(_, last), _) => last,
        _ => None,
    }
}

/// Whether its arguments are files to stage or a message to store, which it does not print.
pub fn only_records(command: &Command) -> bool {
    let opening = command
        .words
        .iter()
        .take(6)
        .map(String::as_str)
        .collect::<Vec<_>>()
        .join(" ");
    regex!(r"\bgit (-C \S+ )?(add|commit)\b|\bgh (pr|issue) (create|comment|edit)\b").is_match(&opening)
}

fn echo(program: &str, words: &[String]) -> Shape {
    if words.iter().any(|word| word.contains("$(") || word.contains('`')) {
        return UNKNOWN;
    }
    let text = match (program, words) {
        ("printf", [format]) if !format.contains('%') => format.replace("\\n", "\n"),
        ("printf", [dashes, format]) if dashes == "--" && !format.contains('%') => format.replace("\\n", "\n"),
        ("printf", [format, text]) if format.matches('%').count() == 1 => {
            format.replace("\\n", "\n").replace("%s", text)
        }
        ("printf", _) => return Shape::Remark,
        (_, [flag, words @ ..]) if flag == "-e" => words.join(" ").replace("\\n", "\n"),
        _ => words.join(" "),
    };
    if text.contains(['$', '\\']) {
        Shape::Remark
    } else {
        Shape::Echo(text.trim_matches('\n').to_owned())
    }
}

fn run(program: &str, words: &[String]) -> Shape {
    let quiet_flag =
        regex!(r"^(-q+|-[a-z]?q[a-z]?|--quiet|--silent|--reporter=dots?|--log-?level=(error|warn|silent))$");
    let is_silenced = matches!(program, "make" | "npm" | "pnpm" | "yarn") && words.iter().any(|word| word == "-s");
    // wolfctl keeps its own output within a budget.
    let is_capped = program == "wolfctl" || is_silenced || words.iter().any(|word| quiet_flag.is_match(word));
    Shape::Run {
        family: run_family(program, words),
        is_capped,
    }
}

/// An unexpanded folder gives a path that names no file, so nothing is looked up under it.
fn enter(dir: &Path, target: &str) -> PathBuf {
    normalise(&dir.join(target))
}

/// Looks through wrappers such as `env`, `timeout` and `npx` to the program that does the work.
fn program_and_arguments(mut words: &[String]) -> (&str, &[String]) {
    loop {
        let Some((first, rest)) = words.split_first() else {
            return ("", words);
        };
        let program = first.rsplit('/').next().unwrap_or(first);
        let rest = match (program, rest.first().map(String::as_str)) {
            ("env" | "time" | "timeout" | "command" | "nice" | "stdbuf" | "npx" | "bunx" | "uvx", Some(_)) => rest,
            ("uv" | "poetry" | "pipenv" | "hatch", Some("run")) | ("bundle" | "pnpm", Some("exec")) => &rest[1..],
            (_, Some("-m")) if program.starts_with("python") => &rest[1..],
            _ => return (program, rest),
        };
        let is_wrapper_argument =
            |word: &String| word.starts_with(|c: char| c == '-' || c.is_ascii_digit()) || word.contains('=');
        words = &rest[rest.iter().take_while(|word| is_wrapper_argument(word)).count()..];
    }
}

fn run_family(program: &str, words: &[String]) -> Family {
    let mentions = |stems: &[&str]| {
        words
            .iter()
            .take(4)
            .any(|word| stems.iter().any(|stem| word.starts_with(stem)))
    };
    match program {
        "pytest" | "unittest" | "tox" | "nox" | "jest" | "vitest" | "mocha" | "ava" | "playwright" | "rspec"
        | "phpunit" | "pest" | "ctest" | "bats" => Family::Test,
        "node" if words.iter().any(|word| word == "--test") => Family::Test,
        "sh" | "bash" | "zsh" if words.first().is_some_and(|flag| matches!(flag.as_str(), "-c" | "-lc")) => {
            let inner = words.get(1).map(|script| shell::commands(script)).unwrap_or_default();
            let families = inner.iter().map(|command| program_and_arguments(&command.words));
            Family::of_runs(families.map(|(program, words)| run_family(program, words)))
        }
        "cargo" | "go" | "npm" | "pnpm" | "yarn" | "bun" | "deno" | "mvn" | "mvnw" | "gradle" | "gradlew"
        | "dotnet" | "make" | "rake" | "composer" | "bazel" | "swift" | "mix" | "just" | "mise" | "task" | "turbo"
            if mentions(&["test", "nextest", "spec", "verify"]) =>
        {
            Family::Test
        }
        "cargo" | "go" | "npm" | "pnpm" | "yarn" | "bun" | "dotnet" | "docker" | "bazel" | "swift" | "vite"
        | "next" | "just" | "mise" | "task" | "turbo"
            if mentions(&["build", "check", "clippy", "vet", "lint", "compile", "typecheck"]) =>
        {
            Family::Build
        }
        "make" | "cmake" | "ninja" | "mvn" | "mvnw" | "gradle" | "gradlew" | "tsc" | "javac" | "gcc" | "g++" | "cc"
        | "clang" | "clang++" | "rustc" | "webpack" | "msbuild" | "xcodebuild" => Family::Build,
        _ => Family::Unknown,
    }
}

/// The shape of a command that starts a pipeline.
fn source(program: &str, words: &[String], dir: &Path) -> Option<Shape> {
    let print = |files: &[&str], lines: Lines, is_numbered: bool| {
        let sources = files.iter().map(|name| Source::file(name, dir, lines, is_numbered));
        (!files.is_empty()).then(|| Shape::Print(sources.collect()))
    };
    match program {
        "grep" | "egrep" | "fgrep" | "rg" => search::shape(program, words, dir, search::Input::Files),
        "git" => git(words, dir.to_owned()),
        "find" => match words.iter().position(|word| word == "-exec") {
            Some(at) => {
                let (program, words) = program_and_arguments(&words[at + 1..]);
                let end = words.iter().position(|word| word == "+")?;
                search::shape(program, &words[..end], dir, search::Input::UnknownFiles)
            }
            None => {
                let has_own_format = words
                    .iter()
                    .any(|word| regex!("^-(f?printf|f?ls|execdir|ok)").is_match(word));
                (!has_own_format).then_some(Shape::Listing(listing::Query::Paths))
            }
        },
        "fd" | "fdfind" => (!Arguments::parse(words, "e t d E").has("x X exec exec-batch l 0"))
            .then_some(Shape::Listing(listing::Query::Paths)),
        "ls" => listing::ls(words).map(Shape::Listing),
        "cat" => {
            let arguments = Arguments::parse(words, "");
            print(&arguments.operands, Lines::All, arguments.has("n number"))
                .filter(|_| !arguments.has("b s A v e E t T"))
        }
        "nl" => print(&Arguments::parse(words, "b w s").operands, Lines::All, true),
        "head" | "tail" | "sed" => {
            let (lines, files) = line_range(program, words)?;
            print(&files, lines, false)
        }
        _ => None,
    }
}

fn git(mut words: &[String], mut dir: PathBuf) -> Option<Shape> {
    let (subcommand, words) = loop {
        words = match words {
            [flag, target, rest @ ..] if flag == "-C" => {
                dir = enter(&dir, target);
                rest
            }
            [flag, _setting, rest @ ..] if flag == "-c" => rest,
            [flag, rest @ ..] if flag.starts_with('-') => rest,
            _ => break words.split_first()?,
        };
    };
    let arguments = Arguments::parse(words, "n S G L U x author grep since until after before");
    match subcommand.as_str() {
        "grep" => search::shape("git", words, &dir, search::Input::Files),
        "ls-files" if !arguments.has("s stage t v z eol debug format") => Some(Shape::Listing(listing::Query::Paths)),
        "ls-tree" if arguments.has("name-only") => Some(Shape::Listing(listing::Query::Paths)),
        "show" if !arguments.operands.is_empty() && arguments.operands.iter().all(|operand| operand.contains(':')) => {
            Some(Shape::Print(
                arguments
                    .operands
                    .iter()
                    .map(|name| Source::revision(name, &dir))
                    .collect(),
            ))
        }
        "show" | "log" | "diff" if !arguments.has("word-diff color-words graph L") => {
            Some(Shape::Diff(diff::Query::new(subcommand, &arguments, dir)))
        }
        "status" | "branch" | "rev-parse" | "remote" => Some(Shape::Remark),
        _ => None,
    }
}

/// The lines that `head`, `tail` or `sed -n` select, and the files that they name.
fn line_range<'a>(program: &str, words: &'a [String]) -> Option<(Lines, Vec<&'a str>)> {
    if program == "sed" {
        let mut arguments = Arguments::parse(words, "e");
        let script = arguments
            .value("e")
            .or_else(|| (!arguments.operands.is_empty()).then(|| arguments.operands.remove(0)))?;
        let range = regex!(r"^(\d+)(?:,(\+?)(\d+|\$))?p$")
            .captures(script.trim())
            .filter(|_| arguments.has("n") && !arguments.has("i"))?;
        let first: usize = range[1].parse().ok()?;
        let last = match (
            range.get(2).map(|plus| plus.as_str()),
            range.get(3).map(|end| end.as_str().parse::<usize>()),
        ) {
            (_, None) => Some(first),
            (Some("+"), Some(more)) => Some(first.saturating_add(more.ok()?)),
            (_, Some(last)) => last.ok(),
        };
        return Some((Lines::Between(first.max(1), last), arguments.operands));
    }
    let arguments = Arguments::parse(words, "n c lines bytes");
    let amount = arguments.value("n lines #").unwrap_or("10");
    let number = amount.parse::<usize>().ok().filter(|_| !arguments.has("c bytes f F"))?;
    let lines = match program {
        "head" => Lines::Between(1, Some(number)),
        _ if amount.starts_with('+') => Lines::Between(number.max(1), None),
        _ => Lines::Last(number),
    };
    Some((lines, arguments.operands))
}

/// What is left of `shape` after a later stage of its pipeline.
fn filtered(shape: Shape, program: &str, words: &[String], dir: &Path) -> Option<Shape> {
    let arguments = Arguments::parse(words, "e k t");
    let numbers_lines = program == "nl" || program == "cat" && arguments.has("n");
    match (shape, program) {
        (Shape::Run { family, is_capped }, _) => Some(Shape::Run {
            family,
            is_capped: is_capped || !matches!(program, "tee" | "cat"),
        }),
        (shape, "tee") | (shape @ Shape::Remark, _) => Some(shape),
        (shape, "cat") if words.is_empty() => Some(shape),
        (Shape::Print(sources), "head" | "tail" | "sed") => {
            let (lines, _) = line_range(program, words).filter(|(_, files)| files.is_empty())?;
            Some(Shape::Print(Source::narrowed(sources, lines)))
        }
        (Shape::Print(sources), _) if numbers_lines => {
            Some(Shape::Print(sources.into_iter().map(Source::numbered).collect()))
        }
        (Shape::Print(_), "grep" | "egrep" | "rg") => search::shape(program, words, dir, search::Input::Pipe),
        (Shape::Listing(listing::Query::Paths), "xargs") => {
            let at = words
                .iter()
                .position(|word| regex!("^([ef]?grep|rg)$").is_match(word))?;
            let runs_one_by_one = words[..at].iter().any(|word| regex!("^-([IiL]|n1?$)").is_match(word));
            search::shape(&words[at], &words[at + 1..], dir, search::Input::UnknownFiles).filter(|_| !runs_one_by_one)
        }
        (shape, "head" | "tail" | "sed") => line_range(program, words)
            .filter(|(_, files)| files.is_empty())
            .map(|_| shape),
        (shape @ (Shape::Search(_) | Shape::Listing(listing::Query::Paths)), "sort" | "uniq" | "grep" | "egrep") => {
            let changes_lines = if program == "sort" {
                "z"
            } else {
                "c count n o l b H A B C"
            };
            (!arguments.has(changes_lines)).then_some(shape)
        }
        _ => None,
    }
}
