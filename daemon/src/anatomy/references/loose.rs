//! The uses of a name that has no definition in the project: a library's, or one that has been removed.

use std::rc::Rc;

use anyhow::Result;

use super::file::File;
use super::meaning::{Meaning, Want};
use super::resolver::Resolver;
use super::search::{Found, one_to_a_line};
use super::verdict::{Verdict, has_wildcard_import};
use crate::anatomy::index::Symbol;
use crate::anatomy::paths::stem_of;
use crate::syntax::facts::{Term, Use};
use crate::syntax::{Kind, Language, Lookup};

impl Resolver<'_> {
    /// The uses of a name that mean none of the project's definitions. None of them is certain.
    ///
    /// With the path and the symbol that once had the name, they are only those that may have meant it.
    pub fn loose_uses_of(&self, name: &str, once: Option<(&str, &Symbol)>) -> Result<Vec<Found>> {
        let family = once
            .and_then(|(path, _)| Language::of_indexed(path))
            .map(|language| language.family);
        let mut found = Vec::new();
        for id in self.index.files_mentioning([name].into_iter())? {
            let Some(file) = self
                .file(id)
                .filter(|file| family.is_none_or(|family| file.is_in(family)))
            else {
                continue;
            };
            for used in file.facts.uses.iter().filter(|used| file.handle(used.term) == name) {
                let meaning = self.meaning(&file, used.term, Want::of(used));
                let is_loose = match once {
                    Some((path, symbol)) => self.may_have_meant(path, symbol, &file, used, &meaning),
                    None => !matches!(meaning, Meaning::Defined(_) | Meaning::Literal),
                };
                if is_loose {
                    found.push(Found::new(&file, used, Verdict::Possible));
                }
            }
        }
        Ok(one_to_a_line(found))
    }

    /// For a definition that is gone from `path`.
    fn may_have_meant(&self, path: &str, symbol: &Symbol, file: &Rc<File>, used: &Use, meaning: &Meaning) -> bool {
        let is_member = matches!(symbol.kind, Kind::Method | Kind::Field) || symbol.parent.is_some();
        let term = file.facts.term(used.term);
        match (meaning, term) {
            (Meaning::Unknown, Term::Member(of, _)) => match self.value_of(self.meaning(file, of, Want::Container)) {
                Meaning::Module(_) | Meaning::Package(_) => !is_member,
                Meaning::Unknown => is_member,
                receiver => receiver.as_type().is_none_or(|of_type| {
                    let lineage = self.lineage(of_type);
                    lineage.iter().any(|it| it.name() == symbol.owner)
                }),
            },
            (Meaning::Unknown | Meaning::Namespace(_), _) => true,
            (Meaning::Missing(missing), _) => missing.may_be_the_projects() || missing.module.contains(stem_of(path)),
            (Meaning::Outside, Term::Name(..)) => {
                !is_member && (file.path == path || file.language.lookup != Lookup::File || has_wildcard_import(file))
            }
            (Meaning::Outside, Term::Member(..)) => symbol.kind == Kind::Macro,
            _ => false,
        }
    }
}
