//! The programs that run tests and builds.

use super::family::Family;
use super::invocation::Invocation;
use crate::syntax::shell;
use crate::text::regex;

const TEST_RUNNERS: &[&str] = &[
    "pytest",
    "unittest",
    "tox",
    "nox",
    "jest",
    "vitest",
    "mocha",
    "ava",
    "playwright",
    "rspec",
    "phpunit",
    "pest",
    "ctest",
    "bats",
];
const BUILDERS: &[&str] = &[
    "make",
    "cmake",
    "ninja",
    "mvn",
    "mvnw",
    "gradle",
    "gradlew",
    "tsc",
    "javac",
    "gcc",
    "g++",
    "cc",
    "clang",
    "clang++",
    "rustc",
    "webpack",
    "msbuild",
    "xcodebuild",
];

/// Programs whose family depends on the task that they are given.
struct Tasks {
    programs: &'static [&'static str],
    /// How a task's name starts, so that `test` takes in `test:unit`.
    prefixes: &'static [&'static str],
}

const TEST_TASKS: Tasks = Tasks {
    programs: &[
        "cargo", "go", "npm", "pnpm", "yarn", "bun", "deno", "mvn", "mvnw", "gradle", "gradlew", "dotnet", "make",
        "rake", "composer", "bazel", "swift", "mix", "just", "mise", "task", "turbo",
    ],
    prefixes: &["test", "nextest", "spec", "verify"],
};
const BUILD_TASKS: Tasks = Tasks {
    programs: &[
        "cargo", "go", "npm", "pnpm", "yarn", "bun", "dotnet", "docker", "bazel", "swift", "vite", "next", "just",
        "mise", "task", "turbo",
    ],
    prefixes: &["build", "check", "clippy", "vet", "lint", "compile", "typecheck"],
};
/// Later words are the task's own arguments.
const TASK_WITHIN_WORDS: usize = 4;

impl Tasks {
    fn include(&self, invocation: Invocation) -> bool {
        let is_task = |word: &String| self.prefixes.iter().any(|prefix| word.starts_with(prefix));
        self.programs.contains(&invocation.program) && invocation.words.iter().take(TASK_WITHIN_WORDS).any(is_task)
    }
}

/// Whether any of its words names such a program. Most commands need no parse to show that they run none.
pub fn may_run_tests_or_a_build(command: &str) -> bool {
    let programs = [
        TEST_RUNNERS,
        BUILDERS,
        TEST_TASKS.programs,
        BUILD_TASKS.programs,
        &["node"],
    ];
    let mut words = command.split(|c: char| !c.is_ascii_alphanumeric() && c != '+');
    words.any(|word| programs.iter().any(|names| names.contains(&word)))
}

/// Test, build or unknown.
pub fn family(invocation: Invocation) -> Family {
    if let Some(script) = shell_script(invocation) {
        let commands = shell::commands(script);
        return Family::of_runs(commands.iter().map(|command| family(Invocation::of(&command.words))));
    }
    let program = invocation.program;
    let is_node_test = program == "node" && invocation.has_word("--test");
    if TEST_RUNNERS.contains(&program) || is_node_test || TEST_TASKS.include(invocation) {
        Family::Test
    } else if BUILDERS.contains(&program) || BUILD_TASKS.include(invocation) {
        Family::Build
    } else {
        Family::Unknown
    }
}

/// The script of `bash -c SCRIPT`.
fn shell_script(invocation: Invocation<'_>) -> Option<&str> {
    match (invocation.program, invocation.words) {
        ("sh" | "bash" | "zsh", [flag, script, ..]) if flag == "-c" || flag == "-lc" => Some(script),
        _ => None,
    }
}

/// Whether the program keeps its own output short.
pub fn is_quiet(invocation: Invocation) -> bool {
    let quiet_flag =
        regex!(r"^(-q+|-[a-z]?q[a-z]?|--quiet|--silent|--reporter=dots?|--log-?level=(error|warn|silent))$");
    let is_silenced = matches!(invocation.program, "make" | "npm" | "pnpm" | "yarn") && invocation.has_word("-s");
    let has_own_budget = invocation.program == "wolfctl";
    has_own_budget || is_silenced || invocation.words.iter().any(|word| quiet_flag.is_match(word))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::governor::arguments::words;

    #[test]
    fn a_task_runner_takes_the_family_of_its_task() {
        let cases = [
            ("make", Family::Build),
            ("make test", Family::Test),
            ("npm run lint:css", Family::Build),
            ("npm install", Family::Unknown),
            ("node --test", Family::Test),
            ("node server.js", Family::Unknown),
            ("cargo run -- a b tests", Family::Unknown),
            ("sh -c 'make && ctest'", Family::Test),
        ];
        for (line, expected) in cases {
            assert_eq!(family(Invocation::of(&words(line))), expected, "{line}");
        }
    }

    #[test]
    fn dash_s_is_quiet_only_where_it_means_silent() {
        assert!(is_quiet(Invocation::of(&words("make -s"))));
        assert!(!is_quiet(Invocation::of(&words("pytest -s"))));
    }
}
