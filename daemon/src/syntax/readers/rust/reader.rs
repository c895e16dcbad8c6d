//! The state of the walk, and which rule reads which node.

use crate::syntax::collector::Collector;
use crate::syntax::facts::{SymbolId, Term, TermId};
use crate::syntax::readers::walk::Walk;
use crate::syntax::symbol::Kind;
use crate::syntax::tree::{Grammar, Node};

pub struct Reader<'c, 't> {
    pub out: &'c mut Collector<'t>,
    /// For the items inside macros.
    pub grammar: &'c Grammar,
    pub place: Place,
    /// What the latest `#[path = "…"]` said, for the `mod` line after it.
    pub module_path: Option<String>,
}

#[derive(Clone, Copy, Default)]
pub struct Place {
    /// The `impl`, trait or type that `Self` means.
    pub self_type: Option<SymbolId>,
    pub is_in_a_function: bool,
}

impl Walk for Reader<'_, '_> {
    fn read(&mut self, node: Node) -> TermId {
        match node.kind() {
            "identifier" | "type_identifier" => self.name(node),
            "self" => {
                let self_type = self.out.term_of(self.place.self_type);
                self.out.instance(self_type)
            }
            "scoped_identifier" | "scoped_type_identifier" => self.path(node),
            "field_expression" => self.field_access(node),
            "call_expression" => self.call(node),
            "struct_expression" => self.struct_expression(node),
            "string_literal" | "integer_literal" | "boolean_literal" | "primitive_type" | "lifetime" | "label" => {
                TermId::BUILT_IN
            }
            "reference_expression"
            | "unary_expression"
            | "parenthesized_expression"
            | "await_expression"
            | "unsafe_block"
            | "else_clause"
            | "reference_type"
            | "pointer_type"
            | "dynamic_type"
            | "abstract_type"
            | "bracketed_type"
            | "qualified_type" => self.read_children(node),
            "generic_function" | "bounded_type" | "trait_bounds" => self.read_first_of(node),
            "try_expression" | "index_expression" => {
                let holder = self.read_first_of(node);
                self.out.term(Term::Content(holder))
            }
            "type_cast_expression" => {
                let cast_to = self.read_children(node);
                self.out.instance(cast_to)
            }
            "generic_type" | "generic_type_with_turbofish" => self.generic_type(node),
            "array_type" => {
                let content = self.read_first_of(node);
                self.out.holder_of(content)
            }
            "block" => {
                let scope = self.out.enter(None);
                let last = self.read_children(node);
                self.out.leave(scope);
                last
            }
            "expression_statement" if !node.text().ends_with(';') => self.read_children(node),
            "if_expression" | "while_expression" => self.condition(node),
            "match_expression" => self.match_expression(node),
            _ => {
                self.read_for_effect(node);
                TermId::UNKNOWN
            }
        }
    }
}

impl<'c, 't> Reader<'c, 't> {
    pub fn new(out: &'c mut Collector<'t>, grammar: &'c Grammar, place: Place) -> Self {
        Self {
            out,
            grammar,
            place,
            module_path: None,
        }
    }

    fn read_for_effect(&mut self, node: Node) {
        match node.kind() {
            "let_declaration" | "let_condition" => self.let_binding(node),
            "for_expression" => self.for_each(node),
            "closure_expression" => self.closure(node, TermId::UNKNOWN),
            "macro_invocation" => self.macro_invocation(node),
            "macro_definition" => self.macro_definition(node),
            "attribute_item" | "inner_attribute_item" => self.attribute(node),
            "function_item" | "function_signature_item" => self.function(node),
            "struct_item" | "union_item" => self.type_item(Kind::Struct, node),
            "enum_item" => self.type_item(Kind::Enum, node),
            "trait_item" => self.type_item(Kind::Trait, node),
            "type_item" | "associated_type" => self.type_alias(node),
            "impl_item" => self.impl_block(node),
            "const_item" | "static_item" | "enum_variant" => self.value_item(Kind::Const, node),
            "field_declaration" => self.value_item(Kind::Field, node),
            "mod_item" => self.module(node),
            "use_declaration" => self.use_declaration(node),
            "extern_crate_declaration" => self.extern_crate(node),
            "type_binding" => _ = self.read_field(node, "type"),
            "visibility_modifier" => {}
            _ => _ = self.read_children(node),
        }
    }

    /// A value of the type in this field.
    pub fn read_type(&mut self, node: Node, role: &str) -> TermId {
        let written = self.read_field(node, role);
        self.out.instance(written)
    }

    pub fn name(&mut self, name: Node) -> TermId {
        match name.text() {
            "Self" => self.out.term_of(self.place.self_type),
            "_" => TermId::UNKNOWN,
            _ => self.out.use_name(name),
        }
    }
}
