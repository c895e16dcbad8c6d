//! Which rule reads which node, and the expressions and types.

use crate::syntax::collector::Collector;
use crate::syntax::facts::{Term, TermId};
use crate::syntax::readers::walk::Walk;
use crate::syntax::tree::Node;

pub struct Reader<'c, 't> {
    pub out: &'c mut Collector<'t>,
    /// Outside a function, variables are definitions.
    pub is_in_a_function: bool,
}

impl Walk for Reader<'_, '_> {
    fn read(&mut self, node: Node) -> TermId {
        match node.kind() {
            "identifier" | "type_identifier" if matches!(node.text(), "any" | "_") => TermId::UNKNOWN,
            "identifier" | "type_identifier" | "package_identifier" => self.out.use_name(node),
            "selector_expression" | "qualified_type" => {
                let mut parts = node.children();
                let outer = parts.next().map_or(TermId::UNKNOWN, |first| self.read(first));
                parts.fold(outer, |outer, name| self.out.use_member(outer, name))
            }
            "call_expression" => self.call(node),
            "interpreted_string_literal" | "raw_string_literal" | "int_literal" => TermId::BUILT_IN,
            "pointer_type" | "parenthesized_type" | "parenthesized_expression" | "literal_element" | "type_elem" => {
                self.read_children(node)
            }
            "unary_expression" => {
                let operand = self.read_children(node);
                let receives = node.text().starts_with("<-");
                if receives {
                    self.out.term(Term::Content(operand))
                } else {
                    operand
                }
            }
            "generic_type" | "slice_expression" => self.read_first_of(node),
            "index_expression" => {
                let holder = self.read_first_of(node);
                self.out.term(Term::Content(holder))
            }
            "slice_type" | "array_type" | "implicit_length_array_type" | "map_type" | "channel_type" => {
                let content = self.read_children(node);
                self.out.holder_of(content)
            }
            "type_assertion_expression" | "type_conversion_expression" => {
                self.read_field(node, "operand");
                self.read_type(node, "type")
            }
            "composite_literal" => {
                let value = self.read_type(node, "type");
                if let Some(body) = node.field("body") {
                    self.literal(body, value);
                }
                value
            }
            _ => {
                self.read_for_effect(node);
                TermId::UNKNOWN
            }
        }
    }
}

impl<'c, 't> Reader<'c, 't> {
    pub fn new(out: &'c mut Collector<'t>) -> Self {
        Self {
            out,
            is_in_a_function: false,
        }
    }

    fn read_for_effect(&mut self, node: Node) {
        match node.kind() {
            "package_clause" => self.out.set_package(node.first().map_or("", Node::text)),
            "import_spec" => self.import(node),
            "function_declaration" | "method_declaration" => self.function_declaration(node),
            "func_literal" | "function_type" | "method_elem" => self.function(node, None),
            "type_spec" | "type_alias" => self.type_declaration(node),
            "const_declaration" | "var_declaration" | "var_spec_list" => self.variables(node),
            "short_var_declaration" | "receive_statement" => self.short_declaration(node),
            "struct_type" => self.fields(node),
            "range_clause" => self.range(node),
            "type_switch_statement" => self.type_switch(node),
            "block"
            | "if_statement"
            | "for_statement"
            | "expression_switch_statement"
            | "expression_case"
            | "default_case"
            | "communication_case" => {
                let scope = self.out.enter(None);
                self.read_children(node);
                self.out.leave(scope);
            }
            _ => _ = self.read_children(node),
        }
    }

    /// A value of the type in this field.
    pub fn read_type(&mut self, node: Node, role: &str) -> TermId {
        let written = self.read_field(node, role);
        self.out.instance(written)
    }

    /// A function with several results counts as giving its first.
    fn call(&mut self, node: Node) -> TermId {
        let (Some(callee), Some(arguments)) = (node.field("function"), node.field("arguments")) else {
            return TermId::UNKNOWN;
        };
        let called = self.read(callee);
        let result = self.out.call(called, arguments.children().count());
        self.read_field(node, "type_arguments");
        let first = self.read_first_of(arguments);
        match callee.text() {
            "new" | "make" => self.out.instance(first),
            "append" => first,
            _ => result,
        }
    }

    /// `{Name: "x"}` as a `value` of a struct, or `{{…}, {…}}` as a list or a map, whose elements may leave out their type.
    fn literal(&mut self, body: Node, value: TermId) {
        let is_a_holder =
            matches!(self.out.look_at(value), Term::Instance(of) if matches!(self.out.look_at(of), Term::Holder(_)));
        for element in body.children() {
            if let Some(key) = element.field("key").and_then(Node::first) {
                if key.kind() != "identifier" || is_a_holder {
                    self.read(key);
                } else {
                    self.out.use_member(value, key);
                }
            }
            let held = element.field("value").unwrap_or(element);
            match held.first().filter(|inner| inner.kind() == "literal_value") {
                Some(inner) => {
                    let content = self.out.term(Term::Content(value));
                    self.literal(inner, content);
                }
                None => _ = self.read(held),
            }
        }
    }
}
