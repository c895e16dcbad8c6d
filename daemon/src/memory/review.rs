//! A person's approval of a rule's exact text, kept outside the repository.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use jiff::Timestamp;
use serde::{Deserialize, Serialize};
use wolf_protocol::Home;

use super::cerebrum::Entry;
use crate::project::settings::{Settings, Trust};
use crate::project::{Project, files};

/// Where this folder exists, no user-level setting can opt out of it.
const MACHINE_STORE: &str = if cfg!(target_os = "macos") {
    "/Library/Application Support/wolfd/trust"
} else {
    "/var/lib/wolfd/trust"
};

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Approval {
    pub text: String,
    /// An edit that breaks the rule is refused.
    pub blocks: bool,
    pub by: String,
    pub at: Timestamp,
}

type Approvals = BTreeMap<String, Approval>;

pub struct Review {
    file: PathBuf,
    is_protected: bool,
    /// Nothing from the project's files is injected, other than approved rules.
    pub is_strict: bool,
}

impl Review {
    pub fn of(home: &Home, project: &Project, settings: &Settings) -> Self {
        let protected = Some(PathBuf::from(MACHINE_STORE))
            .filter(|store| store.exists())
            .or_else(|| settings.rules.store.clone());
        let is_protected = protected.is_some();
        let file = protected
            .unwrap_or_else(|| home.dir().join("approvals"))
            .join(format!("{}.json", project.id));
        Self {
            file,
            is_protected,
            is_strict: is_protected || settings.rules.trust == Trust::Reviewed,
        }
    }

    /// By the hash of the entry. On an error, nothing counts as approved.
    pub fn approvals(&self) -> Result<Approvals> {
        let read = || {
            if self.is_protected {
                self.file
                    .ancestors()
                    .filter(|path| *path != self.file || path.is_symlink() || path.exists())
                    .try_for_each(ensure_only_root_writes)?;
            }
            anyhow::Ok(
                files::read(&self.file)?
                    .map(|text| serde_json::from_str(&text))
                    .transpose()?
                    .unwrap_or_default(),
            )
        };
        read().with_context(|| {
            format!(
                "No rule counts as reviewed, because {} cannot be trusted",
                self.file.display()
            )
        })
    }

    fn change<T>(&self, change: impl FnOnce(&mut Approvals) -> Result<T>) -> Result<T> {
        let mut approvals = self.approvals()?;
        let outcome = change(&mut approvals)?;
        let advice = if self.is_protected {
            ". The store is protected: run this as root, with your own WOLF_HOME"
        } else {
            ""
        };
        files::replace(&self.file, &serde_json::to_string_pretty(&approvals)?)
            .with_context(|| format!("cannot write {}{advice}", self.file.display()))?;
        Ok(outcome)
    }

    pub fn approve(&self, entry: &Entry, blocks: bool, by: &str, at: Timestamp) -> Result<()> {
        let approval = Approval {
            text: entry.text.clone(),
            blocks,
            by: by.to_owned(),
            at,
        };
        self.change(|approvals| Ok(_ = approvals.insert(entry.hash.clone(), approval)))
    }

    /// The rule need not be in the file any more.
    pub fn revoke(&self, id: &str) -> Result<Option<Approval>> {
        self.change(|approvals| {
            let hash = super::by_id(approvals.keys(), |hash| hash, id, "wolfctl rule list")
                .context("no such rule is approved")?
                .clone();
            Ok(approvals.remove(&hash))
        })
    }
}

#[cfg(unix)]
fn ensure_only_root_writes(path: &Path) -> Result<()> {
    use std::os::unix::fs::MetadataExt;
    let metadata = path
        .symlink_metadata()
        .with_context(|| format!("{} is missing", path.display()))?;
    // In a sticky folder, nobody else can replace what root owns.
    let is_open = metadata.mode() & 0o022 != 0 && !(metadata.is_dir() && metadata.mode() & 0o1000 != 0);
    anyhow::ensure!(
        metadata.uid() == 0 && !is_open && !metadata.is_symlink(),
        "{} must be owned and writable by root alone, and no link",
        path.display()
    );
    Ok(())
}

#[cfg(windows)]
fn ensure_only_root_writes(_: &Path) -> Result<()> {
    anyhow::bail!("a protected store is not supported on Windows")
}
