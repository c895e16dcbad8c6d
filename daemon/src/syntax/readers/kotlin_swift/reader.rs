//! The state of the walk, and which rule reads which statement.

use super::statements::{Statement, take_statement};
use super::token_cursor::Cursor;
use super::tokens::{Class, Dialect, Token};
use crate::syntax::collector::{Collector, Definition};
use crate::syntax::facts::{Reach, SymbolId, Term, TermId};
use crate::syntax::symbol::Kind;

/// Brackets are limited when they are split. This limits what nests without them, such as `a -> b -> c`.
const DEEPEST: usize = 200;

pub struct Reader<'c, 't> {
    pub out: &'c mut Collector<'t>,
    pub dialect: Dialect,
    pub this: TermId,
    pub depth: usize,
}

/// Where a statement stands.
#[derive(Clone, Copy, PartialEq)]
pub enum Place {
    File,
    Type,
    Code,
}

impl Reader<'_, '_> {
    pub fn is_swift(&self) -> bool {
        self.dialect == Dialect::Swift
    }

    /// Runs `read` one level down, unless that is too deep.
    pub fn nested(&mut self, read: impl FnOnce(&mut Self) -> TermId) -> TermId {
        if self.depth == DEEPEST {
            return TermId::UNKNOWN;
        }
        self.depth += 1;
        let term = read(self);
        self.depth -= 1;
        term
    }

    pub fn statements(&mut self, tokens: &[Token], place: Place) {
        let mut cursor = Cursor::new(tokens);
        while let Some(statement) = take_statement(&mut cursor, self.dialect) {
            if self.out.deadline().check().is_break() {
                return;
            }
            self.annotations(statement.modifiers);
            self.statement(&statement, place);
        }
    }

    fn statement(&mut self, statement: &Statement, place: Place) {
        let [keyword, after @ ..] = statement.rest else { return };
        let cursor = Cursor::new(after);
        let is_named = after.first().is_some_and(Token::is_name);
        let is_member = place == Place::Type;
        let word = if keyword.class == Class::Word { keyword.text } else { "" };
        match (self.dialect, word) {
            (Dialect::Kotlin, "package") => self.package(after),
            (Dialect::Kotlin, "import") if place == Place::File => self.import(cursor),
            // Swift imports whole modules, which are no files.
            (Dialect::Swift, "import") => {}
            (Dialect::Kotlin, "object") if statement.has_modifier("companion") => self.companion(statement, cursor),
            (Dialect::Swift, "extension") if is_named => self.extension(statement, cursor),
            _ if is_named && let Some(kind) = self.kind_of_type(statement, word) => {
                self.named_type(kind, statement, cursor)
            }
            (_, "typealias" | "associatedtype") if is_named => self.type_alias(statement, cursor),
            (Dialect::Kotlin, "fun") | (Dialect::Swift, "func") => self.function(Kind::Function, statement, cursor),
            (Dialect::Swift, "macro") if is_named => self.function(Kind::Macro, statement, cursor),
            (Dialect::Kotlin, "constructor") | (Dialect::Swift, "init" | "deinit" | "subscript") if is_member => {
                self.special_method(keyword, statement, cursor);
            }
            (Dialect::Kotlin, "init") if is_member => _ = self.expressions(after),
            (Dialect::Swift, "case") if is_member => self.cases(after),
            (Dialect::Kotlin, "val" | "var") | (Dialect::Swift, "let" | "var") if place != Place::Code => {
                self.properties(statement, cursor, place);
            }
            // What their conditions bind ends with them.
            (_, "if" | "for" | "while" | "when" | "switch" | "try" | "do") => {
                let scope = self.out.enter(None);
                self.expressions(statement.rest);
                self.out.leave(scope);
            }
            _ => _ = self.expressions(statement.rest),
        }
    }

    fn kind_of_type(&self, statement: &Statement, keyword: &str) -> Option<Kind> {
        match (self.dialect, keyword) {
            (Dialect::Kotlin, "class") if statement.has_modifier("enum") => Some(Kind::Enum),
            (_, "class") | (Dialect::Kotlin, "object") | (Dialect::Swift, "actor") => Some(Kind::Class),
            (Dialect::Kotlin, "interface") | (Dialect::Swift, "protocol") => Some(Kind::Interface),
            (Dialect::Swift, "struct") => Some(Kind::Struct),
            (Dialect::Swift, "enum") => Some(Kind::Enum),
            _ => None,
        }
    }

    /// Reads the annotations among some modifiers.
    pub fn annotations(&mut self, modifiers: &[Token]) {
        let mut cursor = Cursor::new(modifiers);
        while let Some(token) = cursor.advance() {
            if token.is("@") {
                if cursor.rest.get(1).is_some_and(|next| next.is(":")) {
                    cursor.rest = &cursor.rest[2..];
                }
                self.operand(&mut cursor);
            }
        }
    }

    /// `whole` has at least the name.
    pub fn define(&mut self, kind: Kind, name: &Token, whole: &[Token], owner: &str) -> Option<SymbolId> {
        let has_a_body = |token: &&Token| token.is("{") || (token.is("=") && !kind.is_value() && kind != Kind::Type);
        let body = whole.iter().find(has_a_body);
        self.out.define(Definition {
            kind,
            name: name.text,
            name_at: name.span.clone(),
            whole: whole.first()?.span.through(&whole.last()?.span),
            body_start: Some(body.map_or(whole.last()?.span.bytes.end, |body| body.span.bytes.start)),
            owner,
        })
    }

    pub fn use_member(&mut self, of: TermId, name: &Token) -> TermId {
        let member = self.out.member(of, name.text);
        self.out.record(member, name.span.first_line)
    }

    fn package(&mut self, name: &[Token]) {
        let dotted: String = name.iter().map(|part| part.text).collect();
        self.out.set_package(&dotted);
    }

    /// `a.b.C`, `a.b.C as D` or `a.b.*`.
    fn import(&mut self, mut cursor: Cursor) {
        let mut parts = Vec::from_iter(cursor.take_name());
        parts.extend(std::iter::from_fn(|| cursor.take_member()));
        let Some(last) = parts.last() else { return };
        let written: Vec<&str> = parts.iter().map(|part| part.text).collect();
        self.out.import(&written.join("."));
        let mut target = self.out.term(Term::Root);
        for (part, number) in parts.iter().zip(1..) {
            target = self.out.member(target, part.text);
            // The names of packages are no uses.
            if part.text.starts_with(char::is_uppercase) || (number == parts.len() && !cursor.is_at(".")) {
                self.out.record(target, part.span.first_line);
            }
        }
        if cursor.is_at(".") {
            self.out.alias_every_member(target, Reach::Inside);
        } else {
            let renamed = cursor.take("as").and_then(|_| cursor.take_name());
            self.out.alias(renamed.unwrap_or(last).text, target, Reach::Inside);
        }
    }
}
