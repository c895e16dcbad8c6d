//! The state of the walk, and which rule reads which node.

use foldhash::HashSet;

use crate::syntax::collector::Collector;
use crate::syntax::facts::{SymbolId, Term, TermId};
use crate::syntax::languages::Language;
use crate::syntax::readers::returns::Returns;
use crate::syntax::readers::walk::Walk;
use crate::syntax::tree::Node;

pub struct Reader<'c, 't> {
    pub out: &'c mut Collector<'t>,
    /// TypeScript declares a class's fields, where JavaScript may only assign them.
    pub declares_fields: bool,
    pub function: Function,
    /// The members that each class has so far.
    pub members: HashSet<(SymbolId, String)>,
}

/// What holds for the function around the walk, or for the top level.
pub struct Function {
    pub this: TermId,
    /// Variables here are definitions.
    pub is_top_level: bool,
    /// The class whose constructor this is.
    pub constructs: Option<SymbolId>,
    pub declared_result: TermId,
    pub returns: Returns,
}

impl Function {
    pub fn with_this(this: TermId) -> Self {
        Self {
            this,
            is_top_level: false,
            constructs: None,
            declared_result: TermId::UNKNOWN,
            returns: Returns::default(),
        }
    }
}

impl Walk for Reader<'_, '_> {
    fn read(&mut self, node: Node) -> TermId {
        match node.kind() {
            "identifier" | "type_identifier" => self.out.use_name(node),
            "member_expression" => self.member(node),
            "call_expression" => self.call(node),
            "new_expression" => self.construction(node),
            "this" | "this_type" => self.function.this,
            "super" => self.out.term(Term::Super(self.function.this)),
            "null" | "undefined" => TermId::NOTHING,
            "string" | "number" | "true" | "false" | "regex" => TermId::BUILT_IN,
            "template_string" => {
                self.read_children(node);
                TermId::BUILT_IN
            }
            // A promise counts as what it gives.
            "await_expression" | "non_null_expression" | "parenthesized_expression" => self.read_children(node),
            "type_annotation" | "parenthesized_type" | "readonly_type" | "type_query" => self.read_children(node),
            "as_expression" | "satisfies_expression" | "type_assertion" => self.cast(node),
            "binary_expression" => self.binary(node),
            "ternary_expression" => self.ternary(node),
            "subscript_expression" => self.subscript(node),
            "array" => self.array(node),
            "object" => self.object(node, TermId::UNKNOWN),
            "assignment_expression" => self.assignment(node),
            "arrow_function" | "function_expression" | "generator_function" => self.function_value(node),
            "class" | "class_declaration" | "abstract_class_declaration" => {
                let class = self.class(node, node.field("name"));
                self.out.term_of(class)
            }
            "generic_type" => self.generic_type(node),
            "nested_type_identifier" | "nested_identifier" => self.nested_name(node),
            "predefined_type" | "literal_type" | "array_type" | "union_type" => self.plain_type(node),
            _ => {
                self.read_for_effect(node);
                TermId::UNKNOWN
            }
        }
    }
}

impl<'c, 't> Reader<'c, 't> {
    pub fn new(out: &'c mut Collector<'t>, language: &Language) -> Self {
        Self {
            out,
            declares_fields: language.name != "javascript",
            function: Function {
                is_top_level: true,
                ..Function::with_this(TermId::UNKNOWN)
            },
            members: HashSet::default(),
        }
    }

    fn read_for_effect(&mut self, node: Node) {
        match node.kind() {
            "lexical_declaration" | "variable_declaration" => self.variables(node),
            "function_declaration" | "generator_function_declaration" | "function_signature" => {
                self.function_declaration(node);
            }
            "return_statement" => self.return_statement(node),
            "statement_block" | "for_statement" | "switch_body" => self.block(node),
            "for_in_statement" => self.for_each(node),
            "catch_clause" => self.catch_clause(node),
            "import_statement" => self.import(node),
            "export_statement" => self.export(node),
            "interface_declaration" => self.interface(node),
            "type_alias_declaration" => self.type_alias(node),
            "enum_declaration" => self.enumeration(node),
            "internal_module" | "module" => self.namespace(node),
            "function_type" | "constructor_type" | "call_signature" | "construct_signature" | "method_signature" => {
                self.callable(node, None, Function::with_this(self.function.this), TermId::UNKNOWN);
            }
            "infer_type" | "mapped_type_clause" | "index_signature" => self.type_with_a_variable(node),
            "jsx_opening_element" | "jsx_self_closing_element" | "jsx_closing_element" => self.tag(node),
            _ => _ = self.read_children(node),
        }
    }

    /// A value of the type in this field.
    pub fn read_type(&mut self, node: Node, role: &str) -> TermId {
        let written = self.read_field(node, role);
        self.out.instance(written)
    }

    /// The keys of an object are the fields of the type that is expected of it.
    pub fn read_as(&mut self, node: Node, expected: TermId) -> TermId {
        if node.kind() == "object" {
            self.object(node, expected)
        } else {
            self.read(node)
        }
    }

    /// Only at the very top, or in a namespace, is a `let` or `const` a definition.
    fn block(&mut self, node: Node) {
        let scope = self.out.enter(None);
        let was_top_level = std::mem::replace(&mut self.function.is_top_level, false);
        self.read_children(node);
        self.function.is_top_level = was_top_level;
        self.out.leave(scope);
    }
}

pub fn is_function(node: Node) -> bool {
    matches!(
        node.kind(),
        "arrow_function" | "function_expression" | "generator_function"
    )
}

pub fn is_nothing(node: Node) -> bool {
    matches!(node.text(), "null" | "undefined" | "void")
}

pub fn unquoted(string: Node<'_>) -> &str {
    string.text().trim_matches(['"', '\'', '`'])
}
