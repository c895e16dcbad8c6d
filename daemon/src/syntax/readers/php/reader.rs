//! The state of the walk, which rule reads which node, and the expressions.

use foldhash::HashSet;

use crate::syntax::collector::Collector;
use crate::syntax::facts::{SymbolId, Term, TermId};
use crate::syntax::readers::returns::Returns;
use crate::syntax::readers::walk::Walk;
use crate::syntax::tree::Node;

pub struct Reader<'c, 't> {
    pub out: &'c mut Collector<'t>,
    /// As it is written, with backslashes.
    pub namespace: String,
    /// Its symbol, unless it is the file's package.
    pub namespace_symbol: Option<SymbolId>,
    /// The names that `use` has brought in.
    pub imported: HashSet<String>,
    pub class: Option<SymbolId>,
    pub returns: Returns,
}

impl Walk for Reader<'_, '_> {
    fn read(&mut self, node: Node) -> TermId {
        match node.kind() {
            "null" => TermId::NOTHING,
            "variable_name" => self.variable(node),
            "name" | "qualified_name" | "relative_name" | "relative_scope" => self.use_path(node),
            "member_access_expression"
            | "nullsafe_member_access_expression"
            | "scoped_property_access_expression"
            | "class_constant_access_expression" => self.member(node),
            "member_call_expression" | "nullsafe_member_call_expression" | "scoped_call_expression" => {
                let method = self.member(node);
                self.call(method, node)
            }
            "function_call_expression" => self.function_call(node),
            "object_creation_expression" => self.creation(node),
            "assignment_expression" | "reference_assignment_expression" => self.assignment(node),
            "subscript_expression" => {
                let holder = self.read_first_of(node);
                self.out.term(Term::Content(holder))
            }
            "binary_expression" if node.first().is_some_and(|left| left.text_after().starts_with("??")) => {
                self.read_first_of(node)
            }
            "string" | "integer" | "float" | "boolean" | "nowdoc" => TermId::BUILT_IN,
            "parenthesized_expression" | "clone_expression" | "named_type" | "optional_type" => {
                self.read_children(node)
            }
            "union_type" => self.union(node),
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
            namespace: String::new(),
            namespace_symbol: None,
            imported: HashSet::default(),
            class: None,
            returns: Returns::default(),
        }
    }

    fn read_for_effect(&mut self, node: Node) {
        match node.kind() {
            "class_declaration" | "interface_declaration" | "trait_declaration" | "enum_declaration" => {
                self.class(node);
            }
            "anonymous_class" => self.class_body(None, node),
            "function_definition" | "method_declaration" => self.function(node),
            "anonymous_function" | "arrow_function" | "property_hook" => self.closure(node),
            "property_declaration" => self.properties(node),
            "const_declaration" => self.constants(node),
            "enum_case" => self.enum_case(node),
            "use_declaration" => self.traits(node),
            "namespace_definition" => self.namespace(node),
            "namespace_use_declaration" => self.imports(node),
            "require_expression" | "require_once_expression" | "include_expression" | "include_once_expression" => {
                self.included_file(node);
            }
            "foreach_statement" => self.for_each(node),
            "catch_clause" => self.catch(node),
            "return_statement" => {
                if let Some(value) = node.first().filter(|value| value.kind() != "null") {
                    let value = self.read(value);
                    self.returns.add(value);
                }
            }
            "attribute" => {
                let class = node.first().map_or(TermId::UNKNOWN, |name| self.read(name));
                self.call(class, node);
            }
            "goto_statement" | "named_label_statement" | "primitive_type" | "visibility_modifier" => {}
            _ => _ = self.read_children(node),
        }
    }

    fn variable(&mut self, node: Node) -> TermId {
        if node.text() == "$this" {
            let class = self.out.term_of(self.class);
            return self.out.instance(class);
        }
        self.out.local(node.text()).unwrap_or(TermId::UNKNOWN)
    }

    fn member(&mut self, node: Node) -> TermId {
        let mut parts = node.children();
        let (Some(receiver), Some(name)) = (parts.next(), parts.next()) else {
            return self.read_children(node);
        };
        let receiver = self.read(receiver);
        let is_static_property = node.kind() == "scoped_property_access_expression";
        let name = name.first().filter(|_| is_static_property).unwrap_or(name);
        if name.kind() != "name" {
            self.read(name);
            return TermId::UNKNOWN;
        }
        if name.text() == "class" && node.kind() == "class_constant_access_expression" {
            return receiver;
        }
        self.out.use_member(receiver, name)
    }

    fn call(&mut self, callee: TermId, node: Node) -> TermId {
        let list = node.child_of_kind("arguments");
        let arguments = || list.into_iter().flat_map(Node::children);
        let result = self.out.call(callee, arguments().count());
        for argument in arguments() {
            for value in argument.children().filter(|part| part.role() != "name") {
                self.read(value);
            }
        }
        result
    }

    fn function_call(&mut self, node: Node) -> TermId {
        let name = node.field("function").map_or("", Node::text);
        if name.trim_start_matches('\\') == "define" {
            self.defined_constant(node);
        }
        let function = self.read_field(node, "function");
        self.call(function, node)
    }

    fn creation(&mut self, node: Node) -> TermId {
        let Some(written) = node.first() else {
            return TermId::UNKNOWN;
        };
        let class = self.read(written);
        if matches!(written.text(), "self" | "static") {
            self.out.record(class, written.line());
        }
        self.call(class, node);
        self.out.instance(class)
    }

    /// `A|null` and `A|false` are as good as `A`.
    fn union(&mut self, node: Node) -> TermId {
        let mut classes = Vec::new();
        for part in node.children().filter(|part| part.kind() != "primitive_type") {
            classes.push(self.read(part));
        }
        if let [only] = classes[..] {
            only
        } else {
            TermId::UNKNOWN
        }
    }
}
