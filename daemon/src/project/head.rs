//! What a worktree has checked out, and what git is in the middle of. Files tell that where git keeps its
//! references in files. With reftable, or any later store, git is asked.

use std::fs::File;
use std::io::{self, Seek, SeekFrom};
use std::path::Path;

use serde::{Deserialize, Serialize};
use wolf_protocol::project::GitDirs;

use super::watched::Stamp;
use super::{files, git};
use crate::error::OrWarn;
use crate::text;

/// What git keeps in its folder during a rebase, merge, cherry-pick, revert or bisect.
const OPERATION_MARKERS: [&str; 7] = [
    "rebase-merge",
    "rebase-apply",
    "sequencer",
    "MERGE_HEAD",
    "CHERRY_PICK_HEAD",
    "REVERT_HEAD",
    "BISECT_LOG",
];
/// What the HEAD file holds when the real one is stored elsewhere.
const PLACEHOLDER: &str = "ref: refs/heads/.invalid";
const LOG: &str = "logs/HEAD";
/// It is replaced whenever one of the worktree's references changes.
pub const REFTABLE_LIST: &str = "reftable/tables.list";

/// It changes whenever HEAD comes to name something else. It runs no git.
pub fn stamp(dirs: &GitDirs) -> Option<Stamp> {
    Stamp::of(&dirs.own.join(REFTABLE_LIST)).or_else(|| Stamp::of(&dirs.own.join("HEAD")))
}

/// How far git has got in this worktree. A look such as `git status` does not change it.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
pub struct Progress {
    /// Of HEAD and of the stash.
    stamps: String,
    /// Of HEAD's log, to which each commit, checkout, reset and pull adds a line.
    log_bytes: u64,
}

impl Progress {
    pub fn of(dirs: &GitDirs) -> Self {
        let stamps = [stamp(dirs), Stamp::of(&dirs.common.join("logs/refs/stash"))];
        Self {
            stamps: text::short_hash(format!("{stamps:?}")),
            log_bytes: dirs.own.join(LOG).metadata().map_or(0, |log| log.len()),
        }
    }

    /// Whether git has done anything since `earlier` that may write files, which a plain commit does not.
    pub fn may_have_checked_out_since(&self, earlier: &Self, dirs: &GitDirs) -> bool {
        if self == earlier {
            return false;
        }
        let is_commit = |line: &str| {
            line.split_once('\t')
                .is_some_and(|(_, what)| what.starts_with("commit"))
        };
        let new_lines = log_from(dirs, earlier.log_bytes).unwrap_or_default();
        self.stamps != earlier.stamps || new_lines.is_empty() || !new_lines.lines().all(is_commit)
    }
}

fn log_from(dirs: &GitDirs, offset: u64) -> io::Result<String> {
    let mut log = File::open(dirs.own.join(LOG))?;
    log.seek(SeekFrom::Start(offset))?;
    io::read_to_string(log)
}

/// A checkout holds this lock while it writes the files, and moves HEAD only afterwards.
pub fn is_writing_files(dirs: &GitDirs) -> bool {
    dirs.own.join("index.lock").exists()
}

/// Git writes its index after any file that it writes.
pub fn may_have_written(dirs: &GitDirs, file: &Path) -> bool {
    let changed = |path: &Path| Stamp::of(path).map(|stamp| stamp.changed_nanos);
    changed(&dirs.own.join("index")) >= changed(file)
}

/// Whether [`name`] and [`is_mid_operation`] run git, which no hook's answer may wait for.
pub fn needs_git(dirs: &GitDirs) -> bool {
    let text = head_file(dirs).or_warn("git is asked, because its HEAD cannot be read");
    text.is_none_or(|text| text.trim() == PLACEHOLDER)
}

/// The branch, or else the commit, as a HEAD file would have it.
pub fn name(dirs: &GitDirs) -> anyhow::Result<String> {
    if !needs_git(dirs) {
        return Ok(head_file(dirs)?);
    }
    if let Some(branch) = git::ask(&dirs.work_tree, &["symbolic-ref", "-q", "HEAD"])? {
        return Ok(format!("ref: {branch}"));
    }
    let commit = git::ask(&dirs.work_tree, &["rev-parse", "--verify", "-q", "HEAD"])?;
    commit.ok_or_else(|| anyhow::anyhow!("git cannot read this repository"))
}

/// Without an answer it counts as a yes, which only puts a write off.
pub fn is_mid_operation(dirs: &GitDirs) -> bool {
    if OPERATION_MARKERS.iter().any(|marker| dirs.own.join(marker).exists()) {
        return true;
    }
    if !needs_git(dirs) {
        return false;
    }
    let question = [
        "rev-list",
        "--no-walk",
        "--ignore-missing",
        "CHERRY_PICK_HEAD",
        "REVERT_HEAD",
        "--",
    ];
    match git::ask(&dirs.work_tree, &question).or_warn("git is taken to be in the middle of something") {
        Some(Some(commits)) => !commits.is_empty(),
        // The git that we find is missing, or too old for this repository. A commit that waits has its message ready.
        Some(None) => dirs.own.join("MERGE_MSG").exists(),
        None => true,
    }
}

fn head_file(dirs: &GitDirs) -> io::Result<String> {
    Ok(files::read(&dirs.own.join("HEAD"))?.unwrap_or_default())
}
