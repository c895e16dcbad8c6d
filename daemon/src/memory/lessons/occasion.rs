//! The terms of one event: a prompt, a command, a failure or an edit.

use foldhash::{HashMap, HashMapExt};

use super::census::Census;
use super::terms::{self, Kind, Term};
use crate::memory::rules::lexical;
use crate::syntax::shell_steps::{Step, in_usual_spelling, program_of};
use crate::text::regex;

const USUAL_TERMS: usize = 200;
const MOST_BYTES: usize = 12_000;
const MOST_PROMPT_BYTES: usize = 1500;
const MOST_ERROR_LINES: usize = 10;
const LONGEST_LINE: usize = 400;
/// Errors are looked for in this much of an output's end.
const SEARCHED_OUTPUT_BYTES: usize = 32_000;
/// An argument of more words is a message or a script, not part of what is being run.
const LONGEST_ARGUMENT: usize = 3;

/// No lesson is about these, or they would be in every line.
#[rustfmt::skip]
const TRIVIAL: &[&str] = &[
    "cd", "ls", "cat", "head", "tail", "wc", "echo", "printf", "pwd", "sort", "uniq", "nl", "tee", "sleep", "true", "wolfctl",
];
/// These only look. What they look at is not what the agent is doing, though their flags may have a catch.
const LOOKING: &[&str] = &["grep", "rg", "find", "sed", "awk", "jq", "cut", "diff", "tree"];
#[rustfmt::skip]
const LOOKING_WITH_GIT: &[&str] = &[
    "log", "show", "diff", "status", "grep", "blame", "ls-files", "ls-tree", "rev-parse", "cat-file",
];

#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Moment {
    Prompt,
    Command,
    Failure,
    Edit,
}

/// How a term came up. A later one counts for more.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) enum Source {
    /// The edited file's path, or the command that failed.
    Setting,
    Substance,
    Program,
}

pub struct Occasion {
    pub moment: Moment,
    /// The file, for an edit.
    pub path: Option<String>,
    pub(super) terms: HashMap<Term, Source>,
    /// How many of them weigh anything.
    pub(super) length: usize,
}

impl Occasion {
    fn new(moment: Moment) -> Self {
        Self {
            moment,
            path: None,
            terms: HashMap::with_capacity(USUAL_TERMS),
            length: 0,
        }
    }

    fn add(&mut self, text: &str, source: Source) {
        terms::each(&text[..text.floor_char_boundary(MOST_BYTES)], |found| {
            let known = self.terms.entry(found.term).or_insert_with(|| {
                self.length += usize::from(found.kind != Kind::Token);
                source
            });
            *known = source.max(*known);
        });
    }

    pub fn prompt(typed: &str) -> Self {
        let mut occasion = Self::new(Moment::Prompt);
        occasion.add(
            &typed[..typed.floor_char_boundary(MOST_PROMPT_BYTES)],
            Source::Substance,
        );
        occasion
    }

    pub fn command(steps: &[Step]) -> Self {
        let mut occasion = Self::new(Moment::Command);
        for step in steps {
            occasion.add(&what_is_run(step), Source::Substance);
            if does_work(step) {
                occasion.add(program_of(step.innermost()), Source::Program);
            }
        }
        occasion
    }

    pub fn failure(steps: &[Step], output: &str) -> Self {
        let mut occasion = Self::new(Moment::Failure);
        occasion.add(&error_lines(output), Source::Substance);
        for step in steps {
            occasion.add(&what_is_run(step), Source::Setting);
        }
        occasion
    }

    /// Whether the output tells of a failure, where no exit status does. What a search prints is not its own error.
    pub fn shows_failure(steps: impl FnOnce() -> Vec<Step>, output: &str) -> Option<Vec<Step>> {
        let failure = regex!(
            r"(?-u)(?:\b(?:error|ERROR|fatal|Fatal error)|Error|Exception)(?:\[\w+\]| TS\d+)?: |\bFAIL(?:ED)?\b|panicked at"
        );
        if !failure.is_match(end_of(output)) {
            return None;
        }
        Some(steps()).filter(|steps| steps.iter().any(does_work))
    }

    /// Only code that is new to the project counts. A comment often just repeats the lesson that the code follows.
    pub fn edit(path: &str, before: &str, after: &str, census: &Census) -> Self {
        let mut occasion = Self::new(Moment::Edit);
        occasion.path = Some(path.to_owned());
        if lexical::is_document(path) {
            return occasion;
        }
        let new_code = census.new_lines(before, after);
        let new_code = &new_code[..new_code.floor_char_boundary(MOST_BYTES)];
        occasion.add(&lexical::without_comments(path, new_code), Source::Substance);
        if occasion.length > 0 {
            occasion.add(path, Source::Setting);
        }
        occasion
    }
}

fn only_looks(words: &[String]) -> bool {
    let program = program_of(words);
    let looks_with_git = program == "git"
        && words
            .iter()
            .take(4)
            .any(|word| LOOKING_WITH_GIT.contains(&word.as_str()));
    LOOKING.contains(&program) || looks_with_git
}

fn does_work(step: &Step) -> bool {
    let words = step.innermost();
    !TRIVIAL.contains(&program_of(words)) && !only_looks(words)
}

fn what_is_run(step: &Step) -> String {
    let words = step.innermost();
    if does_work(step) {
        let mut usual = in_usual_spelling(&step.words);
        if let Some(script) = step.words.first().filter(|program| program.contains('/')) {
            usual.insert(0, script.clone());
        }
        let all = step.settings.iter().chain(&usual).map(String::as_str);
        let short = all.filter(|word| word.split_whitespace().nth(LONGEST_ARGUMENT).is_none());
        return Vec::from_iter(short).join(" ");
    }
    let program = program_of(words);
    if !LOOKING.contains(&program) {
        return String::new();
    }
    let is_usual =
        |flag: &str| regex!(r"^-[rRnilEevcwoqhABCg0-9]+$|^--(include|glob)|^-(name|type|path)$").is_match(flag);
    let is_unusual = |word: &&String| word.starts_with('-') && (!is_usual(word) || program == "sed" && *word == "-i");
    String::from_iter(
        words
            .iter()
            .filter(is_unusual)
            .map(|flag| format!("{program} {flag}\n")),
    )
}

fn end_of(output: &str) -> &str {
    &output[output.ceil_char_boundary(output.len().saturating_sub(SEARCHED_OUTPUT_BYTES))..]
}

/// The first lines that tell of an error, each with the one after it. Without any, the last lines.
fn error_lines(output: &str) -> String {
    let lines: Vec<&str> = end_of(output).lines().filter(|line| !line.trim().is_empty()).collect();
    let telling = regex!(
        r"(?i-u)error|fail|fatal|exception|panic|cannot|can't|could not|unable|not found|no such|denied|refused|invalid|timed out"
    );
    let mut chosen = Vec::new();
    if lines.len() > MOST_ERROR_LINES {
        let is_wanted = |&at: &usize| telling.is_match(lines[at]) || at > 0 && telling.is_match(lines[at - 1]);
        chosen.extend((0..lines.len()).filter(is_wanted).take(MOST_ERROR_LINES));
    }
    if chosen.is_empty() {
        chosen.extend(lines.len().saturating_sub(MOST_ERROR_LINES)..lines.len());
    }
    let shortened = chosen
        .into_iter()
        .map(|at| &lines[at][..lines[at].floor_char_boundary(LONGEST_LINE)]);
    Vec::from_iter(shortened).join("\n")
}
