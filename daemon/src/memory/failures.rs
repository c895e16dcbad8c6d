//! The failures that a session has yet to resolve, followed from one finished command to the next.

use serde::{Deserialize, Serialize};

use super::brief::{brief, masked_start};
use super::work::{self, Purpose, Step};
use crate::text::{self, regex};

const MOST_OPEN: usize = 4;
const LONGEST_ERROR: usize = 200;
/// Runners give their verdict last.
const VERDICT_BYTES: usize = 4000;
/// A script that failed, and was left alone for this many commands that passed, has been given up or worked around.
const PASSES_UNTIL_GIVEN_UP: u32 = 5;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Failure {
    pub command: String,
    pub error: String,
    /// Whether anything was changed since it first failed.
    pub was_worked_on: bool,
    /// How often it has failed.
    pub tries: u32,
    /// Its work that has yet to pass. Empty if an earlier release stored it.
    #[serde(skip_serializing_if = "Vec::is_empty")]
    steps: Vec<Step>,
    passes_since: u32,
}

/// A command that has finished.
pub struct Finished<'a> {
    /// As the agent gave it.
    pub written: &'a str,
    /// The same in bash.
    pub command: &'a str,
    pub output: &'a str,
    /// By its exit status. `None` where the agent does not say.
    pub has_failed: Option<bool>,
}

impl Finished<'_> {
    /// Cheap, so that most commands are never parsed.
    pub fn may_have_failed(&self) -> bool {
        self.has_failed == Some(true) || self.may_hide_its_status() && reports_failure(self.output)
    }

    fn may_hide_its_status(&self) -> bool {
        self.has_failed.is_none() || self.command.trim().contains(['|', ';', '\n'])
    }

    /// Of a command that did not fail, the steps that its exit status or its output vouches for.
    fn passed(&self, steps: &[Step]) -> Vec<Step> {
        let (operator, ending) = after_last_hiding_operator(self.command);
        if operator.is_none() && self.has_failed.is_some() {
            return steps.to_vec();
        }
        let last_steps = work::steps(&masked_start(ending));
        let only_shortens = |step: &Step| matches!(step.program.as_str(), "tail" | "head" | "tee" | "cat");
        let shows_no_error =
            operator == Some("|") && last_steps.iter().all(only_shortens) && !names_error(verdict(self.output));
        let prints_zero = ending.contains("$?")
            && !self.command.contains('|')
            && regex!(r"(?:^|[^0-9])0$").is_match(verdict(self.output).trim_end());
        let is_vouched_for = |step: &&Step| {
            let by_status = prints_zero
                || operator != Some("||") && last_steps.iter().any(|last| last.covers(step))
                // Only a test is sure to give a verdict.
                || shows_no_error && step.purpose != Purpose::Test;
            self.has_failed.is_some() && by_status || reports_success(self.output, step.purpose)
        };
        steps.iter().filter(is_vouched_for).cloned().collect()
    }

    /// The output says that a look failed, or that the command was mistyped or never ran.
    fn is_slip(&self, steps: &[Step]) -> bool {
        let never_ran = regex!(
            r"(?i-u)command not found|is not recognized as |: not found$|no matches found|unrecognized (subcommand|option|arguments)|unknown (command|option|flag)|missing script|no task (?u:.*) found|no such (sub)?command|can't open file|^(bash|sh|zsh|\(eval\)):(?u:.*)no such file"
        );
        let mut lines = self
            .output
            .lines()
            .filter(|line| !line.trim().is_empty() && !is_exit_line(line));
        let last = lines.next_back();
        let is_from = |step: &Step| match last {
            Some(line) => line
                .strip_prefix(&step.program)
                .is_some_and(|rest| rest.starts_with(": ")),
            None => matches!(step.program.as_str(), "grep" | "rg"),
        };
        let is_from_a_look = steps.iter().any(|step| step.purpose == Purpose::Look && is_from(step));
        let is_short = lines.clone().count() < 6;
        !reports_failure(self.output)
            && (is_from_a_look || is_short && lines.chain(last).any(|line| never_ran.is_match(line)))
    }
}

impl Failure {
    /// For text that may not have been masked yet.
    pub fn new(command: &str, output: &str) -> Self {
        Self {
            command: brief(command),
            error: text::clip(&brief(telling_line(output)), LONGEST_ERROR).into_owned(),
            tries: 1,
            ..Self::default()
        }
    }

    /// It took more than one try, and did not simply go away.
    pub fn was_hard(&self) -> bool {
        self.tries > 1 && self.was_worked_on
    }

    fn is_given_up(&self) -> bool {
        !self.steps.iter().any(Step::is_check) && self.passes_since >= PASSES_UNTIL_GIVEN_UP
    }

    fn is_same_work(&self, other: &Self) -> bool {
        let overlaps = |own: &Step| {
            other
                .steps
                .iter()
                .any(|theirs| own.covers(theirs) || theirs.covers(own))
        };
        self.command == other.command || self.steps.iter().any(overlaps)
    }
}

/// `open` has the latest last. Returns those that this command has resolved.
pub fn follow(open: &mut Vec<Failure>, finished: &Finished) -> Vec<Failure> {
    // Steps are stored, and a word that is masked by itself no longer shows that it is a secret.
    let steps = work::steps(&masked_start(finished.command));
    for failure in open.iter_mut() {
        failure.was_worked_on |= changes_something(&steps, failure);
    }
    let work = work::work_in(&steps);
    if work.is_empty() {
        return Vec::new();
    }
    // A script's own output may well talk of failures.
    let shows_failure = finished.may_have_failed() && work.iter().any(Step::is_check);
    if finished.has_failed == Some(true) || shows_failure {
        if !finished.is_slip(&steps) {
            let failure = Failure::new(finished.written, finished.output);
            add(open, Failure { steps: work, ..failure });
        }
        return Vec::new();
    }
    let passed = finished.passed(&steps);
    if !work.iter().any(|step| passed.contains(step)) {
        return Vec::new();
    }
    let has_all_passed = work.iter().all(|step| passed.contains(step));
    resolve(open, &brief(finished.written), &passed, has_all_passed)
}

/// The exit status says nothing of what comes before a `;`, a `|`, a `||`, a `&` or a line's end.
fn after_last_hiding_operator(command: &str) -> (Option<&str>, &str) {
    let command = command.trim_end().trim_end_matches(';');
    let tokens = regex!(r#"(?s)\\.|'[^']*'|"(?:[^"\\]|\\.)*"|&&[ \n]*|[<>]&|&>|\|\||[|;&\n]"#);
    let hides = |token: &regex::Match| match token.as_str() {
        "|" => !command.contains("pipefail"),
        other => matches!(other, "||" | ";" | "&" | "\n"),
    };
    match tokens.find_iter(command).filter(hides).last() {
        Some(operator) => (Some(operator.as_str()), &command[operator.end()..]),
        None => (None, command),
    }
}

/// As `sed -i` and `pip install` do, but not another run of the same script.
fn changes_something(steps: &[Step], failure: &Failure) -> bool {
    let is_other_run = |step: &Step| step.purpose == Purpose::Run && !failure.steps.contains(step);
    steps
        .iter()
        .any(|step| step.purpose == Purpose::Change || is_other_run(step))
}

fn add(open: &mut Vec<Failure>, mut failure: Failure) {
    for earlier in open
        .extract_if(.., |earlier| earlier.is_same_work(&failure))
        .collect::<Vec<_>>()
    {
        failure.tries += earlier.tries.max(1);
        failure.was_worked_on |= earlier.was_worked_on;
    }
    open.push(failure);
    if open.len() > MOST_OPEN {
        open.remove(0);
    }
}

fn resolve(open: &mut Vec<Failure>, command: &str, passed: &[Step], has_all_passed: bool) -> Vec<Failure> {
    let mut resolved = Vec::new();
    for mut failure in std::mem::take(open) {
        let steps_before = failure.steps.len();
        failure
            .steps
            .retain(|step| !passed.iter().any(|pass| pass.covers(step)));
        let has_passed = failure.steps.len() < steps_before && !failure.steps.iter().any(Step::is_check);
        failure.passes_since += 1;
        if has_passed || has_all_passed && failure.command == command {
            // Other flags or variables may be the very fix.
            failure.was_worked_on |= failure.command != command;
            resolved.push(failure);
        } else if !failure.is_given_up() {
            open.push(failure);
        }
    }
    resolved
}

fn verdict(output: &str) -> &str {
    &output[output.ceil_char_boundary(output.len().saturating_sub(VERDICT_BYTES))..]
}

fn reports_failure(output: &str) -> bool {
    let failure = regex!(
        r"(?m-u)^ *(--- )?FAIL(ED)?\b|\b[1-9][0-9]* (failed|failing|fail|errors?|issues)\b|^error\[E[0-9]+\]|^error: (could not compile|script )|\berror TS[0-9]+|\.go:[0-9]+:[0-9]+: |result: FAILED|BUILD FAIL|\*\*\* (?u:.*)Error [0-9]|ERROR task failed"
    );
    failure.is_match(verdict(output))
}

fn reports_success(output: &str, purpose: Purpose) -> bool {
    let success = regex!(r"(?m-u)^(ok|OK|PASS)\b|\b[1-9][0-9]* (passed|passing|pass)\b|BUILD SUCCESS");
    // Cargo says this before it runs any test.
    let is_built = purpose != Purpose::Test && regex!(r"(?m)^ *Finished ").is_match(verdict(output));
    is_built || success.is_match(verdict(output))
}

fn names_error(text: &str) -> bool {
    regex!(r"(?i-u)error|exception|fail|panic|fatal|not found|:[0-9]+:[0-9]+: ").is_match(text)
}

fn is_exit_line(line: &str) -> bool {
    line.strip_prefix("Exit code ")
        .is_some_and(|code| code.parse::<i32>().is_ok())
}

/// The last line that names an error and is no mere tally, or else the last one.
fn telling_line(output: &str) -> &str {
    let is_tally = regex!(
        r"(?i-u)^FAIL(\t(?u:.*))?$|task failed|exited with code|could not compile|test failed, to rerun|test result:|^[= ]*[0-9]+ (fail|errors?)|too many errors|^npm (error|ERR!)|\*\*\* |for more information"
    );
    let lines = || output.lines().rev().filter(|line| !line.trim().is_empty());
    let errors = || lines().filter(|line| names_error(line));
    let telling = errors().find(|line| !is_tally.is_match(line));
    telling
        .or_else(|| errors().next())
        .or_else(|| lines().next())
        .unwrap_or_default()
}

#[cfg(test)]
mod tests {
    use super::*;

    fn run(open: &mut Vec<Failure>, command: &str, output: &str, has_failed: bool) -> Vec<Failure> {
        let has_failed = Some(has_failed);
        follow(
            open,
            &Finished {
                written: command,
                command,
                output,
                has_failed,
            },
        )
    }

    fn commands(open: &[Failure]) -> Vec<&str> {
        open.iter().map(|failure| failure.command.as_str()).collect()
    }

    #[test]
    fn a_slip_is_no_failure_and_hides_none() {
        let mut open = Vec::new();
        for (command, output) in [
            ("pytest", "E  KeyError: 'payer'\n1 failed in 0.1s"),
            ("ls srcc", "ls: cannot access 'srcc'"),
            ("grep -r total .", "Exit code 1"),
            ("gti status", "Exit code 127\nbash: gti: command not found"),
            ("cargo test 2>&1 | grep FAILED", "Exit code 1"),
            ("make && cat out.txt", "cc a.c\ncat: out.txt: No such file or directory"),
            ("python3 mian.py", "python3: can't open file 'mian.py'"),
        ] {
            run(&mut open, command, output, true);
        }
        assert_eq!(commands(&open), ["pytest"]);
        assert_eq!(open[0].error, "E KeyError: 'payer'");
    }

    #[test]
    fn no_part_of_a_stored_failure_holds_a_secret() {
        let mut open = Vec::new();
        run(
            &mut open,
            "./deploy.sh --password hunter22",
            "denied: password=hunter22",
            true,
        );
        let stored = serde_json::to_string(&open).unwrap();
        assert!(stored.contains("deploy.sh") && !stored.contains("hunter22"), "{stored}");
    }

    #[test]
    fn behind_a_pipe_the_output_gives_the_verdict() {
        let mut open = Vec::new();
        run(
            &mut open,
            "cargo test | tail",
            "test result: FAILED. 1 passed; 2 failed",
            false,
        );
        run(
            &mut open,
            "cat log | tail",
            "test result: ok. 3 passed; 0 failed",
            false,
        );
        assert_eq!(open.len(), 1);
        run(
            &mut open,
            "cargo test | tail",
            "test result: ok. 3 passed; 0 failed",
            false,
        );
        assert_eq!(open, []);
    }

    #[test]
    fn each_check_of_a_compound_has_to_pass() {
        let mut open = Vec::new();
        run(&mut open, "cargo fmt && cargo clippy && cargo test", "boom", true);
        assert_eq!(run(&mut open, "cargo test", "", false), []);
        assert_eq!(run(&mut open, "cargo clippy", "", false).len(), 1);
    }

    #[test]
    fn a_script_that_is_left_alone_is_given_up_but_a_test_is_not() {
        let mut open = Vec::new();
        run(&mut open, "pytest", "boom", true);
        run(&mut open, "./try.sh", "boom", true);
        for _ in 0..PASSES_UNTIL_GIVEN_UP {
            assert_eq!(run(&mut open, "./other.sh", "", false), []);
        }
        assert_eq!(commands(&open), ["pytest"]);
    }

    #[test]
    fn a_failure_was_hard_if_it_took_several_tries_and_a_change() {
        for (tries, between, was_hard) in [
            (2, "pip install yaml", true),
            (2, "sed -i s/a/b/ a.py", true),
            (1, "sed -i s/a/b/ a.py", false),
            (3, "cat a.py", false),
        ] {
            let mut open = Vec::new();
            for _ in 0..tries {
                run(&mut open, "pytest", "boom", true);
            }
            run(&mut open, between, "", false);
            assert_eq!(
                run(&mut open, "pytest", "", false)[0].was_hard(),
                was_hard,
                "{tries} {between}"
            );
        }
    }

    #[test]
    fn an_exit_status_that_is_not_the_works_own_resolves_nothing() {
        for (failed, command, output, resolves) in [
            ("cargo test", "cargo test > log 2>&1; echo $?", "101", false),
            ("cargo test", "cargo test > log 2>&1; echo $?", "0\n", true),
            ("cargo test", "cargo test || true", "", false),
            ("cargo test", "cargo test | wc -l", "40", false),
            ("cargo test", "cargo test > log &", "", false),
            (
                "cargo test",
                "cargo test 2>&1 | head -1",
                "  Finished `test` profile",
                false,
            ),
            ("cargo test", "cargo test || true", "3 passed", true),
            ("cargo test", "ls; cargo test > log 2>&1 &&\n echo 'a;b'\n", "", true),
            ("cargo test", "set -o pipefail; cargo test | wc -l", "40", true),
            ("git push", "git push 2>&1 | tail", "error: failed to push", false),
            ("git push", "git push 2>&1 | tail", "main -> main", true),
        ] {
            let mut open = Vec::new();
            run(&mut open, failed, "boom", true);
            run(&mut open, command, output, false);
            assert_eq!(open.is_empty(), resolves, "{command}: {output}");
        }
    }

    #[test]
    fn a_step_that_was_stored_without_its_folder_is_still_resolved() {
        let stored = r#"[{"command": "pytest -x", "steps": [{"purpose": "test", "program": "pytest"}]}]"#;
        let mut open = serde_json::from_str(stored).unwrap();
        assert_eq!(run(&mut open, "cd app && pytest", "", false).len(), 1);
    }
}
