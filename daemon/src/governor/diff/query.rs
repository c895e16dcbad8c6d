//! What a git command asked to see, and whether that may be cut.

use std::path::PathBuf;

use super::changes::Changes;
use super::parse::parse;
use super::render;
use crate::governor::arguments::Arguments;
use crate::governor::brief::Brief;
use crate::governor::condenser::Condenser;
use crate::governor::family::Family;
use crate::governor::output::to_owned;
use crate::governor::whole::Whole;
use crate::project::git;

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

impl Condenser for Query {
    fn family(&self) -> Family {
        Family::Diff
    }

    /// Only a look through history may be cut.
    fn must_pass_whole(&self, output: &str) -> Option<Whole> {
        let Some(changes) = parse(output) else {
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

    fn condense(&self, output: &str) -> Option<String> {
        Some(render::condensed(&parse(output)?, output.len()))
    }

    fn brief(&self, output: &str) -> Option<Brief> {
        Some(render::brief(&parse(output)?))
    }

    /// A summary also tells of the files that a preview does not reach.
    fn allows_brief_despite(&self, reason: &Whole) -> bool {
        *reason == Whole::Review
    }
}

impl Query {
    /// `None` if the output will not be in git's usual format.
    pub fn parse(subcommand: &str, arguments: &Arguments, dir: PathBuf) -> Option<Self> {
        if arguments.has_any(&["word-diff", "color-words", "graph", "L"]) {
            return None;
        }
        Some(Self {
            dir,
            subcommand: match subcommand {
                "diff" => Subcommand::Diff,
                "show" => Subcommand::Show,
                _ => Subcommand::Log,
            },
            is_staged: arguments.has_any(&["cached", "staged", "no-index"]),
            asks_for_context: arguments.has_any(&["U", "unified", "W", "function-context", "inter-hunk-context"]),
            operands: to_owned(&arguments.operands),
            paths_from: arguments.separator.unwrap_or(arguments.operands.len()),
        })
    }

    fn names_its_only_file(&self, changes: &Changes) -> bool {
        let mut paths: Vec<&str> = changes.files().map(|file| file.path).collect();
        paths.dedup();
        let [only] = paths[..] else { return false };
        // Git prints a path from the root. The operand may start above the root, or below it.
        let names_it = |operand: &String| {
            let from_below = format!("/{}", operand.trim_start_matches("./"));
            operand.ends_with(only) || format!("/{only}").ends_with(&from_below)
        };
        self.operands.iter().any(names_it)
    }

    /// Work in progress is reviewed as a diff, as the commits of a branch, or as one commit. Tags name history.
    fn is_review(&self, changes: &Changes) -> bool {
        let revisions = &self.operands[..self.paths_from];
        let is_between_tags = || self.tags_among(revisions) == Some(2);
        if self.subcommand == Subcommand::Diff {
            return self.is_staged || !is_between_tags();
        }
        if changes.commits().count() <= 1 {
            return self.tags_among(revisions) != Some(1);
        }
        let is_range = |revision: &String| revision.contains("..") && !revision.starts_with("../");
        self.subcommand == Subcommand::Log && revisions.iter().any(is_range) && !is_between_tags()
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

#[cfg(test)]
mod tests {
    use super::*;
    use crate::governor::arguments::words;

    #[test]
    fn only_a_look_through_several_commits_may_be_cut() {
        let commit = "commit 0123456\ndiff --git a/src/a.rs b/src/a.rs\n";
        let cases = [
            ("log", "-p", 2, None),
            ("log", "-p", 1, Some(Whole::Review)),
            ("log", "-p main..", 2, Some(Whole::Review)),
            ("log", "-p -U9", 2, Some(Whole::Context)),
            ("log", "-p -- ./a.rs", 2, Some(Whole::OneFile)),
            ("diff", "--staged", 1, Some(Whole::Review)),
        ];
        for (subcommand, line, commits, reason) in cases {
            let words = words(line);
            let query = Query::parse(subcommand, &Arguments::parse(&words, &["U"]), "/absent".into()).unwrap();
            assert_eq!(
                query.must_pass_whole(&commit.repeat(commits)),
                reason,
                "{subcommand} {line}"
            );
        }
    }
}
