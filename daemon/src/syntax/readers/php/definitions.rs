//! Classes, functions, properties and constants.

use super::reader::Reader;
use crate::syntax::collector::Definition;
use crate::syntax::facts::{Relation, SymbolId, TermId};
use crate::syntax::readers::walk::Walk;
use crate::syntax::symbol::Kind;
use crate::syntax::tree::Node;

impl Reader<'_, '_> {
    pub fn class(&mut self, node: Node) {
        let kind = match node.kind() {
            "interface_declaration" => Kind::Interface,
            "trait_declaration" => Kind::Trait,
            "enum_declaration" => Kind::Enum,
            _ => Kind::Class,
        };
        let name = node.field("name");
        let class = name.and_then(|name| self.out.define(Definition::new(kind, name, node)));
        self.class_body(class, node);
    }

    /// An anonymous class has no symbol.
    pub fn class_body(&mut self, class: Option<SymbolId>, node: Node) {
        for part in node.children().filter(|part| !matches!(part.role(), "name" | "body")) {
            if matches!(part.kind(), "base_clause" | "class_interface_clause") {
                self.bases(class, part);
            } else {
                self.read(part);
            }
        }
        let outer = std::mem::replace(&mut self.class, class);
        let scope = self.out.enter(class);
        self.read_field(node, "body");
        self.out.leave(scope);
        self.class = outer;
    }

    fn bases(&mut self, class: Option<SymbolId>, list: Node) {
        for written in list.children().filter(|written| written.kind() != "use_list") {
            let base = self.read(written);
            self.out.link(class, Relation::Base, base);
        }
    }

    pub fn traits(&mut self, node: Node) {
        self.bases(self.class, node);
        for rule in node.child_of_kind("use_list").into_iter().flat_map(Node::children) {
            let Some(method) = rule.first() else { continue };
            if method.kind() == "name" {
                self.out.use_non_local(method);
            } else {
                self.read(method);
            }
            let new_name = rule.children().skip(1).find(|part| part.kind() == "name");
            if let Some(name) = new_name.filter(|_| rule.kind() == "use_as_clause") {
                self.out.define(Definition::new(Kind::Method, name, rule));
            }
        }
    }

    pub fn function(&mut self, node: Node) {
        let Some(name) = node.field("name") else { return };
        let is_method = node.kind() == "method_declaration";
        let kind = if is_method { Kind::Method } else { Kind::Function };
        let function = self.out.define(Definition::new(kind, name, node));
        let declared = self.typed_value(node.field("return_type"), node, "@return", None);
        let outer_returns = std::mem::take(&mut self.returns);
        let scope = self.out.enter(function);
        self.read_field(node, "attributes");
        self.parameters(node, function);
        self.read_field(node, "body");
        self.out.leave(scope);
        let returned = std::mem::replace(&mut self.returns, outer_returns).value();
        let result = if declared.is_known() { declared } else { returned };
        self.out.link(function, Relation::Returns, result);
    }

    pub fn closure(&mut self, node: Node) {
        let outer_returns = std::mem::take(&mut self.returns);
        let scope = self.out.enter(None);
        self.parameters(node, None);
        self.read_field(node, "return_type");
        self.read_field(node, "body");
        self.out.leave(scope);
        self.returns = outer_returns;
    }

    fn parameters(&mut self, node: Node, function: Option<SymbolId>) {
        for parameter in node.field("parameters").into_iter().flat_map(Node::children) {
            let Some(name) = parameter.field("name") else { continue };
            let variable = name.text().trim_start_matches(['&', ' ']);
            self.read_field(parameter, "attributes");
            let mut value = self.typed_value(parameter.field("type"), node, "@param", Some(variable));
            if parameter.kind() == "variadic_parameter" {
                value = self.list_of(value);
            }
            self.read_field(parameter, "default_value");
            self.out.bind(variable, value);
            self.out.list_parameter(function, variable.trim_start_matches('$'));
            if parameter.kind() == "property_promotion_parameter" {
                self.property(name, parameter, value);
            }
        }
    }

    pub fn properties(&mut self, node: Node) {
        let value = self.typed_value(node.field("type"), node, "@var", None);
        for part in node.children().filter(|part| part.role() != "type") {
            match part.field("name").filter(|_| part.kind() == "property_element") {
                Some(name) => {
                    self.property(name, node, value);
                    self.read_field(part, "default_value");
                }
                None => _ = self.read(part),
            }
        }
    }

    fn property(&mut self, name: Node, whole: Node, value: TermId) {
        let mut definition = Definition::new(Kind::Field, name, whole);
        definition.name = name.text().trim_start_matches(['&', ' ', '$']);
        let property = self.out.define_in(self.class.or(self.out.holder()), definition);
        self.out.link(property, Relation::Value, value);
    }

    pub fn constants(&mut self, node: Node) {
        for part in node.children() {
            let Some(name) = part.first().filter(|_| part.kind() == "const_element") else {
                self.read(part);
                continue;
            };
            let constant = self.out.define(Definition::new(Kind::Const, name, node));
            if let Some(value) = part.children().nth(1) {
                let value = self.read(value);
                self.out.link(constant, Relation::Value, value);
            }
        }
    }

    pub fn enum_case(&mut self, node: Node) {
        if let Some(name) = node.field("name") {
            self.out.define(Definition::new(Kind::Const, name, node));
        }
        self.read_field(node, "value");
    }

    /// `define('NAME', …)` makes a constant for the whole program, wherever it stands.
    pub fn defined_constant(&mut self, call: Node) {
        let first = call.field("arguments").and_then(Node::first).and_then(Node::first);
        let quoted = first
            .filter(|first| first.children().count() == 1)
            .and_then(Node::first);
        if let Some(name) = quoted.filter(|name| name.kind() == "string_content") {
            self.out.define_in(None, Definition::new(Kind::Const, name, call));
        }
    }
}
