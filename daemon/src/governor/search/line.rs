//! Reading one line of a search's output.

use std::collections::HashSet;

use super::query::Query;
use crate::text::regex;

const LONGEST_PATH: usize = 4096;

pub struct Line<'a> {
    /// Empty if the search printed no names.
    pub path: &'a str,
    /// Empty if the search printed no numbers.
    pub number: &'a str,
    pub text: &'a str,
    /// False for a line of context.
    pub is_match: bool,
}

impl<'a> Line<'a> {
    fn unnumbered_match(path: &'a str, text: &'a str) -> Self {
        Self {
            path,
            number: "",
            text,
            is_match: true,
        }
    }
}

impl Query {
    /// Whether the line can only be a match of this search.
    pub fn is_numbered_match(&self, line: &str) -> bool {
        self.is_numbered && !self.has_context && self.read_match(line).is_some_and(|line| !line.path.contains(' '))
    }

    /// `12:text`, `12-text` or `text`, as a line of the file at `path`.
    pub(super) fn read_unnamed<'a>(&self, path: &'a str, line: &'a str) -> Option<Line<'a>> {
        if !self.is_numbered {
            // With context and no numbers, nothing tells a match from its neighbours.
            return (!self.has_context).then_some(Line::unnumbered_match(path, line));
        }
        let (number, rest) = line.split_at(line.find(|c: char| !c.is_ascii_digit())?);
        let is_match = rest.starts_with(':');
        let is_context = self.has_context && rest.starts_with('-');
        if number.is_empty() || !(is_match || is_context) {
            return None;
        }
        Some(Line {
            path,
            number,
            text: &rest[1..],
            is_match,
        })
    }

    /// `path:12:text` or `path:text`.
    pub(super) fn read_match<'a>(&self, line: &'a str) -> Option<Line<'a>> {
        let prefix = self.prefix_length(line);
        let mut colons = line.match_indices(':').map(|(at, _)| at).filter(|&at| at > prefix);
        if !self.is_numbered {
            let at = colons.next()?;
            return Some(Line::unnumbered_match(&line[..at], &line[at + 1..]));
        }
        // The first colon may belong to the name, as in `REV:path`.
        colons
            .take(2)
            .filter_map(|at| self.read_unnamed(&line[..at], &line[at + 1..]))
            .find(|line| line.is_match)
    }

    /// The length of a revision or a drive at the start, whose colon does not end the name.
    fn prefix_length(&self, line: &str) -> usize {
        // A numbered line shows by itself where its name ends.
        if !self.is_numbered {
            for revision in &self.revisions {
                let leads = line.strip_prefix(revision).is_some_and(|rest| rest.starts_with(':'));
                if leads && !self.dir.join(revision).is_file() {
                    return revision.len();
                }
            }
        }
        if regex!(r"^[A-Za-z]:[\\/]").is_match(line) {
            "C:".len()
        } else {
            0
        }
    }

    /// `path-12-text` or `path-text`. Names hold hyphens too, so the path has to be one known to have a match.
    pub(super) fn read_context<'a>(&self, line: &'a str, matched_paths: &HashSet<&str>) -> Option<Line<'a>> {
        let hyphens = line.match_indices('-').map(|(at, _)| at);
        let at = hyphens
            .take_while(|&at| at < LONGEST_PATH)
            .find(|&at| matched_paths.contains(&line[..at]))?;
        let (path, rest) = (&line[..at], &line[at + 1..]);
        if self.is_numbered {
            return self.read_unnamed(path, rest).filter(|line| !line.is_match);
        }
        Some(Line {
            path,
            number: "",
            text: rest,
            is_match: false,
        })
    }
}
