//! What a term turns out to mean.

use std::rc::Rc;

use super::file::{Definition, File};
use crate::syntax::Kind;
use crate::syntax::facts::Use;

#[derive(Clone)]
pub enum Meaning {
    /// It could be anything.
    Unknown,
    /// A name that the project does not define: a library's, or the language's own.
    Outside,
    /// A value of such a type.
    OutsideValue,
    /// A method of such a type, and what it gives.
    OutsideMethod(Rc<Meaning>),
    /// A built-in list, map or option of such values.
    Holder(Rc<Meaning>),
    /// An object that is written out in place, or one of its keys.
    Literal,
    /// An import that leads to no file, or a name in one. It is usually a library's.
    Missing(Rc<Missing>),
    Module(Rc<File>),
    /// The folder of a Go package.
    Package(Rc<str>),
    /// With dots between its parts.
    Namespace(Rc<str>),
    /// Never empty. Several are overloads or parts of one thing, or else namesakes that nothing tells apart.
    Defined(Rc<[Definition]>),
    Instance(Definition),
    /// An instance of this type, seen as one of its bases.
    Super(Definition),
}

pub struct Missing {
    /// As the import has it.
    pub module: String,
    /// The names after it.
    pub path: Vec<String>,
}

/// What the place of a name calls for, where a module, a type, a field and a method may all share it.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Want {
    Anything,
    Callable,
    /// Something that has members.
    Container,
}

impl Want {
    pub fn of(used: &Use) -> Self {
        if used.arguments.is_some() {
            Self::Callable
        } else {
            Self::Anything
        }
    }

    /// Lower is better.
    fn rank(self, kind: Kind) -> u8 {
        match self {
            Self::Callable => u8::from(!kind.is_callable()),
            Self::Anything | Self::Container => u8::from(kind.is_callable() || kind == Kind::Macro),
        }
    }

    /// Whether a later candidate need not be looked at.
    pub fn is_met_by(self, meaning: &Meaning) -> bool {
        match meaning {
            Meaning::Unknown => false,
            Meaning::Module(_) => self == Self::Container,
            Meaning::Defined(found) if found[0].kind() == Kind::Module => self == Self::Container,
            Meaning::Defined(found) => self != Self::Container || self.rank(found[0].kind()) == 0,
            _ => true,
        }
    }

    /// The first candidate that meets this want, or else the first that is known.
    pub fn choose(self, candidates: impl IntoIterator<Item = Meaning>) -> Option<Meaning> {
        let mut second_best = None;
        for candidate in candidates {
            if self.is_met_by(&candidate) {
                return Some(candidate);
            }
            if second_best.as_ref().is_none_or(Meaning::is_unknown) {
                second_best = Some(candidate);
            }
        }
        second_best
    }
}

impl Meaning {
    /// Those of the namesakes that best suit `want`.
    pub fn of(mut namesakes: Vec<Definition>, want: Want) -> Option<Self> {
        let best = namesakes.iter().map(|definition| want.rank(definition.kind())).min()?;
        namesakes.retain(|definition| want.rank(definition.kind()) == best);
        Some(Self::Defined(namesakes.into()))
    }

    pub fn just(definition: Definition) -> Self {
        Self::Defined(Rc::new([definition]))
    }

    pub fn missing(module: &str) -> Self {
        Self::Missing(Rc::new(Missing {
            module: module.to_owned(),
            path: Vec::new(),
        }))
    }

    pub fn add_definitions_to(&self, definitions: &mut Vec<Definition>) {
        let Self::Defined(found) = self else { return };
        for definition in found.iter() {
            if !definitions.contains(definition) {
                definitions.push(definition.clone());
            }
        }
    }

    pub fn is_unknown(&self) -> bool {
        matches!(self, Self::Unknown)
    }

    /// Whether it may be any of several types that have nothing to do with each other.
    pub fn is_one_of_rival_types(&self) -> bool {
        let Self::Defined(found) = self else { return false };
        let is_a_rival = |other: &Definition| other.is_type() && !other.is_one_with(&found[0]);
        found[0].is_type() && found[1..].iter().any(is_a_rival)
    }

    /// The type that this is, or that it is an instance of.
    pub fn as_type(&self) -> Option<&Definition> {
        match self {
            Self::Instance(of_type) => Some(of_type),
            Self::Defined(found) => found.iter().find(|it| it.is_type() || it.kind() == Kind::Module),
            _ => None,
        }
    }
}
