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
    let is_path = |operand: &str| {
        let prefix = format!("{}/", operand.trim_matches(['.', '/']));
        query.dir.join(operand).exists()
            || operand.contains('*')
            || paths.iter().any(|path| format!("{path}/").starts_with(&prefix))
    };
    let revisions: Vec<&str> =
        query.operands[..query.paths_from].iter().map(String::as_str).filter(|operand| !is_path(operand)).collect();
    match revisions[..] {
        _ if !query.is_diff => false,
        _ if query.is_staged => true,
        [] | ["HEAD" | "@"] => true,
        // One revision is compared with the working tree.
        [only] if !only.contains("..") => git::uncommitted(&query.dir)
            .is_some_and(|dirty| dirty.iter().any(|path| paths.binary_search(&path.as_str()).is_ok())),
        _ => false,
    }
}
