//! Functions, constructors, closures and their parameters.

use super::reader::{Place, Reader};
use super::statements::{Statement, take_modifiers};
use super::token_cursor::{Cursor, items};
use super::tokens::{Class, Token};
use super::types::last_name;
use crate::syntax::facts::{Relation, SymbolId, TermId};
use crate::syntax::symbol::Kind;

const EFFECTS: &[&str] = &["async", "throws", "rethrows", "reasync"];

/// `name`, or Kotlin's `Receiver.name`.
pub struct Naming<'a> {
    pub receiver: &'a [Token<'a>],
    pub name: &'a Token<'a>,
}

impl<'a> Naming<'a> {
    pub fn take(cursor: &mut Cursor<'a>) -> Option<Self> {
        let start = *cursor;
        let mut ahead = *cursor;
        let mut receiver: &[Token] = &[];
        loop {
            let part = ahead.take_if(|next| next.is_name() || next.is("("))?;
            let after_part = ahead;
            ahead.take_generics();
            ahead.take("?");
            let before_dot = ahead.since(start);
            if ahead.take(".").is_none() {
                *cursor = if part.is_name() { after_part } else { start };
                return part.is_name().then_some(Self { receiver, name: part });
            }
            receiver = before_dot;
        }
    }

    pub fn owner(&self) -> &'a str {
        last_name(self.receiver).map_or("", |name| name.text)
    }
}

impl Reader<'_, '_> {
    pub fn function(&mut self, kind: Kind, statement: &Statement, after_keyword: Cursor) {
        let mut cursor = after_keyword;
        let outer = self.out.enter(None);
        self.type_parameters_before_name(&mut cursor);
        let mut symbol = None;
        let mut this = self.this;
        if let Some(naming) = Naming::take(&mut cursor) {
            symbol = self.define(kind, naming.name, statement.whole, naming.owner());
            this = self.receiver(symbol, &naming);
        } else if let Some(operator) = take_operator(&mut cursor, self.out.text()) {
            symbol = self.define(kind, &operator, statement.whole, "");
        }
        self.signature_and_body(symbol, this, cursor);
        self.out.leave(outer);
    }

    /// Kotlin's `fun <T> name`.
    pub fn type_parameters_before_name(&mut self, cursor: &mut Cursor) {
        if !self.is_swift() {
            self.type_parameters(cursor);
        }
    }

    /// Gives what `this` means in the definition.
    pub fn receiver(&mut self, symbol: Option<SymbolId>, naming: &Naming) -> TermId {
        if naming.receiver.is_empty() {
            return self.this;
        }
        let extended = self.extended_type(&mut Cursor::new(naming.receiver));
        self.out.link(symbol, Relation::Owner, extended);
        self.out.instance(extended)
    }

    /// `constructor`, `init`, `deinit` or `subscript`.
    pub fn special_method(&mut self, keyword: &Token, statement: &Statement, mut cursor: Cursor) {
        let symbol = self.define(Kind::Method, keyword, statement.whole, "");
        cursor.take_if(|next| next.is_any(&["?", "!"]));
        self.signature_and_body(symbol, self.this, cursor);
    }

    fn signature_and_body(&mut self, symbol: Option<SymbolId>, this: TermId, mut cursor: Cursor) {
        let scope = self.out.enter(symbol);
        let outer_this = std::mem::replace(&mut self.this, this);
        self.type_parameters(&mut cursor);
        if let Some(parameters) = cursor.take("(") {
            self.parameters(symbol, &parameters.inner);
        }
        self.effects(&mut cursor);
        let mut result = TermId::UNKNOWN;
        if cursor.take_if(|next| next.is_any(&[":", "->"])).is_some() && !cursor.is_at_any(&["this", "super"]) {
            result = self.read_value_of_type(&mut cursor);
        }
        self.constraints(&mut cursor);
        let is_expression = cursor.take("=").is_some();
        let value = self.expressions(cursor.rest);
        if is_expression && !result.is_known() {
            result = value;
        }
        self.out.link(symbol, Relation::Returns, result);
        self.this = outer_this;
        self.out.leave(scope);
    }

    /// `async throws(Failure)`.
    pub fn effects(&mut self, cursor: &mut Cursor) {
        while cursor.take_if(|next| next.is_any(EFFECTS)).is_some() {
            if let Some(thrown) = cursor.take_if(|next| next.is("(") && next.is_attached) {
                self.types(&thrown.inner);
            }
        }
    }

    /// In Kotlin's primary constructor, `val` and `var` make a parameter a property.
    pub fn parameters(&mut self, symbol: Option<SymbolId>, tokens: &[Token]) {
        for parameter in items(tokens) {
            let mut cursor = Cursor::new(parameter);
            let has_label = self.is_swift() && !cursor.is_at("@");
            if !has_label {
                let modifiers = take_modifiers(&mut cursor, self.dialect);
                self.annotations(modifiers);
            }
            let is_property = !self.is_swift() && cursor.take_if(|next| next.is_any(&["val", "var"])).is_some();
            // Swift's label stands before the name.
            let Some(name) = std::iter::from_fn(|| cursor.take_name()).last() else {
                self.bind_names(parameter);
                continue;
            };
            let value = self.annotated_value(&mut cursor);
            self.expressions(cursor.rest);
            self.out.list_parameter(symbol, name.text);
            if is_property {
                let property = self.define(Kind::Field, name, parameter, "");
                self.out.link(property, Relation::Value, value);
            } else {
                self.out.declare(name.text, value);
            }
        }
    }

    /// A block or a closure. `element` is what a closure's first parameter holds.
    pub fn braces(&mut self, group: &Token, element: TermId) {
        let scope = self.out.enter(None);
        let mut body = &group.inner[..];
        if let Some(end) = self.end_of_closure_parameters(body) {
            self.closure_parameters(&body[..end], element);
            body = &body[end + 1..];
        } else if element.is_known() || self.out.local("it").is_none() {
            self.out.bind("it", element);
        }
        self.statements(body, Place::Code);
        self.out.leave(scope);
    }

    fn end_of_closure_parameters(&self, body: &[Token]) -> Option<usize> {
        let mark = if self.is_swift() { "in" } else { "->" };
        let end = body.iter().position(|token| {
            let is_in_a_signature = token.is_any(&[",", ":", ".", "<", ">", "?", "@", "(", "[", "->"]);
            token.is(mark) || token.is("for") || !(token.is_name() || is_in_a_signature)
        })?;
        body[end].is(mark).then_some(end)
    }

    fn closure_parameters(&mut self, tokens: &[Token], element: TermId) {
        let mut cursor = Cursor::new(tokens);
        if self.is_swift() && cursor.is_at("@") {
            take_modifiers(&mut cursor, self.dialect);
        }
        if let Some(captures) = cursor.take("[") {
            self.expressions(&captures.inner);
        }
        match cursor.rest {
            [only] if only.is_name() => self.out.bind(only.text, element),
            [list, result @ ..] if list.is("(") && self.is_swift() => {
                self.parameters(None, &list.inner);
                self.types(result);
            }
            list => self.parameters(None, list),
        }
    }
}

/// The name of Swift's `func == (…)`, as one token.
fn take_operator<'a>(cursor: &mut Cursor<'a>, file: &'a str) -> Option<Token<'a>> {
    let first = cursor.take_if(|next| next.class == Class::Punctuation)?;
    let mut span = first.span.clone();
    while cursor
        .peek()
        .is_some_and(|next| next.is_attached && next.class == Class::Punctuation)
    {
        if cursor.clone().take_generics().is_some_and(|inner| !inner.is_empty()) {
            break;
        }
        span = span.through(&cursor.advance()?.span);
    }
    Some(Token {
        text: &file[span.bytes.clone()],
        span,
        inner: Vec::new(),
        ..*first
    })
}
