//! Properties, constants and local variables.

use super::callables::Naming;
use super::reader::{Place, Reader};
use super::statements::Statement;
use super::token_cursor::{Cursor, items};
use super::tokens::Token;
use crate::syntax::facts::{Relation, SymbolId, Term, TermId};
use crate::syntax::symbol::Kind;

/// In tokens.
const LONGEST_PATTERN: usize = 32;

impl Reader<'_, '_> {
    pub fn properties(&mut self, statement: &Statement, cursor: Cursor, place: Place) {
        let is_constant = place == Place::File || statement.has_modifier("const");
        let kind = if is_constant { Kind::Const } else { Kind::Field };
        if self.is_swift() {
            for declared in items(cursor.rest) {
                self.property(kind, statement.whole, Cursor::new(declared));
            }
        } else {
            self.property(kind, statement.whole, cursor);
        }
    }

    fn property(&mut self, kind: Kind, whole: &[Token], mut cursor: Cursor) {
        let outer = self.out.enter(None);
        self.type_parameters_before_name(&mut cursor);
        let Some(naming) = Naming::take(&mut cursor).filter(|naming| !naming.name.is("_")) else {
            self.expressions(cursor.rest);
            return self.out.leave(outer);
        };
        let symbol = self.named_property(kind, &naming, whole, cursor);
        self.out.leave(outer);
        // After `val size = size`, the name means the property, and no longer the constructor's parameter.
        if self.out.local(naming.name.text).is_some() {
            self.out.bind_definition(naming.name.text, symbol);
        }
    }

    fn named_property(&mut self, kind: Kind, naming: &Naming, whole: &[Token], mut cursor: Cursor) -> Option<SymbolId> {
        let kind = if naming.receiver.is_empty() { kind } else { Kind::Field };
        let symbol = self.define(kind, naming.name, whole, naming.owner());
        let this = self.receiver(symbol, naming);
        let outer_this = std::mem::replace(&mut self.this, this);
        let scope = self.out.enter(symbol);
        let value = self.type_and_value(&mut cursor);
        self.out.link(symbol, Relation::Value, value);
        for implicit in ["field", "newValue", "oldValue"] {
            self.out.bind(implicit, value);
        }
        self.expressions(cursor.rest);
        self.out.leave(scope);
        self.this = outer_this;
        symbol
    }

    /// After `val`, `var` or `let` in code.
    pub fn local_variable(&mut self, cursor: &mut Cursor) {
        if let Some(tuple) = cursor.take("(") {
            return self.bind_names(&tuple.inner);
        }
        // As in `case let .some(value)`.
        if cursor.is_at(".") || cursor.rest.get(1).is_some_and(|next| next.is(".")) {
            let mut case = cursor.take_name().map_or(TermId::UNKNOWN, |name| self.use_name(name));
            while let Some(name) = cursor.take_member() {
                case = self.use_member(case, name);
            }
            return self.bind_names(cursor.take("(").map_or(&[], |payload| &payload.inner));
        }
        let Some(name) = cursor.take_name() else { return };
        let value = if cursor.is_at_any(&[",", "{", "else"]) {
            // `if let name` is short for `if let name = name`.
            self.use_name(name)
        } else {
            self.type_and_value(cursor)
        };
        if !name.is("self") {
            self.out.declare(name.text, value);
        }
    }

    /// `: Type = value`, of which either may be missing.
    fn type_and_value(&mut self, cursor: &mut Cursor) -> TermId {
        let declared = self.annotated_value(cursor);
        if cursor.take("=").is_none() {
            return declared;
        }
        let assigned = self.value(cursor);
        if declared.is_known() { declared } else { assigned }
    }

    /// A value of the type in `: Type`, if that follows.
    pub fn annotated_value(&mut self, cursor: &mut Cursor) -> TermId {
        match cursor.take(":") {
            Some(_) => self.read_value_of_type(cursor),
            None => TermId::UNKNOWN,
        }
    }

    /// `item in items`, after `for`.
    pub fn loop_variable(&mut self, cursor: &mut Cursor) {
        let Some(end) = cursor
            .rest
            .iter()
            .take(LONGEST_PATTERN)
            .position(|token| token.is("in"))
        else {
            return;
        };
        let pattern = &cursor.rest[..end];
        cursor.rest = &cursor.rest[end + 1..];
        let list = self.value(cursor);
        match pattern {
            [name] if name.is_name() => {
                let element = self.out.term(Term::Content(list));
                self.out.bind(name.text, element);
            }
            [_, colon, ..] if colon.is(":") => self.parameters(None, pattern),
            _ => self.bind_names(pattern),
        }
    }

    /// The names in a pattern such as `(a, b)`. What they hold is not evident.
    pub fn bind_names(&mut self, pattern: &[Token]) {
        for token in pattern {
            if token.is_name() && !token.text.starts_with(char::is_uppercase) {
                self.out.bind(token.text, TermId::UNKNOWN);
            }
            self.bind_names(&token.inner);
        }
    }
}
