//! What git says has changed in a worktree, whichever tool changed it. `.wolf/` is left out.

use std::cmp::Reverse;
use std::path::Path;
use std::sync::mpsc::{self, Receiver, RecvTimeoutError};
use std::time::Duration;

use anyhow::Result;
use serde::{Deserialize, Serialize};

use super::git;
use crate::error::OrWarn;

const OUTSIDE_WOLF: [&str; 3] = ["--", ".", ":!.wolf"];
/// More files than this are not put in the order of their last change.
const MOST_SORTED: usize = 2000;

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Changes {
    /// The one that was changed last comes first.
    pub uncommitted: Vec<ChangedFile>,
    /// How many more there are than `uncommitted` names.
    pub omitted: usize,
    /// Of them all.
    pub total: LineCounts,
    /// The paths in the commits that were made since the session began, the latest first.
    pub committed: Vec<String>,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct ChangedFile {
    pub path: String,
    /// `None` for a binary file, and for one that git does not track yet.
    pub lines: Option<LineCounts>,
    pub is_deleted: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct LineCounts {
    pub added: u64,
    pub removed: u64,
}

impl Changes {
    /// `None` outside a repository. `began_at` is in microseconds. Those of the `edited` files that git cannot
    /// speak for, such as the ones that it ignores, count as changed.
    pub fn of(root: &Path, began_at: Option<i64>, edited: &[String]) -> Result<Option<Self>> {
        let Some(untracked) = ask(root, &["ls-files", "-z", "--others", "--exclude-standard"])? else {
            return Ok(None);
        };
        let mut uncommitted = tracked_changes(root)?;
        uncommitted.extend(untracked.iter().map(|path| ChangedFile::named(path)));
        add_those_outside_git(root, edited, &mut uncommitted)?;
        put_latest_first(root, &mut uncommitted);
        let committed = match began_at {
            Some(micros) => committed_since(root, micros)?,
            None => Vec::new(),
        };
        let counts = || uncommitted.iter().filter_map(|file| file.lines);
        let total = LineCounts {
            added: counts().map(|lines| lines.added).sum(),
            removed: counts().map(|lines| lines.removed).sum(),
        };
        Ok(Some(Self {
            total,
            uncommitted,
            omitted: 0,
            committed,
        }))
    }

    pub fn keep_at_most(&mut self, files: usize) {
        self.omitted += self.uncommitted.len().saturating_sub(files);
        self.uncommitted.truncate(files);
        self.committed.truncate(files);
    }
}

impl ChangedFile {
    fn named(path: &str) -> Self {
        Self {
            path: path.to_owned(),
            ..Self::default()
        }
    }

    fn from_numstat(record: &str) -> Option<Self> {
        let (added, rest) = record.split_once('\t')?;
        let (removed, path) = rest.split_once('\t')?;
        let counts = added.parse().ok().zip(removed.parse().ok());
        Some(Self {
            lines: counts.map(|(added, removed)| LineCounts { added, removed }),
            ..Self::named(path)
        })
    }
}

/// The records that git prints, or `None` if it says no.
fn ask(root: &Path, arguments: &[&str]) -> Result<Option<Vec<String>>> {
    let printed = git::ask(root, &[arguments, &OUTSIDE_WOLF].concat())?;
    Ok(printed.map(|text| text.split_terminator('\0').map(str::to_owned).collect()))
}

/// Unlike `git diff`, `diff-index` never takes the index's lock, which the agent's own git may need.
fn tracked_changes(root: &Path) -> Result<Vec<ChangedFile>> {
    if let Some(records) = ask(root, &["diff-index", "-z", "--numstat", "--relative", "HEAD"])? {
        return Ok(records
            .iter()
            .filter_map(|record| ChangedFile::from_numstat(record))
            .collect());
    }
    // Before the first commit, all that is staged is new.
    let staged = ask(root, &["ls-files", "-z", "--cached"])?.unwrap_or_default();
    Ok(staged.iter().map(|path| ChangedFile::named(path)).collect())
}

fn add_those_outside_git(root: &Path, edited: &[String], files: &mut Vec<ChangedFile>) -> Result<()> {
    let is_listed = |path: &String| files.iter().any(|file| file.path == *path);
    let unlisted: Vec<&str> = edited
        .iter()
        .filter(|path| !is_listed(path))
        .map(String::as_str)
        .collect();
    if unlisted.is_empty() {
        return Ok(());
    }
    let question = [&["--literal-pathspecs", "ls-files", "-z", "--"], &unlisted[..]].concat();
    let tracked = git::ask(root, &question)?.unwrap_or_default();
    for path in unlisted {
        if !tracked.split('\0').any(|known| known == path) {
            files.push(ChangedFile::named(path));
        }
    }
    Ok(())
}

fn put_latest_first(root: &Path, files: &mut [ChangedFile]) {
    let sorted = files.len().min(MOST_SORTED);
    let modified_at = |path: &Path| path.symlink_metadata().and_then(|metadata| metadata.modified());
    for file in &mut files[..sorted] {
        file.is_deleted = modified_at(&root.join(&file.path)).is_err();
    }
    // A deletion leaves its time on a folder.
    let changed_at = |file: &ChangedFile| {
        root.join(&file.path)
            .ancestors()
            .find_map(|path| modified_at(path).ok())
    };
    files[..sorted].sort_by_cached_key(|file| Reverse(changed_at(file)));
}

fn committed_since(root: &Path, micros: i64) -> Result<Vec<String>> {
    // Commits are dated in whole seconds, and one from just before the session is not its work.
    let since = format!("--max-age={}", micros / 1_000_000 + 1);
    let only_paths = ["--name-only", "--relative", "--format=", "--no-show-signature"];
    let own_commits = ["log", "-z", "--first-parent", "--no-merges", "--max-count=50", &since];
    let paths = ask(root, &[&own_commits[..], &only_paths].concat())?.unwrap_or_default();
    let distinct: indexmap::IndexSet<String> = paths.into_iter().filter(|path| !path.is_empty()).collect();
    Ok(distinct.into_iter().collect())
}

/// [`Changes::of`] on a thread of its own, so that an answer waits only for as long as it can afford to.
pub struct Lookup(Receiver<Option<Changes>>);

pub enum Answer {
    Ready(Changes),
    NotYet,
    /// There is no repository, or git gave no answer.
    Never,
}

impl Lookup {
    pub fn start(root: &Path, began_at: Option<i64>, edited: Vec<String>) -> Self {
        let (sender, receiver) = mpsc::channel();
        let root = root.to_owned();
        let look = move || {
            let changes = Changes::of(&root, began_at, &edited).or_warn("going on without git's list of changes");
            sender.send(changes.flatten())
        };
        let thread = std::thread::Builder::new().name("changes".to_owned()).spawn(look);
        thread.or_warn("git cannot be asked for its list of changes");
        Self(receiver)
    }

    pub fn wait(&self, limit: Duration) -> Answer {
        match self.0.recv_timeout(limit) {
            Ok(Some(changes)) => Answer::Ready(changes),
            Err(RecvTimeoutError::Timeout) => Answer::NotYet,
            Ok(None) | Err(RecvTimeoutError::Disconnected) => Answer::Never,
        }
    }
}
