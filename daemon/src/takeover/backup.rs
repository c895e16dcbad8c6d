//! What a takeover changed, kept in the user's own folder, where no clone can plant one.
//!
//! A backup is a folder: `before/` holds plain copies, and `after.json` each file's hash as it was left.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use jiff::Timestamp;
use wolf_protocol::Home;

use super::{hooks, read};
use crate::harness::managed::Change;
use crate::project::files;
use crate::text;

const MANIFEST: &str = "after.json";

pub struct Backup {
    pub folder: PathBuf,
    root: PathBuf,
    /// By relative path. `None` for a file that was removed.
    after: BTreeMap<String, Option<String>>,
}

fn shelf(home: &Home, root: &Path) -> PathBuf {
    home.dir().join("backups").join(text::short_hash(root.as_os_str().as_encoded_bytes()))
}

/// The oldest first.
pub fn names(home: &Home, root: &Path) -> Vec<String> {
    let entries = std::fs::read_dir(shelf(home, root)).into_iter().flatten().flatten();
    let mut names: Vec<String> = entries.map(|entry| entry.file_name().to_string_lossy().into_owned()).collect();
    names.sort();
    names
}

impl Backup {
    pub fn start(home: &Home, root: &Path, now: Timestamp) -> Result<Self> {
        home.create()?;
        let folder = shelf(home, root).join(now.strftime("%FT%H%M%S%.3f").to_string());
        Ok(Self { folder, root: root.to_owned(), after: BTreeMap::new() })
    }

    pub fn open(home: &Home, root: &Path, name: Option<&str>) -> Result<Self> {
        let names = names(home, root);
        let found =
            names.iter().rfind(|known| name.is_none_or(|name| known.starts_with(name))).with_context(
                || match &names[..] {
                    [] => "no takeover was backed up for this folder. `wolfctl uninstall` removes wolfd's hooks"
                        .to_owned(),
                    _ => format!("there is no such backup. There are: {}", names.join(", ")),
                },
            )?;
        let folder = shelf(home, root).join(found);
        let after = serde_json::from_str(&files::read(&folder.join(MANIFEST))?.unwrap_or_default());
        Ok(Self {
            after: after.with_context(|| format!("{} is damaged", folder.display()))?,
            folder,
            root: root.to_owned(),
        })
    }

    /// To be called before the changes are made. Of a file that changes twice, the first state is kept.
    pub fn record(&mut self, changes: &[Change]) -> Result<()> {
        for change in changes {
            let Some(name) = change.path.strip_prefix(&self.root).ok().filter(|name| !name.starts_with(".git")) else {
                continue;
            };
            let is_first = self
                .after
                .insert(name.to_string_lossy().into_owned(), change.after.as_ref().map(text::sha256))
                .is_none();
            if let Some(before) = change.before.as_ref().filter(|_| is_first) {
                files::replace(&self.folder.join("before").join(name), before)?;
            }
        }
        Ok(files::replace(&self.folder.join(MANIFEST), &serde_json::to_string_pretty(&self.after)?)?)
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

    /// Settings that have changed since keep what is newer, and get OpenWolf's hooks back beside it.
    pub fn plan_hooks(&self) -> Result<Vec<Change>> {
        let mut changes = Vec::new();
        for name in self.after.keys().filter(|name| name.ends_with(".json")) {
            let now = read(&self.root, name)?;
            let text = now.clone().unwrap_or_default();
            if let Some(before) = self.before(name)?.filter(|before| hooks::are_in(before) && !hooks::are_in(&text)) {
                let after = hooks::put_back(&before, &text).with_context(|| format!("{name} was left as it is"))?;
                changes.push(Change::exact(files::confine(&self.root, name)?, now, Some(after)));
            }
        }
        Ok(changes)
    }

    fn before(&self, name: &str) -> Result<Option<String>> {
        Ok(files::read(&self.folder.join("before").join(name))?)
    }
}
