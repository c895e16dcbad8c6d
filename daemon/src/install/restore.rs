//! Giving a project back to OpenWolf, and keeping whatever is newer than the takeover.

use std::path::{Path, PathBuf};

use anyhow::Result;
use wolf_protocol::Home;

use super::locations;
use super::outcome::Outcome;
use super::takeover::backup::Backup;
use super::uninstall::{leave_repository, plan_removal};

pub struct Restored {
    pub outcome: Outcome,
    pub kept: Vec<NewerFiles>,
}

/// Those that have changed since one takeover, and so were not put back.
pub struct NewerFiles {
    pub names: Vec<String>,
    pub earlier_copies: PathBuf,
}

/// Undoes every takeover, or those back to the backup whose name starts so.
pub fn restore(home: &Home, cwd: &Path, back_to: Option<&str>, dry_run: bool) -> Result<Restored> {
    let root = locations::root_for(cwd)?;
    let backups = Backup::back_to(home, &root, back_to)?;
    // Whatever cannot be done is found before anything is.
    plan_removal(home, &root)?;
    for backup in &backups {
        backup.plan_entries()?;
    }

    let mut outcome = Outcome::new(&root, dry_run);
    let mut kept = Vec::new();
    for backup in &backups {
        let restoration = backup.plan_restore()?;
        outcome.carry_out(home, &restoration.changes)?;
        if !restoration.changed_since.is_empty() {
            kept.push(NewerFiles {
                names: restoration.changed_since,
                earlier_copies: backup.copies(),
            });
        }
    }
    outcome.carry_out(home, &plan_removal(home, &root)?)?;
    leave_repository(home, &root, &mut outcome)?;
    for backup in &backups {
        outcome.carry_out(home, &backup.plan_entries()?)?;
        if !dry_run {
            backup.mark_undone()?;
        }
    }
    Ok(Restored { outcome, kept })
}
