//! Whether one use means the definition that is asked about: certainly, possibly, or not.

use std::rc::Rc;

use super::file::{Definition, File};
use super::meaning::{Meaning, Missing, Want};
use super::overloads;
use super::resolver::Resolver;

use crate::anatomy::paths::{folder_of, stem_of};
use crate::anatomy::stored_facts::module_stem;
use crate::syntax::facts::{Relation, Term, Use};
use crate::syntax::{Kind, Lookup};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum Verdict {
    No,
    Possible,
    Certain,
}

impl Verdict {
    fn possible_if(is_possible: bool) -> Self {
        if is_possible { Self::Possible } else { Self::No }
    }
}

/// What is asked about.
pub struct Subject {
    /// Never empty. Several are the signatures or parts of one thing.
    pub definitions: Vec<Definition>,
    /// The type that it is a member of.
    pub owner: Option<Definition>,
}

impl Subject {
    pub fn first(&self) -> &Definition {
        &self.definitions[0]
    }

    fn may_take(&self, arguments: Option<u8>) -> bool {
        let may_take = |arguments| self.definitions.iter().any(|it| overloads::may_take(it, arguments));
        arguments.map(usize::from).is_none_or(may_take)
    }
}

impl Resolver<'_> {
    pub(super) fn judge(&self, subject: &Subject, file: &Rc<File>, used: &Use) -> Verdict {
        if self.names_another_type(subject, file, used) {
            return Verdict::No;
        }
        let mut meaning = self.meaning(file, used.term, Want::of(used));
        if let Meaning::Module(module) = &meaning {
            meaning = self.whole_export(module).unwrap_or(meaning);
        }
        let first = subject.first();
        if let Meaning::Defined(found) = &meaning {
            return match self.compare(subject, found, used) {
                Verdict::No if self.overrides(&found[0], subject) && suits(subject, file, used) => Verdict::Possible,
                Verdict::No => Verdict::possible_if(self.may_dispatch_to(subject, found, file, used)),
                verdict => verdict,
            };
        }
        let handle = file.handle(used.term);
        let has_its_name =
            handle == first.name() || (file.language.ignores_case() && handle.eq_ignore_ascii_case(first.name()));
        let is_member = matches!(file.facts.term(used.term), Term::Member(..));
        Verdict::possible_if(match &meaning {
            Meaning::Missing(missing) => may_lead_to(missing, first),
            _ if !has_its_name || !is_visible_from(first, file) => false,
            Meaning::Literal => is_filled_by_keys(first),
            Meaning::Unknown if is_member => first.is_member() && suits(subject, file, used),
            Meaning::Unknown => file.language.lookup == Lookup::Namespace || !first.is_member(),
            Meaning::OutsideMethod(_) => self.may_extend_an_outside_type(subject) && suits(subject, file, used),
            Meaning::Outside | Meaning::Namespace(_) => may_be_missed_by_lookup(first, file, is_member),
            _ => false,
        })
    }

    /// In Rust, `Other::new` is none of the subject's type. Seeing that spares looking for every `impl` of `Other`.
    fn names_another_type(&self, subject: &Subject, file: &Rc<File>, used: &Use) -> bool {
        let is_concrete = |it: &Definition| matches!(it.kind(), Kind::Struct | Kind::Enum);
        let (Some(owner), Term::Member(of, _), true) = (&subject.owner, file.facts.term(used.term), file.is_in("rust"))
        else {
            return false;
        };
        let is_another = |it: &Definition| is_concrete(it) && !it.is_one_with(owner);
        is_concrete(owner)
            && matches!(self.meaning(file, of, Want::Container), Meaning::Defined(found) if found.iter().all(is_another))
    }

    fn compare(&self, subject: &Subject, found: &[Definition], used: &Use) -> Verdict {
        let constructed = subject.owner.as_ref().filter(|_| subject.first().is_constructor());
        if let Some(class) = constructed.filter(|class| used.arguments.is_some() && found.contains(class)) {
            let constructors = self.own_members(class, subject.first().name());
            return among(subject, &overloads::fitting(&constructors, used.arguments));
        }
        among(subject, &overloads::fitting(found, used.arguments))
    }

    /// A use of an override concerns the subject too, and the compiler may see its receiver as the base.
    fn overrides(&self, member: &Definition, subject: &Subject) -> bool {
        let (Some(base), true) = (&subject.owner, member.name() == subject.first().name()) else {
            return false;
        };
        let block = member.parent().filter(|parent| parent.kind() == Kind::Impl);
        let holder = block.or_else(|| self.owner_of(member));
        let inherits = holder.is_some_and(|holder| holder != *base && self.lineage(&holder).contains(base));
        inherits && !member.is_constructor() && !member.file.is_in("go")
    }

    /// A call of a base's or an interface's method runs the subject's, if the receiver is of the subject's type.
    fn may_dispatch_to(&self, subject: &Subject, found: &[Definition], file: &Rc<File>, used: &Use) -> bool {
        let (first, Some(owner)) = (subject.first(), &subject.owner) else {
            return false;
        };
        if found[0].name() != first.name() || first.kind() != Kind::Method || first.is_constructor() {
            return false;
        }
        let receiver = match file.facts.term(used.term) {
            Term::Member(of, _) => match self.value_of(self.meaning(file, of, Want::Container)) {
                Meaning::Instance(of_type) => Some(of_type),
                _ => None,
            },
            Term::Name(_, within) => {
                let within = within.and_then(|id| file.definition(id));
                within.and_then(|method| self.owner_of(&method))
            }
            _ => None,
        };
        let Some(receiver) = receiver.filter(|receiver| receiver != owner && suits(subject, file, used)) else {
            return false;
        };
        let is_implemented_unsaid = file.is_in("go") && receiver.kind() == Kind::Interface;
        if is_implemented_unsaid {
            return self.has_every_method_of(owner, &receiver);
        }
        !file.is_in("go") && self.lineage(owner).contains(&receiver)
    }

    fn has_every_method_of(&self, of_type: &Definition, interface: &Definition) -> bool {
        self.lineage(interface).iter().all(|part| {
            let mut methods = part.file.definitions().filter(|it| it.symbol().parent == Some(part.id));
            methods.all(|method| self.member_of(of_type, method.name(), Want::Callable).is_some())
        })
    }

    /// A trait's method or an extension can be called on a library's types too.
    fn may_extend_an_outside_type(&self, subject: &Subject) -> bool {
        let first = subject.first();
        let is_in_a_trait = first.parent().is_some_and(|parent| parent.kind() == Kind::Trait);
        let extends_an_outsider = first.file.is_in("csharp")
            && first.linked(Relation::Owner).count() > 0
            && self.owner_named_apart(first).is_none();
        first.kind() == Kind::Method
            && ((is_in_a_trait && first.file.is_in("rust")) || extends_an_outsider || subject.owner.is_none())
    }
}

fn among(subject: &Subject, meant: &[&Definition]) -> Verdict {
    let is_subject = |it: &&Definition| subject.definitions.contains(it);
    if !meant.iter().any(is_subject) {
        Verdict::No
    } else if meant.iter().all(is_subject) {
        Verdict::Certain
    } else {
        Verdict::Possible
    }
}

/// Whether the use has the form that the subject calls for: a call or none, and so many arguments.
fn suits(subject: &Subject, file: &File, used: &Use) -> bool {
    let first = subject.first();
    let keeps_fields_and_methods_apart = matches!(file.language.name, "rust" | "java");
    if keeps_fields_and_methods_apart && first.kind() == Kind::Field {
        return used.arguments.is_none();
    }
    subject.may_take(used.arguments)
}

/// False where the language forbids the use.
fn is_visible_from(subject: &Definition, file: &File) -> bool {
    let symbol = subject.symbol();
    if subject.file.id == file.id {
        return true;
    }
    let before_name = symbol.signature.split(&symbol.name).next().unwrap_or("");
    let is_private = before_name.split(' ').any(|word| word == "private") || symbol.name.starts_with('#');
    match file.language.family {
        "go" => symbol.name.starts_with(char::is_uppercase) || folder_of(&file.path) == folder_of(&subject.file.path),
        "ecmascript" | "jvm" | "php" => !is_private,
        "rust" => {
            let is_in_a_trait =
                |parent: Definition| parent.kind() == Kind::Trait || parent.symbol().signature.contains(" for ");
            let is_shared = before_name.contains("pub")
                || subject.kind() == Kind::Const
                || subject.parent().is_some_and(is_in_a_trait);
            let module = subject
                .file
                .path
                .trim_end_matches(".rs")
                .trim_end_matches("mod")
                .trim_end_matches("lib")
                .trim_end_matches("main");
            is_shared || file.path.starts_with(module)
        }
        _ => !subject.is_kept_to_its_file(),
    }
}

/// Whether the key of an object, or a named argument, can stand for it.
fn is_filled_by_keys(subject: &Definition) -> bool {
    let Some(parent) = subject.parent() else { return false };
    let is_a_shape = matches!(parent.kind(), Kind::Interface | Kind::Type);
    is_a_shape || (subject.kind() == Kind::Field && parent.is_type() && !subject.file.is_in("ecmascript"))
}

/// An import that could not be followed may be of the subject's file, if it names that or a folder above it.
fn may_lead_to(missing: &Missing, subject: &Definition) -> bool {
    let path = &subject.file.path;
    let mut names = missing.path.iter().rev().map(String::as_str);
    let last = names.next().unwrap_or("default");
    if last == "default" {
        let is_named_after_it = module_stem(path).eq_ignore_ascii_case(subject.name()) || subject.name() == "default";
        return is_named_after_it && missing.may_be_the_projects() && module_stem(&missing.module) == module_stem(path);
    }
    if last != subject.name() {
        return false;
    }
    let holder = names.next();
    if subject.is_member() {
        return missing.may_be_the_projects() || holder == Some(&subject.symbol().owner);
    }
    let module = holder
        .or_else(|| missing.module.rsplit(['/', '.']).next())
        .unwrap_or("");
    let is_bare_library = holder.is_none() && !missing.module.contains(['/', '.']) && !subject.file.is_in("python");
    let names_its_place = stem_of(path) == module || folder_of(path).split('/').any(|folder| folder == module);
    missing.may_be_the_projects() || (names_its_place && !is_bare_library)
}

/// Whether a name that no lookup found may still be the subject.
fn may_be_missed_by_lookup(subject: &Definition, file: &File, is_member: bool) -> bool {
    if subject.symbol().is_local {
        return false;
    }
    match file.language.family {
        // Scripts that export nothing share their names.
        "ecmascript" => !is_member && !subject.is_member() && is_a_global_script(subject),
        // A macro or a wildcard of a library may bring in anything.
        "rust" | "python" => !is_member && !subject.is_member() && has_wildcard_import(file),
        "go" => false,
        // PHP never names a member bare.
        "php" => is_member || !subject.is_member(),
        // In a `switch`, Java names an enum's constants bare.
        "jvm" if file.language.name == "java" => !is_member && subject.kind() == Kind::Const,
        _ => true,
    }
}

pub(super) fn has_wildcard_import(file: &File) -> bool {
    file.facts.aliases.iter().any(|alias| alias.name.is_none())
}

fn is_a_global_script(subject: &Definition) -> bool {
    let exports = |definition: Definition| definition.symbol().signature.starts_with("export");
    let is_declared_global = subject.parent().is_some_and(|parent| parent.name() == "global");
    is_declared_global || (subject.file.facts.aliases.is_empty() && !subject.file.definitions().any(exports))
}
