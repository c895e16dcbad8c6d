//! What a shell command is for: a look around, a small change to files, or work that can fail and be mended.

use std::path::Path;

use serde::{Deserialize, Serialize};

use super::brief::brief;
use crate::governor::{Family, Invocation, runners};
use crate::syntax::shell::{self, Command};

const MOST_STEPS: usize = 8;
const MOST_OPERANDS: usize = 8;

/// When one of these fails, the agent has learnt what it wanted to know, or has mistyped.
#[rustfmt::skip]
const LOOKS: &[&str] = &[
    "", "[", "[[", "ag", "awk", "basename", "bat", "cat", "cd", "cmp", "column", "command", "curl", "cut", "date",
    "df", "diff", "dig", "dirname", "du", "echo", "egrep", "env", "exit", "false", "fd", "fgrep", "file", "find", "gh",
    "grep", "head", "id", "jq", "kill", "less", "ls", "lsof", "man", "nc", "nl", "od", "pgrep", "ping", "pkill",
    "popd", "printenv", "printf", "ps", "pushd", "pwd", "read", "readlink", "realpath", "rg", "sed", "seq", "set",
    "sleep", "sort", "ss", "stat", "strings", "tail", "test", "tr", "tree", "true", "type", "uname", "uniq", "wait",
    "wc", "wget", "whereis", "which", "whoami", "wolfctl", "xargs", "xxd", "yq",
];
/// A program that is given one of these first is only being asked something.
#[rustfmt::skip]
const QUESTIONS: &[&str] = &[
    "doc", "env", "get", "help", "info", "inspect", "list", "logs", "ls", "ps", "search", "show", "status", "version",
    "view", "why",
];
#[rustfmt::skip]
const FILE_CHANGES: &[&str] = &[
    ".", "chmod", "cp", "ln", "mkdir", "mktemp", "mv", "patch", "rm", "rmdir", "source", "tee", "touch",
];
const GIT_WORK: &[&str] = &[
    "am",
    "cherry-pick",
    "commit",
    "merge",
    "pull",
    "push",
    "rebase",
    "revert",
];
const GIT_CHANGES: &[&str] = &[
    "add", "apply", "checkout", "mv", "reset", "restore", "rm", "stash", "switch",
];
const INTERPRETERS: &[&str] = &["bash", "bun", "node", "perl", "php", "python", "ruby", "sh", "zsh"];
#[rustfmt::skip]
const LINTERS: &[&str] = &[
    "biome", "eslint", "flake8", "golangci-lint", "mypy", "pylint", "pyright", "rubocop", "ruff", "shellcheck",
];
/// They run whatever the project has set up under a task's name.
const TASK_RUNNERS: &[&str] = &["just", "make", "mise", "task"];
const SCRIPT_RUNNERS: &[&str] = &["bun", "npm", "pnpm", "turbo", "yarn"];
const SCRIPT_TOOLS: &[&str] = &["biome", "eslint", "jest", "mocha", "tsc", "vite", "vitest"];
/// With one of these, a program only says or prepares what it would do.
#[rustfmt::skip]
const REHEARSAL_FLAGS: &[&str] = &[
    "--co", "--collect-only", "--dry-run", "--dryrun", "--fixtures", "--just-print", "--list", "--list-tests",
    "--listTests", "--no-run", "--setup-plan", "-DskipTests", "-list",
];
const FOLDER_OPTIONS: &[&str] = &["-C", "--prefix"];
const LINT_TASKS: &[&str] = &["clippy", "lint", "vet"];
const OTHER_TASKS: &[&str] = &["build", "check", "compile", "nextest", "test", "typecheck", "verify"];

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub enum Purpose {
    Look,
    Change,
    Test,
    Build,
    Lint,
    /// Any other program or script.
    #[default]
    Run,
}

/// One simple command, without what does not bear on whether two runs are of the same thing.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Step {
    pub purpose: Purpose,
    pub program: String,
    /// As `test:unit` in `npm run test:unit`, or `push` in `git push`.
    task: String,
    /// The files or tests that it is limited to.
    scope: Vec<String>,
    /// Empty unless the command says where it runs.
    #[serde(skip_serializing_if = "String::is_empty")]
    folder: String,
    #[serde(skip_serializing_if = "std::ops::Not::not")]
    is_rehearsal: bool,
}

pub fn steps(command: &str) -> Vec<Step> {
    // Pipelines keep the order that `cd` needs, but leave out what a substitution runs.
    let follows_folders = command.contains("cd ") && !command.contains("$(");
    let Some(pipelines) = follows_folders.then(|| shell::parse(command)).flatten() else {
        return shell::commands(command).iter().map(Step::of).collect();
    };
    let mut folder = String::new();
    let mut steps = Vec::new();
    for command in pipelines.iter().flatten() {
        if let [program, .., target] = &command.words[..]
            && program == "cd"
        {
            folder = entered(&folder, target);
        }
        steps.push(Step::in_folder(command, &folder));
    }
    steps
}

/// As much of the path's end as is known.
fn entered(folder: &str, target: &str) -> String {
    let start = if target.starts_with(['/', '~', '$']) {
        ""
    } else {
        folder
    };
    let mut names = Vec::new();
    for name in start.split('/').chain(target.split('/')) {
        match name {
            "" | "." | "~" => {}
            ".." => _ = names.pop(),
            _ if name == "-" || name.starts_with('$') => names.clear(),
            _ => names.push(name),
        }
    }
    names.join("/")
}

/// The steps that a failure is put down to: the tests, builds and lints, or without any the other runs.
pub fn work_in(steps: &[Step]) -> Vec<Step> {
    let has_check = steps.iter().any(Step::is_check);
    let is_work = |step: &&Step| step.is_check() || !has_check && step.purpose == Purpose::Run;
    steps.iter().filter(is_work).take(MOST_STEPS).cloned().collect()
}

impl Step {
    pub fn of(command: &Command) -> Self {
        Self::in_folder(command, "")
    }

    fn in_folder(command: &Command, folder: &str) -> Self {
        let mut options = command.words.windows(2);
        let folder_option = options.find(|pair| FOLDER_OPTIONS.contains(&pair[0].as_str()));
        let invocation = Invocation::of(&command.words);
        let operands = operands(invocation);
        let purpose = purpose(command, &operands);
        let task_position = match purpose {
            Purpose::Test | Purpose::Build | Purpose::Lint => operands.iter().position(|word| is_task(word)),
            Purpose::Look | Purpose::Change | Purpose::Run => operands.iter().position(|word| *word != "run"),
        };
        let (task, scope) = match task_position {
            Some(position) => (operands[position], &operands[position + 1..]),
            None => ("", &operands[..]),
        };
        let mut step = Self {
            purpose,
            program: brief(without_version(invocation.program)),
            task: brief(task),
            scope: Vec::new(),
            folder: brief(&entered(folder, folder_option.map_or("", |pair| &pair[1]))),
            is_rehearsal: is_rehearsal(invocation),
        };
        if step.is_check() {
            let limits = scope
                .iter()
                .map(|word| as_limit(word))
                .filter(|limit| !limit.is_empty());
            step.scope = limits.take(MOST_OPERANDS).map(brief).collect();
        }
        step
    }

    pub fn is_check(&self) -> bool {
        matches!(self.purpose, Purpose::Test | Purpose::Build | Purpose::Lint)
    }

    /// Whether this step's passing shows that `failed` would pass now.
    pub fn covers(&self, failed: &Self) -> bool {
        if self.is_rehearsal && !failed.is_rehearsal || !self.may_share_folder_with(failed) {
            return false;
        }
        if self.program == failed.program && self.task == failed.task {
            return self.takes_in_scope_of(failed);
        }
        // Tests that pass were built first.
        let is_as_thorough =
            self.purpose == failed.purpose || self.purpose == Purpose::Test && failed.purpose == Purpose::Build;
        // `test:e2e` is not among what `test` runs, but `test` is among what `test:ci` runs.
        let is_a_suite_of_its_own =
            failed.purpose == Purpose::Test && failed.task.contains(':') && failed.task != self.task;
        let is_as_wide = self.takes_in_scope_of(failed);
        self.is_check() && is_as_thorough && !is_a_suite_of_its_own && is_as_wide && self.can_run(failed)
    }

    /// The shell may have been anywhere before, so only the ends of the paths can be compared.
    fn may_share_folder_with(&self, other: &Self) -> bool {
        let (own, theirs) = (Path::new(&self.folder), Path::new(&other.folder));
        own.ends_with(theirs) || theirs.ends_with(own)
    }

    /// Either it has no limit that the other lacked, or it names all that the other named, and more files.
    fn takes_in_scope_of(&self, failed: &Self) -> bool {
        let is_within = |narrow: &String, wide: &String| narrow.starts_with(wide.as_str());
        let was_limit_before = |own: &String| failed.scope.iter().any(|theirs| is_within(theirs, own));
        let is_named_again = |theirs: &String| self.scope.iter().any(|own| is_within(theirs, own));
        let names_only_files = self.scope.iter().all(|own| own.contains(['/', '.']));
        self.scope.iter().all(was_limit_before)
            || !failed.scope.is_empty() && names_only_files && failed.scope.iter().all(is_named_again)
    }

    fn can_run(&self, other: &Self) -> bool {
        let (own, theirs) = (self.program.as_str(), other.program.as_str());
        let is_script = SCRIPT_RUNNERS.contains(&theirs) || SCRIPT_TOOLS.contains(&theirs);
        own == theirs || TASK_RUNNERS.contains(&own) || SCRIPT_RUNNERS.contains(&own) && is_script
    }
}

/// The words that are neither options nor, like `4` and `60s`, their values.
fn operands(invocation: Invocation<'_>) -> Vec<&str> {
    let mut operands = Vec::new();
    let mut words = invocation.words.iter();
    while let Some(word) = words.next() {
        let takes_a_value = matches!(
            word.as_str(),
            "-C" | "-o" | "--prefix" | "--reporter" | "--tb" | "-tags"
        );
        if takes_a_value {
            words.next();
        } else if !word.starts_with(|first: char| first == '-' || first.is_ascii_digit()) {
            operands.push(word.as_str());
        }
    }
    operands
}

fn purpose(command: &Command, operands: &[&str]) -> Purpose {
    let invocation = Invocation::of(&command.words);
    let program = without_version(invocation.program);
    let first = operands.first().copied().unwrap_or_default();
    let is_in_place_flag = |word: &String| starts_with_any(word, &["-i", "-pi"]);
    let edits_in_place = matches!(program, "sed" | "perl") && invocation.words.iter().any(is_in_place_flag);
    if edits_in_place || FILE_CHANGES.contains(&program) || command.is_redirected && LOOKS.contains(&program) {
        return Purpose::Change;
    }
    if program == "git" {
        return purpose_of_git(first);
    }
    if LOOKS.contains(&program) || QUESTIONS.contains(&first) || is_probe(command) {
        return Purpose::Look;
    }
    let has_lint_task = operands.iter().any(|word| starts_with_any(word, LINT_TASKS));
    match runners::family(invocation) {
        Family::Test => Purpose::Test,
        Family::Build if has_lint_task => Purpose::Lint,
        Family::Build => Purpose::Build,
        _ if LINTERS.contains(&program) => Purpose::Lint,
        _ if is_inline_script(invocation) => Purpose::Change,
        _ => Purpose::Run,
    }
}

fn purpose_of_git(subcommand: &str) -> Purpose {
    if GIT_WORK.contains(&subcommand) {
        Purpose::Run
    } else if GIT_CHANGES.contains(&subcommand) {
        Purpose::Change
    } else {
        Purpose::Look
    }
}

fn is_rehearsal(invocation: Invocation) -> bool {
    let is_flag = |word: &String| REHEARSAL_FLAGS.contains(&word.split('=').next().unwrap_or(word));
    let takes_short_flag = matches!(invocation.program, "make" | "just" | "go")
        || invocation.program == "git" && invocation.has_word("push");
    invocation.words.iter().any(is_flag) || takes_short_flag && invocation.has_word("-n")
}

fn is_probe(command: &Command) -> bool {
    let asks_for_a_path = matches!(&command.words[..], [program, flag, ..] if program == "command" && flag == "-v");
    let is_question = |word: &String| matches!(word.as_str(), "--help" | "--version" | "-V");
    asks_for_a_path || command.words.iter().any(is_question)
}

/// Such a script is written for one use, to look or to edit, and is not run again.
fn is_inline_script(invocation: Invocation) -> bool {
    let has_code = invocation.words.is_empty() || ["-", "-c", "-e", "-p"].iter().any(|flag| invocation.has_word(flag));
    INTERPRETERS.contains(&without_version(invocation.program)) && has_code
}

fn without_version(program: &str) -> &str {
    if program.starts_with("python") {
        "python"
    } else {
        program
    }
}

/// `test` and `test:unit` are tasks, but `tests/` and `test_a.py` are not.
fn is_task(word: &str) -> bool {
    let name = word.split([':', '-']).next().unwrap_or(word);
    (LINT_TASKS.contains(&name) || OTHER_TASKS.contains(&name)) && !word.contains(['/', '.'])
}

fn starts_with_any(word: &str, prefixes: &[&str]) -> bool {
    prefixes.iter().any(|prefix| word.starts_with(prefix))
}

/// Empty for a word that stands for everything.
fn as_limit(word: &str) -> &str {
    match word.trim_start_matches("./").trim_end_matches(['.', '/']) {
        "run" => "",
        limit => limit,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn looks_probes_and_small_changes_are_no_work() {
        for command in [
            "ls srcc",
            "cd app && grep -rn total . | head",
            "command -v cargo",
            "git -C app show HEAD:a.py",
            "python3 -c 'import yaml'",
            "python3 - <<'E'\nimport yaml\nE",
            "pip show yaml",
            "cargo nextest --version",
            "for f in a b; do cat $f; done",
            "rm old.txt",
        ] {
            assert_eq!(work_in(&steps(command)), [], "{command}");
        }
    }

    #[test]
    fn a_pass_covers_the_same_work_and_any_part_of_it() {
        for (passed, failed, covers) in [
            ("cd app && python3 -m pytest -q 2>&1 | tail", "pytest -x", true),
            ("pytest tests/", "pytest tests/test_a.py::test_b", true),
            ("pytest a.py b.py", "pytest a.py", true),
            ("go test ./...", "go test ./pay -run TestRefund", true),
            ("cargo test", "cargo build", true),
            ("make test", "go test ./pay", true),
            ("pnpm test", "npx vitest run a.test.ts", true),
            ("git push -u origin main", "git push", true),
            ("python import.py b.csv", "python3 import.py a.csv", true),
            ("pytest tests/test_a.py", "pytest", false),
            ("pytest b.py", "pytest a.py", false),
            ("cd /srv/a && npm test", "cd a/ && npm test", true),
            ("npm test", "cd a && npm test", true),
            ("cd b && npm test", "cd a && npm test", false),
            ("make -C b test", "make -C a test", false),
            ("cargo test", "cargo test --no-run", true),
            ("cargo test --no-run", "cargo test", false),
            ("pytest --collect-only", "pytest", false),
            ("git push --dry-run", "git push", false),
            ("git push -n", "git push", false),
            ("go test ./pay -run TestOther", "go test ./pay", false),
            ("cargo build", "cargo test", false),
            ("cargo test", "cargo clippy", false),
            ("npm test", "npm run test:e2e", false),
            ("npm test", "pytest", false),
            ("ruff check", "mypy", false),
            ("python b.py", "python a.py", false),
        ] {
            let work = |command| work_in(&steps(command)).remove(0);
            assert_eq!(work(passed).covers(&work(failed)), covers, "{passed} after {failed}");
        }
    }
}
