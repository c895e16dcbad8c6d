//! The files that differ from a commit, as git tells.

use std::path::Path;

use anyhow::{Context, Result};
use foldhash::HashSet;

use crate::error::Error;
use crate::project::git;

const LONGEST_REVISION: usize = 256;

pub struct Changes {
    /// `None` in a repository without commits.
    pub commit: Option<String>,
    pub files: Vec<ChangedFile>,
}

pub struct ChangedFile {
    pub path: String,
    /// Its path in the commit. `None` for a new file.
    pub earlier_path: Option<String>,
}

impl Changes {
    /// Staged, unstaged and untracked alike. A branch that has moved on counts from where HEAD left it.
    pub fn since(root: &Path, revision: Option<&str>) -> Result<Self> {
        let no_repository = || Error::environment("`impact` compares with a commit, and git finds no repository here");
        git::ask(root, &["rev-parse", "--git-dir"])?.with_context(no_repository)?;
        let commit = match revision {
            Some(revision) => Some(common_commit(root, revision)?),
            None => commit_named(root, "HEAD")?,
        };
        let mut files = Vec::new();
        let mut new_files = vec!["ls-files", "-z", "--others", "--exclude-standard"];
        match &commit {
            Some(commit) => {
                let arguments = ["diff", "--name-status", "-z", "-M", "--relative", commit, "--"];
                files = parse_statuses(&listed(root, &arguments)?);
            }
            None => new_files.push("--cached"),
        }
        // A file that was only taken out of git's index is listed as deleted already.
        let known: HashSet<String> = files.iter().map(|file| file.path.clone()).collect();
        for path in listed(root, &new_files)?.split_terminator('\0') {
            if !known.contains(path) {
                files.push(ChangedFile {
                    path: path.to_owned(),
                    earlier_path: None,
                });
            }
        }
        files.retain(|file| !file.path.starts_with(".wolf/"));
        files.sort_by(|a, b| a.path.cmp(&b.path));
        Ok(Self { commit, files })
    }

    pub fn earlier_text(&self, root: &Path, file: &ChangedFile) -> Result<Option<String>> {
        match (&self.commit, &file.earlier_path) {
            (Some(commit), Some(path)) => git::ask(root, &["cat-file", "blob", &format!("{commit}:./{path}")]),
            _ => Ok(None),
        }
    }
}

fn listed(root: &Path, arguments: &[&str]) -> Result<String> {
    git::ask(root, arguments)?.with_context(|| Error::environment(format!("`git {}` failed", arguments[0])))
}

fn commit_named(root: &Path, revision: &str) -> Result<Option<String>> {
    let commit = format!("{revision}^{{commit}}");
    let named = git::ask(root, &["rev-parse", "--verify", "--quiet", "--end-of-options", &commit])?;
    Ok(named.map(|id| id.trim().to_owned()))
}

fn common_commit(root: &Path, revision: &str) -> Result<String> {
    let unknown =
        |message: String| Error::usage(message).hint("Give one branch, tag or commit, such as main or HEAD~3");
    if revision.len() > LONGEST_REVISION {
        return Err(unknown(format!("a revision has at most {LONGEST_REVISION} bytes")).into());
    }
    let commit = commit_named(root, revision)?.with_context(|| unknown(format!("git knows no commit {revision}")))?;
    let common = git::ask(root, &["merge-base", &commit, "HEAD"])?;
    Ok(common.map_or(commit, |id| id.trim().to_owned()))
}

/// A status and a path, or for a rename a status and two paths.
fn parse_statuses(listed: &str) -> Vec<ChangedFile> {
    let mut files = Vec::new();
    let mut fields = listed.split_terminator('\0');
    while let (Some(status), Some(first)) = (fields.next(), fields.next()) {
        let path = if status.starts_with('R') {
            fields.next().unwrap_or(first)
        } else {
            first
        };
        files.push(ChangedFile {
            path: path.to_owned(),
            earlier_path: (status != "A").then(|| first.to_owned()),
        });
    }
    files
}
