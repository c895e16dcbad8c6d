//! The lines that test runners print for tests that passed.

use std::collections::HashSet;

use crate::text::{count, regex};

/// The output of a command that we do not know is taken for a test run if it has this many results, and they make up
/// one line in `MOST_LINES_PER_RESULT`. A captured terminal or a log may only mention a few.
const LEAST_RESULTS: usize = 3;
const MOST_LINES_PER_RESULT: usize = 4;

/// One test's result, as Go, Cargo, pytest, unittest, Jest, Vitest, Mocha, Bun, CTest and TAP print it.
fn reports_a_pass(line: &str) -> bool {
    let pass = regex!(
        r"(?x) ^ \s* (?: ---\x20PASS:\x20 | test\x20.+\x20\.\.\.\x20ok\s*$ | test\w*\x20\(.+\)\x20\.\.\.\x20ok\s*$
                       | \S+::.+\x20PASSED (?:\s+\[\s*\d+%\])? \s*$ | (?:\[gw\d+\]\x20\[\s*\d+%\]\x20)? PASSED\x20\S+::
                       | [✓✔√]\x20 | \(pass\)\x20 | ok\x20\d+\x20 | PASS\x20\[\s*[\d.]+s\]\x20
                       | \d+/\d+\x20Test\x20+\#\d+:.*\x20Passed\x20 )"
    );
    // A skipped test, or a file that also has failures, is no pass.
    pass.is_match(line) && !regex!(r"(?i)#\s*(skip|todo)\b|\| \d+ (failed|skipped)").is_match(line)
}

pub fn is_test_run(lines: &[&str]) -> bool {
    let reports_a_failure = |line: &str| regex!(r"^\s*(--- FAIL: |\(fail\) |not ok \d|FAILED \S+::)").is_match(line);
    let results = lines
        .iter()
        .filter(|line| reports_a_pass(line) || reports_a_failure(line))
        .count();
    results >= LEAST_RESULTS && results * MOST_LINES_PER_RESULT >= lines.len()
}

/// Every other line, with a count in place of the first pass. `None` without any.
pub fn counted(lines: &[&str]) -> Option<Vec<String>> {
    let passed_in_go: HashSet<&str> = lines
        .iter()
        .filter_map(|line| line.trim_start().strip_prefix("--- PASS: ")?.split(' ').next())
        .collect();
    let failed_in_go: HashSet<&str> = lines
        .iter()
        .filter_map(|line| line.trim_start().strip_prefix("--- FAIL: ")?.split(' ').next())
        .collect();
    let announces_a_pass = |line: &str| {
        let name = regex!(r"^=== (?:RUN|PAUSE|CONT) +(\S+)\s*$").captures(line);
        name.is_some_and(|name| passed_in_go.contains(&name[1]) && !failed_in_go.contains(&name[1]))
    };
    let goes: Vec<bool> = lines
        .iter()
        .map(|line| reports_a_pass(line) || announces_a_pass(line))
        .collect();
    let first = goes.iter().position(|&goes| goes)?;
    let passes = lines.iter().filter(|line| reports_a_pass(line)).count();
    let mut out: Vec<String> = lines
        .iter()
        .zip(&goes)
        .filter(|(_, goes)| !**goes)
        .map(|(&line, _)| line.to_owned())
        .collect();
    out.insert(
        first,
        format!(
            "[wolfd] {} left out. Repeat this call to get them.",
            count(passes, "passing result")
        ),
    );
    Some(out)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn passes_become_a_count_and_every_other_line_stays() {
        let passes = [
            "--- PASS: TestOne (0.00s)",
            "test store::tests::opens ... ok",
            "test_adds (test_sum.Sum.test_adds) ... ok",
            "tests/test_a.py::test_b[x y] PASSED    [ 50%]",
            "    ✓ renders the title (3 ms)",
            "(pass) parser > reads [0.1ms]",
            "ok 7 - adds",
        ];
        let others = [
            "=== RUN   TestTwo",
            "    two_test.go:9: want 1",
            "--- FAIL: TestTwo (0.00s)",
            "test store::tests::locks ... FAILED",
            "tests/test_a.py::test_c XPASS",
            "ok 8 - divides # SKIP no floats",
            " ✓ a.test.ts (4 tests | 1 skipped)",
            "ok  \texample.com/app\t0.1s",
            "7 passed, 2 failed",
        ];
        let lines = [&["=== RUN   TestOne"][..], &passes, &others].concat();
        let marker = "[wolfd] 7 passing results left out. Repeat this call to get them.";
        assert_eq!(counted(&lines).unwrap(), [&[marker][..], &others].concat());
        assert!(is_test_run(&lines) && counted(&others).is_none());
    }
}
