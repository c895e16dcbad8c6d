//! The answer to `refs`, from what a person typed.

use std::path::Path;

use anyhow::Result;
use serde::Serialize;

use super::file::Definition;
use super::resolver::{Resolver, with_resolver};
use super::search::Found;
use crate::anatomy::index::{Index, Symbol};
use crate::anatomy::target::{Matched, Target};
use crate::syntax::Kind;
use crate::syntax::facts::SymbolId;

#[derive(Serialize, ts_rs::TS)]
pub struct Uses {
    /// What the references are of, with any overloads. It is empty for a name that the project does not define.
    pub definitions: Vec<Place>,
    /// Several unrelated things have the name. They are the `definitions`, and there are no references.
    pub ambiguous: bool,
    pub references: Vec<Reference>,
    /// The line that was asked about names nothing, so the definition around it was taken.
    #[serde(skip)]
    pub is_around_the_line: bool,
}

/// Where something is defined.
#[derive(Clone, Serialize, ts_rs::TS)]
pub struct Place {
    pub id: String,
    pub path: String,
    /// The line of its name.
    pub line: i64,
    pub kind: Kind,
    pub name: String,
}

#[derive(Clone, Serialize, ts_rs::TS)]
pub struct Reference {
    pub path: String,
    pub line: i64,
    pub certain: bool,
    pub is_call: bool,
    /// The name of the definition around it, if there is one.
    pub symbol: Option<String>,
}

impl Place {
    pub fn new(path: &str, symbol: &Symbol) -> Self {
        Self {
            id: symbol.id.clone(),
            path: path.to_owned(),
            line: symbol.line,
            kind: symbol.kind,
            name: symbol.qualified_name(),
        }
    }

    fn of(definition: &Definition) -> Self {
        Self {
            id: definition.stable_id(),
            ..Self::new(&definition.file.path, definition.symbol())
        }
    }
}

impl Reference {
    pub fn of(found: &Found) -> Self {
        let around = found.file.around(found.line);
        Self {
            path: found.file.path.clone(),
            line: found.line,
            certain: found.is_certain,
            is_call: found.is_call,
            symbol: around.map(|definition| definition.symbol().qualified_name()),
        }
    }
}

pub fn uses(index: &Index, root: &Path, target: &Target) -> Result<Uses> {
    let _one_snapshot = index.db.unchecked_transaction()?;
    let matches = target.definitions(index)?;
    with_resolver(index, root, |resolver| {
        let mut candidates = Vec::new();
        for matched in &matches {
            let position = SymbolId(matched.position as u32);
            candidates.extend(resolver.file(matched.file).and_then(|file| file.definition(position)));
        }
        let mut found = Vec::new();
        if let (Target::Name(name), true) = (target, matches.is_empty()) {
            candidates = resolver.definitions_behind(name)?;
            if candidates.is_empty() {
                found = resolver.uses_of_outside_name(name)?;
            }
        }
        if candidates.is_empty() && found.is_empty() {
            return Err(target.why_not_found(index)?.into());
        }
        let definitions = without_stand_ins(resolver, candidates);
        let ambiguous = definitions
            .iter()
            .skip(1)
            .any(|other| !resolver.are_one(&definitions[0], other));
        if !ambiguous && !definitions.is_empty() {
            found = resolver.uses_of(&definitions)?;
        }
        Ok(Uses {
            definitions: definitions.iter().map(Place::of).collect(),
            ambiguous,
            references: found.iter().map(Reference::of).collect(),
            is_around_the_line: matches.iter().any(|matched| matched.matched == Matched::AroundLine),
        })
    })
}

/// A class stands for the constructors that bear its name, and a type for its `impl` blocks.
fn without_stand_ins(resolver: &Resolver, mut definitions: Vec<Definition>) -> Vec<Definition> {
    if definitions.iter().any(Definition::is_type) {
        definitions.retain(|it| !it.is_constructor() || it.name() != it.symbol().owner);
    }
    for block in definitions.iter_mut().filter(|it| it.kind() == Kind::Impl) {
        if let Some(extended) = resolver.extended_by(block) {
            *block = extended;
        }
    }
    definitions.dedup();
    definitions
}
