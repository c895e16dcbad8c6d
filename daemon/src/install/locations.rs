//! Which folder a command installs into, and which client it registers.

use std::path::{Path, PathBuf};

use anyhow::{Result, bail};
use wolf_protocol::launch;
use wolf_protocol::platform::real_path;
use wolf_protocol::project::{GitDirs, WOLF_DIR, nearest_wolf};

use crate::error::Error;
use crate::harness::disk;
use crate::project::{nested, user_home};

/// The one beside this program.
pub fn client() -> Result<PathBuf> {
    Ok(launch::binary(&launch::bin_dir()?, "wolf-hook"))
}

pub fn existing_client() -> Result<PathBuf> {
    let client = client()?;
    if !client.exists() {
        let error = Error::environment(format!("{} is missing", client.display()));
        bail!(error.hint("Install the three wolfd binaries side by side."));
    }
    Ok(client)
}

/// The enrolled project around `cwd` within its repository, else the repository, else `cwd` itself. So a nested
/// clone or a submodule becomes a project of its own: an agent that is started there needs its own hooks.
pub fn root_for(cwd: &Path) -> Result<PathBuf> {
    let home = user_home();
    root_outside(disk::if_present(real_path(&home), &home).as_deref(), cwd)
}

/// The project that the repository at `root` belongs to, for lack of a `.wolf/` of its own.
pub fn project_around(root: &Path) -> Option<PathBuf> {
    nearest_wolf(root).filter(|around| *around != root).map(Path::to_owned)
}

/// A home folder that is a repository of dotfiles does not adopt the folders below it.
fn root_outside(user_home: Option<&Path>, cwd: &Path) -> Result<PathBuf> {
    let repository = GitDirs::around(cwd).map(|git| git.work_tree);
    let is_in_repository = |root: &&Path| {
        repository
            .as_ref()
            .is_none_or(|repository| root.starts_with(repository))
    };
    let enrolled = nearest_wolf(cwd).filter(is_in_repository).map(Path::to_owned);
    let holds_the_home = |root: &Path| user_home.is_some_and(|home| home.starts_with(root));
    let around = enrolled
        .into_iter()
        .chain(repository)
        .find(|root| !holds_the_home(root));
    let root = real_path(around.as_deref().unwrap_or(cwd))?;
    if user_home == Some(&root) {
        bail!(Error::usage("this is your home folder").hint("Run the command inside a project."));
    }
    if around.is_none() && root.ancestors().any(nested::is_git_directory) {
        let error = Error::usage("this is a bare repository, which has no files to work on");
        bail!(error.hint("Run the command in one of its worktrees."));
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
