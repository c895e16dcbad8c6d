//! What declares a local variable.

use super::reader::Reader;
use crate::syntax::facts::{Term, TermId};
use crate::syntax::readers::walk::Walk;
use crate::syntax::tree::Node;

impl Reader<'_, '_> {
    pub fn variables(&mut self, node: Node) {
        let class = self.read_field(node, "type");
        for declarator in node.children().filter(|part| part.kind() == "variable_declarator") {
            let initial = self.initial_value(declarator, class);
            self.declare(declarator.field("name"), class, initial);
        }
    }

    pub fn initial_value(&mut self, declarator: Node, class: TermId) -> TermId {
        let mut value = TermId::UNKNOWN;
        for part in declarator.children().filter(|part| part.role() != "name") {
            value = self.value_of_type(part, class);
        }
        value
    }

    pub fn value_of_type(&mut self, node: Node, class: TermId) -> TermId {
        if node.kind() == "implicit_object_creation_expression" {
            self.creation(node, class)
        } else {
            self.read(node)
        }
    }

    /// With `var`, the class is unknown and the value says all.
    fn declare(&mut self, name: Option<Node>, class: TermId, value: TermId) {
        let value = if class.is_known() {
            self.out.instance(class)
        } else {
            value
        };
        if let Some(name) = name {
            self.out.declare(name.text(), value);
        }
    }

    pub fn for_each(&mut self, node: Node) {
        let scope = (node.kind() == "foreach_statement").then(|| self.out.enter(None));
        let class = self.read_field(node, "type");
        let list = node.field("right").or_else(|| node.children().last());
        let list = list.map_or(TermId::UNKNOWN, |list| self.read(list));
        let element = self.out.term(Term::Content(list));
        match node.field("left").or_else(|| node.field("name")) {
            Some(pattern) if pattern.kind() != "identifier" => _ = self.read(pattern),
            name => self.declare(name, class, element),
        }
        self.read_field(node, "body");
        if let Some(scope) = scope {
            self.out.leave(scope);
        }
    }

    pub fn lambda(&mut self, node: Node) {
        let scope = self.out.enter(None);
        for part in node.children() {
            match part.kind() {
                "implicit_parameter" => self.out.bind(part.text(), TermId::UNKNOWN),
                "parameter_list" => self.parameters(part, None),
                _ => _ = self.read(part),
            }
        }
        self.out.leave(scope);
    }

    /// A pattern or a clause, which may have a type and may name variables.
    pub fn with_a_name(&mut self, node: Node) {
        let mut class = TermId::UNKNOWN;
        for part in node.children() {
            match (part.role(), part.kind()) {
                ("type", _) => class = self.read_type(part),
                ("name", _) => self.declare(Some(part), class, TermId::UNKNOWN),
                (_, "property_pattern_clause") => {
                    let object = self.out.instance(class);
                    for entry in part.children() {
                        self.set_member(object, entry);
                    }
                }
                _ => _ = self.read(part),
            }
        }
    }
}
