//! git show, log and diff: every message and file, then as many hunks as fit.

mod parse;
mod render;

use std::path::PathBuf;

use super::Whole;
use super::arguments::Arguments;
use crate::project::git;

pub use parse::Changes;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Subcommand {
    Diff,
    Show,
    Log,
}

#[derive(Debug)]
pub struct Query {
    dir: PathBuf,
    subcommand: Subcommand,
    is_staged: bool,
    asks_for_context: bool,
    /// Revisions and paths; only `--` tells them apart for certain.
    operands: Vec<String>,
    paths_from: usize,
}

impl Query {
    pub fn new(subcommand: &str, arguments: &Arguments, dir: PathBuf) -> Self {
        Self {
            dir,
            subcommand: match subcommand {
                "diff" => Subcommand::Diff,
                "show" => Subcommand::Show,
                _ => Subcommand::Log,
            },
            is_staged: arguments.has("cached staged no-index"),
            asks_for_context: arguments.has("U unified W function-context inter-hunk-context"),
            operands: arguments.operands.iter().map(|&operand| operand.to_owned()).collect(),
            paths_from: arguments.separator.unwrap_or(arguments.operands.len()),
        }
    }

    /// Why the output must not be cut. Only a look through history may be.
    pub fn must_pass_whole(&self, output: &str) -> Option<Whole> {
        let Some(changes) = Changes::parse(output) else {
            return Some(Whole::UnknownShape);
        };
        if self.asks_for_context {
            Some(Whole::Context)
        } else if self.names_its_only_file(&changes) {
            Some(Whole::OneFile)
        } else if self.is_review(&changes) {
            Some(Whole::Review)
        } else {
            None
        }
    }

    fn names_its_only_file(&self, changes: &Changes) -> bool {
        let mut paths: Vec<&str> = changes.files().map(|file| file.path).collect();
        paths.sort_unstable();
        paths.dedup();
        let [only] = paths[..] else { return false };
        let names_it = |operand: &String| {
            operand.ends_with(only) || format!("/{only}").ends_with(&format!("/{}", operand.trim_start_matches("./")))
        };
        self.operands.iter().any(names_it)
    }

    /// Work in progress is reviewed as a diff, as the commits of a branch, or as one commit.
    fn is_review(&self, changes: &Changes) -> bool {
        let revisions = &self.operands[..self.paths_from];
        match self.subcommand {
            Subcommand::Diff => self.is_staged || self.tags_among(revisions) != Some(2),
            _ if changes.commits().count() <= 1 => self.tags_among(revisions) != Some(1),
            Subcommand::Show => false,
            Subcommand::Log => {
                let is_range = |revision: &String| revision.contains("..") && !revision.starts_with("../");
                revisions.iter().any(is_range) && self.tags_among(revisions) != Some(2)
            }
        }
    }

    /// How many revisions the operands name, if all are tags. Only git knows a revision from a path.
    fn tags_among(&self, operands: &[String]) -> Option<usize> {
        if operands.is_empty() {
            return None;
        }
        let mut arguments = vec!["rev-parse", "--revs-only", "--symbolic-full-name"];
        arguments.extend(operands.iter().map(String::as_str));
        let names = git::output(&self.dir, &arguments)?;
        let is_tag = |name: &str| name.trim_start_matches('^').starts_with("refs/tags/");
        names.lines().all(is_tag).then(|| names.lines().count())
    }
}
