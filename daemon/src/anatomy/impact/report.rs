//! The answer to `impact`.

use std::path::Path;

use anyhow::{Result, bail};
use serde::Serialize;

use super::changes::{ChangedFile, Changes};
use super::reach::{Reach, Test};
use super::touched::{Change, Version, touched};
use crate::anatomy::current::Content;
use crate::anatomy::index::{Index, Symbol};
use crate::anatomy::references::{Found, Place, Reference, Resolver, with_resolver};
use crate::anatomy::role::Role;
use crate::error::Error;
use crate::syntax::Language;
use crate::syntax::facts::SymbolId;

const MOST_SOURCE_FILES: usize = 500;

#[derive(Serialize, ts_rs::TS)]
pub struct Impact {
    /// The commit that the files were compared with. There is none in a new repository.
    pub since: Option<String>,
    pub symbols: Vec<Touched>,
    /// Changed files in which no definition has changed, or whose definitions are not known.
    pub other_files: Vec<String>,
    pub tests: Vec<Test>,
    /// False if the search for tests met its limit, so that more may reach the change.
    pub has_all_tests: bool,
}

#[derive(Serialize, ts_rs::TS)]
pub struct Touched {
    /// For what was removed, its place in the commit.
    #[serde(flatten)]
    pub place: Place,
    pub change: Change,
    /// For what was removed, the uses of its name that now mean nothing in the project.
    pub references: Vec<Reference>,
}

pub fn impact(index: &Index, root: &Path, revision: Option<&str>) -> Result<Impact> {
    let changes = Changes::since(root, revision)?;
    let source_files = changes.files.iter().filter(|file| has_definitions(&file.path)).count();
    if source_files > MOST_SOURCE_FILES {
        let too_many = format!("{source_files} source files have changed, and `impact` takes {MOST_SOURCE_FILES}");
        bail!(Error::usage(too_many).hint("Give a later commit, or run all the tests"));
    }
    let _one_snapshot = index.db.unchecked_transaction()?;
    with_resolver(index, root, |resolver| {
        let mut survey = Survey {
            index,
            root,
            changes: &changes,
            resolver,
            reach: Reach::new(resolver),
        };
        let mut symbols = Vec::new();
        let mut other_files = Vec::new();
        for file in &changes.files {
            let touched = survey.touched_in(file)?;
            if touched.is_empty() {
                other_files.push(file.path.clone());
            }
            symbols.extend(touched);
        }
        let (tests, has_all_tests) = survey.reach.finish()?;
        Ok(Impact {
            since: changes.commit.clone(),
            symbols,
            other_files,
            tests,
            has_all_tests,
        })
    })
}

fn has_definitions(path: &str) -> bool {
    Language::of(path).is_some_and(|language| language.name != "markdown")
}

struct Survey<'r, 'a> {
    index: &'r Index,
    root: &'r Path,
    changes: &'r Changes,
    resolver: &'r Resolver<'a>,
    reach: Reach<'r, 'a>,
}

impl Survey<'_, '_> {
    fn touched_in(&mut self, file: &ChangedFile) -> Result<Vec<Touched>> {
        let entry = self.index.entry(&file.path)?;
        let is_left_out = entry.is_none() && self.root.join(&file.path).symlink_metadata().is_ok();
        if !has_definitions(&file.path) || is_left_out || entry.as_ref().is_some_and(|entry| entry.unparsed.is_some()) {
            return Ok(Vec::new());
        }
        let mut now = Version::default();
        if let Some(entry) = &entry {
            let content = Content::read(self.root, &file.path)?.filter(|content| content.is_indexed_as(entry));
            let Some(content) = content else {
                let behind = Error::environment(format!("{} has changed since it was indexed", file.path));
                bail!(behind.hint("Run `wolfctl scan`, and ask again"));
            };
            now.text = content.text;
            now.symbols = self.index.symbols(entry)?;
            if Role::of(&file.path) == Role::Test {
                self.reach.add_changed_test(&file.path);
            }
        }
        let earlier = self.earlier_version(file)?;
        let mut symbols = Vec::new();
        for (change, position) in touched(&earlier, &now) {
            let (symbol, uses) = match &entry {
                Some(entry) if change != Change::Removed => (&now.symbols[position], self.uses_of(entry.id, position)?),
                _ => (
                    &earlier.symbols[position],
                    self.uses_of_removed(&file.path, &earlier.symbols[position])?,
                ),
            };
            symbols.push(Touched {
                place: Place::new(&file.path, symbol),
                change,
                references: uses.iter().map(Reference::of).collect(),
            });
        }
        Ok(symbols)
    }

    fn earlier_version(&self, file: &ChangedFile) -> Result<Version> {
        let Some(text) = self.changes.earlier_text(self.root, file)? else {
            return Ok(Version::default());
        };
        let content = Content::of(text);
        Ok(Version {
            symbols: content.parse(&file.path)?,
            text: content.text,
        })
    }

    fn uses_of(&mut self, file: i64, position: usize) -> Result<Vec<Found>> {
        let file = self.resolver.file(file);
        let Some(definition) = file.and_then(|file| file.definition(SymbolId(position as u32))) else {
            return Ok(Vec::new());
        };
        let uses = self.resolver.uses_of(std::slice::from_ref(&definition))?;
        self.reach
            .start_from(Some(&definition), &definition.symbol().qualified_name(), &uses);
        Ok(uses)
    }

    fn uses_of_removed(&mut self, path: &str, symbol: &Symbol) -> Result<Vec<Found>> {
        let uses = self.resolver.loose_uses_of(&symbol.name, Some((path, symbol)))?;
        self.reach.start_from(None, &symbol.qualified_name(), &uses);
        Ok(uses)
    }
}
