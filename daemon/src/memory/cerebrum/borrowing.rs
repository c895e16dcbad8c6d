//! A linked worktree with no `cerebrum.md` of its own, as where `.wolf/` is not committed, goes by another checkout's.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use wolf_protocol::project::{GitDirs, WOLF_DIR};

use super::file::{FILE, TEMPLATE};
use crate::error::Error;
use crate::project::worktrees::enrolling_roots;
use crate::project::{Project, files};
use crate::text;

/// The root of the checkout whose file applies whenever this worktree has none.
pub fn lender(project: &Project) -> Option<PathBuf> {
    if project.is_guest() {
        return None;
    }
    lender_for(&project.root, project.git.as_ref()?)
}

/// Among a bare repository's worktrees it is the first that was enrolled, so that a later copy takes over nowhere else.
pub fn lender_for(root: &Path, git: &GitDirs) -> Option<PathBuf> {
    let enrolled_at = |root: &PathBuf| root.join(WOLF_DIR).metadata().and_then(|folder| folder.created()).ok();
    let roots = enrolling_roots(root, git).into_iter();
    roots.filter(|root| root.join(FILE).exists()).min_by_key(enrolled_at)
}

/// The lender, if its file applies now.
fn present_lender(project: &Project) -> Option<PathBuf> {
    if project.state_root().join(FILE).exists() {
        return None;
    }
    lender(project)
}

/// The other checkout's file, if that applies now.
pub fn borrowed_file(project: &Project) -> Option<PathBuf> {
    Some(present_lender(project)?.join(FILE))
}

/// `None` if the worktree borrows no file. A merge conflict is an error.
pub fn borrowed_text(project: &Project) -> Result<Option<String>> {
    let Some(root) = present_lender(project) else {
        return Ok(None);
    };
    let name = format!("{}, whose rules apply here,", root.join(FILE).display());
    let text = files::confine(&root, FILE)
        .and_then(|path| files::read(&path))
        .with_context(|| format!("{name} cannot be read"))?;
    ensure!(
        !text.as_deref().is_some_and(text::has_conflict_markers),
        Error::config(format!("{name} has a merge conflict"))
    );
    Ok(text)
}

/// The worktree's own file, or else the one that it borrows. It is empty if there is neither.
pub fn text_in_force(project: &Project) -> Result<String> {
    match project.read(FILE)? {
        Some(own) => Ok(own),
        None => Ok(borrowed_text(project)?.unwrap_or_default()),
    }
}

/// What an edit starts from if the worktree has no file. A new file takes over, so it must hold the rules in force.
pub(super) fn starting_text(project: &Project) -> Result<String> {
    Ok(borrowed_text(project)?.unwrap_or_else(|| TEMPLATE.to_owned()))
}

/// What to say after a change in a worktree that until then borrowed `original`.
pub fn copy_warning(original: &Path) -> String {
    format!(
        "this worktree had no {FILE}, so the change went into a new copy of {}. Other checkouts do not get the change, \
         and this one no longer follows the original. To undo that, delete the copy.",
        original.display()
    )
}
