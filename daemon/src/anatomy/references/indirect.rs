//! Names that people see in code, and that no definition has: an inherited member, an alias, a library's function.

use std::path::Path;

use anyhow::Result;

use super::file::Definition;
use super::meaning::{Meaning, Want};
use super::resolver::{Resolver, with_resolver};
use super::search::{Found, one_to_a_line};
use super::verdict::Verdict;
use crate::anatomy::index::Index;
use crate::anatomy::target::Target;
use crate::syntax::facts::{SymbolId, Term};

/// For a name that no definition has, what it leads to.
pub fn targets_behind(index: &Index, root: &Path, typed: &str) -> Result<Vec<Target>> {
    let definitions = with_resolver(index, root, |resolver| resolver.definitions_behind(typed))?;
    let target = |definition: &Definition| Target::NameInFile {
        path: definition.file.path.clone(),
        name: definition.stable_id()[definition.file.path.len() + 1..].to_owned(),
    };
    Ok(definitions.iter().map(target).collect())
}

/// `("a.B", "run")` for `a.B.run()` and `a.B::run`. The first is empty for a bare name.
fn split_last(typed: &str) -> (&str, &str) {
    let typed = typed.trim_end_matches("()");
    let (qualifier, name) = typed.rsplit_once(['.', ':', '#']).unwrap_or(("", typed));
    (qualifier.trim_end_matches(':'), name)
}

impl Resolver<'_> {
    pub(super) fn definitions_behind(&self, typed: &str) -> Result<Vec<Definition>> {
        let (qualifier, name) = split_last(typed);
        if qualifier.is_empty() {
            return self.aliased_as(name);
        }
        let mut holders = Vec::new();
        for matched in Target::Name(qualifier.to_owned()).definitions(self.index)? {
            let position = SymbolId(matched.position as u32);
            holders.extend(self.file(matched.file).and_then(|file| file.definition(position)));
        }
        if holders.is_empty() {
            holders = self.aliased_as(split_last(qualifier).1)?;
        }
        let mut members = Vec::new();
        for holder in holders.into_iter().filter(|holder| !holder.kind().is_callable()) {
            let file = holder.file.clone();
            let member = self.member(&file, Meaning::just(holder), name, Want::Callable);
            member.add_definitions_to(&mut members);
        }
        Ok(members)
    }

    fn aliased_as(&self, name: &str) -> Result<Vec<Definition>> {
        let mut found = Vec::new();
        for id in self.index.files_mentioning([name].into_iter())? {
            let Some(file) = self.file(id) else { continue };
            for alias in &file.facts.aliases {
                if alias.name.is_some_and(|alias| file.facts.names.get(alias) == name) {
                    let meaning = match self.meaning(&file, alias.target, Want::Anything) {
                        Meaning::Module(module) => self.whole_export(&module).unwrap_or(Meaning::Unknown),
                        meaning => meaning,
                    };
                    meaning.add_definitions_to(&mut found);
                }
            }
        }
        Ok(found)
    }

    /// For `unwrap`, `os.getcwd` or `Vec::new`. None of them is certain.
    pub(super) fn uses_of_outside_name(&self, typed: &str) -> Result<Vec<Found>> {
        let (qualifier, name) = split_last(typed);
        if qualifier.is_empty() {
            return self.loose_uses_of(name, None);
        }
        let (_, holder) = split_last(qualifier);
        let mut found = Vec::new();
        for id in self.index.files_mentioning([name].into_iter())? {
            let Some(file) = self.file(id) else { continue };
            for used in file.facts.uses.iter().filter(|used| file.handle(used.term) == name) {
                let is_written_so =
                    matches!(file.facts.term(used.term), Term::Member(of, _) if file.handle(of) == holder);
                let is_it = match self.meaning(&file, used.term, Want::of(used)) {
                    Meaning::Defined(_) => false,
                    Meaning::Missing(missing) => {
                        is_written_so || (missing.path.len() == 1 && missing.module.ends_with(holder))
                    }
                    _ => is_written_so,
                };
                if is_it {
                    found.push(Found::new(&file, used, Verdict::Possible));
                }
            }
        }
        Ok(one_to_a_line(found))
    }
}
