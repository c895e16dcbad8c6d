//! From a shell command to the shape of its output.

use std::path::{Path, PathBuf};

use super::arguments::Arguments;
use super::print::{Lines, Source};
use super::{diff, listing, search};
use crate::project::normalise;
use crate::syntax::shell::{self, Command, Pipeline};
use crate::text::regex;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Family {
    Search,
    Diff,
    Print,
    Listing,
    Test,
    Build,
    Unknown,
}

impl Family {
    #[cfg(test)]
    pub const ALL: [Self; 7] =
        [Self::Search, Self::Diff, Self::Print, Self::Listing, Self::Test, Self::Build, Self::Unknown];

    /// Its name in the configuration and in reports.
    pub fn key(self) -> &'static str {
        match self {
            Self::Search => "grep_flood",
            Self::Diff => "git_show",
            Self::Print => "file_print",
            Self::Listing => "listing",
            Self::Test => "test",
            Self::Build => "build",
            Self::Unknown => "unknown",
        }
    }

    pub fn is_run(self) -> bool {
        matches!(self, Self::Test | Self::Build | Self::Unknown)
    }
}

#[derive(Debug)]
pub enum Shape {
    Search(search::Query),
    Diff(Vec<diff::Query>),
    Print(Vec<Source>),
    Listing(listing::Query),
    /// `is_capped`: the output is already cut, filtered or sent to a file.
    Run {
        family: Family,
        is_capped: bool,
    },
}

const UNKNOWN: Shape = Shape::Run { family: Family::Unknown, is_capped: false };

const CHATTER: [&str; 3] = ["echo", "printf", "pwd"];

#[derive(Debug)]
pub struct Plan {
    pub shape: Shape,
}

impl Plan {
    pub fn of(command: &str, cwd: &Path) -> Self {
        let mut dir = cwd.to_owned();
        let pipelines = shell::parse(command).unwrap_or_default();
        let shape = pipelines.iter().filter_map(|pipeline| pipeline_shape(pipeline, &mut dir)).reduce(combine);
        let says_something = |pipeline: &Pipeline| matches!(&pipeline[..], [only] if !only.is_redirected && only.words.first().is_some_and(|word| CHATTER.contains(&word.as_str())));
        Self {
            shape: match shape {
                // Nothing tells such a line from a match or a path.
                Some(Shape::Search(_) | Shape::Listing(_)) if pipelines.iter().any(says_something) => UNKNOWN,
                shape => shape.unwrap_or(UNKNOWN),
            },
        }
    }

    pub fn family(&self) -> Family {
        match self.shape {
            Shape::Search(_) => Family::Search,
            Shape::Diff(_) => Family::Diff,
            Shape::Print(_) => Family::Print,
            Shape::Listing(_) => Family::Listing,
            Shape::Run { family, .. } => family,
        }
    }
}

fn combine(first: Shape, second: Shape) -> Shape {
    match (first, second) {
        (run @ Shape::Run { family: Family::Test, .. }, _) | (_, run @ Shape::Run { family: Family::Test, .. }) => run,
        (run @ Shape::Run { family: Family::Build, .. }, _) | (_, run @ Shape::Run { family: Family::Build, .. }) => {
            run
        }
        (Shape::Print(first), Shape::Print(second)) => Shape::Print(first.into_iter().chain(second).collect()),
        (Shape::Diff(first), Shape::Diff(second)) => Shape::Diff(first.into_iter().chain(second).collect()),
        _ => UNKNOWN,
    }
}

/// `None` for a pipeline that prints nothing worth knowing about.
fn pipeline_shape(pipeline: &[Command], dir: &mut PathBuf) -> Option<Shape> {
    let mut stages = pipeline.iter().map(|command| program_and_arguments(&command.words));
    let (program, words) = stages.next()?;
    let is_redirected = pipeline.last()?.is_redirected;
    let mut shape = match program {
        "cd" | "pushd" => {
            *dir = enter(dir, words.last().map_or("~", String::as_str));
            return None;
        }
        "echo" | "printf" if words.iter().any(|word| word.contains("$(") || word.contains('`')) => UNKNOWN,
        "echo" | "printf" | "true" | ":" | "set" | "pwd" if pipeline.len() == 1 => return None,
        _ => source(program, words, dir).unwrap_or(Shape::Run { family: run_family(program, words), is_capped: false }),
    };
    for (program, words) in stages {
        shape = match (shape, run_family(program, words)) {
            (shape, Family::Unknown) => filtered(shape, program, words, dir).unwrap_or(UNKNOWN),
            (shape, family) => combine(shape, Shape::Run { family, is_capped: false }),
        };
    }
    match shape {
        Shape::Run { family, .. } if is_redirected => Some(Shape::Run { family, is_capped: true }),
        _ if is_redirected => None,
        shape => Some(shape),
    }
}

/// An unexpanded folder gives a path that names no file, so nothing is looked up under it.
fn enter(dir: &Path, target: &str) -> PathBuf {
    normalise(&dir.join(target))
}

/// Looks through wrappers such as `env`, `timeout` and `npx` to the program that does the work.
fn program_and_arguments(mut words: &[String]) -> (&str, &[String]) {
    loop {
        let Some((first, rest)) = words.split_first() else { return ("", words) };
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
    let mentions = |stems: &[&str]| words.iter().take(3).any(|word| stems.iter().any(|stem| word.starts_with(stem)));
    match program {
        "pytest" | "unittest" | "tox" | "nox" | "jest" | "vitest" | "mocha" | "ava" | "playwright" | "rspec"
        | "phpunit" | "pest" | "ctest" | "bats" => Family::Test,
        "cargo" | "go" | "npm" | "pnpm" | "yarn" | "bun" | "deno" | "mvn" | "mvnw" | "gradle" | "gradlew"
        | "dotnet" | "make" | "rake" | "composer" | "bazel" | "swift" | "mix" | "just"
            if mentions(&["test", "nextest", "spec", "verify"]) =>
        {
            Family::Test
        }
        "cargo" | "go" | "npm" | "pnpm" | "yarn" | "bun" | "dotnet" | "docker" | "bazel" | "swift" | "vite"
        | "next"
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
                let has_own_format = words.iter().any(|word| regex!("^-(f?printf|f?ls|execdir|ok)").is_match(word));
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
            Some(Shape::Print(arguments.operands.iter().map(|name| Source::revision(name, &dir)).collect()))
        }
        "show" | "log" | "diff" if !arguments.has("word-diff color-words graph L") => {
            Some(Shape::Diff(vec![diff::Query::new(subcommand, &arguments, dir)]))
        }
        _ => None,
    }
}

/// The lines that `head`, `tail` or `sed -n` select, and the files that they name.
fn line_range<'a>(program: &str, words: &'a [String]) -> Option<(Lines, Vec<&'a str>)> {
    if program == "sed" {
        let mut arguments = Arguments::parse(words, "e");
        let script =
            arguments.value("e").or_else(|| (!arguments.operands.is_empty()).then(|| arguments.operands.remove(0)))?;
        let range = regex!(r"^(\d+)(?:,(\+?)(\d+|\$))?p$")
            .captures(script.trim())
            .filter(|_| arguments.has("n") && !arguments.has("i"))?;
        let first: usize = range[1].parse().ok()?;
        let last = match (range.get(2).map(|plus| plus.as_str()), range.get(3).map(|end| end.as_str().parse::<usize>()))
        {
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
        (Shape::Run { family, is_capped }, _) => {
            Some(Shape::Run { family, is_capped: is_capped || !matches!(program, "tee" | "cat") })
        }
        (shape, "tee") => Some(shape),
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
            let at = words.iter().position(|word| regex!("^([ef]?grep|rg)$").is_match(word))?;
            let runs_one_by_one = words[..at].iter().any(|word| regex!("^-([IiL]|n1?$)").is_match(word));
            search::shape(&words[at], &words[at + 1..], dir, search::Input::UnknownFiles).filter(|_| !runs_one_by_one)
        }
        (shape, "head" | "tail" | "sed") => {
            line_range(program, words).filter(|(_, files)| files.is_empty()).map(|_| shape)
        }
        (shape @ (Shape::Search(_) | Shape::Listing(listing::Query::Paths)), "sort" | "uniq" | "grep" | "egrep") => {
            let changes_lines = if program == "sort" { "z" } else { "c count n o l b H A B C" };
            (!arguments.has(changes_lines)).then_some(shape)
        }
        _ => None,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn commands_are_classified_by_what_they_print() {
        let cases: [(Family, &[&str]); 7] = [
            (
                Family::Search,
                &[
                    "cd src && LC_ALL=C grep -rn 'a b' . 2>&1 | head -300",
                    "git -C lib --no-pager grep -n x",
                    "find . -name '*.rs' -print | xargs -r grep -n x | grep -v test",
                    "find . -name '*.rs' -exec grep -n x {} +",
                    "(cd a; rg -n x 2>/dev/null src)",
                    "cat big.log | grep -n x",
                ],
            ),
            (
                Family::Diff,
                &["GIT_PAGER=cat git diff a b | head -n 300", "git log -p -5", "git -c color.ui=never show v1"],
            ),
            (
                Family::Print,
                &["nl -ba a.rs | sed -n '1,420p'", "git show HEAD~1:a.rs", "cat a; echo ---; cat b", "tail -n +5 a"],
            ),
            (Family::Listing, &["ls -laR", "rg --files", "git ls-files | sort", "grep -rl x .", "find . -type f"]),
            (
                Family::Test,
                &["cat a && python3 -m pytest -v", "timeout 60 cargo test | tail", "git diff; npm run test:unit"],
            ),
            (Family::Build, &["make -j4 2>&1 | head", "npx tsc --noEmit", "grep -rn x . && go vet ./..."]),
            (
                Family::Unknown,
                &[
                    "grep -rn x . | awk '{print $1}'",
                    "grep -rc x .",
                    "echo 'src/a.py:1:b'; grep -rn x .",
                    "pwd; find .",
                    "cat a; echo \"$(pytest)\"",
                    "for f in *; do cat $f; done",
                    "cat a && ./run.sh",
                    "git diff a b > out.patch",
                    "sed -i 's/a/b/' x",
                    "grep 'unclosed",
                    "",
                ],
            ),
        ];
        for (family, commands) in cases {
            for command in commands {
                assert_eq!(Plan::of(command, Path::new("/p")).family(), family, "{command}");
            }
        }
    }
}
