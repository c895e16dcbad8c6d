//! Types as they are written, calls, members and local variables.

use super::reader::Reader;
use crate::syntax::facts::{Term, TermId};
use crate::syntax::readers::walk::Walk;
use crate::syntax::tree::Node;

impl Reader<'_, '_> {
    /// `prefix.Name<Arguments>?`.
    pub fn written_type(&mut self, node: Node) -> TermId {
        let mut written = None;
        for part in node.children() {
            written = Some(match (part.kind(), written) {
                ("type_identifier", Some(prefix)) => self.out.use_member(prefix, part),
                ("type_arguments", Some(generic)) => {
                    let last = self.read_children(part);
                    match node.first().map_or("", Node::text) {
                        "Future" | "FutureOr" => last,
                        "List" | "Set" | "Iterable" | "Map" | "Stream" => {
                            let content = self.out.instance(last);
                            self.out.term(Term::Holder(content))
                        }
                        _ => generic,
                    }
                }
                _ => self.read(part),
            });
        }
        written.unwrap_or(TermId::UNKNOWN)
    }

    pub fn member(&mut self, node: Node) -> TermId {
        let Some(property) = node.field("property") else {
            return self.read_children(node);
        };
        let mut object = TermId::UNKNOWN;
        for part in node.children_and_keywords().filter(|part| *part != property) {
            object = self.read(part);
        }
        self.out.use_member(object, property)
    }

    pub fn call(&mut self, node: Node) -> TermId {
        let callee = self.read_field(node, "function");
        self.arguments(node, callee)
    }

    /// `new A()`, `const A.named()` or `A<T>.named()`.
    pub fn construction(&mut self, node: Node) -> TermId {
        let mut callee = self.read_field(node, "type");
        if let Some(name) = node.child_of_kind("identifier") {
            callee = self.out.use_member(callee, name);
        }
        self.arguments(node, callee)
    }

    /// Gives what the call gives. The label of a constructor's argument mostly names the field that it sets.
    fn arguments(&mut self, call: Node, callee: TermId) -> TermId {
        let list = call.child_of_kind("arguments");
        let result = self.out.call(callee, list.map_or(0, |list| list.children().count()));
        if let Some(generics) = call.child_of_kind("type_arguments") {
            self.read(generics);
        }
        let is_constructor = call.first().is_some_and(|first| {
            let written = first.text().trim_start_matches('_');
            matches!(first.kind(), "identifier" | "type") && written.starts_with(char::is_uppercase)
        });
        for argument in list.into_iter().flat_map(Node::children) {
            if let Some(label) = argument.child_of_kind("label").and_then(Node::first)
                && is_constructor
            {
                self.out.use_member(result, label);
            }
            self.read(argument);
        }
        result
    }

    /// `: super.named(…)` or `: this.named(…)`.
    pub fn other_constructor(&mut self, node: Node) {
        let mut callee = TermId::UNKNOWN;
        for part in node.children_and_keywords() {
            callee = match part.kind() {
                "identifier" => self.out.use_member(callee, part),
                "arguments" => self.arguments(node, callee),
                _ => self.read(part),
            };
        }
    }

    /// In `a..b()..c = d`, each section starts from `a`, which is also the value.
    pub fn cascade(&mut self, node: Node) -> TermId {
        let mut target = TermId::UNKNOWN;
        for child in node.children_and_keywords() {
            if child.kind() != "cascade_section" {
                target = self.read(child);
                continue;
            }
            let mut term = target;
            for step in child.children() {
                term = self.cascade_step(step, term);
            }
        }
        target
    }

    fn cascade_step(&mut self, step: Node, mut term: TermId) -> TermId {
        if !step.kind().starts_with("cascade_") {
            return self.read(step);
        }
        for part in step.children() {
            term = match part.kind() {
                "identifier" if part.role() != "index" => self.out.use_member(term, part),
                "arguments" => self.arguments(step, term),
                "type_arguments" => term,
                _ => self.cascade_step(part, term),
            };
        }
        term
    }

    /// `Type a = 1, b`.
    pub fn local_variables(&mut self, node: Node) {
        let declared = self.declared_value(node);
        let further = node.children().filter(|child| child.kind() == "initialized_identifier");
        for declarator in std::iter::once(node).chain(further) {
            let assigned = self.read_field(declarator, "value");
            if let Some(name) = declarator.field("name") {
                self.out
                    .declare(name.text(), if declared.is_known() { declared } else { assigned });
            }
        }
    }

    pub fn for_loop(&mut self, node: Node) {
        let scope = self.out.enter(None);
        if let Some(name) = node.field("name") {
            let declared = self.declared_value(node);
            let list = self.read_field(node, "value");
            let element = self.out.term(Term::Content(list));
            self.out
                .bind(name.text(), if declared.is_known() { declared } else { element });
            self.read_field(node, "body");
        } else {
            self.read_children(node);
        }
        self.out.leave(scope);
    }

    /// Of a pattern or a `catch`.
    pub fn bind_names(&mut self, node: Node) {
        let declared = self.declared_value(node);
        for name in node.children().filter(|child| child.kind() == "identifier") {
            self.out.bind(name.text(), declared);
        }
    }

    /// `Point(x: var left)`.
    pub fn object_pattern(&mut self, node: Node) {
        let mut matched = TermId::UNKNOWN;
        for part in node.children() {
            match (part.kind(), part.first()) {
                ("type_identifier", _) => {
                    let written = self.read(part);
                    matched = self.out.instance(written);
                }
                ("label", Some(name)) => _ = self.out.use_member(matched, name),
                _ => _ = self.read(part),
            }
        }
    }

    /// In `: size = size`, the first is the field, whatever the parameters are called.
    pub fn field_initializer(&mut self, node: Node) {
        for part in node.children() {
            match part.role() {
                "name" => self.out.use_member(self.this, part),
                _ => self.read(part),
            };
        }
    }
}
