//! A worktree among the others of its repository: which files are its own, and which are theirs.

use std::path::{Path, PathBuf};

use wolf_protocol::project::GitDirs;

use super::nested::{self, Apart};
use super::{Project, paths};

/// For a linked worktree: the project's folder in each checkout that can enrol it. The project need not be open yet.
pub fn enrolling_roots(root: &Path, git: &GitDirs) -> Vec<PathBuf> {
    let subfolder = root.strip_prefix(&git.work_tree).unwrap_or(Path::new(""));
    let checkouts = git.enrolling_checkouts().into_iter();
    checkouts.map(|checkout| checkout.join(subfolder)).collect()
}

impl Project {
    /// As [`Self::relative`], but `None` too in a git directory and in a linked worktree inside this one.
    pub fn own_file(&self, path: &Path) -> Option<String> {
        let real = paths::resolve_links(path)?;
        match nested::apart_above(&self.root, &real) {
            Some((_, Apart::GitDirectory | Apart::Worktree)) => None,
            Some((_, Apart::Project)) | None => paths::name_within(&self.root, &real),
        }
    }

    /// The file's path within its own worktree, if that is inside this one or is another of this repository's.
    pub fn file_of_another_worktree(&self, path: &Path) -> Option<String> {
        let real = paths::resolve_links(path)?;
        if let Some(git) = &self.git {
            let mut around = std::iter::successors(GitDirs::around(&real), |inner| {
                GitDirs::around(inner.work_tree.parent()?)
            });
            if let Some(other) = around.find(|other| other.is_same_repository(git))
                && other.work_tree != git.work_tree
            {
                return paths::name_within(&other.work_tree.join(self.subfolder()), &real);
            }
        }
        match nested::apart_above(&self.root, &real)? {
            (worktree, Apart::Worktree) => paths::name_within(worktree, &real),
            (_, Apart::GitDirectory | Apart::Project) => None,
        }
    }

    /// This project's folder in each of the repository's other checkouts.
    pub fn other_worktrees(&self) -> Vec<PathBuf> {
        let Some(git) = &self.git else { return Vec::new() };
        let checkouts = git.main_checkout().into_iter().chain(git.other_linked_worktrees());
        // Joining nothing would add a separator.
        let root_in = |checkout: PathBuf| checkout.iter().chain(self.subfolder()).collect();
        checkouts.map(root_in).collect()
    }

    /// Git's name for a linked worktree, which a move does not change. Empty for any other.
    pub fn worktree_name(&self) -> String {
        let linked = self.git.as_ref().filter(|git| git.is_linked());
        let name = linked.and_then(|git| git.own.file_name()).unwrap_or_default();
        name.to_string_lossy().into_owned()
    }

    /// Where the project is within its repository. Usually empty.
    fn subfolder(&self) -> &Path {
        let within = self
            .git
            .as_ref()
            .and_then(|git| self.root.strip_prefix(&git.work_tree).ok());
        within.unwrap_or(Path::new(""))
    }
}
