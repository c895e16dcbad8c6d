//! A project that leaves no trace in its repository, because git is told to overlook all of `.wolf/`.

use std::path::Path;

use super::identity::repository_around;
use crate::platform::separators::with_forward_slashes;

/// As it stands in the repository's `info/exclude`, after the project's own folder.
pub const PRIVATE_FOLDER: &str = ".wolf/";

pub fn is_private(root: &Path) -> bool {
    let Some(git) = repository_around(root) else {
        return false;
    };
    let subfolder = root.strip_prefix(&git.work_tree).unwrap_or(root);
    let line = with_forward_slashes(&format!("/{}", subfolder.join(PRIVATE_FOLDER).display()));
    // Most repositories exclude nothing, and some have no such file.
    let excluded = std::fs::read(git.common.join("info/exclude")).unwrap_or_default();
    String::from_utf8_lossy(&excluded).lines().any(|known| known == line)
}
