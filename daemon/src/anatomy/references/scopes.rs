//! Looking up a bare name: in the symbols around it, in its file and its imports, and then in other files.

use std::rc::Rc;

use super::file::{Definition, File, dotted};
use super::meaning::{Meaning, Want};
use super::resolver::{ByNamespace, Resolver};
use crate::anatomy::paths::folder_of;
use crate::syntax::facts::{Alias, Reach, SymbolId};
use crate::syntax::{Kind, Lookup};

/// Whether a name is looked for by the file's own code, or by code that imports it.
#[derive(Clone, Copy, PartialEq)]
pub enum Side {
    Inside,
    Outside,
}

impl Side {
    fn sees(self, alias: &Alias) -> bool {
        match alias.reach {
            Reach::Both => true,
            Reach::Inside => self == Self::Inside,
            Reach::Outside => self == Self::Outside,
        }
    }
}

impl Resolver<'_> {
    pub(super) fn look_up(&self, file: &Rc<File>, within: Option<Definition>, name: &str, want: Want) -> Meaning {
        let lookup = file.language.lookup;
        for holder in within.iter().flat_map(Definition::outwards) {
            if let Some(found) = self.seen_within(&holder, within.as_ref() == Some(&holder), name, want) {
                return found;
            }
        }
        let found = match lookup {
            Lookup::File => self.in_scope(file, None, Side::Inside, name, want),
            Lookup::Folder => self
                .in_scope(file, None, Side::Inside, name, want)
                .or_else(|| self.member_of_package(folder_of(&file.path), Some(&file.facts.package), name, want))
                .or_else(|| self.package_called(file, name)),
            Lookup::Namespace => self
                .aliased(file, None, Side::Inside, name, want)
                .or_else(|| self.in_namespaces_around(file, within.as_ref(), name, want))
                .or_else(|| self.through_wildcards(file, None, Side::Inside, name, want)),
        };
        found.unwrap_or_else(|| self.undefined(file, within.as_ref(), name))
    }

    /// What the code inside `holder` can name without saying where it is.
    fn seen_within(&self, holder: &Definition, is_innermost: bool, name: &str, want: Want) -> Option<Meaning> {
        let file = &holder.file;
        if file.language.lookup == Lookup::Namespace {
            let of_type = if holder.is_type() || holder.kind() == Kind::Module {
                self.value_of(Meaning::just(holder.clone())).as_type().cloned()
            } else {
                self.owner_named_apart(holder)
            };
            match of_type.and_then(|of_type| self.member_of(&of_type, name, want)) {
                // The name of a class means the class, and not its constructor.
                Some(Meaning::Defined(found)) if found[0].is_constructor() && found[0].symbol().owner == name => {}
                Some(member) => return Some(member),
                None => {}
            }
        } else if holder.is_type() {
            // Only in Python, and only in the body of the class itself.
            let mut members = holder.children_named(name);
            members.retain(|member| !member.symbol().signature.contains(&format!("self.{name}")));
            return Meaning::of(members, want).filter(|_| is_innermost && file.is_in("python"));
        }
        self.in_scope(file, Some(holder.id), Side::Inside, name, want)
    }

    /// What is defined or imported directly in `holder`, or at the top of the file.
    pub(super) fn in_scope(
        &self,
        file: &Rc<File>,
        holder: Option<SymbolId>,
        side: Side,
        name: &str,
        want: Want,
    ) -> Option<Meaning> {
        let mut defined = file.children_named(holder, name);
        let is_rusts_macro = |it: &Definition| it.kind() == Kind::Macro && file.is_in("rust") && want != Want::Anything;
        defined.retain(|it| !matches!(it.kind(), Kind::Method | Kind::Field | Kind::Impl) && !is_rusts_macro(it));
        let mut defined = Some(defined);
        let steps: [&mut dyn FnMut() -> Option<Meaning>; 3] = [
            &mut || Meaning::of(defined.take()?, want),
            &mut || self.aliased(file, holder, side, name, want),
            &mut || self.through_wildcards(file, holder, side, name, want),
        ];
        let mut candidates = steps.into_iter().filter_map(|step| step());
        if file.is_in("rust") {
            // There a module and a function may share a name.
            return want.choose(candidates);
        }
        candidates.next()
    }

    pub(super) fn aliased(
        &self,
        file: &Rc<File>,
        holder: Option<SymbolId>,
        side: Side,
        name: &str,
        want: Want,
    ) -> Option<Meaning> {
        let is_it = |alias: &&Alias| {
            alias.holder == holder && side.sees(alias) && alias.name.is_some_and(|id| file.facts.names.get(id) == name)
        };
        let aliases = file.facts.aliases.iter().filter(is_it);
        let meanings: Vec<Meaning> = aliases.map(|alias| self.meaning(file, alias.target, want)).collect();
        if meanings.len() > 1 {
            // Imports in two branches give one name two definitions.
            let mut rivals = Vec::new();
            for meaning in meanings.iter().filter(|meaning| want.is_met_by(meaning)) {
                meaning.add_definitions_to(&mut rivals);
            }
            if let Some(any_of_them) = Meaning::of(rivals, want) {
                return Some(any_of_them);
            }
        }
        want.choose(meanings)
    }

    fn through_wildcards(
        &self,
        file: &Rc<File>,
        holder: Option<SymbolId>,
        side: Side,
        name: &str,
        want: Want,
    ) -> Option<Meaning> {
        let is_wildcard = |alias: &&Alias| alias.name.is_none() && alias.holder == holder && side.sees(alias);
        let found_in = |alias: &Alias| {
            let source = self.meaning(file, alias.target, Want::Container);
            match self.one_step_down(Meaning::Unknown, || self.member(file, source, name, want)) {
                Meaning::Missing(_) | Meaning::Namespace(_) | Meaning::Outside | Meaning::OutsideMethod(_) => None,
                found => (!found.is_unknown()).then_some(found),
            }
        };
        want.choose(file.facts.aliases.iter().filter(is_wildcard).filter_map(found_in))
    }

    fn in_namespaces_around(
        &self,
        file: &Rc<File>,
        within: Option<&Definition>,
        name: &str,
        want: Want,
    ) -> Option<Meaning> {
        let innermost = within.map_or_else(|| file.facts.package.clone(), Definition::full_name);
        let mut namespace = innermost.as_str();
        loop {
            if let Some(found) = self.defined_in(file, namespace, name, want) {
                return Some(found);
            }
            // A Java package sees nothing of the packages above it.
            if namespace.is_empty() || (file.is_in("jvm") && namespace == file.facts.package) {
                return None;
            }
            namespace = namespace.rsplit_once('.').map_or("", |(outer, _)| outer);
        }
    }

    /// A name that nothing defines is taken to be a namespace within this one.
    pub(super) fn member_of_namespace(&self, from: &Rc<File>, namespace: &str, name: &str, want: Want) -> Meaning {
        if from.is_in("rust") {
            return self.macro_called(from, name);
        }
        let defined = self.defined_in(from, namespace, name, want);
        defined.unwrap_or_else(|| Meaning::Namespace(dotted(namespace, name).into()))
    }

    pub(super) fn defined_in(&self, from: &Rc<File>, namespace: &str, name: &str, want: Want) -> Option<Meaning> {
        let by_namespace = self.by_namespace(from, name);
        let found = by_namespace.get(namespace)?;
        // A namespace may be opened in thousands of files, and any one of them stands for it.
        if found[0].kind() == Kind::Module && want != Want::Callable {
            return Some(Meaning::just(found[0].clone()));
        }
        let mut found = found.clone();
        let is_here = |it: &Definition| it.file.id == from.id;
        let hides_the_others = |it: &Definition| is_here(it) && (it.is_kept_to_its_file() || !from.is_in("c"));
        let may_have_parts_elsewhere = found.iter().any(|it| it.is_type() || it.kind() == Kind::Module);
        if found.iter().any(hides_the_others) && !may_have_parts_elsewhere {
            found.retain(is_here);
        }
        found.retain(|it| is_here(it) || !it.is_kept_to_its_file());
        // With no header to share it, a file means its own.
        if from.is_in("c") && found.iter().all(Definition::is_unshared_body) && found.iter().any(is_here) {
            found.retain(is_here);
        }
        found.retain(|it| !it.is_constructor() || it.symbol().owner != name);
        Meaning::of(found, want)
    }

    /// Every definition of the name in the file's family.
    pub(super) fn by_namespace(&self, from: &File, name: &str) -> Rc<ByNamespace> {
        let family = from.language.family;
        self.namespaces.get_or((family, name.to_owned()), Rc::default(), || {
            let mut by_namespace = ByNamespace::default();
            for file in self.files_defining(name, family, |_| true) {
                for definition in file.named(name).into_iter().filter(|it| it.kind() != Kind::Impl) {
                    if let Some(plain_enum) = definition.parent().filter(Definition::shares_its_constants) {
                        by_namespace
                            .entry(plain_enum.namespace())
                            .or_default()
                            .push(definition.clone());
                    }
                    by_namespace.entry(definition.namespace()).or_default().push(definition);
                }
            }
            by_namespace.into()
        })
    }

    /// Rust's macros are visible by their place in the text, so the nearest one of the name is taken.
    fn macro_called(&self, from: &Rc<File>, name: &str) -> Meaning {
        let files = self.files_defining(name, "rust", |_| true);
        let mut macros: Vec<Definition> = files.iter().flat_map(|file| file.named(name)).collect();
        macros.retain(|it| it.kind() == Kind::Macro);
        if macros.iter().any(|it| it.file.id == from.id) {
            macros.retain(|it| it.file.id == from.id);
        }
        Meaning::of(macros, Want::Anything).unwrap_or(Meaning::Outside)
    }

    /// For a name that is found nowhere.
    fn undefined(&self, file: &Rc<File>, within: Option<&Definition>, name: &str) -> Meaning {
        match file.language.lookup {
            Lookup::File if file.is_in("rust") => match self.module(file, name) {
                found @ Meaning::Module(_) => found,
                _ => Meaning::Outside,
            },
            Lookup::File | Lookup::Folder => Meaning::Outside,
            // Ruby's modules call the methods of whatever includes them.
            Lookup::Namespace if file.is_in("ruby") && within.is_some() => Meaning::Unknown,
            Lookup::Namespace => Meaning::Namespace(name.into()),
        }
    }
}
