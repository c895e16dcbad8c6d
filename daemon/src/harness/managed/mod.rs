//! Files of someone else's that hold a part of ours, which can be put in and taken out again.

mod block;
pub mod hooks;
pub mod json;
mod originals;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::Value;
use wolf_protocol::Home;

use crate::project::{self, files};

pub enum Part {
    /// One group of handlers per event, under `hooks`.
    Hooks(Vec<(&'static str, Value)>),
    /// One value in a JSON file, under these keys. Any value there that names a binary of ours is ours.
    Member(&'static [&'static str], Value),
    /// One line of an ignore file.
    IgnoreLine(String),
}

pub struct ManagedFile {
    root: PathBuf,
    name: String,
    part: Part,
    /// Worktrees share this part, and another still relies on it.
    is_needed_elsewhere: bool,
}

/// A file's whole text before and after; `None` where it does not exist.
pub struct Change {
    pub path: PathBuf,
    pub before: Option<String>,
    pub after: Option<String>,
    /// The file held nothing of ours, so `before` is what uninstalling should give back.
    is_first: bool,
}

pub fn kept_out_of_git(root: &Path, name: &str) -> Option<ManagedFile> {
    let git = project::repository_around(root)?;
    let line = format!("/{}", root.strip_prefix(&git.work_tree).ok()?.join(name).to_str()?.replace('\\', "/"));
    let linked = fs::read_dir(git.common.join("worktrees")).into_iter().flatten().flatten();
    let linked = linked.filter_map(|entry| {
        Some(Path::new(fs::read_to_string(entry.path().join("gitdir")).ok()?.trim()).parent()?.to_owned())
    });
    let is_needed_elsewhere =
        linked.chain(git.main_checkout()).any(|other| other != git.work_tree && other.join(&line[1..]).exists());
    Some(ManagedFile {
        root: git.common,
        name: "info/exclude".to_owned(),
        part: Part::IgnoreLine(line),
        is_needed_elsewhere,
    })
}

impl Part {
    fn put_in(&self, text: &str) -> Result<String> {
        match self {
            Self::Member(keys, value) => json::put_in(text, keys, value),
            Self::Hooks(groups) => hooks::put_in(text, groups),
            Self::IgnoreLine(line) => Ok(block::put_in(text, &block::ignore_markers(line), line)),
        }
    }

    fn take_out(&self, text: &str) -> Result<String> {
        match self {
            Self::Member(keys, _) => json::take_out(text, keys),
            Self::Hooks(_) => hooks::take_out(text),
            Self::IgnoreLine(line) => Ok(block::take_out(text, &block::ignore_markers(line))),
        }
    }
}

impl ManagedFile {
    pub fn in_project(root: &Path, name: &str, part: Part) -> Self {
        Self { root: root.to_owned(), name: name.to_owned(), part, is_needed_elsewhere: false }
    }

    /// `None` if the file is as it should be. Nothing is written.
    pub fn plan_install(&self) -> Result<Option<Change>> {
        self.plan(|_, before| {
            let text = before.unwrap_or_default();
            Ok((Some(self.part.put_in(text)?), self.part.take_out(text)? == text))
        })
    }

    pub fn plan_removal(&self, home: &Home) -> Result<Option<Change>> {
        if self.is_needed_elsewhere {
            return Ok(None);
        }
        self.plan(|path, before| {
            let Some(text) = before else { return Ok((None, false)) };
            let rest = self.part.take_out(text)?;
            let after = match originals::recall(home, path) {
                _ if rest == text => Some(rest),
                Some(original) if self.part.put_in(original.as_deref().unwrap_or_default())? == text => original,
                Some(Some(_)) => Some(rest),
                _ => Some(rest).filter(|rest| !rest.chars().all(|c| c.is_whitespace() || "{}".contains(c))),
            };
            Ok((after, false))
        })
    }

    fn plan(&self, edit: impl FnOnce(&Path, Option<&str>) -> Result<(Option<String>, bool)>) -> Result<Option<Change>> {
        let plan = || {
            let path = files::confine(&self.root, &self.name)?;
            let before = files::read(&path)?;
            let (after, is_first) = edit(&path, before.as_deref())?;
            anyhow::Ok((after != before).then_some(Change { path, before, after, is_first }))
        };
        plan().with_context(|| format!("{} was left as it is", self.name))
    }
}

impl Change {
    pub fn whole(path: PathBuf, text: &str) -> Self {
        Self { path, before: None, after: Some(text.to_owned()), is_first: false }
    }

    pub fn apply(&self, home: &Home) -> Result<()> {
        if self.is_first {
            originals::remember(home, &self.path, &self.before)?;
        }
        let written = match &self.after {
            Some(text) => files::replace(&self.path, text),
            // Folders that held only this file go with it; one that holds more refuses.
            None => {
                fs::remove_file(&self.path).map(|()| _ = self.path.ancestors().skip(1).try_for_each(fs::remove_dir))
            }
        };
        written.with_context(|| format!("cannot write {}", self.path.display()))
    }
}
