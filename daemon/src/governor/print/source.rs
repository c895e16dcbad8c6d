//! One file that a command prints.

use std::path::{Path, PathBuf};

use crate::error::OrWarn;
use crate::governor::instructions;
use crate::governor::line_range::Lines;
use crate::platform::separators::from_shell;
use crate::project::{files, git, normalise};
use crate::text::regex;

/// A larger file is never read here: a print of a few of its lines must not cost its whole size.
const LARGEST_SOURCE: u64 = 1 << 20;

#[derive(Debug)]
pub struct Source {
    /// As the command names it.
    pub(super) name: String,
    place: Place,
    pub(super) lines: Lines,
    pub(super) is_numbered: bool,
}

#[derive(Debug)]
enum Place {
    Disk(PathBuf),
    /// The name is `REV:path`, in the repository around this folder.
    Git(PathBuf),
}

impl Source {
    pub(super) fn on_disk(name: &str, dir: &Path, lines: Lines) -> Self {
        Self {
            name: name.to_owned(),
            place: Place::Disk(normalise(&dir.join(from_shell(name)))),
            lines,
            is_numbered: false,
        }
    }

    pub fn at_revision(name: &str, dir: &Path) -> Self {
        Self {
            name: name.to_owned(),
            place: Place::Git(dir.to_owned()),
            lines: Lines::All,
            is_numbered: false,
        }
    }

    pub(super) fn path_on_disk(&self) -> Option<&Path> {
        match &self.place {
            Place::Disk(path) => Some(path),
            Place::Git(_) => None,
        }
    }

    /// `None` if it is large, or no file of text. A command may well name a pattern, a folder or nothing at all.
    pub(super) fn whole_text(&self) -> Option<String> {
        match &self.place {
            Place::Disk(path) => text_on_disk(path),
            Place::Git(dir) => text_in_git(dir, &self.name),
        }
    }

    /// By the name given, or by where that leads.
    pub(super) fn holds_instructions(&self) -> bool {
        match &self.place {
            Place::Disk(path) => instructions::is_file(path),
            Place::Git(_) => instructions::is_named_in(&self.name),
        }
    }

    /// Settings, plans and notes are printed to be followed or edited, and their headings say too little for either.
    pub(super) fn is_worked_from(&self) -> bool {
        let hidden = regex!(r"(?i)(^|[/\\:])\.[\w-]+([/\\].*)?\.(md|ya?ml|toml)$");
        let notes = regex!(r"(?i)(\b|_)(plans?|state|status|todo|tasks|spec|handoff|handover)(\b|_)[^.]*\.md$");
        hidden.is_match(&self.name) || notes.is_match(&self.name)
    }
}

fn text_on_disk(path: &Path) -> Option<String> {
    if !path
        .metadata()
        .is_ok_and(|found| found.is_file() && found.len() <= LARGEST_SOURCE)
    {
        return None;
    }
    match files::read(path) {
        Err(error) if error.kind() == std::io::ErrorKind::InvalidData => None,
        read => read.or_warn("cannot read a file that a command printed")?,
    }
}

fn text_in_git(dir: &Path, name: &str) -> Option<String> {
    let size = git::output(dir, &["cat-file", "-s", name])?;
    if !size.trim().parse().is_ok_and(|size: u64| size <= LARGEST_SOURCE) {
        return None;
    }
    git::output(dir, &["cat-file", "blob", name])
}
