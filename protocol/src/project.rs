//! Which enrolled project a folder belongs to.

use std::fs;
use std::path::{Path, PathBuf};

use crate::Home;
use crate::global::{self, Proof};
use crate::platform::{self, real_path};

pub const WOLF_DIR: &str = ".wolf";

/// The root of the project that serves `cwd`. Under global hooks, that is a guest repository where none is enrolled.
pub fn find_root(cwd: &Path) -> Option<&Path> {
    match global::in_force() {
        Some(home) => proven_root(home, cwd).or_else(|| guest_root(cwd)),
        None => nearest_wolf(cwd),
    }
}

/// As [`nearest_wolf`], but it passes over each `.wolf/` that may be a stranger's.
pub fn proven_root<'a>(home: &Home, cwd: &'a Path) -> Option<&'a Path> {
    nearest(cwd, &|dir| has_wolf(dir) && proof(home, dir).is_some())
}

/// What shows that the `.wolf/` in `root` is the user's own.
pub fn proof(home: &Home, root: &Path) -> Option<Proof> {
    // A repository of dotfiles vouches for none of the folders below it.
    let git = GitDirs::around(root).filter(|git| git.work_tree == root || !holds_the_home(&git.work_tree));
    let of_repository = git.and_then(|git| Proof::of_repository(&git.common));
    of_repository.or_else(|| Proof::of_folder(home, root))
}

/// The repository around `cwd`, or the one that it is a submodule of. Never one that holds the home folder.
pub fn guest_root(cwd: &Path) -> Option<&Path> {
    let mut repositories = cwd.ancestors().filter_map(|dir| {
        let git = GitDirs::at(dir).filter(|git| git.own.join("HEAD").exists())?;
        Some((dir, git))
    });
    let (mut root, mut git) = repositories.next()?;
    while let Some((outer_root, outer)) = repositories.next()
        && git.is_submodule_of(&outer)
        && may_adopt(outer_root, root)
    {
        (root, git) = (outer_root, outer);
    }
    may_adopt(root, cwd).then_some(root)
}

/// The nearest folder with `.wolf/` at or above `cwd`. A linked worktree is enrolled wherever its repository is.
/// Any other repository without a `.wolf/`, such as a submodule, belongs to the project around it.
pub fn nearest_wolf(cwd: &Path) -> Option<&Path> {
    nearest(cwd, &has_wolf)
}

/// Says whether a folder has a `.wolf/` that counts.
type IsEnrolled<'a> = &'a dyn Fn(&Path) -> bool;

fn nearest<'a>(cwd: &'a Path, is_enrolled: IsEnrolled) -> Option<&'a Path> {
    let mut passed_repository = None;
    for dir in cwd.ancestors() {
        let is_enrolled_here = is_enrolled(dir);
        if !is_enrolled_here && !dir.join(".git").exists() {
            continue;
        }
        let root = if is_enrolled_here {
            Some(dir)
        } else {
            enrolled_through_another_checkout(dir, cwd, is_enrolled)
        };
        match (root, passed_repository) {
            (Some(root), Some(repository)) => return may_adopt(root, repository).then_some(root),
            (Some(root), None) => return Some(root),
            (None, _) => passed_repository = Some(dir),
        }
    }
    None
}

/// The folder from `cwd` up to `work_tree` that has a `.wolf/` in another checkout of the repository.
fn enrolled_through_another_checkout<'a>(work_tree: &Path, cwd: &'a Path, is_enrolled: IsEnrolled) -> Option<&'a Path> {
    let enrolled_by = |checkout: &PathBuf| {
        let is_enrolled_there = |subfolder| is_enrolled(&checkout.join(subfolder));
        cwd.ancestors()
            .find(|folder| folder.strip_prefix(work_tree).is_ok_and(is_enrolled_there))
    };
    let git = GitDirs::at(work_tree)?;
    // The usual case is tried first, which spares a hook the look at the others.
    let by_main = git.main_checkout().as_ref().and_then(enrolled_by);
    by_main.or_else(|| git.enrolling_checkouts().iter().find_map(enrolled_by))
}

/// A `.wolf/` in the home folder, above it, or in a place like `/tmp` has nothing to do with the repositories below.
fn may_adopt(root: &Path, repository: &Path) -> bool {
    !holds_the_home(root) && !platform::is_open_to_strangers(root, repository)
}

/// Whether it is the user's home folder, or one above that.
pub fn holds_the_home(folder: &Path) -> bool {
    let home = std::env::var_os(platform::HOME_VAR).and_then(|home| real_path(home).ok());
    home.is_some_and(|home| real_path(folder).is_ok_and(|folder| home.starts_with(folder)))
}

/// The same for every spelling of the path.
pub fn canonical_root(cwd: &Path) -> Option<PathBuf> {
    real_path(find_root(cwd)?).ok()
}

/// A link named `.wolf` does not count: a clone could aim it anywhere.
fn has_wolf(dir: &Path) -> bool {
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
            Ok(relative) => real_path(own.join(relative.trim())).ok()?,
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
        (self.is_linked() && self.common.ends_with(".git")).then(|| self.common.parent().map(Path::to_owned))?
    }

    pub fn is_linked(&self) -> bool {
        self.own != self.common
    }

    /// The checkouts whose `.wolf/` enrols this one too, if it is a linked worktree. That is the main checkout.
    /// A bare repository has none, so there it is the folder whose `.git` leads to it, and every other worktree.
    pub fn enrolling_checkouts(&self) -> Vec<PathBuf> {
        if !self.is_linked() {
            return Vec::new();
        }
        if let Some(main) = self.main_checkout()
            && self.common.join("index").exists()
        {
            return vec![main];
        }
        let holder = self.common.parent().and_then(Self::at);
        let holder = holder.filter(|holder| holder.is_same_repository(self));
        let mut checkouts = Vec::from_iter(holder.map(|holder| holder.work_tree));
        checkouts.extend(self.other_linked_worktrees());
        checkouts
    }

    pub fn is_same_repository(&self, other: &Self) -> bool {
        let common = real_path(&self.common);
        common.is_ok_and(|common| real_path(&other.common).is_ok_and(|other| other == common))
    }

    fn is_submodule_of(&self, outer: &Self) -> bool {
        let modules = real_path(outer.own.join("modules"));
        modules.is_ok_and(|modules| real_path(&self.own).is_ok_and(|own| own.starts_with(modules)))
    }

    /// In the order of their paths.
    pub fn other_linked_worktrees(&self) -> Vec<PathBuf> {
        let mut worktrees = Vec::new();
        for entry in fs::read_dir(self.common.join("worktrees"))
            .into_iter()
            .flatten()
            .flatten()
        {
            // It holds the path of the worktree's `.git` file, which may be relative.
            if Some(&*entry.file_name()) != self.own.file_name()
                && let Ok(dot_git) = fs::read_to_string(entry.path().join("gitdir"))
                && let Some(worktree) = entry.path().join(dot_git.trim()).parent()
            {
                worktrees.extend(real_path(worktree));
            }
        }
        worktrees.sort();
        worktrees
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn tree(folders: &[&str]) -> (tempfile::TempDir, PathBuf) {
        let dir = tempfile::tempdir().unwrap();
        let base = real_path(dir.path()).unwrap();
        for folder in folders {
            fs::create_dir_all(base.join(folder)).unwrap();
        }
        (dir, base)
    }

    fn link(common: &Path, worktree: &Path) {
        let own = common.join("worktrees").join(worktree.file_name().unwrap());
        fs::create_dir_all(&own).unwrap();
        fs::write(own.join("commondir"), "../..\n").unwrap();
        fs::write(own.join("gitdir"), format!("{}/.git\n", worktree.display())).unwrap();
        fs::write(worktree.join(".git"), format!("gitdir: {}\n", own.display())).unwrap();
    }

    #[test]
    fn a_repository_belongs_to_the_project_around_it_until_it_has_its_own() {
        let (_dir, base) = tree(&["app/.wolf", "app/a/.git", "app/a/b/.git", "app/c/.git", "app/c/.wolf"]);
        assert_eq!(find_root(&base.join("app/a/b")), Some(&*base.join("app")));
        assert_eq!(find_root(&base.join("app/c")), Some(&*base.join("app/c")));
    }

    #[test]
    fn a_wolf_folder_without_a_proof_is_passed_over() {
        let (_dir, base) = tree(&[
            "app/.git",
            "app/.wolf",
            "app/clone/.git",
            "app/clone/.wolf",
            "plain/.wolf",
        ]);
        let (home, clone) = (Home::at(base.join("home")), base.join("app/clone"));
        assert_eq!(proven_root(&home, &clone), None);
        assert_eq!(proven_root(&home, &base.join("plain")), None);
        fs::write(global::repository_proof(&base.join("app/.git")), Proof::Init.word()).unwrap();
        assert_eq!(proven_root(&home, &clone), Some(&*base.join("app")));
        assert_eq!(nearest_wolf(&clone), Some(&*clone));
    }

    #[test]
    fn a_guest_is_the_nearest_repository_with_its_submodules() {
        let gits = ["app/.git", "app/clone/.git", "app/.git/modules/lib"];
        let (_dir, base) = tree(&[&gits[..], &["app/lib/src", "plain/.git"]].concat());
        for git in gits {
            fs::write(base.join(git).join("HEAD"), "").unwrap();
        }
        fs::write(base.join("app/lib/.git"), "gitdir: ../.git/modules/lib\n").unwrap();
        assert_eq!(guest_root(&base.join("app/lib/src")), Some(&*base.join("app")));
        assert_eq!(guest_root(&base.join("app/clone")), Some(&*base.join("app/clone")));
        assert_eq!(guest_root(&base.join("plain")), None);
    }

    #[test]
    fn a_worktree_is_enrolled_by_a_sibling_only_where_there_is_no_main_checkout() {
        let (_dir, base) = tree(&["app/.git", "one/web/.wolf", "two/web/src"]);
        link(&base.join("app/.git"), &base.join("one"));
        link(&base.join("app/.git"), &base.join("two"));
        assert_eq!(find_root(&base.join("two/web/src")), Some(&*base.join("two/web")));
        assert_eq!(find_root(&base.join("two")), None);
        fs::write(base.join("app/.git/index"), "").unwrap();
        assert_eq!(find_root(&base.join("two/web/src")), None);
    }
}
