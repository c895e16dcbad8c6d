//! Which enrolled project a folder belongs to.

use std::fs;
use std::path::{Path, PathBuf};

pub const WOLF_DIR: &str = ".wolf";

/// The nearest folder with `.wolf/` at or above `cwd`, stopping at the git root. A linked worktree
/// is enrolled wherever its main checkout is.
pub fn find_root(cwd: &Path) -> Option<&Path> {
    for dir in cwd.ancestors() {
        if is_enrolled(dir) {
            return Some(dir);
        }
        if dir.join(".git").exists() {
            let main = GitDirs::at(dir)?.main_checkout()?;
            return cwd
                .ancestors()
                .find(|below| below.strip_prefix(dir).is_ok_and(|rest| is_enrolled(&main.join(rest))));
        }
    }
    None
}

/// The same for every spelling of the path.
pub fn canonical_root(cwd: &Path) -> Option<PathBuf> {
    find_root(cwd)?.canonicalize().ok()
}

/// A link named `.wolf` does not count: a clone could aim it anywhere.
fn is_enrolled(dir: &Path) -> bool {
    dir.join(WOLF_DIR)
        .symlink_metadata()
        .is_ok_and(|metadata| metadata.is_dir())
}

#[derive(Clone, Debug, PartialEq)]
pub struct GitDirs {
    pub work_tree: PathBuf,
    /// This worktree's own state: HEAD, the index, a rebase in progress.
    pub own: PathBuf,
    /// What all worktrees of the repository share.
    pub common: PathBuf,
}

impl GitDirs {
    pub fn around(dir: &Path) -> Option<Self> {
        dir.ancestors().find_map(Self::at)
    }

    fn at(work_tree: &Path) -> Option<Self> {
        let dot_git = work_tree.join(".git");
        let own = if dot_git.is_dir() {
            dot_git
        } else {
            work_tree.join(fs::read_to_string(dot_git).ok()?.strip_prefix("gitdir:")?.trim())
        };
        let common = match fs::read_to_string(own.join("commondir")) {
            Ok(relative) => own.join(relative.trim()).canonicalize().ok()?,
            Err(_) => own.clone(),
        };
        Some(Self {
            work_tree: work_tree.to_owned(),
            own,
            common,
        })
    }

    /// The main checkout, if this is a linked worktree of a repository that has one.
    pub fn main_checkout(&self) -> Option<PathBuf> {
        (self.own != self.common && self.common.ends_with(".git")).then(|| self.common.parent().map(Path::to_owned))?
    }
}
