//! What a takeover changed, kept in the user's own folder, where no clone can plant one.
//!
//! A backup is a folder: `before/` holds plain copies, and `after.json` each file's hash as it was left.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use jiff::Timestamp;
use wolf_protocol::Home;

use super::project_files::read;
use super::{hooks, instructions};
use crate::harness::managed::Change;
use crate::project::{self, Project, files};
use crate::text;

const MANIFEST: &str = "after.json";
/// Until this marker is there, the next `init` takes the records in again.
pub const DONE: &str = "done";
pub const UNDONE: &str = "undone";

pub struct Backup {
    pub folder: PathBuf,
    root: PathBuf,
    /// By relative path. `None` for a file that was removed.
    after: BTreeMap<String, Option<String>>,
}

/// By the project's id, which survives a move, and the name of a linked worktree.
fn shelf(home: &Home, root: &Path) -> Option<PathBuf> {
    let linked = project::repository_around(root)
        .filter(|git| git.own != git.common)
        .and_then(|git| Some(git.own.file_name()?.to_owned()));
    Some(home.dir().join("backups").join(format!(
        "{}{}",
        project::known_id(root)?,
        linked.unwrap_or_default().display()
    )))
}

/// Of the takeovers that were not undone, the latest first.
fn standing(home: &Home, root: &Path) -> Vec<PathBuf> {
    let entries = shelf(home, root)
        .into_iter()
        .flat_map(std::fs::read_dir)
        .flatten()
        .flatten();
    let mut folders: Vec<PathBuf> = entries
        .map(|entry| entry.path())
        .filter(|folder| folder.join(MANIFEST).exists() && !folder.join(UNDONE).exists())
        .collect();
    folders.sort_by(|a, b| b.cmp(a));
    folders
}

pub fn was_taken_over(home: &Home, root: &Path) -> bool {
    standing(home, root).iter().any(|folder| folder.join(DONE).exists())
}

impl Backup {
    pub fn start(home: &Home, root: &Path, now: Timestamp) -> Result<Self> {
        home.create()?;
        std::fs::create_dir_all(root.join(wolf_protocol::project::WOLF_DIR))?;
        Project::open(root)?;
        let folder = shelf(home, root)
            .context("the project cannot be written to")?
            .join(now.strftime("%FT%H%M%S%.3f").to_string());
        Ok(Self {
            folder,
            root: root.to_owned(),
            after: BTreeMap::new(),
        })
    }

    /// In the order in which to undo them: all, or back to the one whose name starts so.
    pub fn back_to(home: &Home, root: &Path, name: Option<&str>) -> Result<Vec<Self>> {
        let folders = standing(home, root);
        let names: Vec<_> = folders
            .iter()
            .map(|folder| folder.file_name().unwrap_or_default().to_string_lossy())
            .collect();
        let last = names
            .iter()
            .rposition(|known| known.starts_with(name.unwrap_or_default()))
            .with_context(|| match &names[..] {
                [] => "there is no takeover to undo here. `wolfctl uninstall` removes wolfd's hooks".to_owned(),
                _ => format!("there is no such backup. There are: {}", names.join(", ")),
            })?;
        let open = |folder: &PathBuf| {
            let after = serde_json::from_str(&files::read(&folder.join(MANIFEST))?.unwrap_or_default());
            Ok(Self {
                after: after.with_context(|| format!("{} is damaged", folder.display()))?,
                folder: folder.clone(),
                root: root.to_owned(),
            })
        };
        folders[..=last].iter().map(open).collect()
    }

    pub fn mark(&self, marker: &str) -> Result<()> {
        Ok(files::replace(&self.folder.join(marker), "")?)
    }

    /// To be called before the changes are made. Of a file that changes twice, the first state is kept.
    pub fn record(&mut self, changes: &[Change]) -> Result<()> {
        for change in changes {
            let Some(name) = change
                .path
                .strip_prefix(&self.root)
                .ok()
                .filter(|name| !name.starts_with(".git"))
            else {
                continue;
            };
            let is_first = self
                .after
                .insert(
                    name.to_string_lossy().into_owned(),
                    change.after.as_ref().map(text::sha256),
                )
                .is_none();
            if let Some(before) = change.before.as_ref().filter(|_| is_first) {
                files::replace(&self.folder.join("before").join(name), before)?;
            }
        }
        Ok(files::replace(
            &self.folder.join(MANIFEST),
            &serde_json::to_string_pretty(&self.after)?,
        )?)
    }

    /// The changes that undo the takeover for files that are as it left them, and the names of the others.
    pub fn plan_restore(&self) -> Result<(Vec<Change>, Vec<String>)> {
        let (mut changes, mut newer) = (Vec::new(), Vec::new());
        for (name, after) in &self.after {
            let (now, before) = (read(&self.root, name)?, self.before(name)?);
            if now != before && now.as_ref().map(text::sha256) == *after {
                changes.push(Change::exact(files::confine(&self.root, name)?, now, before));
            } else if now != before {
                newer.push(name.clone());
            }
        }
        Ok((changes, newer))
    }

    /// Files that have changed since keep what is newer, and get OpenWolf's hooks or block back beside it.
    pub fn plan_entries(&self) -> Result<Vec<Change>> {
        let mut changes = Vec::new();
        for name in self.after.keys().filter(|name| !name.starts_with(".wolf")) {
            let (now, before) = (read(&self.root, name)?, self.before(name)?.unwrap_or_default());
            let text = now.as_deref().unwrap_or_default();
            let after = match instructions::put_back(&before, text) {
                Some(after) => after,
                _ if name.ends_with(".json") && hooks::are_in(&before) && !hooks::are_in(text) => {
                    hooks::put_back(&before, text).with_context(|| format!("{name} was left as it is"))?
                }
                _ => continue,
            };
            changes.push(Change::exact(files::confine(&self.root, name)?, now, Some(after)));
        }
        Ok(changes)
    }

    fn before(&self, name: &str) -> Result<Option<String>> {
        Ok(files::read(&self.folder.join("before").join(name))?)
    }
}
