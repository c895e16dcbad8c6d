//! The uses of a name that a file imports or exports, whatever that name stands for.

use std::rc::Rc;

use anyhow::Result;

use super::file::{DEFAULT_EXPORT, File};
use super::importers::Importers;
use super::meaning::{Meaning, Want};
use super::resolver::Resolver;
use super::search::{Found, one_to_a_line};
use super::verdict::Verdict;
use crate::syntax::facts::{Alias, Reach, Term, TermId, Use, WHOLE_EXPORT};

#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Binding {
    pub file: i64,
    pub name: String,
    /// Other files can import it from this one.
    pub is_exported: bool,
}

impl Binding {
    /// `None` for a wildcard.
    fn of(file: &File, alias: &Alias) -> Option<Self> {
        Some(Self::called(file.facts.names.get(alias.name?), file, alias))
    }

    fn called(name: &str, file: &File, alias: &Alias) -> Self {
        Self {
            file: file.id,
            name: name.to_owned(),
            is_exported: alias.reach != Reach::Inside,
        }
    }

    fn is_unnamed(&self) -> bool {
        matches!(self.name.as_str(), DEFAULT_EXPORT | WHOLE_EXPORT)
    }
}

impl Resolver<'_> {
    /// Its uses, none of them certain, and the bindings that pass it on.
    pub fn uses_of_binding(&self, binding: &Binding, importers: &Importers) -> Result<(Vec<Found>, Vec<Binding>)> {
        let mut files: Vec<Rc<File>> = self.file(binding.file).into_iter().collect();
        if binding.is_exported {
            files.extend(importers.of(binding.file, self)?);
        }
        let (mut found, mut passed_on) = (Vec::new(), Vec::new());
        for file in &files {
            let uses = file
                .facts
                .uses
                .iter()
                .filter(|used| self.names_binding(file, used.term, binding));
            found.extend(uses.map(|used| Found::new(file, used, Verdict::Possible)));
            for alias in &file.facts.aliases {
                if alias.name.is_none() && self.is_module(file, alias.target, binding.file) {
                    passed_on.push(Binding::called(&binding.name, file, alias));
                } else if file
                    .with_its_receivers(alias.target)
                    .any(|term| self.names_binding(file, term, binding))
                {
                    passed_on.extend(Binding::of(file, alias));
                }
            }
        }
        Ok((one_to_a_line(found), passed_on))
    }

    /// Its name, or the path of its file if it has none.
    pub fn label_of(&self, binding: &Binding) -> String {
        let label = if binding.is_unnamed() {
            self.path_of(binding.file)
        } else {
            &binding.name
        };
        label.to_owned()
    }

    /// The names that `importer` gives to `imported` and to what it takes from there.
    pub fn bindings_from(&self, importer: &Rc<File>, imported: &File) -> Vec<Binding> {
        let mut bindings = Vec::new();
        for alias in &importer.facts.aliases {
            if !importer
                .with_its_receivers(alias.target)
                .any(|term| self.is_module(importer, term, imported.id))
            {
                continue;
            }
            if let Some(binding) = Binding::of(importer, alias) {
                bindings.push(binding);
            } else {
                let outermost = imported.symbols.iter().filter(|it| it.parent.is_none() && !it.is_local);
                bindings.extend(outermost.map(|symbol| Binding::called(&symbol.name, importer, alias)));
            }
        }
        bindings
    }

    fn names_binding(&self, file: &Rc<File>, term: TermId, binding: &Binding) -> bool {
        let is_its_name = |name| file.facts.names.get(name) == binding.name;
        match file.facts.term(term) {
            Term::Name(name, _) => file.id == binding.file && is_its_name(name),
            Term::Member(of, name) => {
                let may_be_part_of_it = binding.name == WHOLE_EXPORT && matches!(file.facts.term(of), Term::Module(_));
                (is_its_name(name) || may_be_part_of_it) && self.is_module(file, of, binding.file)
            }
            Term::Module(_) => binding.name == WHOLE_EXPORT && self.is_module(file, term, binding.file),
            _ => false,
        }
    }

    fn is_module(&self, file: &Rc<File>, term: TermId, id: i64) -> bool {
        matches!(self.meaning(file, term, Want::Container), Meaning::Module(module) if module.id == id)
    }
}

impl File {
    /// `a.b.c`, then `a.b`, then `a`.
    pub fn with_its_receivers(&self, term: TermId) -> impl Iterator<Item = TermId> {
        std::iter::successors(Some(term), |term| match self.facts.term(*term) {
            Term::Member(of, _) if of.0 < term.0 => Some(of),
            _ => None,
        })
    }

    /// Whether all that the line does with names is to import or export them.
    pub fn only_binds_names_on(&self, line: i64) -> bool {
        let is_bound = |used: &Use| {
            let mut bound = self
                .facts
                .aliases
                .iter()
                .flat_map(|alias| self.with_its_receivers(alias.target));
            // The key in `module.exports = { run }` is recorded as a member of nothing known.
            let is_a_key =
                matches!(self.facts.term(used.term), Term::Member(of, _) if self.facts.term(of) == Term::Literal);
            let is_commonjs = matches!(self.handle(used.term), "module" | "exports" | "require");
            is_commonjs || is_a_key || (used.arguments.is_none() && bound.any(|term| term == used.term))
        };
        self.facts
            .uses
            .iter()
            .filter(|used| i64::from(used.line) == line)
            .all(is_bound)
    }

    /// Whether the file uses the name or is there to pass it on. Python exports even what it imports for its effects.
    pub fn makes_use_of(&self, binding: &Binding) -> bool {
        let is_it =
            |used: &Use| matches!(self.facts.term(used.term), Term::Name(..)) && self.handle(used.term) == binding.name;
        let passes_names_on = !self.is_in("python") || self.path.ends_with("__init__.py");
        (binding.is_exported && passes_names_on) || self.facts.uses.iter().any(is_it)
    }
}
