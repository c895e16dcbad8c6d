//! grep, rg and git grep: every file with its count and line numbers, and as many lines as fit.

mod line;
mod query;
mod render;
mod results;

use super::brief::Brief;
use super::condenser::Condenser;
use super::family::Family;
use super::whole::Whole;
pub use query::{Input, Query, Request};
use results::Results;

impl Condenser for Query {
    fn family(&self) -> Family {
        Family::Search
    }

    fn must_pass_whole(&self, output: &str) -> Option<Whole> {
        if self.has_context {
            return Some(Whole::Context);
        }
        match Results::parse(self, output) {
            None => Some(Whole::UnknownShape),
            Some(results) => results.are_findings().then_some(Whole::Findings),
        }
    }

    fn condense(&self, output: &str) -> Option<String> {
        Some(render::condensed(&Results::parse(self, output)?, output.len()))
    }

    fn brief(&self, output: &str) -> Option<Brief> {
        Some(render::brief(&Results::parse(self, output)?))
    }

    fn allows_brief_despite(&self, reason: &Whole) -> bool {
        *reason == Whole::Context
    }
}

#[cfg(test)]
mod tests {
    use std::path::Path;

    use super::*;
    use crate::governor::arguments::words;
    use crate::governor::invocation::Invocation;

    fn query(command: &str) -> Query {
        match Request::parse(Invocation::of(&words(command)), Path::new("/absent"), Input::Files) {
            Some(Request::Matches(query)) => query,
            _ => panic!("{command} prints no matches"),
        }
    }

    /// Each line as `file|number|text`, with a `?` after a line of context.
    fn read(command: &str, output: &str) -> Option<Vec<String>> {
        let mut lines = Vec::new();
        for (path, file_lines) in Results::parse(&query(command), output)?.files {
            for line in file_lines {
                let mark = if line.is_match { "" } else { "?" };
                lines.push(format!("{path}|{}|{}{mark}", line.number, line.text));
            }
        }
        Some(lines)
    }

    #[test]
    fn names_and_numbers_are_read_as_the_options_print_them() {
        let cases = [
            ("grep -rn x src", "src/a.rs:3:x: y", "src/a.rs|3|x: y"),
            ("grep -n x a.rs", "3:4:x", "|3|4:x"),
            ("grep -rh x .", "a:x", "||a:x"),
            ("rg x", r"C:\a.rs:x", r"C:\a.rs||x"),
            ("rg -n --heading x", "a.rs\n3:x", "a.rs|3|x"),
            ("git -n x v1", "v1:a.rs:3:x", "v1:a.rs|3|x"),
            ("git x v1", "v1:a.rs:x", "v1:a.rs||x"),
        ];
        for (command, output, expected) in cases {
            assert_eq!(read(command, output).unwrap(), [expected], "{command}");
        }
    }

    #[test]
    fn a_context_line_belongs_to_a_file_that_has_a_match() {
        let lines = read("rg -n -B1 x", "a-1-b.rs-2-y\na-1-b.rs:3:x\n--").unwrap();
        assert_eq!(lines, ["a-1-b.rs|2|y?", "a-1-b.rs|3|x"]);
    }

    #[test]
    fn only_the_last_line_may_be_unreadable() {
        assert_eq!(read("rg -n x", "a.rs:1:x\nb.r").unwrap(), ["a.rs|1|x"]);
        assert_eq!(read("rg -n x", "b.r\na.rs:1:x"), None);
        assert_eq!(read("rg -n x", "a.rs:1:\x1b[31mx"), None);
    }

    #[test]
    fn matches_in_logs_are_findings() {
        let query = query("rg -n x");
        assert_eq!(
            query.must_pass_whole("a.log:1:x\nb.log.2:1:x\nc.rs:1:x"),
            Some(Whole::Findings)
        );
        assert_eq!(query.must_pass_whole("a.log:1:x\nb.rs:1:x\nc.rs:1:x"), None);
    }

    #[test]
    fn a_cut_search_keeps_every_place_and_error_and_shows_first_matches_first() {
        let output = "src/a.rs:1:  one\nsrc/a.rs:5:two\nrg: z: Permission denied\nsrc/b.rs:7:six\nc.rs:9:ten\n";
        let results = Results::parse(&query("rg -n x"), output).unwrap();
        assert_eq!(
            render::condensed(&results, 150),
            "[wolfd] 4 matches in 3 files; 3 shown, trimmed. Repeat this call to get everything.\n\
             rg: z: Permission denied\n\
             c.rs (1 match)\n9:ten\n\
             src/\n\
             a.rs (2 matches, also at 5)\n1:one\n\
             b.rs (1 match)\n7:six\n"
        );
    }
}
