//! The files that one pipeline prints, and which lines of them.

use std::ops::Range;
use std::path::Path;

use super::source::Source;
use super::{render, segments};
use crate::governor::brief::Brief;
use crate::governor::condenser::Condenser;
use crate::governor::family::Family;
use crate::governor::line_range::Lines;
use crate::governor::whole::Whole;

/// A `head` of up to this many lines passes whole.
const LONGEST_EXACT_RANGE: usize = 400;

#[derive(Debug)]
pub struct Query {
    pub sources: Vec<Source>,
}

impl Query {
    /// `None` without a file, when the command prints its input.
    pub fn of_files(names: &[&str], dir: &Path, lines: Lines) -> Option<Self> {
        if names.is_empty() {
            return None;
        }
        let sources = names.iter().map(|name| Source::on_disk(name, dir, lines)).collect();
        Some(Self { sources })
    }

    pub fn numbered(mut self) -> Self {
        for source in &mut self.sources {
            source.is_numbered = true;
        }
        self
    }

    /// After a later `head`, `tail` or `sed -n`.
    pub fn narrowed(mut self, by: Lines) -> Self {
        for source in &mut self.sources {
            source.lines = source.lines.narrowed(by);
        }
        self
    }

    pub fn shows_instructions(&self) -> bool {
        self.sources.iter().any(Source::holds_instructions)
    }

    /// Where the files stand in `lines`, if all are found there. They start within the first `reach` lines.
    pub fn locate(&self, lines: &[&str], reach: usize) -> Option<Range<usize>> {
        let bare = segments::without_numbers(&self.sources, lines);
        let mut found = segments::align(&self.sources, &bare, reach);
        found.retain(|segment| segment.file.is_some());
        if found.len() != self.sources.len() {
            return None;
        }
        Some(found.first()?.printed.start..found.last()?.printed.end)
    }

    /// Adds each file on disk that `lines` start with, and its lines among them. Returns how many lines that covers.
    pub fn add_printed_files<'a>(&'a self, lines: &[&str], files: &mut Vec<(&'a Path, String)>) -> usize {
        let bare = segments::without_numbers(&self.sources, lines);
        let mut covered = 0;
        for segment in segments::align(&self.sources, &bare, segments::LOOK_AHEAD) {
            let Some(file) = segment.file else { continue };
            covered = segment.printed.end;
            if let Some(path) = file.source.path_on_disk() {
                files.push((path, bare[segment.printed].join("\n")));
            }
        }
        covered
    }
}

impl Condenser for Query {
    fn family(&self) -> Family {
        Family::Print
    }

    fn must_pass_whole(&self, output: &str) -> Option<Whole> {
        let mut amounts_asked = self.sources.iter().filter_map(|source| source.lines.amount());
        if amounts_asked.any(|amount| amount.min(output.lines().count()) <= LONGEST_EXACT_RANGE) {
            return Some(Whole::Range);
        }
        if self.sources.iter().any(Source::is_worked_from) {
            return Some(Whole::WorkingFile);
        }
        None
    }

    fn condense(&self, output: &str) -> Option<String> {
        render::condensed(&self.sources, output)
    }

    fn brief(&self, output: &str) -> Option<Brief> {
        render::brief(&self.sources, output)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// Fifty functions of two lines each.
    fn module() -> String {
        (1..=50)
            .map(|number| format!("def step_{number}():\n    return {number}\n"))
            .collect()
    }

    fn query(name: &str, lines: Lines) -> Query {
        Query::of_files(&[name], Path::new("/absent"), lines).unwrap()
    }

    #[test]
    fn the_gap_of_a_cut_file_is_outlined_with_true_line_numbers() {
        let condensed = query("a.py", Lines::All).condense(&module()).unwrap();
        let lines: Vec<&str> = condensed.lines().collect();
        assert_eq!(
            lines[29..32],
            [
                "    return 15",
                "[wolfd] a.py lines 31-88 elided (58 lines). Repeat this call to get everything. Their definitions:",
                "31: def step_16()"
            ]
        );
        assert_eq!(
            lines[59..62],
            ["87: def step_44()", "[wolfd] From line 89:", "def step_45():"]
        );
    }

    #[test]
    fn a_file_with_nothing_to_outline_stays_whole_and_a_minified_one_is_not_understood() {
        assert_eq!(query("a.txt", Lines::All).condense(&module()), Some(module()));
        assert_eq!(query("a.js", Lines::All).condense(&"x;".repeat(2000)), None);
    }

    #[test]
    fn a_short_range_passes_whole_and_a_long_head_does_not() {
        let output = "x\n".repeat(500);
        let head = |last| {
            query(
                "a.py",
                Lines::Between {
                    first: 1,
                    last: Some(last),
                },
            )
        };
        assert_eq!(head(400).must_pass_whole(&output), Some(Whole::Range));
        assert_eq!(head(401).must_pass_whole(&output), None);
    }

    #[test]
    fn printed_lines_are_traced_to_their_files_through_numbers_and_separators() {
        let dir = tempfile::tempdir().unwrap();
        std::fs::write(dir.path().join("a"), "one\ntwo\n").unwrap();
        std::fs::write(dir.path().join("b"), "three\n").unwrap();
        let query = Query::of_files(&["a", "b"], dir.path(), Lines::All).unwrap().numbered();
        let lines = ["---", "     1\tone", "     2\ttwo", "     3\tthree", "done"];
        assert_eq!(query.locate(&lines, 2), Some(1..4));
        assert_eq!(query.locate(&lines[..3], 2), None);

        let mut files = Vec::new();
        assert_eq!(query.add_printed_files(&lines, &mut files), 4);
        assert_eq!(files[0], (dir.path().join("a").as_path(), "one\ntwo".to_owned()));
    }
}
