//! The state of the walk, and which rule reads which node.

use crate::syntax::collector::Collector;
use crate::syntax::facts::{Term, TermId};
use crate::syntax::readers::walk::Walk;
use crate::syntax::symbol::Kind;
use crate::syntax::tree::Node;

pub struct Reader<'c, 't> {
    pub out: &'c mut Collector<'t>,
    pub this: TermId,
}

impl Walk for Reader<'_, '_> {
    fn read(&mut self, node: Node) -> TermId {
        match node.kind() {
            "identifier" | "type_identifier" | "identifier_dollar_escaped" => self.out.use_name(node),
            "this" => self.this,
            "super" => self.out.term(Term::Super(self.this)),
            "type" => self.written_type(node),
            "member_expression" | "null_aware_member_expression" | "assignable_expression" => self.member(node),
            "call_expression" => self.call(node),
            "new_expression" | "const_object_expression" | "constructor_invocation" => self.construction(node),
            "cascade" => self.cascade(node),
            "index_expression" | "null_aware_index_expression" => {
                let holder = self.read_field(node, "object");
                self.read_field(node, "index");
                self.out.term(Term::Content(holder))
            }
            "type_cast_expression" | "type_cast" => {
                let cast_to = self.read_children(node);
                if node.kind() == "type_cast" {
                    self.out.instance(cast_to)
                } else {
                    cast_to
                }
            }
            // A future counts as what it gives.
            "await_expression" | "unary_expression" | "null_assertion_expression" | "parenthesized_expression" => {
                self.read_children(node)
            }
            _ => {
                self.read_for_effect(node);
                TermId::UNKNOWN
            }
        }
    }

    /// Gives the term of the last.
    fn read_children(&mut self, node: Node) -> TermId {
        let mut last = TermId::UNKNOWN;
        for child in node.children_and_keywords() {
            last = self.read(child);
        }
        last
    }
}

impl Reader<'_, '_> {
    fn read_for_effect(&mut self, node: Node) {
        match node.kind() {
            "import_specification" | "library_export" | "part_directive" | "part_of_directive" => self.directive(node),
            "library_name" | "label" => {}
            "class_declaration" | "extension_type_declaration" => self.named_type(Kind::Class, node),
            "mixin_declaration" => self.named_type(Kind::Trait, node),
            "enum_declaration" => self.named_type(Kind::Enum, node),
            "extension_declaration" => self.extension(node),
            "enum_entry" => self.enum_entry(node),
            "type_alias" => self.type_alias(node),
            "formal_parameter_list" => self.parameters(node, None),
            "type_parameter" => self.type_parameter(node),
            "initialized_variable_definition" | "initialized_variable_declaration" => self.local_variables(node),
            "variable_pattern" | "catch_clause" => self.bind_names(node),
            "object_pattern" => self.object_pattern(node),
            "initializer_list_entry" | "redirection" => self.other_constructor(node),
            "field_initializer" => self.field_initializer(node),
            "for_statement" | "for_element" => self.for_loop(node),
            "block" | "function_expression" | "function_type" | "switch_expression_case" | "switch_statement_case" => {
                let scope = self.out.enter(None);
                self.read_children(node);
                self.out.leave(scope);
            }
            kind if is_declaration(kind) => self.declaration(node),
            _ => _ = self.read_children(node),
        }
    }

    /// A value of the type that stands in this node.
    pub fn declared_value(&mut self, node: Node) -> TermId {
        let written = node
            .child_of_kind("type")
            .map_or(TermId::UNKNOWN, |written| self.read(written));
        self.out.instance(written)
    }
}

/// Of a function, a member or a top-level variable.
fn is_declaration(kind: &str) -> bool {
    let kind = kind.strip_prefix("external_").unwrap_or(kind);
    matches!(
        kind,
        "member_declaration"
            | "function_declaration"
            | "local_function_declaration"
            | "getter_declaration"
            | "setter_declaration"
            | "variable_declaration"
            | "top_level_variable_declaration"
    )
}
