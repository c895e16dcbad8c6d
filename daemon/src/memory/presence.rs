//! Whether each approved entry has stayed in one worktree's `cerebrum.md`. One that was deleted or changed there, and
//! then written again, is a new entry and needs a new approval.
//!
//! The approval itself is left alone, so it holds in every other worktree. Whoever can make it lapse here could as
//! well have left the entry deleted. What git takes away or brings back keeps its approval.

use std::cell::LazyCell;
use std::collections::{BTreeMap, HashSet};
use std::path::Path;

use anyhow::Result;
use jiff::Timestamp;
use serde::{Deserialize, Serialize};

use super::cerebrum::{self, Entry};
use crate::project::{Project, files, git, head};

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
enum State {
    Here,
    Deleted,
    Lapsed,
}

#[derive(Clone, Copy, PartialEq, Serialize, Deserialize)]
struct Seen {
    /// Which approval this is about. A later one starts afresh.
    approved_at: Timestamp,
    state: State,
}

/// As of the last look at the file. An entry that is away with a checkout, or was never here, is not listed.
#[derive(Clone, Default, PartialEq, Serialize, Deserialize)]
#[serde(default)]
pub struct Presence {
    git_moves: String,
    by_hash: BTreeMap<String, Seen>,
}

impl Presence {
    pub fn read(file: &Path) -> Result<Self> {
        match files::read(file)? {
            Some(text) => Ok(serde_json::from_str(&text)?),
            None => Ok(Self::default()),
        }
    }

    /// A hook's answer may be waiting.
    pub fn write(&self, file: &Path) -> Result<()> {
        Ok(files::replace_unsynced(file, &serde_json::to_string(self)?)?)
    }

    fn state_of(&self, hash: &str, approved_at: Timestamp) -> Option<State> {
        let seen = self.by_hash.get(hash)?;
        (seen.approved_at == approved_at).then_some(seen.state)
    }

    pub fn has_lapsed(&self, hash: &str, approved_at: Timestamp) -> bool {
        self.state_of(hash, approved_at) == Some(State::Lapsed)
    }

    pub fn lapse(&mut self, hash: &str, approved_at: Timestamp) {
        let state = State::Lapsed;
        self.by_hash.insert(hash.to_owned(), Seen { approved_at, state });
    }

    /// After a look at the file, which holds `entries`. Git is run only if an approved entry has left or come back.
    pub fn after_look<'a>(
        &self,
        project: &Project,
        approved: impl Iterator<Item = (&'a String, Timestamp)>,
        entries: impl Iterator<Item = &'a Entry>,
    ) -> Self {
        let present: HashSet<&str> = entries.map(|entry| entry.hash.as_str()).collect();
        let git_moves = project.git.as_ref().map(head::moves).unwrap_or_default();
        let has_git_moved = git_moves != self.git_moves;
        let committed = LazyCell::new(|| committed_text(project));
        let is_committed = |hash: &str| {
            cerebrum::parse(&committed)
                .entries
                .iter()
                .any(|entry| entry.hash == hash)
        };

        let mut by_hash = BTreeMap::new();
        for (hash, approved_at) in approved {
            let state = match (self.state_of(hash, approved_at), present.contains(hash.as_str())) {
                (None | Some(State::Here), true) => State::Here,
                (None, false) => continue,
                (Some(State::Here), false) if has_git_moved && !is_committed(hash) => continue,
                (Some(State::Here | State::Deleted), false) => State::Deleted,
                (Some(State::Deleted), true) if has_git_moved || is_restored_by_git(project, &committed) => State::Here,
                (Some(State::Deleted), true) | (Some(State::Lapsed), _) => State::Lapsed,
            };
            by_hash.insert(hash.clone(), Seen { approved_at, state });
        }
        Self { git_moves, by_hash }
    }
}

/// As by `git restore`, which moves nothing.
fn is_restored_by_git(project: &Project, committed: &str) -> bool {
    let file = project.root.join(cerebrum::FILE);
    let Ok(Some(text)) = project.read(cerebrum::FILE) else {
        return false;
    };
    project
        .git
        .as_ref()
        .is_some_and(|git| head::may_have_written(git, &file))
        && text.trim_end().lines().eq(committed.trim_end().lines())
}

fn committed_text(project: &Project) -> String {
    let in_repository = project.git.as_ref();
    let text = in_repository.and_then(|_| git::committed(&project.root, cerebrum::FILE));
    text.unwrap_or_default()
}
