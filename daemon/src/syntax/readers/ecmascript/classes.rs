//! Classes and their members.

use super::functions::function_in;
use super::reader::{Function, Reader, unquoted};
use crate::syntax::collector::Definition;
use crate::syntax::facts::{Relation, SymbolId, TermId};
use crate::syntax::readers::walk::Walk;
use crate::syntax::symbol::Kind;
use crate::syntax::tree::Node;

impl Reader<'_, '_> {
    /// `name` is its own, or that of the variable that it is assigned to.
    pub fn class(&mut self, node: Node, name: Option<Node>) -> Option<SymbolId> {
        let class = name.and_then(|name| self.define_here(Definition::new(Kind::Class, name, node)));
        self.class_body(node, class);
        class
    }

    pub fn class_body(&mut self, node: Node, class: Option<SymbolId>) {
        let class_term = self.out.term_of(class);
        let this = self.out.instance(class_term);
        let outer = std::mem::replace(&mut self.function, Function::with_this(this));
        let scope = self.out.enter(class);
        for child in node.children() {
            match child.kind() {
                "type_parameters" => self.type_parameters(child),
                "class_heritage" => self.bases(child, class),
                "class_body" => self.class_members(child, class),
                "decorator" => _ = self.read(child),
                _ => {}
            }
        }
        self.out.leave(scope);
        self.function = outer;
    }

    pub fn bases(&mut self, list: Node, class: Option<SymbolId>) {
        for child in list.children() {
            match child.kind() {
                "extends_clause" | "implements_clause" => self.bases(child, class),
                "type_arguments" => _ = self.read(child),
                _ => {
                    let base = self.read(child);
                    self.out.link(class, Relation::Base, base);
                }
            }
        }
    }

    /// Also of an interface or an object type.
    pub fn class_members(&mut self, body: Node, class: Option<SymbolId>) {
        if let Some(class) = class.filter(|_| !self.declares_fields) {
            let names = body.children().filter_map(name_of);
            self.members.extend(names.map(|name| (class, name.text().to_owned())));
        }
        for member in body.children() {
            match member.kind() {
                "method_definition" | "method_signature" | "abstract_method_signature" => self.method(member, class),
                "public_field_definition" | "field_definition" | "property_signature" => self.field(member),
                _ => _ = self.read(member),
            }
        }
    }

    fn method(&mut self, node: Node, class: Option<SymbolId>) {
        let name = name_of(node);
        let method = self.define_member(Kind::Method, name, node, node);
        let function = Function {
            constructs: class.filter(|_| name.is_some_and(|name| name.text() == "constructor")),
            ..Function::with_this(self.function.this)
        };
        self.callable(node, method, function, TermId::UNKNOWN);
    }

    fn field(&mut self, node: Node) {
        let Some(name) = name_of(node) else { return };
        for decorator in node.fields("decorator") {
            self.read(decorator);
        }
        if let Some(value) = node.field("value")
            && let Some(function) = function_in(value)
        {
            let method = self.define_member(Kind::Method, Some(name), node, function);
            self.read_field(node, "type");
            return self.function_of(value, method, self.function.this);
        }
        if name.kind() == "computed_property_name" {
            self.read(name);
        }
        let definition = Definition {
            name: unquoted(name),
            ..Definition::new(Kind::Field, name, node)
        };
        self.constant(definition, node);
    }
}

fn name_of(member: Node) -> Option<Node> {
    member.field("name").or_else(|| member.field("property"))
}
