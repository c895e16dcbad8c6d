//! Patterns, and the statements and expressions that bind them.

use super::paths::last_name;
use super::reader::Reader;
use crate::syntax::facts::{Term, TermId};
use crate::syntax::readers::walk::Walk;
use crate::syntax::tree::Node;

impl Reader<'_, '_> {
    pub fn let_binding(&mut self, node: Node) {
        let declared = self.read_type(node, "type");
        let assigned = self.read_field(node, "value");
        self.read_field(node, "alternative");
        if let Some(pattern) = node.field("pattern") {
            self.bind_pattern(pattern, if declared.is_known() { declared } else { assigned });
        }
    }

    pub fn for_each(&mut self, node: Node) {
        let visited = self.read_field(node, "value");
        let each = self.out.term(Term::Content(visited));
        let scope = self.out.enter(None);
        if let Some(pattern) = node.field("pattern") {
            self.bind_pattern(pattern, each);
        }
        self.read_field(node, "body");
        self.out.leave(scope);
    }

    pub fn closure(&mut self, node: Node, argument: TermId) {
        let scope = self.out.enter(None);
        for parameter in node.field("parameters").into_iter().flat_map(Node::children) {
            if parameter.kind() != "parameter" {
                self.bind_pattern(parameter, argument);
                continue;
            }
            let declared = self.read_type(parameter, "type");
            if let Some(pattern) = parameter.field("pattern") {
                self.bind_pattern(pattern, declared);
            }
        }
        self.read_field(node, "return_type");
        self.read_field(node, "body");
        self.out.leave(scope);
    }

    pub fn bind_pattern(&mut self, pattern: Node, value: TermId) {
        match pattern.kind() {
            // By convention, a capital starts a constant or a variant.
            "identifier" if pattern.text().starts_with(char::is_uppercase) => _ = self.read(pattern),
            "identifier" => self.out.bind(pattern.text(), value),
            "tuple_struct_pattern" => {
                self.read_field(pattern, "type");
                let opens_a_holder = matches!(pattern.field("type").map(last_name), Some("Some" | "Ok" | "Ready"));
                let inner = if opens_a_holder {
                    self.out.term(Term::Content(value))
                } else {
                    TermId::UNKNOWN
                };
                self.bind_children(pattern, inner);
            }
            "struct_pattern" => {
                let matched = self.read_field(pattern, "type");
                for field in pattern.children().filter(|child| child.kind() == "field_pattern") {
                    let Some(name) = field.field("name") else { continue };
                    let held = self.out.use_member(matched, name);
                    match field.field("pattern") {
                        Some(inner) => self.bind_pattern(inner, held),
                        None => self.out.bind(name.text(), held),
                    }
                }
            }
            "tuple_pattern" | "slice_pattern" => self.bind_children(pattern, TermId::UNKNOWN),
            "match_pattern" | "or_pattern" | "ref_pattern" | "mut_pattern" | "reference_pattern"
            | "captured_pattern" => {
                self.bind_children(pattern, value);
                self.read_field(pattern, "condition");
            }
            _ => _ = self.read(pattern),
        }
    }

    fn bind_children(&mut self, pattern: Node, value: TermId) {
        for inner in pattern.children().filter(|child| child.role().is_empty()) {
            self.bind_pattern(inner, value);
        }
    }
}
