//! The uses of a name that has no definition in the project: a library's, or one that has been removed or moved.

use std::rc::Rc;

use anyhow::Result;
use foldhash::HashSet;

use super::file::{DEFAULT_EXPORT, Definition, File};
use super::meaning::{Meaning, Missing, Want};
use super::resolver::Resolver;
use super::search::{Found, one_to_a_line};
use super::stand_ins::may_take;
use super::verdict::{Verdict, has_wildcard_import};
use crate::anatomy::paths::{folder_of, name_of, stem_of};
use crate::anatomy::stored_facts::module_stem;
use crate::syntax::facts::{Reach, Term, TermId, Use, WHOLE_EXPORT};
use crate::syntax::{Kind, Lookup};

/// A definition that is no longer where it was.
pub struct Former<'a> {
    /// In the earlier version of its file, which the index does not hold.
    pub definition: &'a Definition,
    /// It still exists elsewhere, so a use that merely cannot be followed is no sign of trouble.
    pub has_moved: bool,
}

/// The names under which a former definition was used. The sets only grow.
#[derive(Default)]
struct Names {
    anywhere: HashSet<String>,
    /// With the id of the one file that gives it the name.
    within: HashSet<(i64, String)>,
    /// The paths of the files that exported it without a name, each with `default` or `=`.
    unnamed: HashSet<(String, String)>,
}

impl Names {
    fn add_export(&mut self, file: &File, name: &str) {
        if matches!(name, DEFAULT_EXPORT | WHOLE_EXPORT) {
            self.unnamed.insert((file.path.clone(), name.to_owned()));
        } else {
            self.anywhere.insert(name.to_owned());
        }
    }

    fn count(&self) -> usize {
        self.anywhere.len() + self.within.len() + self.unnamed.len()
    }

    /// What a file that uses it must mention. An index file is also imported as `.`.
    fn handles(&self) -> impl Iterator<Item = &str> {
        let stems = self
            .unnamed
            .iter()
            .flat_map(|(path, _)| [module_stem(path), module_stem(name_of(path))]);
        self.anywhere.iter().map(String::as_str).chain(stems)
    }
}

impl Resolver<'_> {
    /// The uses of a name that mean none of the project's definitions. None of them is certain.
    ///
    /// With what once had the name, they are those that may have meant it, under any alias and whatever they mean now.
    pub fn loose_uses_of(&self, name: &str, former: Option<&Former>) -> Result<Vec<Found>> {
        if let Some(former) = former {
            return self.uses_of_former(former);
        }
        let mut found = Vec::new();
        for file in self
            .index
            .files_mentioning([name].into_iter())?
            .into_iter()
            .filter_map(|id| self.file(id))
        {
            for used in file.facts.uses.iter().filter(|used| file.handle(used.term) == name) {
                if !matches!(
                    self.meaning(&file, used.term, Want::of(used)),
                    Meaning::Defined(_) | Meaning::Literal
                ) {
                    found.push(Found::new(&file, used, Verdict::Possible));
                }
            }
        }
        Ok(one_to_a_line(found))
    }

    fn uses_of_former(&self, former: &Former) -> Result<Vec<Found>> {
        let definition = former.definition;
        // A member is found through its type, wherever it is written.
        if former.has_moved && definition.is_member() {
            return Ok(Vec::new());
        }
        let mut names = names_in_its_file(definition);
        loop {
            let ids = self.index.files_mentioning(names.handles())?;
            let mut files: Vec<Rc<File>> = ids.into_iter().filter_map(|id| self.file(id)).collect();
            files.retain(|file| file.is_in(definition.file.language.family));
            let known = names.count();
            for file in &files {
                self.add_aliases(former, file, &mut names);
            }
            if names.count() > known {
                continue;
            }
            let mut found = Vec::new();
            for file in &files {
                let uses = file
                    .facts
                    .uses
                    .iter()
                    .filter(|used| self.is_left_behind(former, &names, file, used));
                found.extend(uses.map(|used| Found::new(file, used, Verdict::Possible)));
            }
            return Ok(one_to_a_line(found));
        }
    }

    fn add_aliases(&self, former: &Former, file: &Rc<File>, names: &mut Names) {
        for alias in &file.facts.aliases {
            let used = Use {
                term: alias.target,
                line: 0,
                arguments: None,
            };
            if let Some(name) = alias.name.map(|name| file.facts.names.get(name))
                && self.is_left_behind(former, names, file, &used)
            {
                if alias.reach != Reach::Outside {
                    names.within.insert((file.id, name.to_owned()));
                }
                if alias.reach != Reach::Inside {
                    names.add_export(file, name);
                }
            }
        }
    }

    fn is_left_behind(&self, former: &Former, names: &Names, file: &Rc<File>, used: &Use) -> bool {
        let (handle, term) = (file.handle(used.term), file.facts.term(used.term));
        let meaning = || self.meaning(file, used.term, Want::of(used));
        if let Some(form) = form_of_unnamed_import(file, used.term) {
            let mut exporters = names
                .unnamed
                .iter()
                .filter(|(_, name)| name == form || name == WHOLE_EXPORT);
            return exporters.any(|(path, _)| self.finds_no_export_of(path, &meaning()));
        }
        let is_its_alias = |(id, name): &(i64, String)| *id == file.id && name == handle;
        if matches!(term, Term::Name(..)) && names.within.iter().any(is_its_alias) {
            return !matches!(meaning(), Meaning::Defined(_));
        }
        if !names.anywhere.contains(handle) {
            return false;
        }
        match meaning() {
            Meaning::Defined(found) => !former.has_moved && self.stands_in_for(former.definition, &found, file, used),
            // The class of a removed constructor is of interest only where it is found.
            _ if former.definition.is_member() && handle != former.definition.name() => false,
            meaning => self.may_have_meant(former, file, used, &meaning),
        }
    }

    /// For an import that names nothing.
    fn finds_no_export_of(&self, path: &str, meaning: &Meaning) -> bool {
        match meaning {
            Meaning::Module(module) => {
                module.path == path
                    && self
                        .whole_export(module)
                        .is_none_or(|it| matches!(it, Meaning::Unknown | Meaning::Outside | Meaning::Missing(_)))
            }
            Meaning::Missing(missing) => {
                missing.may_be_the_projects() && module_stem(&missing.module) == module_stem(path)
            }
            _ => false,
        }
    }

    /// For a use that leads to no definition.
    fn may_have_meant(&self, former: &Former, file: &Rc<File>, used: &Use, meaning: &Meaning) -> bool {
        let (symbol, path) = (former.definition.symbol(), former.definition.file.path.as_str());
        let is_member = matches!(symbol.kind, Kind::Method | Kind::Field) || symbol.parent.is_some();
        let is_a_guess_enough = !former.has_moved;
        match (meaning, file.facts.term(used.term)) {
            (Meaning::Unknown, Term::Member(of, _)) => match self.value_of(self.meaning(file, of, Want::Container)) {
                Meaning::Module(_) | Meaning::Package(_) => !is_member,
                receiver => match receiver.as_type() {
                    Some(of_type) => self.lineage(of_type).iter().any(|it| it.name() == symbol.owner),
                    None => is_member && is_a_guess_enough && may_take(former.definition, used),
                },
            },
            (Meaning::Unknown, _) => is_a_guess_enough || file.language.lookup != Lookup::Namespace,
            (Meaning::Namespace(_), _) => true,
            (Meaning::Missing(missing), _) => {
                names_the_file(missing, &former.definition.file) || (is_a_guess_enough && missing.may_be_the_projects())
            }
            (Meaning::Outside, Term::Name(..)) => {
                let shares_its_names = match file.language.lookup {
                    Lookup::File => file.path == path,
                    Lookup::Folder => folder_of(&file.path) == folder_of(path),
                    Lookup::Namespace => true,
                };
                !is_member && (shares_its_names || has_wildcard_import(file))
            }
            (Meaning::Outside, Term::Member(of, _)) => {
                symbol.kind == Kind::Macro || matches!(file.facts.term(of), Term::Module(_))
            }
            _ => false,
        }
    }
}

/// Its own name, those that its file exported it under, and for a constructor that of its class.
fn names_in_its_file(definition: &Definition) -> Names {
    let file = &definition.file;
    let mut names = Names::default();
    names.add_export(file, definition.name());
    if definition.is_constructor() {
        names.add_export(file, &definition.symbol().owner);
    }
    for alias in file.facts.aliases.iter().filter(|alias| alias.reach != Reach::Inside) {
        let is_it = match file.facts.term(alias.target) {
            Term::Symbol(id) => id == definition.id,
            Term::Name(..) => file.handle(alias.target) == definition.name() && !definition.is_member(),
            _ => false,
        };
        if let Some(name) = alias.name.filter(|_| is_it) {
            names.add_export(file, file.facts.names.get(name));
        }
    }
    names
}

/// `default` for the import of a default export, and `=` for that of a whole module.
fn form_of_unnamed_import(file: &File, term: TermId) -> Option<&'static str> {
    match file.facts.term(term) {
        Term::Module(_) => Some(WHOLE_EXPORT),
        Term::Member(_, name) if file.facts.names.get(name) == DEFAULT_EXPORT && file.is_in("ecmascript") => {
            Some(DEFAULT_EXPORT)
        }
        _ => None,
    }
}

/// Whether an import that leads nowhere has the name by which the file was imported.
fn names_the_file(missing: &Missing, file: &File) -> bool {
    let is_named_by_its_folder =
        file.language.lookup == Lookup::Folder || matches!(stem_of(&file.path), "index" | "__init__" | "mod");
    let name = if is_named_by_its_folder {
        name_of(folder_of(&file.path))
    } else {
        module_stem(&file.path)
    };
    let mut parts = missing
        .module
        .split(['/', '.', ':'])
        .chain(missing.path.iter().map(String::as_str));
    parts.any(|part| part == name)
}
