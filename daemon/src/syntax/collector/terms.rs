//! Terms, and the uses of names.

use super::Collector;
use crate::syntax::facts::{NameId, SymbolId, Term, TermId, UNCOUNTED, Use};
use crate::syntax::locals::Local;
use crate::syntax::tree::Node;

impl Collector<'_> {
    /// A local variable's value, or else a use of the name.
    pub fn use_name(&mut self, name: Node) -> TermId {
        self.use_word(name.text(), name.line())
    }

    /// As [`Self::use_name`], where there is no tree.
    pub fn use_word(&mut self, name: &str, line: usize) -> TermId {
        let term = match self.locals.get(name) {
            Some(Local::Bound(value) | Local::Variable(value) | Local::Declared(value)) => return value,
            Some(Local::Definition(symbol)) => symbol,
            None => self.name(name),
        };
        self.record(term, line)
    }

    /// For a name that no variable can hide, such as a method's in Java.
    pub fn use_non_local(&mut self, name: Node) -> TermId {
        let term = self.name(name.text());
        self.record(term, name.line())
    }

    pub fn use_member(&mut self, of: TermId, name: Node) -> TermId {
        let term = self.member(of, name.text());
        self.record(term, name.line())
    }

    /// Records a use of a name, a member or a module, and gives the term back.
    pub fn record(&mut self, term: TermId, line: usize) -> TermId {
        self.outline.facts.uses.push(Use {
            term,
            line: line as u32,
            arguments: None,
        });
        term
    }

    /// Marks the use of `callee` as a call, so the arguments are read only afterwards. Gives what the call gives.
    pub fn call(&mut self, callee: TermId, arguments: usize) -> TermId {
        if let Some(latest) = self.outline.facts.uses.last_mut()
            && latest.term == callee
        {
            latest.arguments = Some(u8::try_from(arguments).unwrap_or(UNCOUNTED));
        }
        self.term(Term::Call(callee))
    }

    pub fn name(&mut self, name: &str) -> TermId {
        self.name_seen_from(self.holder, name)
    }

    /// For a name that the members of the types around it cannot hide, such as a function's in PHP.
    pub fn name_seen_from(&mut self, within: Option<SymbolId>, name: &str) -> TermId {
        let name = self.name_id(name);
        self.term(Term::Name(name, within))
    }

    pub fn member(&mut self, of: TermId, name: &str) -> TermId {
        let name = self.name_id(name);
        self.term(Term::Member(of, name))
    }

    pub fn instance(&mut self, of_type: TermId) -> TermId {
        self.term(Term::Instance(of_type))
    }

    pub fn either(&mut self, first: TermId, second: TermId) -> TermId {
        match (first, second) {
            (only, TermId::NOTHING) | (TermId::NOTHING, only) => only,
            (TermId::UNKNOWN, _) | (_, TermId::UNKNOWN) => TermId::UNKNOWN,
            _ if first == second => first,
            _ => self.term(Term::Either(first, second)),
        }
    }

    /// A built-in list or option of values of this type.
    pub fn holder_of(&mut self, content_type: TermId) -> TermId {
        let content = self.instance(content_type);
        self.term(Term::Holder(content))
    }

    pub fn term_of(&mut self, symbol: Option<SymbolId>) -> TermId {
        symbol.map_or(TermId::UNKNOWN, |symbol| self.term(Term::Symbol(symbol)))
    }

    pub fn look_at(&self, term: TermId) -> Term {
        self.outline.facts.term(term)
    }

    pub fn term(&mut self, term: Term) -> TermId {
        match term {
            Term::Unknown => return TermId::UNKNOWN,
            Term::BuiltIn => return TermId::BUILT_IN,
            Term::Nothing => return TermId::NOTHING,
            Term::Call(TermId::UNKNOWN) | Term::Content(TermId::UNKNOWN) | Term::Super(TermId::UNKNOWN) => {
                return TermId::UNKNOWN;
            }
            Term::Instance(plain @ (TermId::UNKNOWN | TermId::BUILT_IN)) => return plain,
            _ => {}
        }
        let terms = &mut self.outline.facts.terms;
        *self.term_ids.entry(term).or_insert_with(|| {
            terms.push(term);
            TermId(terms.len() as u32 - 1)
        })
    }

    pub(super) fn name_id(&mut self, name: &str) -> NameId {
        if let Some(known) = self.name_ids.get(name) {
            return *known;
        }
        let id = self.outline.facts.names.push(name);
        self.name_ids.insert(name.into(), id);
        id
    }
}
