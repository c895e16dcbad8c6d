//! What `bug remove` leaves in the inbox, so that a removal holds even if no daemon saw it happen.

use std::path::PathBuf;

use anyhow::Result;

use super::known::{NOWHERE, Removal};
use super::worktree;
use crate::memory::buglog::Bug;
use crate::memory::inbox;
use crate::project::Project;

const PREFIX: &str = "removal-";

impl Removal {
    /// From this worktree's file, which still holds `remaining`. It may run git.
    pub fn here(project: &Project, bug: &Bug, remaining: &[Bug]) -> Self {
        let lineage = bug.lineage();
        Self {
            key: bug.key(),
            lineage: remaining
                .iter()
                .all(|other| other.lineage() != lineage)
                .then_some(lineage),
            place: worktree::current_place(project).unwrap_or_else(|| NOWHERE.to_owned()),
        }
    }

    /// Of a fix that only other branches or worktrees hold.
    pub fn elsewhere(bug: &Bug) -> Self {
        Self {
            key: bug.key(),
            lineage: None,
            place: NOWHERE.to_owned(),
        }
    }

    pub fn leave(&self, project: &Project) -> Result<()> {
        inbox::leave_under(PREFIX, project, self)
    }

    /// Each after its file.
    pub fn waiting(project: &Project) -> Vec<(PathBuf, Self)> {
        inbox::waiting_under(PREFIX, project)
    }
}
