//! What one file says about names: where it uses them, and what it knows of their meaning.
//!
//! Facts depend on no other file, so they stay true until their own file changes. They are the same for every
//! language. `anatomy/references/` joins them across files when a question is asked.

use serde::{Deserialize, Serialize};

/// A position in a file's symbols.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord, Serialize, Deserialize)]
pub struct SymbolId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct NameId(pub u32);

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub struct TermId(pub u32);

impl TermId {
    pub const UNKNOWN: Self = Self(0);
    pub const BUILT_IN: Self = Self(1);
    pub const NOTHING: Self = Self(2);

    pub fn is_known(self) -> bool {
        self != Self::UNKNOWN && self != Self::NOTHING
    }
}

/// An expression or a type, reduced to what says which definition it means. Local variables are replaced by their values.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Term {
    Unknown,
    /// A value of one of the language's own types, such as a string.
    BuiltIn,
    /// A null, or a variable that has no value yet. It goes with any type.
    Nothing,
    /// An object written out in place, whose type is not evident. Its keys may be some type's fields.
    Literal,
    /// A name that is no local variable. It is looked for in the symbol that it stands in, and then outwards.
    Name(NameId, Option<SymbolId>),
    Symbol(SymbolId),
    /// What an import names, as it is written.
    Module(NameId),
    /// The namespace around all others, from which a fully qualified name starts.
    Root,
    Member(TermId, NameId),
    /// What a call gives.
    Call(TermId),
    /// A value of this type.
    Instance(TermId),
    /// A built-in list, map, promise or option of such values.
    Holder(TermId),
    /// What a holder holds.
    Content(TermId),
    /// What this type inherits from.
    Super(TermId),
    /// The first if that is of one of the project's own types, and else the second. A project may have its own `Mutex`.
    OwnOrBuiltIn(TermId, TermId),
    /// One of two values. It is known only if they agree.
    Either(TermId, TermId),
}

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Use {
    /// A name, a symbol, a member or a module.
    pub term: TermId,
    pub line: u32,
    /// How many it is called with, if it is called.
    pub arguments: Option<u8>,
}

/// The count of a call's arguments where they cannot be counted.
pub const UNCOUNTED: u8 = u8::MAX;

/// A name that stands for something defined elsewhere: an import or an export.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Alias {
    /// `None` takes in every member of the target.
    pub name: Option<NameId>,
    pub target: TermId,
    pub holder: Option<SymbolId>,
    pub reach: Reach,
}

/// Where an alias can be used.
#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub enum Reach {
    Inside,
    Outside,
    Both,
}

/// The alias under which a file exports one thing in place of itself, as with `module.exports = run`.
pub const WHOLE_EXPORT: &str = "=";

#[derive(Clone, Copy, Debug, PartialEq, Serialize, Deserialize)]
pub struct Link {
    pub symbol: SymbolId,
    pub relation: Relation,
    pub target: TermId,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum Relation {
    /// The value of a field, constant or property, or the type that an alias stands for.
    Value,
    /// One of the values that a field or constant without a declared type is given.
    Assigned,
    /// The value that a call gives.
    Returns,
    /// A type that this one extends, implements, embeds or mixes in.
    Base,
    /// The type that an `impl`, an extension, or a method written apart from its type adds to.
    Owner,
}

#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Facts {
    /// The namespace that the file declares for all that it defines, with dots between its parts.
    pub package: String,
    pub names: Names,
    pub terms: Vec<Term>,
    pub uses: Vec<Use>,
    pub aliases: Vec<Alias>,
    /// In the order of their symbols.
    pub links: Vec<Link>,
}

impl Facts {
    pub fn term(&self, id: TermId) -> Term {
        self.terms.get(id.0 as usize).copied().unwrap_or(Term::Unknown)
    }

    pub fn linked(&self, symbol: SymbolId, relation: Relation) -> impl Iterator<Item = TermId> {
        let first = self.links.partition_point(|link| link.symbol < symbol);
        let links = self.links[first..].iter().take_while(move |link| link.symbol == symbol);
        links
            .filter(move |link| link.relation == relation)
            .map(|link| link.target)
    }
}

/// All in one string, so that reading a stored file takes few allocations.
#[derive(Clone, Debug, Default, PartialEq, Serialize, Deserialize)]
pub struct Names {
    text: String,
    ends: Vec<u32>,
}

impl Names {
    pub(super) fn push(&mut self, name: &str) -> NameId {
        self.text.push_str(name);
        self.ends.push(self.text.len() as u32);
        NameId(self.ends.len() as u32 - 1)
    }

    pub fn get(&self, id: NameId) -> &str {
        let position = id.0 as usize;
        let start = position.checked_sub(1).and_then(|before| self.ends.get(before));
        let end = self.ends.get(position).copied().unwrap_or(0);
        let bytes = start.copied().unwrap_or(0) as usize..end as usize;
        self.text.get(bytes).unwrap_or("")
    }

    pub fn iter(&self) -> impl Iterator<Item = (NameId, &str)> {
        (0..self.ends.len() as u32).map(|position| (NameId(position), self.get(NameId(position))))
    }
}
