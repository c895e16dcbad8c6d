//! What takes the place of a removed member: an inherited one, or another overload.

use std::rc::Rc;

use super::file::{Definition, File};
use super::meaning::{Meaning, Want};
use super::overloads;
use super::resolver::Resolver;
use crate::syntax::facts::{Term, TermId, Use};
use crate::syntax::{Kind, Lookup};

impl Resolver<'_> {
    /// The member of that name that a type has or inherits.
    pub fn member_called(&self, of_type: &Definition, name: &str) -> Option<Definition> {
        match self.member_of(of_type, name, Want::Anything)? {
            Meaning::Defined(found) => Some(found[0].clone()),
            _ => None,
        }
    }

    /// Whether the use now leads to another overload, to what was overridden, or to a class that has lost a constructor.
    pub(super) fn stands_in_for(
        &self,
        removed: &Definition,
        found: &[Definition],
        file: &Rc<File>,
        used: &Use,
    ) -> bool {
        let owner = &removed.symbol().owner;
        if !may_take(removed, used) {
            return false;
        }
        if removed.is_constructor() && found[0].is_type() {
            return used.arguments.is_some() && found[0].name() == owner && is_kin(&found[0], removed);
        }
        if found[0].name() != removed.name() {
            return false;
        }
        if found
            .iter()
            .any(|it| is_kin(it, removed) && it.namespace() == removed.namespace())
        {
            return true;
        }
        let (Some(receiver), Some(provider)) = (self.receiver_of(file, used.term), self.owner_of(&found[0])) else {
            return false;
        };
        let is_its_owner = |it: &Definition| it.name() == owner && is_kin(it, removed);
        let lineage = self.lineage(&receiver);
        let mut passed_over = lineage.iter().take_while(|it| **it != provider);
        passed_over.any(is_its_owner) || self.may_be_of_the_owner(removed, &receiver)
    }

    /// A call through a base or an interface ran the override, if the receiver was of its type.
    fn may_be_of_the_owner(&self, removed: &Definition, receiver: &Definition) -> bool {
        let (owner, family) = (&removed.symbol().owner, removed.file.language.family);
        let files = self.files_defining(owner, family, |path| path == removed.file.path);
        let mut owners = files.iter().flat_map(|file| file.named(owner));
        removed.kind() == Kind::Method
            && !removed.is_constructor()
            && owners.any(|owner| self.lineage(&owner).contains(receiver))
    }

    /// The type at which the search for a member starts.
    fn receiver_of(&self, file: &Rc<File>, term: TermId) -> Option<Definition> {
        match file.facts.term(term) {
            Term::Member(of, _) => match self.value_of(self.meaning(file, of, Want::Container)) {
                Meaning::Super(of_type) => self.lineage(&of_type).get(1).cloned(),
                receiver => receiver.as_type().cloned(),
            },
            Term::Name(_, within) => self.owner_of(&file.definition(within?)?),
            _ => None,
        }
    }
}

impl Definition {
    /// For a namesake in the same place: whether the two are different functions, and not parts of one.
    pub fn is_an_overload_of(&self, other: &Self) -> bool {
        let may_be_its_declaration =
            self.file.is_in("c") && self.symbol().signature.ends_with(';') != other.symbol().signature.ends_with(';');
        overloads::exist_in(&self.file) && self.kind().is_callable() && !may_be_its_declaration
    }
}

pub(super) fn may_take(removed: &Definition, used: &Use) -> bool {
    used.arguments
        .is_none_or(|arguments| overloads::may_take(removed, arguments.into()))
}

/// Whether it is in the file that the removed definition was in, or may be part of the same thing from another.
fn is_kin(definition: &Definition, removed: &Definition) -> bool {
    definition.file.path == removed.file.path
        || (removed.file.language.lookup != Lookup::File && definition.file.facts.package == removed.file.facts.package)
}
