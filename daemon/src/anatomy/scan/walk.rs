//! Listing the files that belong in the index, and what does not, with the reason.

use std::collections::HashSet;
use std::ffi::{OsStr, OsString};
use std::fs::{self, DirEntry, FileType};
use std::io::{self, ErrorKind};
use std::path::Path;
use std::sync::Arc;

use anyhow::Result;
use ignore::{IncrementalIgnore, WalkBuilder};
use rusqlite::{Connection, Row, Rows};

use super::patterns::Patterns;
use super::reason::Reason;
use super::{exclusions, parallel};
use crate::anatomy::paths::{ancestors, name_of};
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

    pub fn covers(&self, path: &str) -> bool {
        match &self.targets {
            Some(targets) => ancestors(path).any(|above| targets.contains(above)),
            None => true,
        }
    }

    /// Runs `select`, which has no condition yet, for the rows whose `path` it covers. A row may come twice.
    pub fn for_each_row(&self, db: &Connection, select: &str, mut each: impl FnMut(&Row) -> Result<()>) -> Result<()> {
        let mut take = |mut rows: Rows| {
            while let Some(row) = rows.next()? {
                each(row)?;
            }
            Ok(())
        };
        let Some(targets) = &self.targets else {
            return take(db.prepare(select)?.query([])?);
        };
        // '0' is the character after '/'.
        let mut select_under = db.prepare(&format!(
            "{select} WHERE path = ?1 OR (path >= ?1 || '/' AND path < ?1 || '0')"
        ))?;
        targets
            .iter()
            .try_for_each(|target| take(select_under.query([target])?))
    }
}

#[derive(Default)]
pub struct Found {
    /// Each path with its metadata.
    pub files: Vec<(String, Stamp)>,
    pub folders: Vec<String>,
    /// A folder's path ends with a slash.
    pub left_out: Vec<(String, Reason)>,
    pub unreadable: Vec<String>,
}

impl Found {
    fn append(&mut self, mut more: Self) {
        self.files.append(&mut more.files);
        self.folders.append(&mut more.folders);
        self.left_out.append(&mut more.left_out);
        self.unreadable.append(&mut more.unreadable);
    }

    fn note_failure(&mut self, path: &str, error: &io::Error) {
        if error.kind() != ErrorKind::NotFound {
            tracing::warn!("cannot walk the whole tree: {path}: {error}");
            self.unreadable.push(path.to_owned());
        }
    }
}

/// One that has yet to be listed.
struct Folder {
    path: String,
    /// It has read the ignore files of the folders above.
    ignores: Arc<IncrementalIgnore>,
}

/// What one folder holds.
struct Listing {
    found: Found,
    subfolders: Vec<String>,
    ignores: IncrementalIgnore,
}

struct Walk<'a> {
    root: &'a Path,
    scope: &'a Scope,
    patterns: Patterns,
}

/// Always from the root, so that every ignore file on the way applies. Links are not followed.
/// The `ignore` crate's own walk would not say what it passes over.
pub fn walk(project: &Project, scope: &Scope) -> Result<Found> {
    let walk = Walk {
        root: &project.root,
        scope,
        patterns: Patterns::of(project),
    };
    let threads = std::thread::available_parallelism()?.get();
    let mut found = Found::default();
    let mut level = vec![Folder {
        path: String::new(),
        ignores: Arc::new(ignore_files_of(project)),
    }];
    while !level.is_empty() {
        let mut next_level = Vec::new();
        let take_in = |_: &Folder, listing: Listing| {
            found.append(listing.found);
            let ignores = Arc::new(listing.ignores);
            for path in listing.subfolders {
                let ignores = ignores.clone();
                next_level.push(Folder { path, ignores });
            }
            Ok(())
        };
        parallel::for_each(&level, threads, |folder| walk.list(folder), take_in)?;
        level = next_level;
    }
    Ok(found)
}

fn ignore_files_of(project: &Project) -> IncrementalIgnore {
    let obeys_ignore_files = project.config().anatomy.respect_gitignore;
    let is_in_git = project.git.is_some();
    let mut one_for_each_root = WalkBuilder::new(&project.root)
        .standard_filters(obeys_ignore_files)
        .hidden(false)
        .require_git(is_in_git)
        .parents(obeys_ignore_files && is_in_git)
        .build_matchers();
    one_for_each_root.remove(0)
}

impl Walk<'_> {
    fn list(&self, folder: &Folder) -> Listing {
        let mut listing = Listing {
            found: Found::default(),
            subfolders: Vec::new(),
            ignores: IncrementalIgnore::clone(&folder.ignores),
        };
        // Looking for a marker among the names saves asking the system for each.
        let is_marker = |(name, _): &(OsString, DirEntry)| exclusions::marks_an_environment(name);
        match entries_of(&self.root.join(&folder.path)) {
            Ok(entries) if !folder.path.is_empty() && entries.iter().any(is_marker) => {
                let path = format!("{}/", folder.path);
                listing.found.left_out.push((path, Reason::Environment));
                return listing;
            }
            Ok(entries) => self.add_entries(&folder.path, entries, &mut listing),
            Err(error) if error.kind() == ErrorKind::NotFound => return listing,
            Err(error) => listing.found.note_failure(&folder.path, &error),
        }
        listing.found.folders.push(folder.path.clone());
        listing
    }

    fn add_entries(&self, folder: &str, entries: Vec<(OsString, DirEntry)>, listing: &mut Listing) {
        for (name, entry) in entries {
            let path = path_in(folder, &name);
            let is_in_scope = self.scope.covers(&path) || self.scope.on_the_way.contains(&path);
            if is_in_scope
                && !exclusions::goes_without_saying(name_of(&path))
                && let Err(error) = self.add_entry(&entry, &name, &path, listing)
            {
                listing.found.note_failure(&path, &error);
            }
        }
    }

    fn add_entry(&self, entry: &DirEntry, name: &OsStr, path: &str, listing: &mut Listing) -> io::Result<()> {
        let kind = entry.file_type()?;
        // An indexed path has to be one line of text.
        let reason = if name.to_str().is_none_or(|name| name.contains(char::is_control)) {
            Some(Reason::NameNotText)
        } else if listing.ignores.matched(path, kind.is_dir()).is_ignore() {
            Some(Reason::Ignored)
        } else {
            self.reason_against(path, kind)
        };
        let path = path.to_owned();
        match reason {
            Some(reason) if kind.is_dir() => listing.found.left_out.push((path + "/", reason)),
            Some(reason) => listing.found.left_out.push((path, reason)),
            None if kind.is_dir() => listing.subfolders.push(path),
            None => listing.found.files.push((path, Stamp::from(&entry.metadata()?))),
        }
        Ok(())
    }

    fn reason_against(&self, path: &str, kind: FileType) -> Option<Reason> {
        if self.patterns.exclude(path, kind.is_dir()) {
            Some(Reason::ExcludePatterns)
        } else if kind.is_dir() {
            exclusions::of_folder(self.root, &self.root.join(path), name_of(path))
        } else if kind.is_file() {
            exclusions::of_file(name_of(path))
        } else if kind.is_symlink() {
            Some(Reason::Link)
        } else {
            Some(Reason::SpecialFile)
        }
    }
}

/// Each with its name.
fn entries_of(folder: &Path) -> io::Result<Vec<(OsString, DirEntry)>> {
    let named = |entry: DirEntry| (entry.file_name(), entry);
    fs::read_dir(folder)?.map(|entry| entry.map(named)).collect()
}

/// A byte that is not UTF-8 is spelt out, as in `caf\xe9`.
fn path_in(folder: &str, name: &OsStr) -> String {
    let mut path = String::with_capacity(folder.len() + 1 + name.len());
    if !folder.is_empty() {
        path.extend([folder, "/"]);
    }
    for chunk in name.as_encoded_bytes().utf8_chunks() {
        path.push_str(chunk.valid());
        path.extend(chunk.invalid().escape_ascii().map(char::from));
    }
    path
}
