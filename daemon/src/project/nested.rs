//! The repositories inside a project. Submodules and clones are part of it, and these are the exceptions.

use std::path::Path;

use wolf_protocol::project::{GitDirs, WOLF_DIR};

use super::identity::repository_around;

/// Why a folder in a project's tree is no part of the project.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Apart {
    /// A bare repository or a `.git`, under any name.
    GitDirectory,
    /// A linked worktree, which has its own version of the files.
    Worktree,
    /// A clone with a `.wolf/` of its own.
    Project,
}

/// `None` if the folder is part of the project at `root`.
pub fn apart(root: &Path, folder: &Path) -> Option<Apart> {
    if folder == root {
        return None;
    }
    if !folder.join(".git").exists() {
        return is_git_directory(folder).then_some(Apart::GitDirectory);
    }
    let git = GitDirs::around(folder).filter(|git| git.work_tree == folder)?;
    // A plain folder is enrolled for the sake of the checkouts in it.
    let is_plain_folder = repository_around(root).is_none();
    if is_linked_worktree(&git) {
        let repeats_a_checkout = git.main_checkout().is_some_and(|main| main.starts_with(root));
        return (!is_plain_folder || repeats_a_checkout).then_some(Apart::Worktree);
    }
    let is_enrolled_clone = folder.join(".git").is_dir() && folder.join(WOLF_DIR).is_dir();
    (is_enrolled_clone && !is_plain_folder).then_some(Apart::Project)
}

/// The innermost folder between `root` and the file that is apart, if there is one.
pub fn apart_above<'a>(root: &Path, file: &'a Path) -> Option<(&'a Path, Apart)> {
    let mut folders = file.ancestors().skip(1).take_while(|folder| folder.starts_with(root));
    folders.find_map(|folder| Some((folder, apart(root, folder)?)))
}

/// By what it holds, as git decides it. A copy that was committed may have lost an empty `refs/`.
pub fn is_git_directory(folder: &Path) -> bool {
    let has = |name: &str| folder.join(name).exists();
    has("HEAD") && has("objects") && (has("refs") || has("packed-refs"))
}

/// After its repository has moved, a worktree points nowhere until `git worktree repair`.
fn is_linked_worktree(git: &GitDirs) -> bool {
    let is_among_worktrees = git.own.parent().is_some_and(|parent| parent.ends_with("worktrees"));
    git.is_linked() || (is_among_worktrees && !git.own.exists())
}
