//! git show, log and diff: every subject and file, then as many hunks as fit.

mod parse;
mod render;

use std::path::PathBuf;

use super::arguments::Arguments;
use crate::project::git;

pub use parse::Changes;

#[derive(Debug)]
pub struct Query {
    dir: PathBuf,
    is_diff: bool,
    is_staged: bool,
    /// Revisions and paths; only `--` tells them apart for certain.
    operands: Vec<String>,
    paths_from: usize,
}

impl Query {
    pub fn new(subcommand: &str, arguments: &Arguments, dir: PathBuf) -> Self {
        Self {
            dir,
            is_diff: subcommand == "diff",
            is_staged: arguments.has("cached staged no-index"),
            operands: arguments.operands.iter().map(|&operand| operand.to_owned()).collect(),
            paths_from: arguments.separator.unwrap_or(arguments.operands.len()),
        }
    }
}

/// A diff that names one file, or shows uncommitted work, is about to be acted on line by line.
pub fn must_pass_whole(query: &Query, output: &str) -> bool {
    let Some(changes) = Changes::parse(output) else { return true };
    let mut paths: Vec<&str> = changes.files().map(|file| file.path).collect();
    paths.sort_unstable();
    paths.dedup();
    let names =
        |operand: &str, path: &str| format!("/{path}").ends_with(&format!("/{}", operand.trim_start_matches("./")));
    if matches!(paths[..], [only] if query.operands.iter().any(|operand| names(operand, only) || operand.ends_with(only)))
    {
        return true;
    }
    if !query.is_diff || query.is_staged {
        return query.is_diff;
    }
    // Only git knows a revision from a path. One that it cannot resolve counts as none, which errs towards whole.
    let operands = query.operands[..query.paths_from].iter().map(String::as_str);
    let arguments: Vec<&str> = ["rev-parse", "--revs-only", "HEAD"].into_iter().chain(operands).collect();
    match git::output(&query.dir, &arguments).unwrap_or_default().lines().collect::<Vec<_>>()[..] {
        [_, _, _, ..] => false,
        // One revision is compared with the working tree.
        [head, only] if only != head => git::uncommitted(&query.dir)
            .is_none_or(|dirty| dirty.iter().any(|dirty| paths.iter().any(|path| dirty.ends_with(path)))),
        _ => true,
    }
}
