//! Calls, fields, and the expressions that choose among branches.

use super::paths::last_name;
use super::reader::Reader;
use super::types::POINTERS;
use crate::syntax::facts::{Term, TermId};
use crate::syntax::readers::walk::Walk;
use crate::syntax::tree::Node;

/// Methods of an option or an iterator that hand what it holds to a closure.
#[rustfmt::skip]
const VISITING_METHODS: &[&str] = &[
    "map", "and_then", "filter", "filter_map", "flat_map", "find", "find_map", "for_each", "any", "all", "is_some_and",
    "is_none_or", "retain", "position", "sort_by_key", "map_or", "map_or_else",
];

impl Reader<'_, '_> {
    pub fn field_access(&mut self, node: Node) -> TermId {
        let value = self.read_field(node, "value");
        match node.field("field") {
            Some(name) if name.kind() == "field_identifier" => self.out.use_member(value, name),
            _ => TermId::UNKNOWN,
        }
    }

    pub fn call(&mut self, node: Node) -> TermId {
        let (Some(written), Some(list)) = (node.field("function"), node.field("arguments")) else {
            return TermId::UNKNOWN;
        };
        let callee = written
            .field("function")
            .filter(|_| written.kind() == "generic_function")
            .unwrap_or(written);
        let called = self.read(callee);
        let arguments = || list.children().filter(|argument| argument.kind() != "attribute_item");
        let calls_a_field = callee.kind() == "parenthesized_expression";
        let result = if calls_a_field {
            TermId::UNKNOWN
        } else {
            self.out.call(called, arguments().count())
        };
        self.read_field(written, "type_arguments");

        let is_visiting = callee
            .field("field")
            .is_some_and(|method| VISITING_METHODS.contains(&method.text()));
        let visited = match self.out.look_at(called) {
            Term::Member(receiver, _) if is_visiting => self.out.term(Term::Content(receiver)),
            _ => TermId::UNKNOWN,
        };
        let mut last = TermId::UNKNOWN;
        for argument in arguments() {
            if argument.kind() == "closure_expression" {
                self.closure(argument, visited);
            } else {
                last = self.read(argument);
            }
        }
        let is_of_a_pointer = callee
            .field("path")
            .is_some_and(|path| POINTERS.contains(&last_name(path)));
        match last_name(callee) {
            "Some" | "Ok" => self.out.term(Term::Holder(last)),
            "new" | "pin" | "clone" | "new_unchecked" if is_of_a_pointer => {
                self.out.term(Term::OwnOrBuiltIn(result, last))
            }
            _ => result,
        }
    }

    pub fn struct_expression(&mut self, node: Node) -> TermId {
        let built = self.read_field(node, "name");
        for initializer in node.field("body").into_iter().flat_map(Node::children) {
            let is_shorthand = initializer.kind() == "shorthand_field_initializer";
            let name = if is_shorthand {
                initializer.child_of_kind("identifier")
            } else {
                initializer.field("field")
            };
            if let Some(name) = name {
                self.out.use_member(built, name);
            }
            self.read_children(initializer);
        }
        self.out.instance(built)
    }

    /// An `if` or a `while`. What its condition binds lasts through its first block.
    pub fn condition(&mut self, node: Node) -> TermId {
        let scope = self.out.enter(None);
        self.read_field(node, "condition");
        let first = self.read_field(node, "consequence");
        self.read_field(node, "body");
        self.out.leave(scope);
        let second = self.read_field(node, "alternative");
        if first.is_known() { first } else { second }
    }

    /// Every arm has the same type, so the first that is known stands.
    pub fn match_expression(&mut self, node: Node) -> TermId {
        let matched = self.read_field(node, "value");
        let mut result = TermId::UNKNOWN;
        for arm in node.field("body").into_iter().flat_map(Node::children) {
            let scope = self.out.enter(None);
            if let Some(pattern) = arm.field("pattern") {
                self.bind_pattern(pattern, matched);
            }
            let value = self.read_field(arm, "value");
            self.out.leave(scope);
            if !result.is_known() {
                result = value;
            }
        }
        result
    }
}
