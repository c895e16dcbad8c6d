//! The state of the walk, which rule reads which node, and the expressions.

use std::cell::Cell;

use super::unwrapping::MacroBody;
use crate::syntax::collector::Collector;
use crate::syntax::facts::{Term, TermId};
use crate::syntax::readers::preprocessor::Directive;
use crate::syntax::readers::walk::Walk;
use crate::syntax::tree::{Grammar, Node, Span};

/// A file whose macros have been blanked out.
pub struct Prepared<'a> {
    pub grammar: &'a Grammar,
    pub text: &'a str,
    pub macro_bodies: &'a [MacroBody<'a>],
    /// The bodies of its functions, and for each whether it has been read.
    pub blocks: &'a [Span],
    pub were_read: Vec<Cell<bool>>,
}

pub struct Reader<'c, 't> {
    pub out: &'c mut Collector<'t>,
    /// Those that have yet to be read.
    pub directives: &'c [Directive<'t>],
    pub file: &'c Prepared<'c>,
    /// The class of `this`.
    pub class: TermId,
    /// Here a variable is no definition.
    pub is_in_a_function: bool,
    /// The line of the `template` before the definition that comes next.
    pub template_line: Option<usize>,
}

impl Walk for Reader<'_, '_> {
    fn read(&mut self, node: Node) -> TermId {
        match node.kind() {
            "identifier" | "type_identifier" | "namespace_identifier" => self.out.use_name(node),
            "qualified_identifier" | "nested_namespace_specifier" => self.qualified(node),
            "template_type" | "template_function" => self.template(None, node),
            "this" => self.out.instance(self.class),
            "field_expression" => self.field_expression(node),
            "call_expression" => self.call_expression(node),
            "new_expression" => self.new_expression(node),
            "subscript_expression" | "pointer_expression" => self.pointed_to(node),
            "cast_expression" | "compound_literal_expression" => {
                let class = self.read_field(node, "type");
                let value = self.out.instance(class);
                if let Some(operand) = node.field("value") {
                    self.read_as(operand, value);
                }
                value
            }
            "type_descriptor" => self.type_descriptor(node),
            "parenthesized_expression" | "template_argument_list" | "dependent_type" | "trailing_return_type" => {
                self.read_children(node)
            }
            "struct_specifier" | "class_specifier" | "union_specifier" | "enum_specifier" => {
                self.tagged_type(node, None)
            }
            "string_literal" | "raw_string_literal" | "number_literal" | "char_literal" => TermId::BUILT_IN,
            _ => {
                self.read_for_effect(node);
                TermId::UNKNOWN
            }
        }
    }
}

impl<'c, 't> Reader<'c, 't> {
    pub fn new(out: &'c mut Collector<'t>, file: &'c Prepared<'c>, directives: &'c [Directive<'t>]) -> Self {
        Self {
            out,
            directives,
            file,
            class: TermId::UNKNOWN,
            is_in_a_function: false,
            template_line: None,
        }
    }

    fn read_for_effect(&mut self, node: Node) {
        match node.kind() {
            "function_definition" => self.function_definition(node),
            "declaration" | "field_declaration" => self.declaration(node),
            "type_definition" => self.type_definition(node),
            "alias_declaration" | "concept_definition" => self.alias(node),
            "enumerator" => self.enumerator(node),
            "namespace_definition" => self.namespace(node),
            "using_declaration" | "namespace_alias_definition" => self.using(node),
            "template_declaration" => self.template_declaration(node),
            "friend_declaration" => self.friend(node),
            "parameter_list" => self.parameters(node, None),
            "for_range_loop" => self.for_each(node),
            "field_initializer" => self.member_initializer(node),
            "initializer_list" => _ = self.read_as(node, TermId::UNKNOWN),
            "field_identifier" => _ = self.out.use_member(TermId::UNKNOWN, node),
            "compound_statement" | "for_statement" | "lambda_expression" | "catch_clause" => self.block(node),
            _ => _ = self.read_children(node),
        }
    }

    /// A pointer counts as what it points to, and a smart one as a holder of that.
    fn pointed_to(&mut self, node: Node) -> TermId {
        let mut pointer = TermId::UNKNOWN;
        for part in node.children() {
            let term = self.read(part);
            if part.role() == "argument" {
                pointer = term;
            }
        }
        if node.kind() == "pointer_expression" && node.text().starts_with('&') {
            return pointer;
        }
        self.out.term(Term::Content(pointer))
    }

    fn field_expression(&mut self, node: Node) -> TermId {
        let (Some(object), Some(name)) = (node.field("argument"), node.field("field")) else {
            return self.read_children(node);
        };
        let mut receiver = self.read(object);
        if object.text_after().starts_with("->") && object.kind() != "this" {
            receiver = self.out.term(Term::Content(receiver));
        }
        self.member(receiver, name)
    }

    fn call_expression(&mut self, node: Node) -> TermId {
        let Some(function) = node.field("function") else {
            return self.read_children(node);
        };
        if let Some(value) = self.cast_or_maker(function, node.field("arguments")) {
            return value;
        }
        let callee = self.read(function);
        self.call(callee, node.field("arguments"))
    }

    pub fn call(&mut self, callee: TermId, arguments: Option<Node>) -> TermId {
        let count = arguments.map_or(0, |list| list.children().count());
        let result = self.out.call(callee, count);
        if let Some(list) = arguments {
            self.read_children(list);
        }
        result
    }

    fn new_expression(&mut self, node: Node) -> TermId {
        self.read_field(node, "placement");
        self.read_field(node, "declarator");
        let class = self.read_field(node, "type");
        self.call(class, node.field("arguments"));
        self.out.instance(class)
    }

    /// `size(0)` after a constructor's colon names a field or a base.
    fn member_initializer(&mut self, node: Node) {
        let Some(name) = node.first() else { return };
        let member = match name.kind() {
            "field_identifier" => self.out.use_non_local(name),
            "template_method" => self.template(None, name),
            _ => self.read(name),
        };
        self.call(member, node.children().nth(1));
    }

    /// Reads a value that may be a list in braces, whose designators name the fields of `expected`.
    pub fn read_as(&mut self, node: Node, expected: TermId) -> TermId {
        if node.kind() != "initializer_list" {
            return self.read(node);
        }
        for entry in node.children() {
            if entry.kind() != "initializer_pair" {
                let is_a_list = matches!(self.out.look_at(expected), Term::Holder(_));
                let element = self
                    .out
                    .term(Term::Content(if is_a_list { expected } else { TermId::UNKNOWN }));
                self.read_as(entry, element);
                continue;
            }
            let mut target = expected;
            for part in entry.children() {
                target = match (part.kind(), part.first()) {
                    ("field_designator", Some(name)) => self.out.use_member(target, name),
                    ("subscript_designator", _) => {
                        self.read(part);
                        self.out.term(Term::Content(target))
                    }
                    _ => self.read_as(part, target),
                };
            }
        }
        expected
    }
}
