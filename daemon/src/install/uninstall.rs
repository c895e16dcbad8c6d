//! Taking out of a project all that `init` put in, except the files in `.wolf/`.

use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use wolf_protocol::Home;
use wolf_protocol::project::{GitDirs, WOLF_DIR};

use super::outcome::Outcome;
use super::{locations, merge_driver, private, proofs};
use crate::harness;
use crate::harness::managed::{self, Change, ManagedFile};
use crate::memory::native::Native;
use crate::project::Project;
use crate::project::privacy::is_private;

/// What becomes of our entries in the files that git tracks.
#[derive(Clone, Copy, PartialEq)]
pub enum Tracked {
    Go,
    /// They are the team's, and only this person is leaving.
    Stay,
}

pub struct Uninstalled {
    pub outcome: Outcome,
    /// The tracked files that keep our entries.
    pub spared: Vec<PathBuf>,
    /// There is a `.wolf/`, and it stays.
    pub is_enrolled: bool,
    /// Of a linked worktree, or the project around a nested repository. Its hooks still run here.
    pub main_checkout: Option<PathBuf>,
}

pub fn uninstall(home: &Home, cwd: &Path, tracked: Tracked, dry_run: bool) -> Result<Uninstalled> {
    let root = locations::root_for(cwd)?;
    let is_enrolled = root.join(WOLF_DIR).is_dir();
    let mut outcome = Outcome::new(&root, dry_run);
    let mut changes = plan_removal(home, &root)?;
    let mut spared = Vec::new();
    if tracked == Tracked::Stay && GitDirs::around(&root).is_some() {
        spared = private::spare_tracked(&root, &mut changes);
    }
    outcome.carry_out(home, &changes)?;
    leave_repository(home, &root, &mut outcome)?;
    if is_enrolled && !dry_run {
        withdraw_from_native_memory(home, &Project::open(&root)?)?;
    }
    Ok(Uninstalled {
        outcome,
        spared,
        is_enrolled,
        main_checkout: GitDirs::around(&root)
            .and_then(|git| git.main_checkout())
            .or_else(|| locations::project_around(&root)),
    })
}

/// The merge driver and the proof go with the last folder that `init` has run in.
pub fn leave_repository(home: &Home, root: &Path, outcome: &mut Outcome) -> Result<()> {
    merge_driver::remove(home, root, outcome)?;
    if !outcome.dry_run && !merge_driver::is_needed_elsewhere(root)? {
        proofs::withdraw(home, root);
    }
    Ok(())
}

/// A private project's `.wolf/` stays out of git, as it stays on disk.
pub fn plan_removal(home: &Home, root: &Path) -> Result<Vec<Change>> {
    let client = locations::client()?;
    let changes = removals(home, harness::all_files(root, &client))?;
    if !is_private(root) {
        return Ok(changes);
    }
    let mut files = harness::all_files(root, &client);
    files.extend(private::exclusions(root, changes.iter()));
    let mut changes = removals(home, files)?;
    private::spare_tracked(root, &mut changes);
    Ok(changes)
}

fn removals(home: &Home, files: Vec<ManagedFile>) -> Result<Vec<Change>> {
    let mut changes = Vec::new();
    for file in managed::merged(files) {
        changes.extend(file.plan_removal(home).context("nothing was removed")?);
    }
    Ok(changes)
}

/// Exporting no rules takes away those that were exported before.
fn withdraw_from_native_memory(home: &Home, project: &Project) -> Result<()> {
    if let Some(folder) = &harness::native_memory(project) {
        Native { home, project, folder }.export(&[])?;
    }
    Ok(())
}
