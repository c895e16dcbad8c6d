//! What a takeover changed, kept in the user's own folder, where no clone can plant one.
//!
//! A backup is a folder: `before/` holds plain copies, and `after.json` each file's hash as it was left.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, bail};
use jiff::Timestamp;
use wolf_protocol::Home;
use wolf_protocol::project::WOLF_DIR;

use super::project_files::{change_of, read};
use super::{hooks, instructions};
use crate::error::Error;
use crate::harness::disk;
use crate::harness::managed::Change;
use crate::project::files::{self, verbatim};
use crate::project::{self, Project};
use crate::text;

const MANIFEST: &str = "after.json";
/// Until this marker is there, the next `init` takes the records in again.
const DONE: &str = "done";
const UNDONE: &str = "undone";

pub struct Backup {
    pub folder: PathBuf,
    root: PathBuf,
    /// By relative path. `None` for a file that was removed.
    hashes_after: BTreeMap<String, Option<String>>,
    /// For each file outside the project, the first of the links by which it was reached.
    linked_as: BTreeMap<PathBuf, PathBuf>,
}

/// How a takeover is undone.
#[derive(Default)]
pub struct Restoration {
    /// For the files that are as it left them.
    pub changes: Vec<Change>,
    /// The names of the others.
    pub changed_since: Vec<String>,
}

/// By the project's id, which survives a move, and the name of a linked worktree.
fn folder_of_backups(home: &Home, root: &Path) -> Option<PathBuf> {
    let mut name = project::known_id(root)?;
    if let Some(git) = project::repository_around(root)
        && git.own != git.common
    {
        name += &git.own.file_name().unwrap_or_default().to_string_lossy();
    }
    Some(home.dir().join("backups").join(name))
}

/// The latest first.
fn not_undone(home: &Home, root: &Path) -> Vec<PathBuf> {
    let Some(all) = folder_of_backups(home, root) else {
        return Vec::new();
    };
    let mut folders = disk::children(&all);
    folders.retain(|folder| folder.join(MANIFEST).exists() && !folder.join(UNDONE).exists());
    folders.sort();
    folders.reverse();
    folders
}

pub fn was_taken_over(home: &Home, root: &Path) -> bool {
    not_undone(home, root).iter().any(|folder| folder.join(DONE).exists())
}

impl Backup {
    pub fn start(home: &Home, root: &Path, now: Timestamp) -> Result<Self> {
        home.create()?;
        std::fs::create_dir_all(root.join(WOLF_DIR))?;
        // This gives the project its id.
        Project::open(root)?;
        let all =
            folder_of_backups(home, root).with_context(|| Error::environment("the project cannot be written to"))?;
        Ok(Self {
            folder: all.join(now.strftime("%FT%H%M%S%.3f").to_string()),
            root: root.to_owned(),
            hashes_after: BTreeMap::new(),
            linked_as: BTreeMap::new(),
        })
    }

    /// In the order in which to undo them: all, or back to the one whose name starts so.
    pub fn back_to(home: &Home, root: &Path, name: Option<&str>) -> Result<Vec<Self>> {
        let folders = not_undone(home, root);
        if folders.is_empty() {
            bail!(Error::usage("there is no takeover to undo here").hint("`wolfctl uninstall` removes wolfd's hooks"));
        }
        let names: Vec<_> = folders
            .iter()
            .map(|folder| folder.file_name().unwrap_or_default().to_string_lossy())
            .collect();
        let Some(last) = names
            .iter()
            .rposition(|known| known.starts_with(name.unwrap_or_default()))
        else {
            bail!(Error::usage("there is no such backup").hint(format!("There are: {}", names.join(", "))));
        };
        folders[..=last].iter().map(|folder| Self::open(folder, root)).collect()
    }

    fn open(folder: &Path, root: &Path) -> Result<Self> {
        let manifest = files::read(&folder.join(MANIFEST))?.unwrap_or_default();
        let hashes_after = serde_json::from_str(&manifest)
            .with_context(|| Error::environment(format!("{} is damaged", folder.display())))?;
        Ok(Self {
            folder: folder.to_owned(),
            root: root.to_owned(),
            hashes_after,
            linked_as: BTreeMap::new(),
        })
    }

    pub fn mark_done(&self) -> Result<()> {
        Ok(files::replace(&self.folder.join(DONE), "")?)
    }

    pub fn mark_undone(&self) -> Result<()> {
        Ok(files::replace(&self.folder.join(UNDONE), "")?)
    }

    /// The folder of the files as they were.
    pub fn copies(&self) -> PathBuf {
        self.folder.join("before")
    }

    fn copy_of(&self, name: &str) -> Result<Option<String>> {
        Ok(verbatim::read(&self.copies().join(name))?)
    }

    /// To be called before the changes are made. Of a file that changes twice, the first state is kept.
    pub fn record(&mut self, changes: &[Change]) -> Result<()> {
        for change in changes {
            let path = self.path_in_project(change);
            let name = match path.strip_prefix(&self.root) {
                Ok(name) if !name.starts_with(".git") => name,
                _ => continue,
            };
            let hash = change.after.as_ref().map(text::sha256);
            let earlier = self.hashes_after.insert(name.to_string_lossy().into_owned(), hash);
            if earlier.is_none()
                && let Some(before) = &change.before
            {
                verbatim::replace(&self.copies().join(name), before)?;
            }
        }
        let manifest = serde_json::to_string_pretty(&self.hashes_after)?;
        Ok(files::replace(&self.folder.join(MANIFEST), &manifest)?)
    }

    fn path_in_project(&mut self, change: &Change) -> PathBuf {
        match &change.linked_as {
            Some(link) if !change.path.starts_with(&self.root) => {
                let first = self.linked_as.entry(change.path.clone());
                first.or_insert_with(|| link.clone()).clone()
            }
            _ => change.path.clone(),
        }
    }

    pub fn plan_restore(&self) -> Result<Restoration> {
        let mut restoration = Restoration::default();
        for (name, hash_after) in &self.hashes_after {
            let now = read(&self.root, name)?;
            let before = self.copy_of(name)?;
            if now == before {
                continue;
            }
            if now.as_ref().map(text::sha256) == *hash_after {
                restoration.changes.push(change_of(&self.root, name, now, before)?);
            } else {
                restoration.changed_since.push(name.clone());
            }
        }
        Ok(restoration)
    }

    /// Files that have changed since keep what is newer, and get OpenWolf's hooks or block back beside it.
    pub fn plan_entries(&self) -> Result<Vec<Change>> {
        let mut changes = Vec::new();
        for name in self.hashes_after.keys().filter(|name| !name.starts_with(WOLF_DIR)) {
            let now = read(&self.root, name)?;
            let before = self.copy_of(name)?.unwrap_or_default();
            if let Some(after) = with_entries_back(name, &before, now.as_deref().unwrap_or_default())? {
                changes.push(change_of(&self.root, name, now, Some(after))?);
            }
        }
        Ok(changes)
    }
}

/// `None` if the file has lost none.
fn with_entries_back(name: &str, before: &str, now: &str) -> Result<Option<String>> {
    if let Some(with_block) = instructions::put_back(before, now) {
        return Ok(Some(with_block));
    }
    if !name.ends_with(".json") || !hooks::are_in(before) || hooks::are_in(now) {
        return Ok(None);
    }
    let with_hooks =
        hooks::put_back(before, now).with_context(|| Error::config(format!("{name} was left as it is")))?;
    Ok(Some(with_hooks))
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::harness::testing::Scratch;

    fn change(scratch: &Scratch, backup: &mut Backup, name: &str, after: &str) {
        let before = scratch.project.read(name).unwrap();
        let changes = [Change::exact(
            scratch.project.root.join(name),
            before,
            Some(after.to_owned()),
        )];
        backup.record(&changes).unwrap();
        changes[0].apply(&scratch.home()).unwrap();
    }

    #[test]
    fn a_file_goes_back_to_its_first_state_unless_it_has_changed_since() {
        let scratch = Scratch::new();
        let mut backup = Backup::start(&scratch.home(), &scratch.project.root, Timestamp::UNIX_EPOCH).unwrap();
        scratch.write("twice", "first");
        change(&scratch, &mut backup, "twice", "second");
        change(&scratch, &mut backup, "twice", "third");
        change(&scratch, &mut backup, "edited", "ours");
        scratch.write("edited", "newer");
        let Restoration { changes, changed_since } = backup.plan_restore().unwrap();
        assert_eq!((changes.len(), changes[0].after.as_deref()), (1, Some("first")));
        assert_eq!(changed_since, ["edited"]);
    }

    #[test]
    fn a_takeover_counts_from_when_it_is_done_until_it_is_undone() {
        let scratch = Scratch::new();
        let (home, root) = (scratch.home(), &scratch.project.root);
        let mut backup = Backup::start(&home, root, Timestamp::UNIX_EPOCH).unwrap();
        backup.record(&[]).unwrap();
        assert!(!was_taken_over(&home, root));
        backup.mark_done().unwrap();
        assert!(was_taken_over(&home, root));
        backup.mark_undone().unwrap();
        assert!(!was_taken_over(&home, root));
    }
}
