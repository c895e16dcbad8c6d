//! A type's members: its own, those that other places add to it, and those that it inherits.

use std::rc::Rc;

use super::file::Definition;
use super::meaning::{Meaning, Want};
use super::overloads;
use super::resolver::Resolver;
use super::scopes::Side;
use crate::anatomy::paths::{extension_of, folder_of, is_directly_in};
use crate::syntax::facts::Relation;
use crate::syntax::{Kind, Lookup};

/// A module that more files open is a mere namespace. Its members are found by their names, and not file by file.
const MOST_PARTS_OF_A_MODULE: usize = 20;

impl Resolver<'_> {
    /// Of a type, a module, or a constant or function that has been given members.
    pub(super) fn member_of(&self, container: &Definition, name: &str, want: Want) -> Option<Meaning> {
        let file = &container.file;
        if container.kind() == Kind::Module && file.language.lookup == Lookup::File {
            let look = || self.in_scope(file, Some(container.id), Side::Outside, name, want);
            return self
                .exports
                .get_or((file.id, Some(container.id), name.to_owned(), want), None, look);
        }
        if container.kind().is_callable() {
            let mut attached = file.named(name);
            attached.retain(|member| self.owner_named_apart(member).as_ref() == Some(container));
            return Meaning::of(attached, want);
        }
        if self.is_a_mere_namespace(container) {
            return self.defined_in(file, &container.full_name(), name, want);
        }
        let found = self.nearest_members(&self.lineage(container), name, want);
        if found.is_none() && file.language.lookup == Lookup::Namespace && !container.kind().is_value() {
            return self.defined_in(file, &container.full_name(), name, want);
        }
        found
    }

    fn is_a_mere_namespace(&self, module: &Definition) -> bool {
        let may_be_one = module.kind() == Kind::Module && module.file.language.lookup == Lookup::Namespace;
        may_be_one && self.definers_of(module.name()).len() > MOST_PARTS_OF_A_MODULE
    }

    pub(super) fn inherited(&self, of_type: &Definition, name: &str, want: Want) -> Option<Meaning> {
        self.nearest_members(&self.lineage(of_type)[1..], name, want)
    }

    /// The first type that has the name stands. Where methods are overloaded, later ones may add other overloads.
    fn nearest_members(&self, types: &[Definition], name: &str, want: Want) -> Option<Meaning> {
        let mut found: Vec<Definition> = Vec::new();
        for of_type in types {
            let mut own = self.own_members(of_type, name);
            own.retain(|member| !found.iter().any(|nearer| overloads::overrides(nearer, member)));
            found.extend(own);
            let has_overloads = overloads::exist_in(&of_type.file);
            let may_have_a_better_kind = of_type.file.is_in("rust") && want == Want::Callable;
            let is_settled = |member: &Definition| member.kind().is_callable() || !may_have_a_better_kind;
            if !has_overloads && found.iter().any(is_settled) {
                break;
            }
        }
        Meaning::of(found, want)
    }

    pub(super) fn own_members(&self, of_type: &Definition, name: &str) -> Vec<Definition> {
        let mut members = Vec::new();
        let mut from_traits = Vec::new();
        for part in self.parts(of_type).iter() {
            let is_a_member_itself = part.kind() != Kind::Impl && part != of_type && !part.is_one_with(of_type);
            if is_a_member_itself {
                members.extend((part.name() == name).then(|| part.clone()));
            } else if part.file.is_in("rust") && part.kind() == Kind::Impl && part.linked(Relation::Base).count() > 0 {
                from_traits.extend(part.children_named(name));
            } else {
                members.extend(part.children_named(name));
            }
        }
        members.retain(|member| member.kind() != Kind::Impl);
        // Rust prefers a type's own method to a trait's.
        if !members.iter().any(|member| member.kind().is_callable()) {
            members.extend(from_traits);
        }
        members
    }

    /// The type itself, its other parts and `impl` blocks, and the members that are written apart from it.
    pub(super) fn parts(&self, of_type: &Definition) -> Rc<[Definition]> {
        self.parts.get_or(of_type.clone(), Rc::new([of_type.clone()]), || {
            let (own_file, name) = (&of_type.file, of_type.name());
            let folder = folder_of(&own_file.path);
            let family = own_file.language.family;
            let mut files = match own_file.language.lookup {
                _ if of_type.kind().is_value() || of_type.kind() == Kind::Impl => Vec::new(),
                _ if self.is_a_mere_namespace(of_type) => Vec::new(),
                Lookup::File if family != "rust" => Vec::new(),
                Lookup::Folder => self.files_defining(name, family, |path| is_directly_in(path, folder)),
                _ => self.files_defining(name, family, |path| may_add_to(path, &own_file.path)),
            };
            if !files.iter().any(|file| file.id == own_file.id) {
                files.push(own_file.clone());
            }
            let mut parts = vec![of_type.clone()];
            for file in &files {
                let apart = file
                    .written_apart()
                    .filter(|it| it.symbol().owner == name && it.name() != name);
                for other in file.named(name).into_iter().chain(apart) {
                    if other != *of_type && self.is_part_of(&other, of_type) {
                        parts.push(other);
                    }
                }
            }
            parts.into()
        })
    }

    fn is_part_of(&self, other: &Definition, of_type: &Definition) -> bool {
        match self.owner_named_apart(other) {
            Some(owner) if owner == *of_type || owner.is_one_with(of_type) => true,
            _ => other.kind() != Kind::Impl && !other.kind().is_callable() && other.is_one_with(of_type),
        }
    }

    /// What an `impl`, an extension, or a member that is written apart, adds to.
    pub(super) fn owner_named_apart(&self, definition: &Definition) -> Option<Definition> {
        let owner = definition.linked(Relation::Owner).next()?;
        let named = self.meaning(&definition.file, owner, Want::Container);
        match &named {
            Meaning::Defined(found) if !found[0].is_type() => Some(found[0].clone()),
            _ => self.value_of(named.clone()).as_type().or(named.as_type()).cloned(),
        }
    }

    /// The type that a member belongs to.
    pub fn owner_of(&self, member: &Definition) -> Option<Definition> {
        self.owner_named_apart(member).or_else(|| {
            let parent = member.parent()?;
            match parent.kind() {
                Kind::Impl if parent.file.is_in("rust") || parent.linked(Relation::Owner).count() > 0 => {
                    self.owner_named_apart(&parent)
                }
                _ => Some(parent),
            }
        })
    }

    /// The type that an `impl`, an extension or an anonymous class is named after.
    pub(super) fn extended_by(&self, block: &Definition) -> Option<Definition> {
        self.owner_named_apart(block)
            .or_else(|| self.lineage(block).get(1).cloned())
    }

    /// The type, and then all that it inherits from, each before its own bases.
    pub(super) fn lineage(&self, of_type: &Definition) -> Rc<[Definition]> {
        let alone: Rc<[Definition]> = Rc::new([of_type.clone()]);
        self.one_step_down(alone.clone(), || {
            self.lineages.get_or(of_type.clone(), alone, || {
                let mut lineage = vec![of_type.clone()];
                for base in self.bases(of_type) {
                    let inherited = self.lineage(&base);
                    // A base that two share comes after both.
                    lineage.retain(|earlier| earlier == of_type || !inherited.contains(earlier));
                    lineage.extend(inherited.iter().filter(|it| *it != of_type).cloned());
                }
                lineage.into()
            })
        })
    }

    fn bases(&self, of_type: &Definition) -> Vec<Definition> {
        let mut bases = Vec::new();
        for part in self.parts(of_type).iter() {
            if part == of_type || part.kind() == Kind::Impl || part.is_one_with(of_type) {
                // An object has the members of the type that it is declared with.
                let relation = if part.kind().is_value() {
                    Relation::Value
                } else {
                    Relation::Base
                };
                for term in part.linked(relation) {
                    bases.extend(self.value(&part.file, term).as_type().cloned());
                }
            }
        }
        bases
    }
}

/// False where the language lets no code at `path` add members to a type that is defined at `home`.
fn may_add_to(path: &str, home: &str) -> bool {
    let crate_of = |path| str::rsplit_once(path, "src/").map(|(folder, _)| folder);
    match extension_of(path) {
        Some("java" | "php") => false,
        // Another crate can only implement its own traits, whose calls then count as possible.
        Some("rs") => crate_of(home).is_none_or(|folder| path.starts_with(folder)),
        _ => true,
    }
}
