//! Files of someone else's that hold a part of ours, which can be put in and taken out again.

pub mod hooks;
mod member;
mod originals;
mod whole;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use serde_json::Value;
use wolf_protocol::Home;

use crate::project::{self, files};
use crate::text::marked::{self, Markers};

pub enum Part {
    /// One group of handlers per event, under `hooks`.
    Hooks(Vec<(&'static str, Value)>),
    /// One value in a JSON file, under these keys. It runs a binary of ours.
    Member(&'static [&'static str], Value),
    /// The whole file. One that a person wrote or changed is left alone.
    Whole(String),
    /// Lines between two markers.
    Block(Markers, String),
    /// One line of an ignore file.
    IgnoreLine {
        line: String,
        /// Worktrees share the file, and another still relies on this line.
        is_needed_elsewhere: bool,
    },
}

pub struct ManagedFile {
    root: PathBuf,
    name: String,
    parts: Vec<Part>,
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
    let line = format!(
        "/{}",
        root.strip_prefix(&git.work_tree)
            .ok()?
            .join(name)
            .to_str()?
            .replace('\\', "/")
    );
    let linked = fs::read_dir(git.common.join("worktrees"))
        .into_iter()
        .flatten()
        .flatten();
    let linked = linked.filter_map(|entry| {
        Some(
            Path::new(fs::read_to_string(entry.path().join("gitdir")).ok()?.trim())
                .parent()?
                .to_owned(),
        )
    });
    let is_needed_elsewhere = linked
        .chain(git.main_checkout())
        .any(|other| other != git.work_tree && other.join(&line[1..]).exists());
    Some(ManagedFile {
        root: git.common,
        name: "info/exclude".to_owned(),
        parts: vec![Part::IgnoreLine {
            line,
            is_needed_elsewhere,
        }],
    })
}

impl Part {
    fn put_in(&self, text: &str) -> Result<String> {
        match self {
            Self::Member(keys, value) => member::put_in(text, keys, value),
            Self::Whole(body) => Ok(whole::put_in(text, body)),
            Self::Hooks(groups) => hooks::put_in(text, groups),
            Self::Block(markers, body) => Ok(marked::put_in(text, markers, body)),
            Self::IgnoreLine { line, .. } => Ok(marked::put_in(text, &Markers::of_ignored(line), line)),
        }
    }

    fn take_out(&self, text: &str) -> Result<String> {
        match self {
            Self::Member(keys, _) => member::take_out(text, keys),
            Self::Whole(_) => Ok(if whole::is_ours(text) { "" } else { text }.to_owned()),
            Self::Hooks(_) => hooks::take_out(text),
            Self::Block(markers, _) => Ok(marked::take_out(text, markers)),
            Self::IgnoreLine {
                is_needed_elsewhere: true,
                ..
            } => Ok(text.to_owned()),
            Self::IgnoreLine { line, .. } => Ok(marked::take_out(text, &Markers::of_ignored(line))),
        }
    }
}

/// One for each file, holding all of its parts, so that each file is changed in one step.
pub fn merged(files: impl IntoIterator<Item = ManagedFile>) -> Vec<ManagedFile> {
    let mut merged: Vec<ManagedFile> = Vec::new();
    for file in files {
        match merged.iter_mut().find(|known| known.location() == file.location()) {
            Some(known) => known.parts.extend(file.parts),
            None => merged.push(file),
        }
    }
    merged
}

fn with_parts<'a>(text: &str, parts: impl IntoIterator<Item = &'a Part>) -> Result<String> {
    parts
        .into_iter()
        .try_fold(text.to_owned(), |text, part| part.put_in(&text))
}

impl ManagedFile {
    pub fn in_project(root: &Path, name: &str, part: Part) -> Self {
        Self {
            root: root.to_owned(),
            name: name.to_owned(),
            parts: vec![part],
        }
    }

    fn location(&self) -> PathBuf {
        files::confine(&self.root, &self.name).unwrap_or_else(|_| self.root.join(&self.name))
    }

    /// The text without our parts, and those of them that it held.
    fn strip(&self, text: &str) -> Result<(String, Vec<&Part>)> {
        let (mut rest, mut held) = (text.to_owned(), Vec::new());
        for part in &self.parts {
            let shorter = part.take_out(&rest)?;
            held.extend((std::mem::replace(&mut rest, shorter) != rest).then_some(part));
        }
        Ok((rest, held))
    }

    /// `None` if the file is as it should be. Nothing is written.
    pub fn plan_install(&self) -> Result<Option<Change>> {
        self.plan(|_, before| {
            let text = before.unwrap_or_default();
            Ok((
                Some(with_parts(text, &self.parts)?),
                !text.contains("# wolfd keeps ") && self.strip(text)?.1.is_empty(),
            ))
        })
    }

    pub fn plan_removal(&self, home: &Home) -> Result<Option<Change>> {
        if files::confine(&self.root, &self.name).is_err() {
            // A link out of the project, which `init` never wrote through.
            return Ok(None);
        }
        self.plan(|path, before| {
            let Some(text) = before else { return Ok((None, false)) };
            let (rest, held) = self.strip(text)?;
            let after = match originals::recall(home, path) {
                _ if held.is_empty() => Some(rest),
                Some(original) if with_parts(original.as_deref().unwrap_or_default(), held)? == text => original,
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
            anyhow::Ok((after != before).then_some(Change {
                path,
                before,
                after,
                is_first,
            }))
        };
        plan().with_context(|| format!("{} was left as it is", self.name))
    }
}

impl Change {
    pub fn exact(path: PathBuf, before: Option<String>, after: Option<String>) -> Self {
        Self {
            path,
            before,
            after,
            is_first: false,
        }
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
