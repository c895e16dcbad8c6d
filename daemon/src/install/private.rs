//! Enrolling a repository that is someone else's, so that `git status` shows nothing of it.

use std::path::{Path, PathBuf};

use anyhow::Result;
use wolf_protocol::project::WOLF_DIR;

use crate::harness::managed::{self, Change, ManagedFile};
use crate::project::git;

/// The lines that have git overlook the changed files. `.wolf/` has a line of its own.
pub fn exclusions<'a>(root: &Path, changes: impl Iterator<Item = &'a Change>) -> Vec<ManagedFile> {
    let names = changes.filter_map(|change| name_in_work_tree(root, &change.path));
    let outside_wolf = names.filter(|name| !Path::new(name).starts_with(WOLF_DIR));
    outside_wolf
        .filter_map(|name| managed::kept_out_of_git(root, &name))
        .collect()
}

/// Takes out the changes to files that git tracks, and returns those files' names.
pub fn spare_tracked(root: &Path, changes: &mut Vec<Change>) -> Vec<PathBuf> {
    let mut spared = Vec::new();
    changes.retain(|change| {
        let tracked = name_in_work_tree(root, &change.path).filter(|name| git::is_tracked(root, name));
        spared.extend(tracked.as_ref().map(PathBuf::from));
        tracked.is_none()
    });
    spared
}

/// Those of the files that git shows all the same, because a `.gitignore` lets them in again.
pub fn still_showing<'a>(root: &Path, files: impl Iterator<Item = &'a Path>) -> Result<Vec<String>> {
    let names: Vec<String> = files
        .filter_map(|file| name_in_work_tree(root, &root.join(file)))
        .collect();
    let mut arguments = vec![
        "--literal-pathspecs",
        "ls-files",
        "--others",
        "--exclude-standard",
        "--",
        WOLF_DIR,
    ];
    arguments.extend(names.iter().map(String::as_str));
    let listed = git::ask(root, &arguments)?.unwrap_or_default();
    Ok(listed.lines().map(str::to_owned).collect())
}

fn name_in_work_tree(root: &Path, path: &Path) -> Option<String> {
    let name = path.strip_prefix(root).ok().filter(|name| !name.starts_with(".git"))?;
    name.to_str().map(str::to_owned)
}
