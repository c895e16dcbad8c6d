//! The state of a worktree, as a packet records it.

use serde::{Deserialize, Serialize};

use crate::project::{Project, files, git};
use crate::text;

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

const MOST_PATHS_NAMED: usize = 30;

impl Repository {
    /// `.wolf/` is left out: our own notes are no drift.
    pub fn of(project: &Project) -> Self {
        let ask = |arguments: &[&str]| project.git.as_ref().and_then(|_| git::output(&project.root, arguments));
        let changed = ask(&["diff", "HEAD", "--name-only", "--relative", "-z", "--", ".", ":!.wolf"]);
        let untracked = ask(&["ls-files", "--others", "--exclude-standard", "-z", "--", ".", ":!.wolf"]);
        let dirty: Vec<&str> = changed
            .iter()
            .chain(&untracked)
            .flat_map(|list| list.split_terminator('\0'))
            .collect();
        let content = |path: &&str| {
            let file = Some(project.root.join(path))
                .filter(|file| file.symlink_metadata().is_ok_and(|metadata| metadata.is_file()));
            format!(
                "{path}:{}\n",
                file.and_then(|file| files::hash(&file).ok()).unwrap_or_default()
            )
        };
        let root = project.root.to_string_lossy().into_owned();
        Self {
            project: Some(project.id.clone()),
            repository_id: text::short_hash(
                project
                    .git
                    .as_ref()
                    .map_or(&project.root, |git| &git.common)
                    .to_string_lossy()
                    .as_bytes(),
            ),
            worktree_id: text::short_hash(&root),
            root,
            branch: ask(&["branch", "--show-current"]).map(|name| name.trim().to_owned()),
            head: ask(&["rev-parse", "--verify", "-q", "HEAD"]).map(|hash| hash.trim().to_owned()),
            diff_hash: Some(text::sha256(dirty.iter().map(content).collect::<String>())),
            dirty_paths: dirty.into_iter().take(MOST_PATHS_NAMED).map(str::to_owned).collect(),
        }
    }

    pub fn is_same(&self, now: &Self) -> bool {
        if self.project.is_some() {
            self.project == now.project
        } else {
            self.repository_id == now.repository_id
        }
    }

    pub fn drift(&self, now: &Self) -> Vec<String> {
        let short = |head: &Option<String>| {
            head.as_deref()
                .unwrap_or("nothing")
                .chars()
                .take(10)
                .collect::<String>()
        };
        let own_paths: Vec<String> = self
            .dirty_paths
            .iter()
            .filter(|path| !path.starts_with(".wolf/"))
            .cloned()
            .collect();
        let is_same_diff = if self.project.is_some() {
            self.diff_hash == now.diff_hash
        } else {
            own_paths == now.dirty_paths
        };
        let moved =
            (self.head != now.head).then(|| format!("HEAD moved from {} to {}", short(&self.head), short(&now.head)));
        moved
            .into_iter()
            .chain((!is_same_diff).then(|| "the uncommitted changes differ".to_owned()))
            .collect()
    }
}
