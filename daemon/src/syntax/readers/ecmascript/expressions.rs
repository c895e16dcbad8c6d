//! Calls, members and the other expressions whose value may be evident.

use super::reader::{Function, Reader, is_function};
use crate::syntax::facts::{Term, TermId};
use crate::syntax::readers::walk::Walk;
use crate::syntax::tree::Node;

/// Methods of an array that hand each element to a function, as its first argument.
#[rustfmt::skip]
const VISITING_METHODS: &[&str] = &[
    "map", "flatMap", "forEach", "filter", "find", "findLast", "findIndex", "some", "every", "sort",
];

impl Reader<'_, '_> {
    pub fn member(&mut self, node: Node) -> TermId {
        let object = self.read_field(node, "object");
        match node.field("property") {
            Some(property) if property.text() == "prototype" => self.out.instance(object),
            Some(property) => self.out.use_member(object, property),
            None => TermId::UNKNOWN,
        }
    }

    pub fn call(&mut self, node: Node) -> TermId {
        let (Some(callee), Some(arguments)) = (node.field("function"), node.field("arguments")) else {
            self.read_children(node);
            return TermId::UNKNOWN;
        };
        if let Some(module) = self.required_module(callee, arguments) {
            return module;
        }
        let called = match self.wrapper_of_the_file(callee) {
            Some(wrapper) => self.read_as_top_level(wrapper),
            None => self.read(callee),
        };
        let result = self.out.call(called, arguments.children().count());
        self.read_field(node, "type_arguments");
        let element = self.visited_element(callee, called);
        for argument in arguments.children() {
            if element.is_known() && argument.kind() == "arrow_function" {
                self.callable(argument, None, Function::with_this(self.function.this), element);
            } else {
                self.read(argument);
            }
        }
        result
    }

    /// The function in `(function () { … })()`, in which older libraries define everything.
    fn wrapper_of_the_file<'a>(&self, callee: Node<'a>) -> Option<Node<'a>> {
        let inner = if callee.kind() == "parenthesized_expression" {
            callee.first()?
        } else {
            callee
        };
        (self.function.is_top_level && self.out.holder().is_none() && is_function(inner)).then_some(inner)
    }

    fn read_as_top_level(&mut self, wrapper: Node) -> TermId {
        let function = Function {
            is_top_level: true,
            ..Function::with_this(TermId::UNKNOWN)
        };
        self.callable(wrapper, None, function, TermId::UNKNOWN);
        TermId::UNKNOWN
    }

    fn visited_element(&mut self, callee: Node, called: TermId) -> TermId {
        let is_visiting = |method: Node| VISITING_METHODS.contains(&method.text());
        match self.out.look_at(called) {
            Term::Member(receiver, _) if callee.field("property").is_some_and(is_visiting) => {
                self.out.term(Term::Content(receiver))
            }
            _ => TermId::UNKNOWN,
        }
    }

    pub fn construction(&mut self, node: Node) -> TermId {
        let class = self.read_field(node, "constructor");
        let arguments = node.field("arguments").map_or(0, |list| list.children().count());
        self.out.call(class, arguments);
        let holder = match (node.field("constructor"), node.field("type_arguments")) {
            (Some(name), Some(type_arguments)) => self.built_in_generic(name, type_arguments),
            _ => None,
        };
        self.read_field(node, "arguments");
        holder.unwrap_or_else(|| self.out.instance(class))
    }

    pub fn cast(&mut self, node: Node) -> TermId {
        let mut children = node.children();
        let (value, written) = match (children.next(), children.next()) {
            (Some(written), Some(value)) if node.kind() == "type_assertion" => (value, written.first()),
            (Some(value), written) => (value, written),
            (None, _) => return TermId::UNKNOWN,
        };
        // `as const` names no type.
        let Some(written) = written else {
            return self.read(value);
        };
        let cast_to = self.read(written);
        let cast_to = self.out.instance(cast_to);
        self.read_as(value, cast_to);
        cast_to
    }

    pub fn binary(&mut self, node: Node) -> TermId {
        let (first, second) = (self.read_field(node, "left"), self.read_field(node, "right"));
        let Some(left) = node.field("left") else {
            return TermId::UNKNOWN;
        };
        let operator = left.text_after();
        if operator.starts_with("instanceof") {
            self.out.note_type_test(left.text(), second);
        }
        if operator.starts_with("||") || operator.starts_with("??") {
            return self.out.either(first, second);
        }
        TermId::UNKNOWN
    }

    pub fn ternary(&mut self, node: Node) -> TermId {
        self.read_field(node, "condition");
        let (first, second) = (
            self.read_field(node, "consequence"),
            self.read_field(node, "alternative"),
        );
        self.out.either(first, second)
    }

    pub fn subscript(&mut self, node: Node) -> TermId {
        let holder = self.read_field(node, "object");
        self.read_field(node, "index");
        self.out.term(Term::Content(holder))
    }

    pub fn array(&mut self, node: Node) -> TermId {
        let mut first = None;
        let mut is_uniform = true;
        for element in node.children() {
            let term = self.read(element);
            is_uniform &= *first.get_or_insert(term) == term;
        }
        let content = first.filter(|_| is_uniform).unwrap_or(TermId::UNKNOWN);
        self.out.term(Term::Holder(content))
    }

    /// A JSX tag in lower case is the browser's own, and its attributes are nobody's fields.
    pub fn tag(&mut self, node: Node) {
        let is_component = |name: &Node| name.kind() != "identifier" || !name.text().starts_with(char::is_lowercase);
        let component = node.field("name").filter(is_component);
        if let Some(name) = component {
            let called = self.read(name);
            if node.kind() != "jsx_closing_element" {
                self.out.call(called, 1);
            }
        }
        for attribute in node.children().filter(|child| child.role() != "name") {
            if let Some(key) = attribute.child_of_kind("property_identifier")
                && component.is_some()
            {
                self.use_key(TermId::UNKNOWN, key);
            }
            self.read_children(attribute);
        }
    }
}
