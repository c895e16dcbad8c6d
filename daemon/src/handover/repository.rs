//! The state of a worktree, as a packet records it.

use std::path::Path;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use crate::error::OrWarn;
use crate::project::watched::Stamp;
use crate::project::{Project, files, git};
use crate::text;

const MOST_PATHS_NAMED: usize = 30;
/// A larger file counts by its size and the time of its last change.
const LARGEST_HASHED: u64 = 8 << 20;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Repository {
    pub root: String,
    /// Absent from OpenWolf's packets, which have only the two ids that are made from paths.
    pub project: Option<String>,
    pub repository_id: String,
    pub worktree_id: String,
    pub branch: Option<String>,
    pub head: Option<String>,
    pub dirty_paths: Vec<String>,
    pub diff_hash: Option<String>,
}

impl Repository {
    /// An error if git gives no answer, which must not be recorded as a clean worktree.
    pub fn of(project: &Project) -> Result<Self> {
        let mut dirty_paths = dirty_paths(project)?;
        let diff_hash = hash_of_contents(project, &dirty_paths);
        dirty_paths.truncate(MOST_PATHS_NAMED);
        let root = project.root.to_string_lossy().into_owned();
        let shared_folder = project.git.as_ref().map_or(&project.root, |git| &git.common);
        let branch = ask_git(project, &["branch", "--show-current"])?;
        let head = ask_git(project, &["rev-parse", "--verify", "-q", "HEAD"])?;
        Ok(Self {
            project: Some(project.id.clone()),
            repository_id: text::short_hash(shared_folder.to_string_lossy().as_bytes()),
            worktree_id: text::short_hash(&root),
            root,
            branch: branch.map(|name| name.trim().to_owned()),
            head: head.map(|hash| hash.trim().to_owned()),
            dirty_paths,
            diff_hash: Some(diff_hash),
        })
    }

    pub fn is_same(&self, now: &Self) -> bool {
        if self.is_from_openwolf() {
            self.repository_id == now.repository_id
        } else {
            self.project == now.project
        }
    }

    /// OpenWolf's packets know their repository only by where it was.
    pub fn is_of_openwolf_at(&self, root: &Path) -> bool {
        self.is_from_openwolf() && Path::new(&self.root) == root
    }

    /// What has changed, in words.
    pub fn drift(&self, now: &Self) -> Vec<String> {
        let mut drift = Vec::new();
        if self.head != now.head {
            drift.push(format!("HEAD moved from {} to {}", self.short_head(), now.short_head()));
        }
        if !self.has_same_changes(now) {
            drift.push("the uncommitted changes differ".to_owned());
        }
        drift
    }

    fn is_from_openwolf(&self) -> bool {
        self.project.is_none()
    }

    /// OpenWolf's hash is not ours, so only its paths can be compared.
    fn has_same_changes(&self, now: &Self) -> bool {
        if !self.is_from_openwolf() {
            return self.diff_hash == now.diff_hash;
        }
        let outside_wolf = self.dirty_paths.iter().filter(|path| !path.starts_with(".wolf/"));
        outside_wolf.eq(&now.dirty_paths)
    }

    pub fn short_head(&self) -> String {
        self.head.as_deref().unwrap_or("nothing").chars().take(10).collect()
    }
}

fn ask_git(project: &Project, arguments: &[&str]) -> Result<Option<String>> {
    match project.git {
        Some(_) => git::ask(&project.root, arguments),
        None => Ok(None),
    }
}

/// The changed files, then the untracked ones. `.wolf/` is left out: our own notes are no drift.
fn dirty_paths(project: &Project) -> Result<Vec<String>> {
    let changed: &[&str] = &["diff", "HEAD", "--name-only", "--relative", "-z", "--", ".", ":!.wolf"];
    let untracked: &[&str] = &["ls-files", "--others", "--exclude-standard", "-z", "--", ".", ":!.wolf"];
    let mut paths = Vec::new();
    for question in [changed, untracked] {
        if let Some(list) = ask_git(project, question)? {
            paths.extend(list.split_terminator('\0').map(str::to_owned));
        }
    }
    Ok(paths)
}

fn hash_of_contents(project: &Project, paths: &[String]) -> String {
    let mut listing = String::new();
    for path in paths {
        let file = project.root.join(path);
        let hash = match file.symlink_metadata() {
            Ok(metadata) if metadata.is_file() && metadata.len() > LARGEST_HASHED => {
                let Stamp { size, changed_nanos } = Stamp::from(&metadata);
                Some(format!("{size}@{changed_nanos}"))
            }
            Ok(metadata) if metadata.is_file() => files::hash(&file).or_warn("a changed file counts by its name alone"),
            _ => None,
        };
        listing += &format!("{path}:{}\n", hash.unwrap_or_default());
    }
    text::sha256(listing)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn ours(head: &str, diff_hash: &str) -> Repository {
        Repository {
            project: Some("id".to_owned()),
            head: Some(head.to_owned()),
            dirty_paths: vec!["a.rs".to_owned()],
            diff_hash: Some(diff_hash.to_owned()),
            ..Repository::default()
        }
    }

    #[test]
    fn a_new_commit_and_other_changes_are_drift() {
        let then = ours("0123456789abcdef", "one");
        assert!(then.drift(&then).is_empty());
        assert_eq!(
            then.drift(&ours("fedcba9876543210", "two")),
            [
                "HEAD moved from 0123456789 to fedcba9876",
                "the uncommitted changes differ"
            ]
        );
    }

    #[test]
    fn a_packet_of_openwolfs_is_compared_by_its_paths_outside_wolf() {
        let mut then = ours("head", "theirs");
        then.project = None;
        then.dirty_paths.push(".wolf/memory.md".to_owned());
        assert!(then.drift(&ours("head", "ours")).is_empty());
    }
}
