//! Types as they are written, and type parameters.

use super::reader::Reader;
use super::statements::take_annotation;
use super::token_cursor::{Cursor, items};
use super::tokens::Token;
use crate::syntax::facts::{Term, TermId};

#[rustfmt::skip]
const PREFIXES: &[&str] = &[
    "some", "any", "inout", "each", "repeat", "borrowing", "consuming", "sending", "isolated", "__owned", "__shared",
    "suspend", "in", "out", "reified",
];
#[rustfmt::skip]
const HOLDERS: &[&str] = &[
    "Array", "List", "MutableList", "ArrayList", "Set", "MutableSet", "Collection", "Iterable", "Sequence", "Map",
    "MutableMap", "HashMap", "Dictionary",
];

impl Reader<'_, '_> {
    pub fn read_value_of_type(&mut self, cursor: &mut Cursor) -> TermId {
        let written = self.read_type(cursor);
        self.out.instance(written)
    }

    /// An optional counts as what it wraps.
    pub fn read_type(&mut self, cursor: &mut Cursor) -> TermId {
        self.nested(|reader| {
            reader.skip_prefixes(cursor);
            let mut written = reader.plain_type(cursor);
            while cursor
                .take_if(|next| next.is_attached && next.is_any(&["?", "??", "!", "..."]))
                .is_some()
            {}
            // A composition, or a function type with a receiver.
            if cursor.take_if(|next| next.is_any(&["&", "."])).is_some() {
                reader.read_type(cursor);
                written = TermId::UNKNOWN;
            }
            written
        })
    }

    /// What an extension adds to. A list is a type with a name here, and no mere holder.
    pub fn extended_type(&mut self, cursor: &mut Cursor) -> TermId {
        let start = *cursor;
        let written = self.read_type(cursor);
        match (self.out.look_at(written), last_name(cursor.since(start))) {
            (Term::Holder(_), Some(name)) => self.out.name(name.text),
            _ => written,
        }
    }

    fn skip_prefixes(&mut self, cursor: &mut Cursor) {
        loop {
            let start = *cursor;
            if cursor.is_at("@") {
                take_annotation(cursor);
                self.annotations(cursor.since(start));
            } else if cursor.take_if(|next| next.is_any(PREFIXES) || next.is("~")).is_none() {
                return;
            }
        }
    }

    fn plain_type(&mut self, cursor: &mut Cursor) -> TermId {
        if let Some(brackets) = cursor.take("[") {
            let content = self.types(&brackets.inner);
            return self.out.holder_of(content);
        }
        if let Some(parentheses) = cursor.take("(") {
            let inner = self.types(&parentheses.inner);
            self.effects(cursor);
            if cursor.take("->").is_some() {
                self.read_type(cursor);
                return TermId::UNKNOWN;
            }
            return if items(&parentheses.inner).len() == 1 {
                inner
            } else {
                TermId::UNKNOWN
            };
        }
        let Some(name) = cursor.take_name() else {
            return TermId::UNKNOWN;
        };
        let mut written = self.use_name(name);
        loop {
            if let Some(arguments) = cursor.take_generics() {
                let last = self.types(arguments);
                if HOLDERS.contains(&name.text) {
                    written = self.out.holder_of(last);
                }
            }
            match cursor.take_member() {
                Some(member) => written = self.use_member(written, member),
                None => return written,
            }
        }
    }

    /// Reads every type in a list, and passes over labels. Gives the last.
    pub fn types(&mut self, tokens: &[Token]) -> TermId {
        let mut cursor = Cursor::new(tokens);
        let mut last = TermId::UNKNOWN;
        while let Some(first) = cursor.peek() {
            let start = cursor;
            let is_label = first
                .text
                .starts_with(|letter: char| letter.is_lowercase() || letter == '_')
                && cursor.rest.get(1).is_some_and(|next| next.is(":") || first.is("_"));
            if !is_label {
                last = self.read_type(&mut cursor);
            }
            if cursor.since(start).is_empty() {
                cursor.advance();
            }
        }
        last
    }

    /// `<T: Bound>`. A value of such a type has the members of its bound.
    pub fn type_parameters(&mut self, cursor: &mut Cursor) {
        for parameter in items(cursor.take_generics().unwrap_or_default()) {
            let mut cursor = Cursor::new(parameter);
            self.skip_prefixes(&mut cursor);
            if let Some(name) = cursor.take_name() {
                self.out.bind(name.text, TermId::UNKNOWN);
                let bound = self.types(cursor.rest);
                self.out.bind(name.text, bound);
            }
        }
    }

    /// `where T: Bound`, up to the body.
    pub fn constraints(&mut self, cursor: &mut Cursor) {
        if cursor.take("where").is_some() {
            let start = *cursor;
            while cursor.take_if(|next| !next.is_any(&["{", "="])).is_some() {}
            self.types(cursor.since(start));
        }
    }
}

/// The `B` of `a.B<C>?`.
pub fn last_name<'a>(written: &'a [Token<'a>]) -> Option<&'a Token<'a>> {
    let before_generics = written.iter().take_while(|token| !token.is("<"));
    before_generics.filter(|token| token.is_name()).last()
}
