//! The statements that declare variables.

use super::reader::Reader;
use crate::syntax::collector::Definition;
use crate::syntax::facts::{Relation, Term, TermId};
use crate::syntax::readers::walk::Walk;
use crate::syntax::symbol::Kind;
use crate::syntax::tree::Node;

impl Reader<'_, '_> {
    pub fn variables(&mut self, declaration: Node) {
        // A constant that says nothing more repeats the type of the one above it.
        let mut repeated = TermId::UNKNOWN;
        for spec in declaration.children() {
            if spec.kind() == "var_spec_list" {
                self.variables(spec);
                continue;
            }
            if spec.field("type").is_some() || spec.field("value").is_some() {
                repeated = self.read_type(spec, "type");
            }
            self.variable(spec, repeated);
        }
    }

    fn variable(&mut self, spec: Node, declared: TermId) {
        let mut values = spec.field("value").into_iter().flat_map(Node::children);
        for name in spec.fields("name") {
            let is_a_definition = !self.is_in_a_function && name.text() != "_";
            let symbol = is_a_definition.then(|| self.out.define(Definition::new(Kind::Const, name, spec)));
            let scope = self.out.enter(symbol.flatten());
            let assigned = values.next().map_or(TermId::UNKNOWN, |value| self.read(value));
            self.out.leave(scope);
            let value = if spec.field("type").is_some() || declared.is_known() {
                declared
            } else {
                assigned
            };
            match symbol {
                Some(symbol) => self.out.link(symbol, Relation::Value, value),
                None => self.out.declare(name.text(), value),
            }
        }
    }

    pub fn short_declaration(&mut self, node: Node) {
        let values: Vec<TermId> = match node.field("right") {
            Some(list) if list.kind() == "expression_list" => list.children().map(|value| self.read(value)).collect(),
            _ => vec![self.read_field(node, "right")],
        };
        self.bind_each(node.field("left"), &values);
    }

    pub fn range(&mut self, clause: Node) {
        let visited = self.read_field(clause, "right");
        let each = self.out.term(Term::Content(visited));
        self.bind_each(clause.field("left"), &[TermId::UNKNOWN, each]);
    }

    fn bind_each(&mut self, names: Option<Node>, values: &[TermId]) {
        for (position, name) in names.into_iter().flat_map(Node::children).enumerate() {
            if name.kind() == "identifier" {
                self.out
                    .declare(name.text(), values.get(position).copied().unwrap_or(TermId::UNKNOWN));
            } else {
                self.read(name);
            }
        }
    }

    /// In a case with one type, the switch's variable is of that type.
    pub fn type_switch(&mut self, switch: Node) {
        let whole = self.out.enter(None);
        self.read_field(switch, "initializer");
        let switched_on = self.read_field(switch, "value");
        for case in switch.children().filter(|child| child.role().is_empty()) {
            let scope = self.out.enter(None);
            let types: Vec<TermId> = case.fields("type").map(|written| self.read(written)).collect();
            let value = match types[..] {
                [only] => self.out.instance(only),
                _ => switched_on,
            };
            self.bind_each(switch.field("alias"), &[value]);
            for statement in case.children().filter(|child| child.role() != "type") {
                self.read(statement);
            }
            self.out.leave(scope);
        }
        self.out.leave(whole);
    }
}
