//! Types, functions, fields and their parameters.

use super::reader::Reader;
use crate::syntax::collector::Definition;
use crate::syntax::facts::{Relation, SymbolId, TermId};
use crate::syntax::readers::walk::Walk;
use crate::syntax::symbol::Kind;
use crate::syntax::tree::Node;

/// The nodes that only group the parts of a declaration or a type's header.
#[rustfmt::skip]
const WRAPPERS: &[&str] = &[
    "declaration", "method_declaration", "method_signature", "static_final_declaration_list",
    "initialized_identifier_list", "identifier_list", "superclass", "mixins", "interfaces", "mixin_application_class",
    "mixin_application", "extension_type_name", "optional_formal_parameters", "primary_constructor",
];

/// The node's children, with those of its wrappers in their place.
fn parts(node: Node) -> Vec<Node> {
    let mut found = Vec::new();
    for child in node.children() {
        if WRAPPERS.contains(&child.kind()) {
            found.extend(parts(child));
        } else {
            found.push(child);
        }
    }
    found
}

/// The `[]` of `operator [](…)`, which is no node.
fn operator_after(keyword: Node<'_>) -> &str {
    keyword.text_after().split('(').next().unwrap_or("").trim_end()
}

impl Reader<'_, '_> {
    pub fn named_type(&mut self, kind: Kind, node: Node) {
        let name = parts(node).into_iter().find(|part| part.kind() == "identifier");
        let symbol = name.and_then(|name| self.out.define(Definition::new(kind, name, node)));
        let of_type = self.out.term_of(symbol);
        self.type_body(node, symbol, of_type);
    }

    /// It is named after the type that it extends, as in every language. Its own name is another name for that.
    pub fn extension(&mut self, node: Node) {
        let Some(written) = node.field("class") else { return };
        let extended = self.read(written);
        if let Some(name) = node.field("name") {
            let alias = self.out.define(Definition::new(Kind::Type, name, node));
            self.out.link(alias, Relation::Value, extended);
        }
        let name = written
            .children()
            .filter(|part| part.kind() == "type_identifier")
            .last();
        let symbol = self
            .out
            .define(Definition::new(Kind::Impl, name.unwrap_or(written), node));
        self.out.link(symbol, Relation::Owner, extended);
        self.type_body(node, symbol, extended);
    }

    fn type_body(&mut self, node: Node, symbol: Option<SymbolId>, of_type: TermId) {
        let scope = self.out.enter(symbol);
        let this = self.out.instance(of_type);
        let outer_this = std::mem::replace(&mut self.this, this);
        for part in parts(node).into_iter().filter(|part| part.role() != "class") {
            match part.kind() {
                "identifier" => {}
                "type" => {
                    let base = self.read(part);
                    self.out.link(symbol, Relation::Base, base);
                }
                "extension_type_representation" => {
                    let value = self.declared_value(part);
                    self.variable(Kind::Field, part, part, value);
                }
                _ => _ = self.read(part),
            }
        }
        self.this = outer_this;
        self.out.leave(scope);
    }

    pub fn enum_entry(&mut self, node: Node) {
        let symbol = node
            .field("name")
            .and_then(|name| self.out.define(Definition::new(Kind::Const, name, node)));
        self.out.link(symbol, Relation::Value, self.this);
        for child in node.children().filter(|child| child.role() != "name") {
            self.read(child);
        }
    }

    pub fn type_alias(&mut self, node: Node) {
        let name = node.child_of_kind("type_identifier");
        let symbol = name.and_then(|name| self.out.define(Definition::new(Kind::Type, name, node)));
        let scope = self.out.enter(symbol);
        let mut last = TermId::UNKNOWN;
        for child in node.children().filter(|child| Some(*child) != name) {
            last = self.read(child);
        }
        self.out.link(symbol, Relation::Value, last);
        self.out.leave(scope);
    }

    /// A function of any kind, or some variables.
    pub fn declaration(&mut self, node: Node) {
        let parts = parts(node);
        if let Some(signature) = parts.iter().find(|part| part.kind().ends_with("_signature")) {
            return self.function(node, *signature, &parts);
        }
        let is_constant = self.out.holder().is_none() || node.children().any(|child| child.has_keyword("const"));
        let kind = if is_constant { Kind::Const } else { Kind::Field };
        let mut declared = TermId::UNKNOWN;
        for part in parts {
            match part.kind() {
                "static_final_declaration" | "initialized_identifier" | "identifier" => {
                    self.variable(kind, part, node, declared);
                }
                "type" => {
                    let written = self.read(part);
                    declared = self.out.instance(written);
                }
                _ => _ = self.read(part),
            }
        }
    }

    fn variable(&mut self, kind: Kind, declarator: Node, whole: Node, declared: TermId) {
        let name = declarator.field("name").unwrap_or(declarator);
        let symbol = self.out.define(Definition::new(kind, name, whole));
        let assigned = self.read_field(declarator, "value");
        self.out.link(
            symbol,
            Relation::Value,
            if declared.is_known() { declared } else { assigned },
        );
    }

    fn function(&mut self, whole: Node, signature: Node, parts: &[Node]) {
        // A named constructor has two names.
        let operator = signature.children_and_keywords().find(|word| word.kind() == "operator");
        let name = signature.fields("name").last().or(operator);
        let body = parts
            .iter()
            .find(|part| matches!(part.kind(), "function_body" | "initializers"));
        let symbol = name.and_then(|name| {
            self.out.define(Definition {
                name: operator.map_or(name.text(), operator_after),
                body_start: Some(body.map_or(whole.span().bytes.end, |body| body.span().bytes.start)),
                ..Definition::new(Kind::Function, name, whole)
            })
        });
        let scope = self.out.enter(symbol);
        if let Some(generics) = signature.child_of_kind("type_parameters") {
            self.read(generics);
        }
        let declared = self.declared_value(signature);
        match signature.kind() {
            "getter_signature" => self.out.link(symbol, Relation::Value, declared),
            kind if kind.contains("constructor") => self.out.link(symbol, Relation::Returns, self.this),
            _ => self.out.link(symbol, Relation::Returns, declared),
        }
        if let Some(parameters) = signature.child_of_kind("formal_parameter_list") {
            self.parameters(parameters, symbol);
        }
        for part in parts.iter().filter(|part| **part != signature) {
            self.read(*part);
        }
        self.out.leave(scope);
    }

    pub fn parameters(&mut self, list: Node, function: Option<SymbolId>) {
        for part in parts(list) {
            if part.kind() != "formal_parameter" {
                self.read(part);
                continue;
            }
            // `this.name` and `super.name` set the field of that name.
            let setting = part
                .children()
                .find(|child| child.kind().ends_with("_formal_parameter"));
            let parameter = setting.unwrap_or(part);
            let value = self.declared_value(parameter);
            let Some(name) = parameter.child_of_kind("identifier") else {
                continue;
            };
            for other in parameter
                .children()
                .filter(|child| *child != name && child.kind() != "type")
            {
                self.read(other);
            }
            self.out.list_parameter(function, name.text());
            match setting {
                Some(_) => _ = self.out.use_member(self.this, name),
                None => self.out.declare(name.text(), value),
            }
        }
    }

    /// A value of such a type has the members of its bound.
    pub fn type_parameter(&mut self, node: Node) {
        if let Some(name) = node.field("name") {
            self.out.bind(name.text(), TermId::UNKNOWN);
            let bound = self.read_field(node, "bound");
            self.out.bind(name.text(), bound);
        }
    }
}
