//! Listing the files that belong in the index.

use std::collections::HashSet;
use std::io::ErrorKind;
use std::path::Path;

use ignore::{DirEntry, WalkBuilder, WalkState};
use parking_lot::Mutex;

use super::exclusions;
use crate::anatomy::paths::{ancestors, name_of};
use crate::platform::separators::with_forward_slashes;
use crate::project::Project;
use crate::project::watched::Stamp;

/// The part of the tree that a scan is about.
#[derive(Clone)]
pub struct Scope {
    /// `None` is everything.
    targets: Option<HashSet<String>>,
    /// The folders through which the walk reaches them.
    on_the_way: HashSet<String>,
}

impl Scope {
    pub fn whole() -> Self {
        Self {
            targets: None,
            on_the_way: HashSet::new(),
        }
    }

    pub fn only(targets: &[String]) -> Self {
        let includes_root = targets.iter().any(String::is_empty);
        if includes_root {
            return Self::whole();
        }
        let on_the_way = targets.iter().flat_map(|target| ancestors(target));
        Self {
            targets: Some(targets.iter().cloned().collect()),
            on_the_way: on_the_way.map(str::to_owned).collect(),
        }
    }

    pub fn targets(&self) -> Option<&HashSet<String>> {
        self.targets.as_ref()
    }

    pub fn covers(&self, path: &str) -> bool {
        match &self.targets {
            Some(targets) => ancestors(path).any(|above| targets.contains(above)),
            None => true,
        }
    }
}

#[derive(Default)]
pub struct Found {
    /// Each path with its metadata.
    pub files: Vec<(String, Stamp)>,
    pub folders: Vec<String>,
    pub unreadable: Vec<String>,
}

/// Always from the root, so that every ignore file on the way applies. Links are not followed.
pub fn walk(project: &Project, scope: &Scope) -> Found {
    let config = project.config();
    let obeys_ignore_files = config.anatomy.respect_gitignore;
    let is_in_git = project.git.is_some();
    let root = project.root.clone();
    let scope = scope.clone();
    let walker = WalkBuilder::new(&root)
        .standard_filters(obeys_ignore_files)
        .hidden(false)
        .require_git(is_in_git)
        .parents(obeys_ignore_files && is_in_git)
        .filter_entry(move |entry| belongs(entry, &root, &scope, &config.anatomy.exclude_patterns))
        .build_parallel();
    let found = Mutex::new(Found::default());
    walker.run(|| {
        Box::new(|entry| {
            match entry {
                Ok(entry) => note_entry(&found, &project.root, &entry),
                Err(error) => note_failure(&found, &project.root, &error),
            }
            WalkState::Continue
        })
    });
    found.into_inner()
}

fn belongs(entry: &DirEntry, root: &Path, scope: &Scope, excluded: &[String]) -> bool {
    let (Some(path), Some(kind)) = (relative(root, entry.path()), entry.file_type()) else {
        return false;
    };
    if !scope.covers(&path) && !scope.on_the_way.contains(&path) {
        return false;
    }
    let name = name_of(&path);
    if kind.is_dir() {
        return !exclusions::excludes_folder(root, entry.path(), name, excluded);
    }
    kind.is_file() && !exclusions::excludes_file(name, excluded)
}

fn note_entry(found: &Mutex<Found>, root: &Path, entry: &DirEntry) {
    let Some(path) = relative(root, entry.path()) else {
        return;
    };
    match entry.metadata() {
        Ok(metadata) if metadata.is_dir() => found.lock().folders.push(path),
        Ok(metadata) => found.lock().files.push((path, Stamp::from(&metadata))),
        Err(error) => note_failure(found, root, &error),
    }
}

fn note_failure(found: &Mutex<Found>, root: &Path, error: &ignore::Error) {
    let cause = error.io_error();
    if cause.is_some_and(|cause| cause.kind() == ErrorKind::NotFound) {
        return;
    }
    tracing::warn!("cannot walk the whole tree: {error}");
    // Any other error is a bad line in an ignore file, which hides nothing.
    if cause.is_some()
        && let Some(path) = failed_path(error).and_then(|path| relative(root, path))
    {
        found.lock().unreadable.push(path);
    }
}

fn failed_path(error: &ignore::Error) -> Option<&Path> {
    match error {
        ignore::Error::WithPath { path, .. } => Some(path),
        ignore::Error::WithDepth { err, .. } => failed_path(err),
        _ => None,
    }
}

/// `None` outside the root, and for a path that cannot be stored as one line of text.
fn relative(root: &Path, path: &Path) -> Option<String> {
    let text = path.strip_prefix(root).ok()?.to_str()?;
    if text.contains(char::is_control) {
        return None;
    }
    Some(with_forward_slashes(text))
}
