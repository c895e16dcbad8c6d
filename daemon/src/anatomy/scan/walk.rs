//! Listing the files that belong in the index.

use std::collections::HashSet;
use std::path::Path;
use std::sync::Arc;

use ignore::{DirEntry, WalkBuilder, WalkState};
use parking_lot::Mutex;

use super::exclusions;
use crate::project::Project;
use crate::project::watched::Stamp;

/// The part of the tree that a scan is about.
#[derive(Clone, Default)]
pub struct Scope {
    /// `None` is everything.
    targets: Option<HashSet<String>>,
    on_the_way: HashSet<String>,
}

/// The path itself, then each folder above it, down to the root as "".
pub fn ancestors(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |path| {
        (!path.is_empty()).then(|| path.rsplit_once('/').map_or("", |(parent, _)| parent))
    })
}

impl Scope {
    pub fn new(only: Option<&[String]>) -> Self {
        let only = only.filter(|targets| !targets.iter().any(String::is_empty));
        let on_the_way = only
            .into_iter()
            .flatten()
            .flat_map(|target| ancestors(target))
            .map(str::to_owned)
            .collect();
        Self {
            targets: only.map(|targets| targets.iter().cloned().collect()),
            on_the_way,
        }
    }

    pub fn targets(&self) -> Option<&HashSet<String>> {
        self.targets.as_ref()
    }

    pub fn covers(&self, path: &str) -> bool {
        self.targets
            .as_ref()
            .is_none_or(|targets| ancestors(path).any(|above| targets.contains(above)))
    }
}

#[derive(Default)]
pub struct Found {
    pub files: Vec<(String, Stamp)>,
    pub folders: Vec<String>,
    pub unreadable: Vec<String>,
}

fn relative(root: &Path, path: &Path) -> Option<String> {
    let text = path
        .strip_prefix(root)
        .ok()?
        .to_str()
        .filter(|text| !text.contains(char::is_control))?;
    Some(if cfg!(windows) {
        text.replace('\\', "/")
    } else {
        text.to_owned()
    })
}

/// Always from the root, so that every ignore file on the way applies. Links are not followed.
pub fn walk(project: &Project, scope: &Scope) -> Found {
    let (config, root, wanted) = (project.config(), project.root.clone(), Arc::new(scope.clone()));
    let (obeys, in_git) = (config.anatomy.respect_gitignore, project.git.is_some());
    let belongs = move |entry: &DirEntry| {
        let (Some(path), Some(name), Some(kind)) = (
            relative(&root, entry.path()),
            entry.file_name().to_str(),
            entry.file_type(),
        ) else {
            return false;
        };
        let patterns = &config.anatomy.exclude_patterns;
        (wanted.covers(&path) || wanted.on_the_way.contains(&path))
            && (kind.is_dir() && !exclusions::excludes_folder(entry.path(), name, patterns)
                || kind.is_file() && !exclusions::excludes_file(name, patterns))
    };
    let found = Mutex::new(Found::default());
    let mut builder = WalkBuilder::new(&project.root);
    builder
        .standard_filters(obeys)
        .hidden(false)
        .require_git(in_git)
        .parents(obeys && in_git)
        .filter_entry(belongs);
    builder.build_parallel().run(|| {
        Box::new(|entry| {
            match entry {
                Err(error) => found
                    .lock()
                    .unreadable
                    .extend(failed_path(&error).and_then(|path| relative(&project.root, path))),
                Ok(entry) => match (relative(&project.root, entry.path()), entry.metadata()) {
                    (Some(path), Ok(metadata)) if metadata.is_dir() => found.lock().folders.push(path),
                    (Some(path), Ok(metadata)) => found.lock().files.push((path, Stamp::from(&metadata))),
                    (Some(path), Err(error)) if failed_path(&error).is_some() => found.lock().unreadable.push(path),
                    _ => {}
                },
            }
            WalkState::Continue
        })
    });
    found.into_inner()
}

/// `None` for something that merely vanished, or a bad line in an ignore file.
fn failed_path(error: &ignore::Error) -> Option<&Path> {
    error
        .io_error()
        .filter(|error| error.kind() != std::io::ErrorKind::NotFound)?;
    match error {
        ignore::Error::WithPath { path, .. } => Some(path),
        ignore::Error::WithDepth { err, .. } => failed_path(err),
        _ => None,
    }
}
