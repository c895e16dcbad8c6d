//! A search's whole output, by file.

use std::collections::HashSet;

use indexmap::IndexMap;

use super::line::Line;
use super::query::{Names, Query};
use crate::governor::output::is_tool_error;
use crate::governor::print;
use crate::syntax::Language;
use crate::text::regex;

/// Output that was cut may end in context lines whose match never came.
const MOST_STRAYS_WITH_CONTEXT: usize = 10;

pub struct Results<'a> {
    /// The key is empty if the search printed no names.
    pub files: IndexMap<&'a str, Vec<Line<'a>>>,
    /// Errors, and a last line that was cut short.
    pub verbatim: Vec<&'a str>,
}

impl<'a> Results<'a> {
    pub fn parse(query: &Query, output: &'a str) -> Option<Self> {
        let has_headings = query.names == Names::AsHeadings;
        // Without numbers, nothing tells a heading from a match.
        if output.contains("\x1b[") || (has_headings && !query.is_numbered) {
            return None;
        }
        let (mut verbatim, lines): (Vec<&str>, Vec<&str>) = output
            .lines()
            .filter(|line| *line != "--")
            .partition(|line| is_complaint(query, line));
        let has_names = lines_have_names(query, &lines)?;
        let mut matched_paths = HashSet::new();
        if has_names && query.has_context {
            let matches = lines.iter().filter_map(|line| query.read_match(line));
            matched_paths.extend(matches.map(|line| line.path));
        }

        let mut files: IndexMap<&str, Vec<Line>> = IndexMap::new();
        let mut strays = Vec::new();
        let mut heading = "";
        for line in lines {
            let parsed = if has_names {
                query
                    .read_context(line, &matched_paths)
                    .or_else(|| query.read_match(line))
            } else {
                query.read_unnamed(heading, line)
            };
            match parsed {
                // Only the very end may be unreadable: something cut the output there.
                Some(_) if !strays.is_empty() => return None,
                Some(parsed) => files.entry(parsed.path).or_default().push(parsed),
                None if has_headings && (line.is_empty() || heading.is_empty()) => heading = line,
                None => strays.push(line),
            }
        }
        let most_strays = if query.has_context { MOST_STRAYS_WITH_CONTEXT } else { 1 };
        if strays.len() > most_strays || files.is_empty() {
            return None;
        }
        verbatim.extend(strays);
        Some(Self { files, verbatim })
    }

    pub fn matches(&self) -> usize {
        self.files.values().map(|lines| matches_among(lines)).sum()
    }

    /// In logs, or in one file that is not known to be code, the matched lines are the answer. Their places tell the
    /// reader nothing.
    pub fn are_findings(&self) -> bool {
        let logs = self.files.iter().filter(|(path, _)| print::is_record(path));
        let in_logs: usize = logs.map(|(_, lines)| lines.len()).sum();
        let is_one_report = self.files.len() == 1 && !self.files.keys().any(|path| Language::is_code(path));
        is_one_report || 2 * in_logs > self.matches()
    }
}

pub fn matches_among(lines: &[Line]) -> usize {
    lines.iter().filter(|line| line.is_match).count()
}

fn is_complaint(query: &Query, line: &str) -> bool {
    if regex!(r"(?-u)^(zsh|\(eval\)):(\w+:)?\d+: ").is_match(line) {
        return true;
    }
    // A match may quote a complaint.
    is_tool_error(line) && !(query.is_numbered && regex!(r"^([^:]*:)?[0-9]+:").is_match(line))
}

/// Whether each line starts with its file's name. `None` if that cannot be told.
fn lines_have_names(query: &Query, lines: &[&str]) -> Option<bool> {
    match &query.names {
        Names::Always => Some(true),
        Names::Never | Names::AsHeadings => Some(false),
        Names::IfUnder(operand) => Some(is_folder(query, operand, lines.first()?)),
        Names::Perhaps if query.is_numbered => Some(lines.iter().any(|line| query.read_unnamed("", line).is_none())),
        Names::Perhaps => {
            let first = lines.iter().find_map(|line| query.read_match(line))?;
            query.dir.join(first.path).is_file().then_some(true)
        }
    }
}

/// By the disk, or else by whether the first line names something under the operand.
fn is_folder(query: &Query, operand: &str, first_line: &str) -> bool {
    if let Ok(found) = query.dir.join(operand).metadata() {
        return found.is_dir();
    }
    // Some greps print `./` before the names under `.`, and some do not.
    let below = first_line
        .trim_start_matches("./")
        .strip_prefix(operand.trim_start_matches("./"));
    operand == "." || below.is_some_and(|rest| rest.starts_with(['/', '\\']))
}
