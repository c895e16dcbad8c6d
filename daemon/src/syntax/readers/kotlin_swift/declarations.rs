//! Classes, structs, enums, protocols, extensions and aliases.

use super::reader::{Place, Reader};
use super::statements::{Statement, take_modifiers};
use super::token_cursor::{Cursor, items};
use super::tokens::Token;
use super::types::last_name;
use crate::syntax::facts::{Relation, SymbolId, TermId};
use crate::syntax::symbol::Kind;

impl Reader<'_, '_> {
    pub fn named_type(&mut self, kind: Kind, statement: &Statement, mut cursor: Cursor) {
        let Some(name) = cursor.take_name() else { return };
        let symbol = self.define(kind, name, statement.whole, "");
        let of_type = self.out.term_of(symbol);
        self.type_body(symbol, of_type, &mut cursor);
    }

    pub fn extension(&mut self, statement: &Statement, mut cursor: Cursor) {
        let start = cursor;
        let extended = self.extended_type(&mut cursor);
        let Some(name) = last_name(cursor.since(start)) else {
            return;
        };
        let symbol = self.define(Kind::Impl, name, statement.whole, "");
        self.out.link(symbol, Relation::Owner, extended);
        self.type_body(symbol, extended, &mut cursor);
    }

    /// Its members are used as the class's own, so they are defined as that.
    pub fn companion(&mut self, statement: &Statement, mut cursor: Cursor) {
        // Without a name of its own it is called `Companion`, as imports of its members show.
        let keyword = &statement.rest[0];
        let unnamed = Token {
            text: "Companion",
            span: keyword.span.clone(),
            inner: Vec::new(),
            ..*keyword
        };
        let symbol = self.define(Kind::Const, cursor.take_name().unwrap_or(&unnamed), statement.whole, "");
        self.out.link(symbol, Relation::Value, self.this);
        self.bases(None, &mut cursor);
        if let Some(body) = cursor.take("{") {
            self.statements(&body.inner, Place::Type);
        }
    }

    /// `object : Listener { … }`. Its functions are symbols, and its properties are variables.
    pub fn object_expression(&mut self, cursor: &mut Cursor) -> TermId {
        let base = self.bases(None, cursor);
        if let Some(body) = cursor.take("{") {
            let scope = self.out.enter(None);
            self.statements(&body.inner, Place::Code);
            self.out.leave(scope);
        }
        self.out.instance(base)
    }

    fn type_body(&mut self, symbol: Option<SymbolId>, of_type: TermId, cursor: &mut Cursor) {
        let scope = self.out.enter(symbol);
        let this = self.out.instance(of_type);
        let outer_this = std::mem::replace(&mut self.this, this);
        self.type_parameters(cursor);
        let modifiers = take_modifiers(cursor, self.dialect);
        self.annotations(modifiers);
        cursor.take("constructor");
        if let Some(parameters) = cursor.take("(") {
            self.parameters(symbol, &parameters.inner);
        }
        self.bases(symbol, cursor);
        self.constraints(cursor);
        if let Some(body) = cursor.take("{") {
            let has_entries = !self.is_swift() && symbol.is_some_and(|id| self.out.symbol(id).kind == Kind::Enum);
            let members = if has_entries {
                self.entries(&body.inner)
            } else {
                &body.inner
            };
            self.statements(members, Place::Type);
        }
        self.this = outer_this;
        self.out.leave(scope);
    }

    /// `: Base(1), Other by delegate`. Gives the first.
    fn bases(&mut self, symbol: Option<SymbolId>, cursor: &mut Cursor) -> TermId {
        let mut first = None;
        let mut separator = ":";
        while cursor.take(separator).is_some() {
            separator = ",";
            let base = self.read_type(cursor);
            self.out.link(symbol, Relation::Base, base);
            first.get_or_insert(base);
            if let Some(arguments) = cursor.take("(") {
                self.call(base, Some(arguments), 0);
            }
            if cursor.take("by").is_some() {
                cursor.is_in_condition = true;
                self.operand(cursor);
                cursor.is_in_condition = false;
            }
        }
        first.unwrap_or(TermId::UNKNOWN)
    }

    /// A Kotlin enum's entries stand before its first semicolon. Gives the members after it.
    fn entries<'a>(&mut self, body: &'a [Token<'a>]) -> &'a [Token<'a>] {
        let end = body.iter().position(|token| token.is(";"));
        let (entries, members) = body.split_at(end.unwrap_or(body.len()));
        for entry in items(entries) {
            let mut cursor = Cursor::new(entry);
            let modifiers = take_modifiers(&mut cursor, self.dialect);
            self.annotations(modifiers);
            let symbol = self.enum_member(entry, &mut cursor);
            if let Some(arguments) = cursor.take("(") {
                self.call(TermId::UNKNOWN, Some(arguments), 0);
            }
            if let Some(body) = cursor.take("{") {
                let scope = self.out.enter(symbol);
                self.statements(&body.inner, Place::Type);
                self.out.leave(scope);
            }
        }
        members
    }

    /// Swift's `case a = 1, b(Payload)`.
    pub fn cases(&mut self, tokens: &[Token]) {
        for case in items(tokens) {
            let mut cursor = Cursor::new(case);
            self.enum_member(case, &mut cursor);
            self.expressions(cursor.rest);
        }
    }

    fn enum_member(&mut self, whole: &[Token], cursor: &mut Cursor) -> Option<SymbolId> {
        let symbol = self.define(Kind::Const, cursor.take_name()?, whole, "");
        self.out.link(symbol, Relation::Value, self.this);
        symbol
    }

    pub fn type_alias(&mut self, statement: &Statement, mut cursor: Cursor) {
        let Some(name) = cursor.take_name() else { return };
        let symbol = self.define(Kind::Type, name, statement.whole, "");
        let scope = self.out.enter(symbol);
        self.type_parameters(&mut cursor);
        self.bases(symbol, &mut cursor);
        if cursor.take("=").is_some() {
            let target = self.read_type(&mut cursor);
            self.out.link(symbol, Relation::Value, target);
        }
        self.constraints(&mut cursor);
        self.out.leave(scope);
    }
}
