//! Which folder a command installs into, and which client it registers.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use wolf_protocol::launch;
use wolf_protocol::project::{GitDirs, WOLF_DIR, find_root};

use crate::error::Error;
use crate::harness::disk;
use crate::project::user_home;

/// The one beside this program.
pub fn client() -> Result<PathBuf> {
    Ok(launch::binary(&launch::bin_dir()?, "wolf-hook"))
}

/// The enrolled project around `cwd`, else the repository, else `cwd` itself.
pub fn root_for(cwd: &Path) -> Result<PathBuf> {
    let home = user_home();
    root_outside(disk::if_present(home.canonicalize(), &home).as_deref(), cwd)
}

/// A home folder that is a repository of dotfiles does not adopt the folders below it.
fn root_outside(user_home: Option<&Path>, cwd: &Path) -> Result<PathBuf> {
    let enrolled = find_root(cwd).map(Path::to_owned);
    let repository = GitDirs::around(cwd).map(|git| git.work_tree);
    let holds_the_home = |root: &Path| user_home.is_some_and(|home| home.starts_with(root));
    let around = enrolled
        .into_iter()
        .chain(repository)
        .find(|root| !holds_the_home(root));
    let root = around.as_deref().unwrap_or(cwd).canonicalize()?;
    if user_home == Some(&root) {
        bail!(Error::usage("this is your home folder").hint("Run the command inside a project."));
    }
    if root.join(WOLF_DIR).is_symlink() {
        bail!(Error::config(format!("{WOLF_DIR} is a link")).hint("Make it a real folder in the project."));
    }
    Ok(root)
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::harness::testing::Scratch;

    #[test]
    fn a_folder_belongs_to_the_project_around_it_unless_that_is_the_home() {
        let scratch = Scratch::new();
        let root = &scratch.project.root;
        scratch.write("app/file", "");
        assert_eq!(root_outside(None, &root.join("app")).unwrap(), *root);
        assert_eq!(root_outside(Some(root), &root.join("app")).unwrap(), root.join("app"));
        assert_eq!(
            root_outside(Some(root), root).unwrap_err().to_string(),
            "this is your home folder. Run the command inside a project."
        );
    }
}
