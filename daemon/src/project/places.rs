//! Where a worktree has been. The record lies in what moves with the worktree, so it shows a move afterwards.

use std::io;
use std::path::{Path, PathBuf};

use serde::{Deserialize, Serialize};
use wolf_protocol::project::GitDirs;

use super::{cache, files};
use crate::error::OrWarn;

const MOST_ROOTS: usize = 8;

#[derive(Debug, PartialEq, Serialize, Deserialize)]
pub struct Places {
    pub project: String,
    /// The latest first.
    pub roots: Vec<PathBuf>,
}

/// `None` for a project that is only a folder, or a subfolder of its repository.
fn file_in_git(root: &Path, git: Option<&GitDirs>) -> Option<PathBuf> {
    let git = git.filter(|git| git.work_tree == root)?;
    Some(git.own.join("wolfd-places.json"))
}

pub fn file(root: &Path, git: Option<&GitDirs>) -> io::Result<PathBuf> {
    match file_in_git(root, git) {
        Some(file) => Ok(file),
        None => files::confine(root, ".wolf/cache/places.json"),
    }
}

impl Places {
    pub fn read(root: &Path, git: Option<&GitDirs>) -> Option<Self> {
        let text = file(root, git).and_then(|file| files::read(&file));
        let text = text.or_warn("a worktree's former places cannot be read")??;
        serde_json::from_str(&text).or_warn("the record of a worktree's former places is damaged")
    }

    pub fn write(mut self, root: &Path, git: Option<&GitDirs>) -> io::Result<()> {
        if file_in_git(root, git).is_none() {
            cache::prepare(root)?;
        }
        self.roots.truncate(MOST_ROOTS);
        files::replace(&file(root, git)?, &serde_json::to_string(&self)?)
    }
}
