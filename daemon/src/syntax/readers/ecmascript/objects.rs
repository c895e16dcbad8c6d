//! Objects that are written out in place.

use super::functions::{function_in, named_function};
use super::reader::{Function, Reader, unquoted};
use crate::syntax::collector::Definition;
use crate::syntax::facts::{Relation, SymbolId, Term, TermId};
use crate::syntax::readers::walk::Walk;
use crate::syntax::symbol::Kind;
use crate::syntax::tree::Node;

impl Reader<'_, '_> {
    pub fn object(&mut self, node: Node, expected: TermId) -> TermId {
        for member in node.children() {
            if let Some(key) = key_of(member) {
                self.use_key(expected, key);
            }
            self.object_member(member, expected);
        }
        TermId::UNKNOWN
    }

    /// The object that a constant names. Its keys are that constant's fields.
    pub fn object_with_fields(&mut self, node: Node, constant: Option<SymbolId>) -> TermId {
        let this = self.out.term_of(constant);
        for member in node.children() {
            match key_of(member) {
                Some(key) if !is_method(member) => {
                    self.use_key(TermId::UNKNOWN, key);
                    let field = self.out.define(Definition::new(Kind::Field, key, member));
                    let scope = self.out.enter(field);
                    let value = self.object_member(member, this);
                    self.out.leave(scope);
                    self.out.link(field, Relation::Value, value);
                }
                _ => _ = self.object_member(member, this),
            }
        }
        TermId::UNKNOWN
    }

    pub fn use_key(&mut self, expected: TermId, key: Node) {
        let object = if expected.is_known() {
            expected
        } else {
            self.out.term(Term::Literal)
        };
        self.out.use_member(object, key);
    }

    /// Gives its value. A function becomes a method.
    pub fn object_member(&mut self, member: Node, this: TermId) -> TermId {
        match member.kind() {
            "shorthand_property_identifier" => self.out.use_name(member),
            "method_definition" => {
                let method = self.define_member(Kind::Method, member.field("name"), member, member);
                self.callable(member, method, Function::with_this(this), TermId::UNKNOWN);
                self.out.term_of(method)
            }
            "pair" => {
                let Some(value) = member.field("value") else {
                    return TermId::UNKNOWN;
                };
                let Some(function) = function_in(value) else {
                    self.read_field(member, "key");
                    return self.read(value);
                };
                let method = self.define_member(Kind::Method, member.field("key"), member, function);
                self.function_of(value, method, this);
                self.out.term_of(method)
            }
            _ => self.read(member),
        }
    }

    /// A member of an object, class or interface, whose name may be quoted or computed.
    pub fn define_member(&mut self, kind: Kind, name: Option<Node>, whole: Node, function: Node) -> Option<SymbolId> {
        let name = name?;
        if name.kind() == "computed_property_name" {
            self.read(name);
        }
        self.out.define(Definition {
            name: unquoted(name),
            ..named_function(kind, name, whole, function)
        })
    }
}

/// Only a key that is a plain name.
pub fn key_of(member: Node) -> Option<Node> {
    let key = match member.kind() {
        "shorthand_property_identifier" => return Some(member),
        "pair" => member.field("key")?,
        "method_definition" => member.field("name")?,
        _ => return None,
    };
    (key.kind() == "property_identifier").then_some(key)
}

pub fn is_method(member: Node) -> bool {
    member.kind() == "method_definition" || member.field("value").and_then(function_in).is_some()
}
