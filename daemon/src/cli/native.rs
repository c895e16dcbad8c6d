//! Reaching Claude's auto-memory, whose folder depends on this shell's environment.

use anyhow::Result;
use jiff::ZonedDateTime;

use super::invocation::Invocation;
use crate::harness::claude::folders;
use crate::memory::native::{Native, Synced};
use crate::project::Project;
use crate::project::settings::UserSettings;

impl Invocation {
    /// Does nothing where auto-memory is switched off.
    pub(super) fn with_native<T: Default>(
        &self,
        project: &Project,
        work: impl FnOnce(Native) -> Result<T>,
    ) -> Result<T> {
        let config_dir = folders::config_dir(std::env::var("CLAUDE_CONFIG_DIR").ok().as_deref());
        let Some(folder) = folders::auto_memory(&config_dir, project) else {
            return Ok(T::default());
        };
        work(Native {
            home: &self.home,
            project,
            folder: &folder,
        })
    }
}

pub fn sync(invocation: &Invocation, project: &Project) -> Result<Synced> {
    let settings = UserSettings::new(&invocation.home).get();
    invocation.with_native(project, |native| native.sync(&settings, ZonedDateTime::now().date()))
}
