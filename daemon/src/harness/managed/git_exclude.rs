//! Keeping a local file out of git, with a line in the repository's `info/exclude`.

use std::path::{Path, PathBuf};

use wolf_protocol::project::GitDirs;

use super::file::ManagedFile;
use super::part::Part;
use crate::harness::disk;
use crate::project;

/// `None` outside a repository.
pub fn kept_out_of_git(root: &Path, name: &str) -> Option<ManagedFile> {
    let git = project::repository_around(root)?;
    let in_work_tree = root.strip_prefix(&git.work_tree).ok()?.join(name);
    let in_work_tree = in_work_tree.to_str()?.replace('\\', "/");
    let part = Part::IgnoreLine {
        line: format!("/{in_work_tree}"),
        is_needed_elsewhere: other_worktrees(&git)
            .iter()
            .any(|other| other.join(&in_work_tree).exists()),
    };
    Some(ManagedFile::in_git_folder(&git.common, "info/exclude", part))
}

fn other_worktrees(git: &GitDirs) -> Vec<PathBuf> {
    let mut worktrees = Vec::from_iter(git.main_checkout());
    for linked in disk::children(&git.common.join("worktrees")) {
        // It holds the path of the worktree's `.git` file.
        if let Some(dot_git) = disk::text(&linked.join("gitdir")) {
            worktrees.extend(Path::new(dot_git.trim()).parent().map(Path::to_owned));
        }
    }
    worktrees.retain(|worktree| *worktree != git.work_tree);
    worktrees
}
