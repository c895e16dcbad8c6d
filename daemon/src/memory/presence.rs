//! Whether each approved entry has stayed in one worktree's `cerebrum.md`. One that was deleted or changed there, and
//! then written again, is a new entry and needs a new approval.
//!
//! The approval itself is left alone, so it holds in every other worktree. Whoever can make it lapse here could as
//! well have left the entry deleted. What git takes away or brings back keeps its approval.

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
    git: head::Progress,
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

    /// After a look at the file, which holds `entries`. Git is run only if an approved entry has left or come back,
    /// and without its answer there is no telling who did that.
    pub fn after_look<'a>(
        &self,
        project: &Project,
        approved: impl Iterator<Item = (&'a String, Timestamp)>,
        entries: impl Iterator<Item = &'a Entry>,
    ) -> Result<Self> {
        let present: HashSet<&str> = entries.map(|entry| entry.hash.as_str()).collect();
        let dirs = project.git.as_ref();
        let git = dirs.map(head::Progress::of).unwrap_or_default();
        let may_be_checkout = dirs.is_some_and(|dirs| git.may_have_checked_out_since(&self.git, dirs));
        let mut committed = Committed::of(project);

        let mut by_hash = BTreeMap::new();
        for (hash, approved_at) in approved {
            let state = match (self.state_of(hash, approved_at), present.contains(hash.as_str())) {
                (None | Some(State::Here), true) => State::Here,
                (None, false) => continue,
                (Some(State::Here), false) if may_be_checkout && !committed.holds(hash)? => continue,
                (Some(State::Here | State::Deleted), false) => State::Deleted,
                (Some(State::Deleted), true) if may_be_checkout => State::Here,
                (Some(State::Deleted), true) if is_restored_by_git(project, &committed.file()?.text) => State::Here,
                (Some(State::Deleted), true) | (Some(State::Lapsed), _) => State::Lapsed,
            };
            by_hash.insert(hash.clone(), Seen { approved_at, state });
        }
        Ok(Self { git, by_hash })
    }
}

/// The file in the latest commit, which git is asked for once at most.
struct Committed<'a> {
    project: &'a Project,
    file: Option<CommittedFile>,
}

struct CommittedFile {
    text: String,
    entries: Vec<Entry>,
}

impl<'a> Committed<'a> {
    fn of(project: &'a Project) -> Self {
        Self { project, file: None }
    }

    fn file(&mut self) -> Result<&CommittedFile> {
        let file = match self.file.take() {
            Some(file) => file,
            None => self.ask_git()?,
        };
        Ok(self.file.insert(file))
    }

    fn ask_git(&self) -> Result<CommittedFile> {
        let text = match self.project.git {
            Some(_) => git::committed_if_answered(&self.project.root, cerebrum::FILE)?.unwrap_or_default(),
            None => String::new(),
        };
        let entries = cerebrum::parse(&text).entries;
        Ok(CommittedFile { text, entries })
    }

    fn holds(&mut self, hash: &str) -> Result<bool> {
        Ok(self.file()?.entries.iter().any(|entry| entry.hash == hash))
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
