//! What gives a variable its value.

use super::reader::Reader;
use crate::syntax::facts::{Term, TermId};
use crate::syntax::readers::walk::Walk;
use crate::syntax::tree::Node;

impl Reader<'_, '_> {
    pub fn assignment(&mut self, node: Node) -> TermId {
        let assigned = self.read_field(node, "right");
        let Some(target) = node.field("left") else {
            return assigned;
        };
        let documented = self.typed_value(None, node, "@var", Some(target.text()));
        let value = if documented.is_known() { documented } else { assigned };
        self.assign(target, value);
        value
    }

    fn assign(&mut self, target: Node, value: TermId) {
        match target.kind() {
            "variable_name" => {
                if !self.out.assign(target.text(), value) {
                    self.out.variable(target.text(), value);
                }
            }
            "list_literal" | "by_ref" => {
                for part in target.children() {
                    self.assign(part, TermId::UNKNOWN);
                }
            }
            _ => _ = self.read(target),
        }
    }

    pub fn for_each(&mut self, node: Node) {
        let mut parts = node.children();
        let (Some(list), Some(target)) = (parts.next(), parts.next()) else {
            return;
        };
        let list = self.read(list);
        let element = self.out.term(Term::Content(list));
        if target.kind() == "pair" {
            for (part, value) in target.children().zip([TermId::UNKNOWN, element]) {
                self.assign(part, value);
            }
        } else {
            self.assign(target, element);
        }
        for statement in parts {
            self.read(statement);
        }
    }

    pub fn catch(&mut self, node: Node) {
        if let Some(classes) = node.field("type") {
            let last = self.read_children(classes);
            let is_one_class = classes.children().count() == 1;
            let error = self.out.instance(if is_one_class { last } else { TermId::UNKNOWN });
            if let Some(variable) = node.field("name") {
                self.assign(variable, error);
            }
        }
        self.read_field(node, "body");
    }
}
