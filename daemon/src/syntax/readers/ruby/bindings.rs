//! What gives a variable or a constant its value: assignments, parameters and patterns.

use super::reader::Reader;
use crate::syntax::collector::Definition;
use crate::syntax::facts::{Relation, SymbolId, TermId};
use crate::syntax::readers::walk::Walk;
use crate::syntax::symbol::Kind;
use crate::syntax::tree::Node;

impl Reader<'_, '_> {
    pub fn assignment(&mut self, node: Node) -> TermId {
        let (Some(left), Some(right)) = (node.field("left"), node.field("right")) else {
            return self.read_children(node);
        };
        let is_update = node.kind() == "operator_assignment" && !left.text_after().starts_with("||=");
        if is_update {
            self.read(right);
            return self.read(left);
        }
        if matches!(left.kind(), "constant" | "scope_resolution") && self.class_from_call(left, right, node) {
            return TermId::UNKNOWN;
        }
        let value = self.read(right);
        self.assign(left, value, node);
        value
    }

    fn assign(&mut self, target: Node, value: TermId, statement: Node) {
        match target.kind() {
            "identifier" => {
                if !self.out.assign(target.text(), value) {
                    self.out.variable(target.text(), value);
                }
            }
            "constant" | "scope_resolution" => {
                let constant = self.define_constant(Kind::Const, target, statement);
                self.out.link(constant, Relation::Value, value);
            }
            "instance_variable" | "class_variable" => self.assign_field(target, value, statement),
            "call" => self.assign_attribute(target),
            "left_assignment_list" | "destructured_left_assignment" | "rest_assignment" => {
                for part in target.children() {
                    self.assign(part, TermId::UNKNOWN, statement);
                }
            }
            _ => _ = self.read(target),
        }
    }

    /// The first assignment in a class defines it.
    fn assign_field(&mut self, name: Node, value: TermId, statement: Node) {
        let class = self.out.term_of(self.class);
        let key = self.out.member(class, name.text());
        if self.class.is_none() || !self.fields.insert(key) {
            self.read(name);
            return;
        }
        let definition = Definition::new(Kind::Field, name, statement);
        let field = self.out.define_in(self.class, definition);
        self.out.link(field, Relation::Value, value);
    }

    /// `a.size = 1` calls `size=`, which `attr_accessor :size` defines under the shorter name.
    fn assign_attribute(&mut self, target: Node) {
        let receiver = self.read_field(target, "receiver");
        if let Some(name) = target.field("method") {
            self.out.use_member(receiver, name);
            let setter = self.out.member(receiver, &format!("{}=", name.text()));
            self.out.record(setter, name.line());
        }
    }

    pub fn bind_parameters(&mut self, owner: Node, method: Option<SymbolId>) {
        for parameter in owner.field("parameters").into_iter().flat_map(Node::children) {
            if parameter.kind() == "destructured_parameter" {
                self.bind_pattern(parameter);
                continue;
            }
            self.read_field(parameter, "value");
            let name = parameter.field("name").unwrap_or(parameter);
            if name.kind() == "identifier" {
                self.out.list_parameter(method, name.text());
                self.out.bind(name.text(), TermId::UNKNOWN);
            }
        }
    }

    pub fn block(&mut self, node: Node) {
        let scope = self.out.enter(None);
        self.bind_parameters(node, None);
        self.read_field(node, "body");
        self.out.leave(scope);
    }

    pub fn rescue(&mut self, node: Node) {
        let classes = node.field("exceptions");
        let last = classes.map_or(TermId::UNKNOWN, |classes| self.read_children(classes));
        if let Some(variable) = node.field("variable").and_then(Node::first) {
            let is_one_class = classes.is_some_and(|classes| classes.children().count() == 1);
            let class = if is_one_class { last } else { TermId::UNKNOWN };
            let error = self.out.instance(class);
            self.assign(variable, error, variable);
        }
        self.read_field(node, "body");
    }

    pub fn with_a_pattern(&mut self, node: Node) {
        for child in node.children() {
            if child.role() == "pattern" {
                self.bind_pattern(child);
            } else {
                self.read(child);
            }
        }
    }

    fn bind_pattern(&mut self, pattern: Node) {
        match pattern.kind() {
            "identifier" | "hash_key_symbol" => self.out.bind(pattern.text(), TermId::UNKNOWN),
            "constant" | "scope_resolution" | "expression_reference_pattern" | "lambda" => _ = self.read(pattern),
            _ => {
                let has_value = pattern.field("value").is_some();
                for part in pattern.children().filter(|part| !has_value || part.role() != "key") {
                    self.bind_pattern(part);
                }
            }
        }
    }
}
