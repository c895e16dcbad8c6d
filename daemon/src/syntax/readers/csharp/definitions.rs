//! Namespaces and types.

use super::reader::Reader;
use crate::syntax::collector::Definition;
use crate::syntax::facts::{Relation, SymbolId, TermId};
use crate::syntax::readers::walk::Walk;
use crate::syntax::symbol::Kind;
use crate::syntax::tree::Node;

impl Reader<'_, '_> {
    pub fn namespace(&mut self, node: Node) {
        let name = node.field("name");
        let namespace = name.and_then(|name| self.out.define(Definition::new(Kind::Module, name, node)));
        let outer = std::mem::replace(&mut self.namespace, namespace);
        let scope = self.out.enter(namespace);
        self.read_field(node, "body");
        self.out.leave(scope);
        self.namespace = outer;
    }

    pub fn package(&mut self, node: Node) {
        self.out.set_package(node.field("name").map_or("", Node::text));
        self.read_children(node);
    }

    pub fn type_declaration(&mut self, node: Node) {
        let (Some(name), Some(kind)) = (node.field("name"), kind_of_type(node)) else {
            return;
        };
        let class = self.out.define(Definition::new(kind, name, node));
        let scope = self.out.enter(class);
        self.bind_type_parameters(node);
        if let Some(list) = node.child_of_kind("base_list") {
            self.bases(class, list);
        }
        let outer = std::mem::replace(&mut self.class, class);
        let outer_nested = self.nested_types.len();
        for member in node.field("body").into_iter().flat_map(Node::children) {
            if let Some(name) = kind_of_type(member).and_then(|_| member.field("name")) {
                self.nested_types.push(name.text().to_owned());
            }
        }
        for part in node.children().filter(|part| part.role() != "name") {
            match part.kind() {
                "parameter_list" if node.kind() == "record_declaration" => self.record_properties(part),
                "parameter_list" => self.parameters(part, None),
                "base_list" => {}
                _ => _ = self.read(part),
            }
        }
        self.nested_types.truncate(outer_nested);
        self.class = outer;
        self.out.leave(scope);
    }

    fn bases(&mut self, class: Option<SymbolId>, list: Node) {
        let mut base = TermId::UNKNOWN;
        for part in list.children() {
            if part.kind() == "argument_list" {
                self.call(base, Some(part));
                continue;
            }
            let has_arguments = part.kind() == "primary_constructor_base_type";
            base = self.read_type(part.first().filter(|_| has_arguments).unwrap_or(part));
            self.out.link(class, Relation::Base, base);
            if has_arguments {
                self.call(base, part.child_of_kind("argument_list"));
            }
        }
    }

    fn record_properties(&mut self, list: Node) {
        for parameter in list.children().filter(|part| part.kind() == "parameter") {
            self.property(parameter);
        }
    }
}

fn kind_of_type(node: Node) -> Option<Kind> {
    match node.kind() {
        "class_declaration" | "record_declaration" => Some(Kind::Class),
        "struct_declaration" => Some(Kind::Struct),
        "interface_declaration" => Some(Kind::Interface),
        "enum_declaration" => Some(Kind::Enum),
        "delegate_declaration" => Some(Kind::Type),
        _ => None,
    }
}
