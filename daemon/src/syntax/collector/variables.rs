//! Scopes, and the local variables in them.

use super::{Collector, Scope};
use crate::syntax::facts::{SymbolId, Term, TermId};
use crate::syntax::locals::Local;

impl Collector<'_> {
    /// Opens a scope for local variables. With a symbol, that holds whatever is defined until the scope is left.
    pub fn enter(&mut self, symbol: Option<SymbolId>) -> Scope {
        let outer_holder = self.holder;
        self.holder = symbol.or(outer_holder);
        Scope {
            outer_holder,
            mark: self.locals.open_scope(),
        }
    }

    pub fn leave(&mut self, scope: Scope) {
        self.locals.close_scope(scope.mark);
        self.holder = scope.outer_holder;
    }

    /// For a definition in a block, which may have namesakes in the function's other blocks.
    pub fn bind_definition(&mut self, name: &str, symbol: Option<SymbolId>) {
        let term = self.term_of(symbol);
        self.locals.bind(name, Local::Definition(term));
    }

    /// A local name for `value`.
    pub fn bind(&mut self, name: &str, value: TermId) {
        self.locals.bind(name, Local::Bound(value));
    }

    /// A local variable whose type is written out. `value` is an instance of that type.
    pub fn declare(&mut self, name: &str, value: TermId) {
        self.locals.bind(name, Local::Declared(value));
    }

    /// A local variable that may be assigned again. As that may happen in a loop, a branch or a closure, every use sees
    /// all of its values: it gets a term of its own, which each assignment widens.
    pub fn variable(&mut self, name: &str, value: TermId) {
        if value == TermId::UNKNOWN {
            return self.bind(name, value);
        }
        let terms = &mut self.outline.facts.terms;
        terms.push(Term::Either(value, TermId::NOTHING));
        self.locals.bind(name, Local::Variable(TermId(terms.len() as u32 - 1)));
    }

    /// Whether there is such a local variable.
    pub fn assign(&mut self, name: &str, value: TermId) -> bool {
        match self.locals.get(name) {
            None => return false,
            Some(Local::Variable(own)) => {
                if let Term::Either(first, second) = self.look_at(own) {
                    let earlier = self.either(first, second);
                    self.outline.facts.terms[own.0 as usize] = Term::Either(earlier, value);
                }
            }
            Some(Local::Bound(earlier)) => {
                let held = self.either(earlier, value);
                self.locals.replace(name, Local::Bound(held));
            }
            Some(Local::Declared(_) | Local::Definition(_)) => {}
        }
        true
    }

    /// After a test of its type, a variable may be used as that type, whatever it was declared as.
    pub fn note_type_test(&mut self, name: &str, tested_type: TermId) {
        let tested = self.instance(tested_type);
        if let Some(Local::Declared(declared)) = self.locals.get(name) {
            let held = self.either(declared, tested);
            self.locals.replace(name, Local::Declared(held));
        }
    }

    pub fn local(&self, name: &str) -> Option<TermId> {
        self.locals.get(name).map(Local::term)
    }
}
