//! From a whole shell command to the parts that print its output.

use std::path::Path;

use super::command::{self, Shape, UNKNOWN};
use super::{Family, instructions, print};
use crate::syntax::shell::{self, Command};
use crate::text::regex;

/// One pipeline that prints something.
#[derive(Debug)]
pub struct Part {
    pub shape: Shape,
    /// It has a `tail` or a `sed`, which ask for certain lines.
    pub picks_lines: bool,
    pub head_limit: Option<usize>,
    pub shows_instructions: bool,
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
        let mut dir = cwd.to_owned();
        let pipelines = shell::parse(command);
        let is_in_order = pipelines.is_some();
        let pipelines = pipelines.unwrap_or_else(|| {
            shell::commands(command)
                .into_iter()
                .map(|command| vec![command])
                .collect()
        });
        let mut parts: Vec<Part> = Vec::new();
        for pipeline in &pipelines {
            parts.extend(command::shape_of(pipeline, &mut dir).map(|shape| Part::new(shape, pipeline)));
        }
        if parts.is_empty() || !is_in_order {
            parts.push(Part::new(UNKNOWN, &[]));
        }
        // A variable or a redirection may carry the name to any part.
        if (!is_in_order || regex!(r"\$[\w{]|(^|[^<])<[^<]").is_match(command)) && instructions::is_named_in(command) {
            parts.iter_mut().for_each(|part| part.shows_instructions = true);
        }
        Self { parts, is_in_order }
    }

    /// For a tool of the agent's own that prints as this family's commands do. Its output is never cut.
    pub fn of_tool(family: Family) -> Self {
        Self {
            parts: vec![Part::new(
                Shape::Run {
                    family,
                    is_capped: true,
                },
                &[],
            )],
            is_in_order: false,
        }
    }

    pub fn family(&self) -> Family {
        family_of(&self.parts.iter().collect::<Vec<_>>())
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
        let (mut files, mut position) = (Vec::new(), 0);
        for part in &self.parts {
            if let Shape::Print(sources) = &part.shape {
                position += print::printed(sources, &lines[position..], &mut files);
            }
        }
        files
    }
}

/// A pattern such as `--include=*.md` takes in too many files to say anything of them.
fn is_plain_operand(word: &str) -> bool {
    !word.starts_with('-') && !word.contains('*')
}

/// Separators and remarks have no say.
pub fn family_of(parts: &[&Part]) -> Family {
    let has_a_say = |part: &&&Part| !matches!(part.shape, Shape::Echo(_) | Shape::Remark);
    Family::of_mixed(
        &parts
            .iter()
            .filter(has_a_say)
            .map(|part| part.shape.family())
            .collect::<Vec<_>>(),
    )
}

impl Part {
    fn new(shape: Shape, pipeline: &[Command]) -> Self {
        let showing = pipeline.iter().filter(|command| !command::only_records(command));
        let words: Vec<&str> = showing.flat_map(|command| &command.words).map(String::as_str).collect();
        let text = words.join(" ");
        let diff_program =
            regex!(r"\b(diff|difft|delta|range-diff|format-patch)\b|\bgit .*\b(show|log .*(-p|--patch))\b");
        Self {
            picks_lines: command::picks_lines(pipeline),
            head_limit: command::head_limit(pipeline),
            shows_instructions: match &shape {
                Shape::Print(sources) => print::shows_instructions(sources) || instructions::is_named_in(&text),
                Shape::Run { .. } => instructions::is_named_in(&text),
                Shape::Search(_) => words
                    .iter()
                    .any(|word| is_plain_operand(word) && instructions::is_named_in(word)),
                _ => false,
            },
            may_show_diff: match &shape {
                Shape::Diff(_) => true,
                Shape::Print(_) => regex!(r"\.(diff|patch|rej)\b").is_match(&text),
                Shape::Run { .. } => diff_program.is_match(&regex!(r"\bshow \S+:\S+").replace_all(&text, "")),
                _ => false,
            },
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
        assert!(["pytest -v", "cd a && cargo build", "make -j4"].map(is_unbounded) == [true; 3]);
        assert!(
            [
                "pytest -xq",
                "cargo test --quiet",
                "make -s",
                "npm test | tail",
                "mvn -q verify"
            ]
            .map(is_unbounded)
                == [false; 5]
        );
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
