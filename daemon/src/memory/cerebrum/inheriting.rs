//! A linked worktree with no `cerebrum.md` of its own, as where `.wolf/` is not committed, goes by another checkout's.

use std::path::PathBuf;

use anyhow::{Context, Result};

use super::editing::{FILE, TEMPLATE};
use crate::project::{Project, files};

/// The root of the checkout whose file applies whenever this worktree has none.
pub fn lender(project: &Project) -> Option<PathBuf> {
    if project.is_guest() {
        return None;
    }
    let mut roots = project.enrolling_roots().into_iter();
    roots.find(|root| root.join(FILE).exists())
}

/// The same, if its file applies now.
fn borrowed_from(project: &Project) -> Option<PathBuf> {
    if project.state_root().join(FILE).exists() {
        return None;
    }
    lender(project)
}

/// What an edit starts from if the worktree has no file. A new file takes over, so it must hold the rules in force.
pub(super) fn starting_text(project: &Project) -> Result<String> {
    let Some(root) = borrowed_from(project) else {
        return Ok(TEMPLATE.to_owned());
    };
    let text = files::confine(&root, FILE)
        .and_then(|path| files::read(&path))
        .with_context(|| format!("{} cannot be read", root.join(FILE).display()))?;
    Ok(text.unwrap_or_else(|| TEMPLATE.to_owned()))
}

/// What to say once the file has been changed. It has to be asked for before the change.
pub fn copy_warning(project: &Project) -> Option<String> {
    let original = borrowed_from(project)?.join(FILE);
    Some(format!(
        "This worktree had no rules of its own, so the change went into a copy of {}. That file is unchanged, and \
         later changes to it do not apply here.",
        original.display()
    ))
}
