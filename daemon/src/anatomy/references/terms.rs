//! From a term to its meaning: members, calls, and the values of constants and fields.

use std::rc::Rc;

use super::built_in;
use super::file::{Definition, File};
use super::meaning::{Meaning, Want};
use super::resolver::Resolver;
use crate::syntax::Kind;
use crate::syntax::facts::{Relation, Term, TermId};

impl Resolver<'_> {
    pub(super) fn meaning(&self, file: &Rc<File>, term: TermId, want: Want) -> Meaning {
        self.one_step_down(Meaning::Unknown, || {
            let work = || self.work_out(file, term, want);
            self.meanings.get_or((file.id, term, want), Meaning::Unknown, work)
        })
    }

    fn work_out(&self, file: &Rc<File>, term: TermId, want: Want) -> Meaning {
        let names = &file.facts.names;
        match file.facts.term(term) {
            Term::Unknown | Term::Nothing => Meaning::Unknown,
            Term::BuiltIn => Meaning::OutsideValue,
            Term::Literal => Meaning::Literal,
            Term::Root => Meaning::Namespace("".into()),
            Term::Symbol(id) => file.definition(id).map_or(Meaning::Unknown, Meaning::just),
            Term::Module(written) => self.module(file, names.get(written)),
            Term::Name(name, within) => {
                let within = within.and_then(|id| file.definition(id));
                self.look_up(file, within, names.get(name), want)
            }
            Term::Member(of, name) => {
                let mut receiver = self.meaning(file, of, Want::Container);
                if matches!(receiver, Meaning::Outside) && built_in::may_be_a_later_variable(file, of) {
                    receiver = Meaning::Unknown;
                }
                self.member(file, receiver, names.get(name), want)
            }
            Term::Call(callee) => self.result_of(self.meaning(file, callee, Want::Callable)),
            Term::Instance(of_type) => self.instance_of(self.value(file, of_type)),
            Term::Holder(content) => Meaning::Holder(self.value(file, content).into()),
            Term::Content(holder) => match self.value(file, holder) {
                Meaning::Holder(content) => (*content).clone(),
                // A plain pointer counts as what it points to.
                Meaning::Instance(of_type) if file.is_in("c") && !self.acts_as_a_pointer(&of_type) => {
                    Meaning::Instance(of_type)
                }
                // A type may be a list under another name.
                Meaning::Instance(of_type) => match self.followed(&[of_type], Relation::Base) {
                    Some(Meaning::Holder(content)) => (*content).clone(),
                    _ => Meaning::Unknown,
                },
                _ => Meaning::Unknown,
            },
            Term::OwnOrBuiltIn(own, built_in) => match self.value(file, own) {
                own if own.as_type().is_some_and(|it| it.kind() != Kind::Type) => own,
                _ => self.value(file, built_in),
            },
            Term::Either(first, second) => self.agreed_among(file, [first, second]).unwrap_or(Meaning::Unknown),
            Term::Super(of_type) => match self.value(file, of_type).as_type() {
                Some(of_type) => Meaning::Super(of_type.clone()),
                None => Meaning::Unknown,
            },
        }
    }

    pub(super) fn value(&self, file: &Rc<File>, term: TermId) -> Meaning {
        self.value_of(self.meaning(file, term, Want::Anything))
    }

    /// What a constant, field, property or type alias stands for. Anything else stands for itself.
    pub(super) fn value_of(&self, meaning: Meaning) -> Meaning {
        let found = match &meaning {
            Meaning::Defined(found) => found,
            Meaning::Module(file) => return self.whole_export(file).unwrap_or(meaning),
            _ => return meaning,
        };
        if found
            .iter()
            .any(|it| it.kind().has_methods() && it.kind() != Kind::Impl)
        {
            return meaning;
        }
        let first = &found[0];
        if first.kind() == Kind::Impl {
            // An `impl` for a library's type still has its own members.
            let owner = self
                .followed(found, Relation::Owner)
                .filter(|it| it.as_type().is_some());
            return owner.unwrap_or(meaning);
        }
        let declared = self.followed(found, Relation::Value);
        if let Some(value) = declared.or_else(|| self.followed(found, Relation::Assigned)) {
            return value;
        }
        match first.parent() {
            Some(parent) if parent.kind() == Kind::Enum && first.kind() == Kind::Const => Meaning::Instance(parent),
            _ => meaning,
        }
    }

    fn acts_as_a_pointer(&self, of_type: &Definition) -> bool {
        let mut operators = ["operator->", "operator[]"].into_iter();
        operators.any(|name| self.member_of(of_type, name, Want::Callable).is_some())
    }

    /// The value that the definitions are linked to. Of overloads, those that say nothing known are passed over.
    fn followed(&self, definitions: &[Definition], relation: Relation) -> Option<Meaning> {
        let mut values = Vec::new();
        for definition in definitions {
            let work = || self.agreed_among(&definition.file, definition.linked(relation));
            values.extend(self.one_step_down(None, || self.links.get_or((definition.clone(), relation), None, work)));
        }
        if !values.iter().all(Meaning::is_unknown) {
            values.retain(|value| !value.is_unknown());
        }
        values.into_iter().reduce(|first, second| self.shared(first, second))
    }

    /// `None` if there are no values.
    fn agreed_among(&self, file: &Rc<File>, terms: impl IntoIterator<Item = TermId>) -> Option<Meaning> {
        let terms = terms.into_iter().filter(|term| *term != TermId::NOTHING);
        let values = terms.map(|term| self.value(file, term));
        values.reduce(|first, second| self.shared(first, second))
    }

    /// What two values have in common. An empty list goes with any list.
    fn shared(&self, first: Meaning, second: Meaning) -> Meaning {
        let are_alike = match (&first, &second) {
            (Meaning::Instance(one), Meaning::Instance(other)) => {
                let of_other = self.lineage(other);
                let base = self.lineage(one).iter().find(|it| of_other.contains(it)).cloned();
                let is_one_of_them = |base: &Definition| base == one || base == other;
                return base.filter(is_one_of_them).map_or(Meaning::Unknown, Meaning::Instance);
            }
            (Meaning::Holder(content), Meaning::Holder(_)) if content.is_unknown() => return second,
            (Meaning::Holder(_), Meaning::Holder(content)) if content.is_unknown() => true,
            (Meaning::Holder(one), Meaning::Holder(other)) => {
                return Meaning::Holder(self.shared((**one).clone(), (**other).clone()).into());
            }
            (Meaning::Defined(one), Meaning::Defined(other)) => one == other,
            (Meaning::Module(one), Meaning::Module(other)) => one.id == other.id,
            _ => std::mem::discriminant(&first) == std::mem::discriminant(&second),
        };
        if are_alike { first } else { Meaning::Unknown }
    }

    fn instance_of(&self, of_type: Meaning) -> Meaning {
        match of_type {
            _ if of_type.is_one_of_rival_types() => Meaning::Unknown,
            Meaning::Outside | Meaning::Namespace(_) => Meaning::OutsideValue,
            Meaning::Missing(missing) if !missing.may_be_the_projects() => Meaning::OutsideValue,
            // Before JavaScript had classes, functions were their constructors.
            Meaning::Defined(ref found) if found[0].kind() == Kind::Function => Meaning::Instance(found[0].clone()),
            Meaning::Holder(_) | Meaning::OutsideValue => of_type,
            _ => of_type.as_type().cloned().map_or(Meaning::Unknown, Meaning::Instance),
        }
    }

    fn result_of(&self, callee: Meaning) -> Meaning {
        let callee = self.value_of(callee);
        match &callee {
            _ if callee.is_one_of_rival_types() => Meaning::Unknown,
            Meaning::OutsideMethod(result) => (**result).clone(),
            Meaning::Defined(found) if found[0].is_constructor() && !found[0].file.is_in("python") => {
                self.owner_of(&found[0]).map_or(Meaning::Unknown, Meaning::Instance)
            }
            Meaning::Defined(found) => match found.iter().find(|it| it.is_type()) {
                Some(of_type) => Meaning::Instance(of_type.clone()),
                None => self.followed(found, Relation::Returns).unwrap_or(Meaning::Unknown),
            },
            // A variant of an enum may be called too.
            Meaning::Instance(of_type) if of_type.kind() == Kind::Enum => callee,
            _ => Meaning::Unknown,
        }
    }

    pub(super) fn member(&self, from: &Rc<File>, receiver: Meaning, name: &str, want: Want) -> Meaning {
        if receiver.is_one_of_rival_types() {
            return Meaning::Unknown;
        }
        // A constant's own fields, and a function's, come before those of its value.
        if let Meaning::Defined(found) = &receiver
            && let Some(own) = found.iter().find_map(|it| self.member_of(it, name, want))
            // Outside a call, `Self { name }` means the field, although the block has a method of that name.
            && (found[0].kind() != Kind::Impl || want == Want::Callable || Want::Container.is_met_by(&own))
        {
            return own;
        }
        let value = match receiver {
            Meaning::Module(_) => receiver,
            _ => self.value_of(receiver),
        };
        let found = match &value {
            Meaning::Unknown | Meaning::OutsideMethod(_) => None,
            Meaning::Outside | Meaning::Literal => Some(value.clone()),
            Meaning::OutsideValue => Some(Meaning::OutsideMethod(Meaning::Unknown.into())),
            Meaning::Holder(content) => Some(built_in::method_of_holder(from, content, name)),
            Meaning::Missing(missing) => Some(self.member_of_missing(from, missing, name)),
            Meaning::Module(file) => self.member_of_module(file, name, want),
            Meaning::Package(folder) => self.member_of_package(folder, None, name, want),
            Meaning::Namespace(path) => Some(self.member_of_namespace(from, path, name, want)),
            Meaning::Defined(found) => found.iter().find_map(|it| self.member_of(it, name, want)),
            Meaning::Instance(of_type) => self.member_of(of_type, name, want),
            Meaning::Super(of_type) => Some(self.inherited(of_type, name, want).unwrap_or(Meaning::Outside)),
        };
        found.unwrap_or_else(|| built_in::method_of_any_type(from, &value, name))
    }
}
