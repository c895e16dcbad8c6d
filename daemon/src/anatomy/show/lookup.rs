//! Finding a target's definitions in the files as they are now. The index only says where to look.

use std::collections::{BTreeMap, BTreeSet};

use anyhow::Result;

use crate::anatomy::current::Content;
use crate::anatomy::index::{Index, Symbol};
use crate::anatomy::namesakes::Outlined;
use crate::anatomy::target::{Definition, Target};
use crate::anatomy::{namesakes, references, scan};
use crate::error::OrWarn;
use crate::project::Project;
use crate::syntax::Language;

/// A name that more files define is ambiguous whatever they hold now, so they are not read.
const MOST_FILES_READ: usize = 20;
/// Of a file that the index lacks.
const NO_ID: i64 = 0;

pub struct Lookup<'a> {
    index: &'a Index,
    project: &'a Project,
    may_be_stale: bool,
    /// Each is read once, so that its text and its symbols belong together.
    files: BTreeMap<String, File>,
    /// The files that a scan would take in, once that has been asked.
    unscanned: Option<Vec<String>>,
}

/// One that is gone is empty.
#[derive(Default)]
pub struct File {
    id: i64,
    pub text: String,
    pub symbols: Vec<Symbol>,
}

impl<'a> Lookup<'a> {
    pub fn new(index: &'a Index, project: &'a Project, may_be_stale: bool) -> Self {
        Self {
            index,
            project,
            may_be_stale,
            files: BTreeMap::new(),
            unscanned: None,
        }
    }

    /// At least one.
    pub fn definitions(&mut self, target: &Target) -> Result<Vec<Definition>> {
        let mut paths = BTreeSet::new();
        if let Some(path) = target.path() {
            // What the index leaves out on purpose, such as a secret, is not shown either.
            if self.index.entry(path)?.is_some() || self.unscanned()?.iter().any(|new| new == path) {
                paths.insert(path.to_owned());
            }
        } else {
            let indexed = target.definitions(self.index)?;
            if indexed.chunk_by(|a, b| a.file == b.file).count() > MOST_FILES_READ {
                return Ok(indexed);
            }
            paths.extend(indexed.into_iter().map(|definition| definition.path));
        }
        let mut found = self.in_files(target, paths)?;
        if let Target::Name(name) = target
            && found.is_empty()
        {
            let paths = self.unscanned_with(namesakes::last_part(name).trim_end_matches('!'))?;
            found = self.in_files(target, paths)?;
        }
        if let Target::Name(name) = target
            && found.is_empty()
        {
            for behind in references::targets_behind(self.index, &self.project.root, name)? {
                let paths = behind.path().map(str::to_owned).into_iter().collect();
                found.extend(self.in_files(&behind, paths)?);
            }
        }
        if found.is_empty() {
            return Err(target.why_not_found(self.index)?.into());
        }
        Ok(found)
    }

    fn in_files(&mut self, target: &Target, paths: BTreeSet<String>) -> Result<Vec<Definition>> {
        for path in &paths {
            self.file(path)?;
        }
        let outlined = paths.iter().map(|path| Outlined {
            file: self.files[path].id,
            path,
            symbols: &self.files[path].symbols,
        });
        target.in_files(self.index, &Vec::from_iter(outlined))
    }

    pub fn file(&mut self, path: &str) -> Result<&File> {
        if !self.files.contains_key(path) {
            let file = self.read(path)?;
            self.files.insert(path.to_owned(), file);
        }
        Ok(&self.files[path])
    }

    fn read(&self, path: &str) -> Result<File> {
        let Some(content) = Content::read(&self.project.root, path)? else {
            return Ok(File::default());
        };
        let entry = self.index.entry(path)?;
        let symbols = match &entry {
            Some(entry) if content.is_indexed_as(entry) => self.index.symbols(entry)?,
            _ => content.parse(path)?,
        };
        Ok(File {
            id: entry.map_or(NO_ID, |entry| entry.id),
            text: content.text,
            symbols,
        })
    }

    fn unscanned(&mut self) -> Result<&[String]> {
        if self.may_be_stale && self.unscanned.is_none() {
            self.unscanned = Some(scan::check(self.index, self.project)?.files);
        }
        Ok(self.unscanned.as_deref().unwrap_or_default())
    }

    /// The new and changed files that hold this word.
    fn unscanned_with(&mut self, word: &str) -> Result<BTreeSet<String>> {
        let (project, word) = (self.project, word.to_lowercase());
        let mut paths = BTreeSet::new();
        for path in self.unscanned()? {
            if Language::of_indexed(path).is_some()
                && let Some(Some(content)) =
                    Content::read(&project.root, path).or_warn("cannot look into a changed file")
                && Language::of_file(path, &content.text).is_some()
                && content.text.to_lowercase().contains(&word)
            {
                paths.insert(path.clone());
            }
        }
        Ok(paths)
    }
}
