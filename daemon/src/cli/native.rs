//! Reaching Claude's auto-memory, whose folder depends on this shell's environment.

use anyhow::Result;
use jiff::ZonedDateTime;

use super::invocation::Invocation;
use crate::harness;
use crate::memory::native::{Candidate, Native, Synced};
use crate::project::Project;
use crate::project::settings::UserSettings;

pub const OUT_OF_REACH: &str = "Nothing was synced: Claude's auto-memory is switched off, or a file that git tracks \
    chooses its folder. Name a folder only in your own settings or in an untracked .claude/settings.local.json.";

/// Does nothing where auto-memory is switched off.
pub fn with<T: Default>(
    invocation: &Invocation,
    project: &Project,
    work: impl FnOnce(Native) -> Result<T>,
) -> Result<T> {
    let Some(folder) = harness::native_memory(project) else {
        return Ok(T::default());
    };
    work(Native {
        home: &invocation.home,
        project,
        folder: &folder,
    })
}

pub fn candidates(invocation: &Invocation, project: &Project) -> Result<Vec<Candidate>> {
    with(invocation, project, |native| native.candidates())
}

pub fn sync(invocation: &Invocation, project: &Project) -> Result<Synced> {
    let settings = UserSettings::new(&invocation.home).get();
    with(invocation, project, |native| {
        native.sync(&settings, ZonedDateTime::now().date())
    })
}
