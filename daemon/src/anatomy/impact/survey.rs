//! From the changed source files to their touched symbols, with the uses of each and the tests that reach them.

use std::path::Path;

use anyhow::Result;
use foldhash::HashSet;

use super::answer::{Impact, Touched};
use super::between::Between;
use super::reach::Reach;
use super::touched::{Change, Difference, differences};
use super::version::Versions;
use crate::anatomy::references::{Definition, Former, Found, Importers, Place, Reference, Resolver};
use crate::anatomy::role::Role;

struct Survey<'r, 'a> {
    resolver: &'r Resolver<'a>,
    reach: Reach<'r, 'a>,
    symbols: Vec<Touched>,
    /// With their other signatures in the same file, which have the same uses.
    listed: HashSet<Definition>,
}

pub fn survey(resolver: &Resolver, root: &Path, files: &[Versions]) -> Result<Impact> {
    let importers = Importers::new(root, files.iter().filter_map(lost_path).collect());
    let mut survey = Survey {
        resolver,
        reach: Reach::new(resolver, &importers),
        symbols: Vec::new(),
        listed: HashSet::default(),
    };
    for difference in differences(files, |of_type, name| resolver.member_called(of_type, name)) {
        survey.add(difference)?;
    }
    let places = survey
        .symbols
        .iter()
        .flat_map(|it| it.moved_from.iter().chain([&it.place]));
    let touched_paths: HashSet<String> = places.map(|place| place.path.clone()).collect();
    let mut other_files = Vec::new();
    for file in files {
        let has_touched_symbols = touched_paths.contains(&file.path);
        survey.follow_the_rest_of(file, has_touched_symbols)?;
        if !has_touched_symbols {
            other_files.push(file.path.clone());
        }
    }
    let (tests, has_all_tests) = survey.reach.finish()?;
    Ok(Impact {
        since: None,
        symbols: survey.symbols,
        other_files,
        tests,
        has_all_tests,
    })
}

/// The path that a deleted or renamed file had.
fn lost_path(file: &Versions) -> Option<&str> {
    let earlier = &file.earlier.as_ref()?.file.path;
    (file.now.is_none() || *earlier != file.path).then_some(earlier)
}

impl Survey<'_, '_> {
    fn add(&mut self, difference: Difference) -> Result<()> {
        match difference {
            Difference::Removed(definition) => {
                let uses = self.uses_left_behind(&definition, false)?;
                self.list(Change::Removed, &definition, None, &uses);
            }
            Difference::Moved { from, to, is_edited } => {
                let uses = self.uses_left_behind(&from, true)?;
                if !is_edited || !uses.is_empty() {
                    self.list(Change::Moved, &to, Some(&from), &uses);
                }
                if is_edited {
                    self.add_present(Change::Changed, &to, Some(&from))?;
                }
            }
            Difference::Changed(definition) => self.add_present(Change::Changed, &definition, None)?,
            Difference::Added(definition) => self.add_present(Change::Added, &definition, None)?,
        }
        Ok(())
    }

    fn uses_left_behind(&mut self, definition: &Definition, has_moved: bool) -> Result<Vec<Found>> {
        let former = Former { definition, has_moved };
        let uses = self.resolver.loose_uses_of(definition.name(), Some(&former))?;
        self.reach
            .start_from(None, &definition.symbol().qualified_name(), &uses);
        Ok(uses)
    }

    fn add_present(&mut self, change: Change, definition: &Definition, from: Option<&Definition>) -> Result<()> {
        if self.listed.contains(definition) {
            return Ok(());
        }
        let alone = std::slice::from_ref(definition);
        let parts = self.resolver.with_their_other_parts(alone).into_iter();
        self.listed
            .extend(parts.filter(|part| part.file.id == definition.file.id));
        let uses = self.resolver.uses_of(alone)?;
        self.reach
            .start_from(Some(definition), &definition.symbol().qualified_name(), &uses);
        self.list(change, definition, from, &uses);
        Ok(())
    }

    fn list(&mut self, change: Change, definition: &Definition, from: Option<&Definition>, uses: &[Found]) {
        let place_of = |definition: &Definition| Place::new(&definition.file.path, definition.symbol());
        self.symbols.push(Touched {
            place: place_of(definition),
            change,
            moved_from: from.map(place_of),
            references: uses.iter().map(Reference::of).collect(),
        });
    }

    /// Its path, its imports and exports, and its top-level code.
    fn follow_the_rest_of(&mut self, file: &Versions, has_touched_symbols: bool) -> Result<()> {
        if let Some(path) = lost_path(file) {
            self.reach.start_from_lost_file(path)?;
        }
        let Some(now) = &file.now else { return Ok(()) };
        if Role::of(&file.path) == Role::Test {
            self.reach.add_changed_test(&file.path);
        }
        let Some(earlier) = &file.earlier else { return Ok(()) };
        let between = Between::of(earlier, now);
        for binding in between.rebound {
            self.reach.start_from_binding(binding);
        }
        if between.has_other_code || (between.has_other_declarations && !has_touched_symbols) {
            self.reach.start_from_file(&now.file);
        }
        Ok(())
    }
}
