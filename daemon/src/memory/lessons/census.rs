//! What the project's code already holds: how many files have each term of the entries, and which lines exist.

use std::hash::BuildHasher;

use foldhash::{HashMap, HashSet};

use super::terms::{self, Term};
use crate::memory::rules::lexical;

/// Counted as if there were this many files more, so that one of three files is not a third of a project.
const ASSUMED_FILES: usize = 10;
const LONGEST_LINE: usize = 400;

#[derive(Default)]
pub struct Census {
    files: usize,
    files_with: HashMap<Term, u32>,
    /// Sorted hashes, of lines without their indent.
    lines: Vec<u32>,
}

impl Census {
    /// Each file comes as its path and its text. Documents are passed over: they often repeat the entries.
    pub(super) fn take(is_wanted: impl Fn(Term) -> bool, files: impl Iterator<Item = (String, String)>) -> Self {
        let mut census = Self::default();
        let mut in_file = Vec::new();
        for (path, text) in files.filter(|(path, _)| !lexical::is_document(path)) {
            census.files += 1;
            census.lines.extend(text.lines().map(hash_of));
            for part in [&path, &text] {
                terms::each(part, |found| {
                    in_file.extend(is_wanted(found.term).then_some(found.term))
                });
            }
            in_file.sort_unstable();
            in_file.dedup();
            for term in in_file.drain(..) {
                *census.files_with.entry(term).or_default() += 1;
            }
        }
        census.lines.sort_unstable();
        census.lines.dedup();
        census.lines.shrink_to_fit();
        census
    }

    pub(super) fn files_with(&self, term: Term) -> u32 {
        self.files_with.get(&term).copied().unwrap_or(0)
    }

    /// From 0 to nearly 1.
    pub(super) fn share_with(&self, term: Term) -> f32 {
        self.files_with(term) as f32 / (self.files + ASSUMED_FILES) as f32
    }

    /// The lines of `after` that neither `before` nor the project has, without their indent. What the project already
    /// holds, its authors have accepted.
    pub fn new_lines(&self, before: &str, after: &str) -> String {
        let replaced: HashSet<&str> = before.lines().map(str::trim).collect();
        let mut new = String::with_capacity(after.len());
        for line in after.lines().map(str::trim) {
            if !replaced.contains(line) && self.lines.binary_search(&hash_of(line)).is_err() {
                new.extend([&line[..line.floor_char_boundary(LONGEST_LINE)], "\n"]);
            }
        }
        new
    }
}

fn hash_of(line: &str) -> u32 {
    foldhash::fast::FixedState::default().hash_one(line.trim()) as u32
}
