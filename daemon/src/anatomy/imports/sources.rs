//! The files that an import can lead to, and the ways to look one up.

use std::cell::OnceCell;
use std::path::Path;

use foldhash::HashMap;

use crate::anatomy::paths::{endings, extension_of, folder_of, name_of};
use crate::error::OrWarn;
use crate::project::files;
use crate::syntax::Language;

/// An import of a package or a namespace links to at most this many of its files.
const MOST_FILES_PER_PACKAGE: usize = 20;

/// Files by a key. Every list is in path order.
type Groups<'a> = HashMap<&'a str, Vec<usize>>;

/// A file is named by its position in `paths`.
pub struct Sources<'a> {
    root: &'a Path,
    paths: &'a [&'a str],
    positions: HashMap<&'a str, usize>,
    /// By each trailing part of the path: `c.h`, `b/c.h`, `a/b/c.h`.
    by_ending: OnceCell<Groups<'a>>,
    by_ending_of_folder: OnceCell<Groups<'a>>,
}

pub struct Manifest<'a> {
    pub folder: &'a str,
    pub text: String,
}

impl<'a> Sources<'a> {
    pub fn new(root: &'a Path, paths: &'a [&'a str]) -> Self {
        Self {
            root,
            paths,
            positions: paths.iter().copied().zip(0..).collect(),
            by_ending: OnceCell::new(),
            by_ending_of_folder: OnceCell::new(),
        }
    }

    pub fn path(&self, file: usize) -> &'a str {
        self.paths[file]
    }

    pub fn at(&self, path: &str) -> Option<usize> {
        self.positions.get(path).copied()
    }

    /// Only an indexed file is read, so no manifest can lead outside the project.
    pub fn read(&self, path: &str) -> Option<String> {
        self.at(path)?;
        files::read(&self.root.join(path)).or_warn(&format!("cannot read {path}"))?
    }

    /// Every file of this name.
    pub fn manifests(&self, name: &str) -> Vec<Manifest<'a>> {
        let mut manifests = Vec::new();
        for path in self.paths.iter().filter(|path| name_of(path) == name) {
            if let Some(text) = self.read(path) {
                manifests.push(Manifest {
                    folder: folder_of(path),
                    text,
                });
            }
        }
        manifests
    }

    /// The source file nearest to `from` whose path ends so.
    pub fn ending_in(&self, from: &str, ending: &str) -> Option<usize> {
        let by_ending = self.by_ending.get_or_init(|| self.grouped(endings));
        self.nearest(from, by_ending.get(ending)?)
    }

    /// The source files, in `from`'s language, of the nearest folder whose path ends so.
    pub fn package(&self, from: &str, ending: &str) -> Vec<usize> {
        let groups = self
            .by_ending_of_folder
            .get_or_init(|| self.grouped(|path| endings(folder_of(path))));
        let Some(files) = groups.get(ending) else {
            return Vec::new();
        };
        let Some(nearest) = self.nearest(from, files) else {
            return Vec::new();
        };
        let folder = folder_of(self.path(nearest));
        let belongs = |path: &str| {
            folder_of(path) == folder && extension_of(path) == extension_of(from) && !path.ends_with("_test.go")
        };
        let first = files.partition_point(|&file| self.path(file) < folder);
        files[first..]
            .iter()
            .copied()
            .take_while(|&file| self.path(file).starts_with(folder))
            .filter(|&file| belongs(self.path(file)))
            .take(MOST_FILES_PER_PACKAGE)
            .collect()
    }

    fn grouped<Keys: Iterator<Item = &'a str>>(&self, keys_of: impl Fn(&'a str) -> Keys) -> Groups<'a> {
        let mut sources: Vec<usize> = (0..self.paths.len()).collect();
        sources.retain(|&file| Language::of(self.path(file)).is_some());
        sources.sort_unstable_by_key(|&file| self.path(file));
        let mut groups = Groups::default();
        for file in sources {
            for key in keys_of(self.path(file)) {
                groups.entry(key).or_default().push(file);
            }
        }
        groups
    }

    /// The file that shares most of its path with `from`. In path order, that is one of its two neighbours.
    fn nearest(&self, from: &str, files: &[usize]) -> Option<usize> {
        let after = files.partition_point(|&file| self.path(file) < from);
        let neighbours = files[after.saturating_sub(1)..].iter().copied().take(2);
        neighbours.max_by_key(|&file| shared_length(self.path(file), from))
    }
}

fn shared_length(a: &str, b: &str) -> usize {
    a.bytes().zip(b.bytes()).take_while(|(a, b)| a == b).count()
}
