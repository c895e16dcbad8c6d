//! From imports as they are written to the files that they mean.

mod modules;
mod script;

use std::cell::OnceCell;
use std::path::Path;

use foldhash::HashMap;

use crate::project::{files, normalise};
use crate::syntax::{ImportStyle, Language};

/// An import of a package or a namespace links to at most this many of its files.
const MOST_FILES_PER_PACKAGE: usize = 20;

/// Whether a change to this file can change what other files' imports mean.
pub fn is_manifest(path: &str) -> bool {
    let name = name_of(path);
    matches!(
        name,
        "package.json" | "jsconfig.json" | "go.mod" | "Cargo.toml" | "composer.json"
    ) || name.starts_with("tsconfig")
}

/// Files are named by their position in the list that it was made from.
pub struct Resolver<'a> {
    root: &'a Path,
    paths: &'a [&'a str],
    positions: HashMap<&'a str, usize>,
    /// By each trailing part of the path: `c.h`, `b/c.h`, `a/b/c.h`. Every list is in path order.
    by_ending: OnceCell<HashMap<&'a str, Vec<usize>>>,
    by_folder: OnceCell<HashMap<&'a str, Vec<usize>>>,
    scripts: script::Manifests,
    modules: modules::Manifests,
}

fn folder_of(path: &str) -> &str {
    path.rsplit_once('/').map_or("", |(folder, _)| folder)
}

fn name_of(path: &str) -> &str {
    path.rsplit('/').next().unwrap_or(path)
}

fn join(folder: &str, relative: &str) -> String {
    normalise(&Path::new(folder).join(relative))
        .to_string_lossy()
        .replace('\\', "/")
}

fn folders_above(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(folder_of(path)), |folder| {
        (!folder.is_empty()).then(|| folder_of(folder))
    })
}

fn endings(path: &str) -> impl Iterator<Item = &str> {
    std::iter::successors(Some(path), |rest| Some(rest.split_once('/')?.1))
}

impl<'a> Resolver<'a> {
    pub fn new(root: &'a Path, paths: &'a [&'a str]) -> Self {
        let positions = paths.iter().enumerate().map(|(at, &path)| (path, at)).collect();
        let (by_ending, by_folder, scripts, modules) = Default::default();
        Self {
            root,
            paths,
            positions,
            by_ending,
            by_folder,
            scripts,
            modules,
        }
    }

    /// `imports` has one import a line.
    pub fn resolve(&self, from: &str, imports: &str) -> Vec<usize> {
        let Some(language) = Language::of(from) else {
            return Vec::new();
        };
        let resolve = |import: &str| match language.imports {
            ImportStyle::Script => self.script(from, import).into_iter().collect(),
            ImportStyle::Python => self.python(from, import),
            ImportStyle::Go => self.go(from, import),
            ImportStyle::Rust => self.rust(from, import),
            ImportStyle::Path => self.path(from, import).into_iter().collect(),
            ImportStyle::Qualified => self.qualified(from, import),
        };
        let mut targets: Vec<usize> = imports
            .lines()
            .flat_map(resolve)
            .filter(|&target| self.paths[target] != from)
            .collect();
        targets.sort_unstable();
        targets.dedup();
        targets
    }

    fn at(&self, path: &str) -> Option<usize> {
        self.positions.get(path).copied()
    }

    fn read(&self, path: &str) -> Option<String> {
        self.at(path).and_then(|_| files::read(&self.root.join(path)).ok()?)
    }

    /// Each file of this name, as its folder and its text.
    fn manifests(&self, name: &'static str) -> impl Iterator<Item = (&'a str, String)> {
        self.paths
            .iter()
            .filter(move |path| name_of(path) == name)
            .filter_map(|path| Some((folder_of(path), self.read(path)?)))
    }

    fn grouped<Keys: Iterator<Item = &'a str>>(&self, keys: impl Fn(&'a str) -> Keys) -> HashMap<&'a str, Vec<usize>> {
        let mut sources: Vec<usize> = (0..self.paths.len())
            .filter(|&at| Language::of(self.paths[at]).is_some())
            .collect();
        sources.sort_unstable_by_key(|&at| self.paths[at]);
        let mut groups: HashMap<&str, Vec<usize>> = HashMap::default();
        sources
            .into_iter()
            .for_each(|at| keys(self.paths[at]).for_each(|key| groups.entry(key).or_default().push(at)));
        groups
    }

    /// Of the files in path order, the one that shares most of its path with `from`.
    fn nearest(&self, from: &str, files: &[usize]) -> Option<usize> {
        let after = files.partition_point(|&at| self.paths[at] < from);
        let shared = |at: &usize| {
            self.paths[*at]
                .bytes()
                .zip(from.bytes())
                .take_while(|(a, b)| a == b)
                .count()
        };
        files[after.saturating_sub(1)..]
            .iter()
            .take(2)
            .copied()
            .max_by_key(shared)
    }

    fn ending_in(&self, from: &str, ending: &str) -> Option<usize> {
        self.nearest(from, self.by_ending.get_or_init(|| self.grouped(endings)).get(ending)?)
    }

    /// The source files, in `from`'s language, of the nearest folder whose path ends so.
    fn package(&self, from: &str, ending: &str) -> Vec<usize> {
        let Some(files) = self
            .by_folder
            .get_or_init(|| self.grouped(|path| endings(folder_of(path))))
            .get(ending)
        else {
            return Vec::new();
        };
        let Some(folder) = self.nearest(from, files).map(|at| folder_of(self.paths[at])) else {
            return Vec::new();
        };
        let first = files.partition_point(|&at| self.paths[at] < folder);
        let inside = files[first..]
            .iter()
            .copied()
            .take_while(|&at| self.paths[at].starts_with(folder));
        let belongs = |path: &str| {
            folder_of(path) == folder
                && path.rsplit('.').next() == from.rsplit('.').next()
                && !path.ends_with("_test.go")
        };
        inside
            .filter(|&at| belongs(self.paths[at]))
            .take(MOST_FILES_PER_PACKAGE)
            .collect()
    }

    /// A path beside the importer or under some include folder, as in C and Ruby.
    fn path(&self, from: &str, import: &str) -> Option<usize> {
        let is_library = import.starts_with('<');
        let import = import.trim_matches(['<', '>', '/']);
        let import = if from.ends_with(".rb") && !import.ends_with(".rb") {
            format!("{import}.rb")
        } else {
            import.to_owned()
        };
        let elsewhere = match import.contains('/') || !is_library && !import.ends_with(".rb") {
            true => self.ending_in(from, &import),
            false => ["lib", "include"]
                .iter()
                .find_map(|folder| self.ending_in(from, &format!("{folder}/{import}"))),
        };
        self.at(&join(folder_of(from), &import)).or(elsewhere)
    }
}
