//! From a whole shell command to the parts that print its output.

use std::path::Path;

use super::family::Family;
use super::shape::Shape;
use super::{command, instructions};
use crate::syntax::shell::{self, Command, Pipeline};
use crate::text::regex;

/// One pipeline that prints something.
#[derive(Debug)]
pub struct Part {
    pub shape: Shape,
    /// It has a `tail` or a `sed`, which ask for certain lines.
    pub picks_lines: bool,
    pub head_limit: Option<usize>,
    pub shows_instructions: bool,
    /// It is `wolfctl show`, which prints just what was named and keeps to a budget of its own.
    pub shows_definitions: bool,
    /// It may print a diff, though perhaps without the headers by which one is known.
    pub may_show_diff: bool,
}

#[derive(Debug)]
pub struct Plan {
    pub parts: Vec<Part>,
    /// False for a loop, a conditional or broken syntax. Their parts may print in any order and any number of times.
    pub is_in_order: bool,
}

impl Plan {
    pub fn of(command: &str, cwd: &Path) -> Self {
        let pipelines = shell::parse(command);
        let is_in_order = pipelines.is_some();
        let pipelines = pipelines.unwrap_or_else(|| each_command_by_itself(command));
        let mut dir = cwd.to_owned();
        let mut parts = Vec::new();
        for pipeline in &pipelines {
            if let Some(shape) = command::shape_of(pipeline, &mut dir) {
                parts.push(Part::new(shape, pipeline));
            }
        }
        if parts.is_empty() || !is_in_order {
            parts.push(Part::new(Shape::UNKNOWN, &[]));
        }
        // A loop, a variable or a redirection may carry a file's name to any part.
        let names_travel = !is_in_order || regex!(r"\$[[:word:]{]|(^|[^<])<[^<]").is_match(command);
        if names_travel && instructions::is_named_in(command) {
            for part in &mut parts {
                part.shows_instructions = true;
            }
        }
        Self { parts, is_in_order }
    }

    /// For a tool of the agent's own that prints as this family's commands do. Its output is never cut.
    pub fn of_tool(family: Family) -> Self {
        let shape = Shape::Run {
            family,
            is_capped: true,
        };
        Self {
            parts: vec![Part::new(shape, &[])],
            is_in_order: false,
        }
    }

    pub fn family(&self) -> Family {
        family_of(&self.parts)
    }

    pub fn shows_instructions(&self) -> bool {
        self.parts.iter().any(|part| part.shows_instructions)
    }

    pub fn families(&self) -> impl Iterator<Item = Family> {
        self.parts.iter().map(|part| part.shape.family())
    }

    /// Whether it runs tests or a build with nothing to keep the output short.
    pub fn is_unbounded_run(&self) -> bool {
        let family = self.family();
        matches!(family, Family::Test | Family::Build) && self.parts.iter().any(|part| part.is_unbounded(family))
    }

    /// The files that the command printed, each with the lines of it that `output` holds.
    pub fn printed_files(&self, output: &str) -> Vec<(&Path, String)> {
        if self.family() != Family::Print {
            return Vec::new();
        }
        let lines: Vec<&str> = output.lines().collect();
        let mut files = Vec::new();
        let mut position = 0;
        for part in &self.parts {
            if let Shape::Print(query) = &part.shape {
                position += query.add_printed_files(&lines[position..], &mut files);
            }
        }
        files
    }
}

fn each_command_by_itself(source: &str) -> Vec<Pipeline> {
    shell::commands(source)
        .into_iter()
        .map(|command| vec![command])
        .collect()
}

/// Separators and remarks have no say.
pub fn family_of<'a>(parts: impl IntoIterator<Item = &'a Part>) -> Family {
    let families: Vec<Family> = parts
        .into_iter()
        .filter(|part| !matches!(part.shape, Shape::Echo(_) | Shape::Remark))
        .map(|part| part.shape.family())
        .collect();
    Family::of_mixed(&families)
}

fn shows_instructions(shape: &Shape, words: &[&str]) -> bool {
    match shape {
        Shape::Print(query) => query.shows_instructions() || instructions::is_named_in(&words.join(" ")),
        Shape::Run { .. } => instructions::is_named_in(&words.join(" ")),
        Shape::Search(_) => words
            .iter()
            .any(|word| is_plain_operand(word) && instructions::is_named_in(word)),
        _ => false,
    }
}

/// A pattern such as `--include=*.md` takes in too many files to say anything of them.
fn is_plain_operand(word: &str) -> bool {
    !word.starts_with('-') && !word.contains('*')
}

fn may_show_diff(shape: &Shape, words: &[&str]) -> bool {
    match shape {
        Shape::Diff(_) => true,
        Shape::Print(_) => regex!(r"(?-u)\.(diff|patch|rej)\b").is_match(&words.join(" ")),
        Shape::Run { .. } => runs_a_diff_program(&words.join(" ")),
        _ => false,
    }
}

fn runs_a_diff_program(text: &str) -> bool {
    let diff_program = regex!(r"\b(diff|difft|delta|range-diff|format-patch)\b|\bgit .*\b(show|log .*(-p|--patch))\b");
    let show_of_a_file = regex!(r"\bshow \S+:\S+");
    diff_program.is_match(&show_of_a_file.replace_all(text, ""))
}

impl Part {
    fn new(shape: Shape, pipeline: &[Command]) -> Self {
        let showing = pipeline.iter().filter(|command| !command::only_records(command));
        let words: Vec<&str> = showing.flat_map(|command| &command.words).map(String::as_str).collect();
        Self {
            picks_lines: command::picks_lines(pipeline),
            head_limit: command::head_limit(pipeline),
            shows_instructions: shows_instructions(&shape, &words),
            shows_definitions: pipeline.first().is_some_and(command::shows_definitions),
            may_show_diff: may_show_diff(&shape, &words),
            shape,
        }
    }

    pub fn is_unbounded(&self, wanted: Family) -> bool {
        matches!(self.shape, Shape::Run { family, is_capped: false } if family == wanted)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_run_that_is_already_quiet_needs_no_hint() {
        let is_unbounded = |command: &str| Plan::of(command, Path::new("/p")).is_unbounded_run();
        for command in ["pytest -v", "cd a && cargo build", "make -j4"] {
            assert!(is_unbounded(command), "{command}");
        }
        for command in [
            "pytest -xq",
            "cargo test --quiet",
            "make -s",
            "npm test | tail",
            "mvn -q verify",
        ] {
            assert!(!is_unbounded(command), "{command}");
        }
    }

    #[test]
    fn instructions_count_where_they_may_be_printed_and_not_where_they_are_only_staged() {
        let shows = |command: &str| Plan::of(command, Path::new("/p")).shows_instructions();
        assert!(shows("f=AGENTS.md; cat $f"));
        assert!(shows("grep -n x CLAUDE.md"));
        assert!(!shows("grep -rn x --include=*.md ."));
        assert!(!shows("git add AGENTS.md"));
    }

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
                    "echo 'src/a.py:1:b'; grep -rn x .",
                ],
            ),
            (
                Family::Diff,
                &[
                    "GIT_PAGER=cat git diff a b | head -n 300",
                    "git log -p -5",
                    "git -c color.ui=never show v1",
                ],
            ),
            (
                Family::Print,
                &[
                    "nl -ba a.rs | sed -n '1,420p'",
                    "git show HEAD~1:a.rs",
                    "cat a; echo ---; cat b",
                    "tail -n +5 a",
                ],
            ),
            (
                Family::Listing,
                &[
                    "ls -laR",
                    "rg --files",
                    "git ls-files | sort",
                    "grep -rl x .",
                    "find . -type f",
                ],
            ),
            (
                Family::Test,
                &[
                    "cat a && python3 -m pytest -v",
                    "timeout 60 cargo test | tail",
                    "git diff; npm run test:unit",
                    "for p in a b; do go test ./$p; done",
                    "bash -lc 'cd a && pnpm --filter web test'",
                ],
            ),
            (
                Family::Build,
                &[
                    "make -j4 2>&1 | head",
                    "npx tsc --noEmit",
                    "grep -rn x . && go vet ./...",
                ],
            ),
            (
                Family::Unknown,
                &[
                    "grep -rn x . | awk '{print $1}'",
                    "grep -rc x .",
                    "ls; grep -rn x .",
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
