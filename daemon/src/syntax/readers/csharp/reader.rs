//! The state of the walk, which rule reads which node, and the expressions.

use crate::syntax::collector::Collector;
use crate::syntax::facts::{SymbolId, Term, TermId};
use crate::syntax::readers::walk::Walk;
use crate::syntax::tree::Node;

pub struct Reader<'c, 't> {
    pub out: &'c mut Collector<'t>,
    pub namespace: Option<SymbolId>,
    pub class: Option<SymbolId>,
    /// The names of the types that are declared inside the types around the walk.
    pub nested_types: Vec<String>,
    /// What stands before the innermost `?.`.
    tested: TermId,
}

impl Walk for Reader<'_, '_> {
    fn read(&mut self, node: Node) -> TermId {
        if matches!(node.role(), "type" | "returns") {
            return self.read_type(node);
        }
        match node.kind() {
            "identifier" => self.out.use_name(node),
            "generic_name" => {
                self.type_arguments(node);
                node.first().map_or(TermId::UNKNOWN, |name| self.out.use_name(name))
            }
            "member_access_expression" => {
                let receiver = self.receiver(node);
                self.member(receiver, node)
            }
            "member_binding_expression" => self.member(self.tested, node),
            "conditional_access_expression" => self.conditional_access(node),
            "invocation_expression" => {
                let callee = self.read_field(node, "function");
                self.call(callee, node.field("arguments"))
            }
            "object_creation_expression" | "implicit_object_creation_expression" => {
                self.creation(node, TermId::UNKNOWN)
            }
            "element_access_expression" => {
                let holder = self.read_field(node, "expression");
                self.read_field(node, "subscript");
                self.out.term(Term::Content(holder))
            }
            "cast_expression" => self.cast(node.field("value"), node.field("type")),
            "as_expression" | "is_expression" => self.cast(node.field("left"), node.field("right")),
            "await_expression" => {
                let task = self.read_children(node);
                self.out.term(Term::Content(task))
            }
            "parenthesized_expression" | "postfix_unary_expression" => self.read_children(node),
            "string_literal" | "verbatim_string_literal" | "integer_literal" | "predefined_type" => TermId::BUILT_IN,
            "qualified_name" | "alias_qualified_name" => self.read_type(node),
            _ => {
                self.read_for_effect(node);
                TermId::UNKNOWN
            }
        }
    }

    /// Gives the term of the last. What has the role of a name is no use.
    fn read_children(&mut self, node: Node) -> TermId {
        let mut last = TermId::UNKNOWN;
        for child in node.children().filter(|child| child.role() != "name") {
            last = self.read(child);
        }
        last
    }
}

impl<'c, 't> Reader<'c, 't> {
    pub fn new(out: &'c mut Collector<'t>) -> Self {
        Self {
            out,
            namespace: None,
            class: None,
            nested_types: Vec::new(),
            tested: TermId::UNKNOWN,
        }
    }

    fn read_for_effect(&mut self, node: Node) {
        match node.kind() {
            "using_directive" => self.using(node),
            "namespace_declaration" => self.namespace(node),
            "file_scoped_namespace_declaration" => self.package(node),
            "class_declaration"
            | "record_declaration"
            | "struct_declaration"
            | "interface_declaration"
            | "enum_declaration" => self.type_declaration(node),
            "method_declaration"
            | "constructor_declaration"
            | "destructor_declaration"
            | "operator_declaration"
            | "conversion_operator_declaration"
            | "indexer_declaration"
            | "local_function_statement"
            | "delegate_declaration" => self.function(node),
            "property_declaration" | "event_declaration" | "enum_member_declaration" => self.property(node),
            "field_declaration" | "event_field_declaration" => self.fields(node),
            "constructor_initializer" => self.other_constructor(node),
            "attribute" => self.attribute(node),
            "variable_declaration" => self.variables(node),
            "foreach_statement" | "from_clause" => self.for_each(node),
            "lambda_expression" | "anonymous_method_expression" => self.lambda(node),
            "block" | "for_statement" | "catch_clause" | "switch_expression_arm" => {
                let scope = self.out.enter(None);
                self.read_children(node);
                self.out.leave(scope);
            }
            "declaration_expression"
            | "declaration_pattern"
            | "recursive_pattern"
            | "var_pattern"
            | "catch_declaration"
            | "parenthesized_variable_designation"
            | "let_clause"
            | "join_clause" => {
                self.with_a_name(node);
            }
            "with_initializer" => self.set_member(TermId::UNKNOWN, node),
            "labeled_statement" | "anonymous_object_creation_expression" => {
                let is_a_label = |part: &Node| part.kind() == "identifier" && part.text_after().starts_with([':', '=']);
                for part in node.children().filter(|part| !is_a_label(part)) {
                    self.read(part);
                }
            }
            _ => _ = self.read_children(node),
        }
    }

    /// `this` and `base` are keywords, and so fill no field.
    pub fn receiver(&mut self, node: Node) -> TermId {
        if let Some(expression) = node.field("expression") {
            return self.read(expression);
        }
        let class = self.out.term_of(self.class);
        if node.has_keyword("base") {
            self.out.term(Term::Super(class))
        } else {
            self.out.instance(class)
        }
    }

    pub fn member(&mut self, receiver: TermId, node: Node) -> TermId {
        let Some(name) = node.field("name") else {
            return TermId::UNKNOWN;
        };
        self.type_arguments(name);
        self.out.use_member(receiver, name.first().unwrap_or(name))
    }

    fn conditional_access(&mut self, node: Node) -> TermId {
        let outer = self.tested;
        for part in node.children() {
            self.tested = self.read(part);
        }
        std::mem::replace(&mut self.tested, outer)
    }

    pub fn call(&mut self, callee: TermId, arguments: Option<Node>) -> TermId {
        let count = arguments.map_or(0, |list| list.children().count());
        let result = self.out.call(callee, count);
        if let Some(list) = arguments {
            self.read_children(list);
        }
        result
    }

    /// `expected` is the type that a bare `new()` makes.
    pub fn creation(&mut self, node: Node, expected: TermId) -> TermId {
        let class = match node.field("type") {
            Some(written) => self.read_type(written),
            None if matches!(self.out.look_at(expected), Term::Name(..) | Term::Member(..)) => {
                self.out.record(expected, node.line())
            }
            None => expected,
        };
        self.call(class, node.child_of_kind("argument_list"));
        let object = self.out.instance(class);
        let initializer = node.child_of_kind("initializer_expression");
        for entry in initializer.into_iter().flat_map(Node::children) {
            if entry.kind() == "assignment_expression" {
                self.set_member(object, entry);
            } else {
                self.read(entry);
            }
        }
        object
    }

    /// `Size = 1` in an initializer, or `Size: 1` in a pattern.
    pub fn set_member(&mut self, object: TermId, entry: Node) {
        for (position, part) in entry.children().enumerate() {
            if position == 0 && part.kind() == "identifier" {
                self.out.use_member(object, part);
            } else {
                self.read(part);
            }
        }
    }

    fn cast(&mut self, value: Option<Node>, written: Option<Node>) -> TermId {
        if let Some(value) = value {
            self.read(value);
        }
        let class = written.map_or(TermId::UNKNOWN, |written| self.read_type(written));
        self.out.instance(class)
    }
}
