//! The answer to `refs`, from what a person typed.

use std::path::Path;

use anyhow::Result;
use serde::Serialize;

use super::file::Definition;
use super::resolver::{Resolver, with_resolver};
use super::search::Found;
use crate::anatomy::index::{Index, Symbol};
use crate::anatomy::target::{self, Matched, Target};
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
    let mut matches = target.definitions(index)?;
    // A heading is no code, so it must not make a name ambiguous.
    if matches.iter().any(|matched| matched.symbol.kind != Kind::Heading) {
        matches.retain(|matched| matched.symbol.kind != Kind::Heading);
    }
    with_resolver(index, root, |resolver| {
        let mut uses = Uses {
            definitions: Vec::new(),
            ambiguous: false,
            references: Vec::new(),
            is_around_the_line: matches.iter().any(|matched| matched.matched == Matched::AroundLine),
        };
        let found = match (one_thing(resolver, &matches), target) {
            (Some(definitions), _) => {
                uses.definitions = definitions.iter().map(Place::of).collect();
                resolver.uses_of(&definitions)?
            }
            (None, Target::Name(name)) if matches.is_empty() => {
                resolver.loose_uses_of(name.trim_end_matches("()"), None)?
            }
            (None, _) => Vec::new(),
        };
        if matches.is_empty() && found.is_empty() {
            return Err(target.why_not_found(index)?.into());
        }
        if uses.definitions.is_empty() {
            uses.definitions = matches.iter().map(|it| Place::new(&it.path, &it.symbol)).collect();
            uses.ambiguous = !matches.is_empty();
        }
        uses.references = found.iter().map(Reference::of).collect();
        Ok(uses)
    })
}

/// The matches, if they are all one thing. A class stands for its constructors, and a type for its `impl` blocks.
fn one_thing(resolver: &Resolver, matches: &[target::Definition]) -> Option<Vec<Definition>> {
    let mut definitions: Vec<Definition> = Vec::new();
    for matched in matches {
        let mut definition = resolver
            .file(matched.file)?
            .definition(SymbolId(matched.position as u32))?;
        if definition.kind() == Kind::Impl {
            definition = resolver.extended_by(&definition).unwrap_or(definition);
        }
        let is_named_as_its_class = definition.is_constructor() && definition.name() == definition.symbol().owner;
        if is_named_as_its_class && matches.iter().any(|other| other.symbol.kind.has_methods()) {
            continue;
        }
        if definitions.first().is_some_and(|first| !first.is_one_with(&definition)) {
            return None;
        }
        definitions.push(definition);
    }
    (!definitions.is_empty()).then_some(definitions)
}
