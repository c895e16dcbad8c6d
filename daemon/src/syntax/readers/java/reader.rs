//! Which rule reads which node, and the expressions, types and local variables.

use crate::syntax::collector::Collector;
use crate::syntax::facts::{SymbolId, Term, TermId, UNCOUNTED};
use crate::syntax::readers::walk::Walk;
use crate::syntax::symbol::Kind;
use crate::syntax::tree::Node;

/// Each holds values of its last argument.
#[rustfmt::skip]
const HOLDERS: &[&str] = &[
    "List", "ArrayList", "LinkedList", "Set", "HashSet", "Collection", "Iterable", "Iterator", "Queue", "Deque", "Stream",
    "Optional", "Map", "HashMap", "ConcurrentMap",
];

pub struct Reader<'c, 't> {
    pub out: &'c mut Collector<'t>,
    pub class: Option<SymbolId>,
    /// The name of the class that `class` extends.
    pub superclass: String,
}

impl Walk for Reader<'_, '_> {
    fn read(&mut self, node: Node) -> TermId {
        match node.kind() {
            "type_identifier" if matches!(node.text(), "var" | "Object") => TermId::UNKNOWN,
            "identifier" | "type_identifier" => self.out.use_name(node),
            "this" => {
                let class = self.out.term_of(self.class);
                self.out.instance(class)
            }
            "super" => {
                let class = self.out.term_of(self.class);
                self.out.term(Term::Super(class))
            }
            "field_access" | "scoped_identifier" | "scoped_type_identifier" => self.dotted(node),
            "method_invocation" => self.call(node),
            "object_creation_expression" => self.construction(node),
            "string_literal" | "decimal_integer_literal" | "integral_type" | "boolean_type" | "void_type" => {
                TermId::BUILT_IN
            }
            "parenthesized_expression" | "annotated_type" | "wildcard" | "type_bound" => self.read_children(node),
            "ternary_expression" => {
                self.read_field(node, "condition");
                let first = self.read_field(node, "consequence");
                let second = self.read_field(node, "alternative");
                self.out.either(first, second)
            }
            "cast_expression" => {
                self.read_field(node, "value");
                self.read_type(node)
            }
            "generic_type" => self.generic_type(node),
            "array_type" => {
                let content = self.read_field(node, "element");
                self.out.holder_of(content)
            }
            "array_access" => {
                let array = self.read_field(node, "array");
                self.read_field(node, "index");
                self.out.term(Term::Content(array))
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
            class: None,
            superclass: String::new(),
        }
    }

    fn read_for_effect(&mut self, node: Node) {
        match node.kind() {
            "package_declaration" => self.out.set_package(node.children().last().map_or("", Node::text)),
            "import_declaration" => self.import(node),
            "class_declaration" | "record_declaration" => self.type_declaration(Kind::Class, node),
            "interface_declaration" | "annotation_type_declaration" => self.type_declaration(Kind::Interface, node),
            "enum_declaration" => self.type_declaration(Kind::Enum, node),
            "enum_constant" => self.enum_constant(node),
            "method_declaration"
            | "constructor_declaration"
            | "compact_constructor_declaration"
            | "annotation_type_element_declaration" => self.method(node),
            "field_declaration" => self.fields(Kind::Field, node),
            "constant_declaration" => self.fields(Kind::Const, node),
            "local_variable_declaration" => self.local_variables(node),
            "resource" | "catch_formal_parameter" | "instanceof_expression" | "type_pattern" => self.typed_name(node),
            "enhanced_for_statement" => self.for_each(node),
            "lambda_expression" => self.lambda(node),
            "method_reference" => self.method_reference(node),
            "explicit_constructor_invocation" => self.other_constructor(node),
            "annotation" => self.annotation(node),
            "labeled_statement" => _ = node.children().last().map(|statement| self.read(statement)),
            "break_statement" | "continue_statement" => {}
            "block" | "for_statement" | "try_with_resources_statement" | "catch_clause" | "switch_block" => {
                let scope = self.out.enter(None);
                self.read_children(node);
                self.out.leave(scope);
            }
            _ => _ = self.read_children(node),
        }
    }

    /// A value of the node's type.
    pub fn read_type(&mut self, node: Node) -> TermId {
        let written = self.read_field(node, "type");
        self.out.instance(written)
    }

    fn generic_type(&mut self, node: Node) -> TermId {
        let Some(name) = node.first() else {
            return TermId::UNKNOWN;
        };
        let named = self.read(name);
        let arguments = node.child_of_kind("type_arguments");
        let last = arguments.map_or(TermId::UNKNOWN, |arguments| self.read_children(arguments));
        if !HOLDERS.contains(&name.text()) {
            return named;
        }
        let holder = self.out.holder_of(last);
        self.out.term(Term::OwnOrBuiltIn(named, holder))
    }

    fn dotted(&mut self, node: Node) -> TermId {
        let mut parts = node.children();
        let first = parts.next().map_or(TermId::UNKNOWN, |first| self.read(first));
        parts.fold(first, |outer, name| match name.kind() {
            "this" => self.out.instance(outer),
            _ => self.out.use_member(outer, name),
        })
    }

    fn call(&mut self, node: Node) -> TermId {
        let receiver = node.field("object").map(|object| self.read(object));
        self.read_field(node, "type_arguments");
        let Some(name) = node.field("name") else {
            return TermId::UNKNOWN;
        };
        let called = match receiver {
            Some(receiver) => self.out.use_member(receiver, name),
            None => self.out.use_non_local(name),
        };
        self.call_with_arguments(called, node)
    }

    pub fn call_with_arguments(&mut self, called: TermId, node: Node) -> TermId {
        let count = node.field("arguments").map_or(0, |list| list.children().count());
        let result = self.out.call(called, count);
        self.read_field(node, "arguments");
        result
    }

    fn construction(&mut self, node: Node) -> TermId {
        let Some(written) = node.field("type") else {
            return TermId::UNKNOWN;
        };
        let name = written
            .first()
            .filter(|_| written.kind() == "generic_type")
            .unwrap_or(written);
        let class = self.read(name);
        self.call_with_arguments(class, node);
        for other in written.children().filter(|child| child.kind() == "type_arguments") {
            self.read(other);
        }
        if let Some(outer) = node.first().filter(|first| *first != written) {
            self.read(outer);
        }
        self.anonymous_class(node, name, class);
        self.out.instance(class)
    }

    /// `this(…)` and `super(…)`.
    fn other_constructor(&mut self, node: Node) {
        let target = self.read_field(node, "constructor");
        let name = match (node.field("constructor").map(Node::kind), self.class) {
            (Some("this"), Some(class)) => self.out.symbol(class).name.clone(),
            _ => self.superclass.clone(),
        };
        let constructor = self.out.member(target, &name);
        self.out.record(constructor, node.line());
        self.call_with_arguments(constructor, node);
    }

    fn method_reference(&mut self, node: Node) {
        let mut called = node.first().map_or(TermId::UNKNOWN, |first| self.read(first));
        if let Some(name) = node.children().skip(1).find(|child| child.kind() == "identifier") {
            called = self.out.use_member(called, name);
        }
        self.out.call(called, UNCOUNTED.into());
    }

    fn annotation(&mut self, node: Node) {
        let named = self.read_field(node, "name");
        for argument in node.field("arguments").into_iter().flat_map(Node::children) {
            if let Some(key) = argument.field("key") {
                self.out.use_member(named, key);
            }
            self.read(argument.field("value").unwrap_or(argument));
        }
    }

    fn local_variables(&mut self, declaration: Node) {
        self.modifiers(declaration);
        let declared = self.read_type(declaration);
        for declarator in declaration.fields("declarator") {
            let assigned = self.read_field(declarator, "value");
            let is_inferred = declaration.field("type").is_some_and(|written| written.text() == "var");
            if let Some(name) = declarator.field("name") {
                self.out
                    .declare(name.text(), if is_inferred { assigned } else { declared });
            }
        }
    }

    /// A node that ends in a type and a name, or that has them as its fields.
    fn typed_name(&mut self, node: Node) {
        let name = node
            .field("name")
            .or(node.children().last().filter(|_| node.kind() == "type_pattern"));
        let mut declared = TermId::UNKNOWN;
        for child in node.children().filter(|child| Some(*child) != name) {
            let is_one_type = child.kind() == "catch_type" && child.children().count() == 1;
            let term = if is_one_type {
                self.read_children(child)
            } else {
                self.read(child)
            };
            if child.role() != "value" {
                declared = self.out.instance(term);
            }
        }
        if let Some(name) = name {
            self.out.declare(name.text(), declared);
        }
    }

    fn for_each(&mut self, node: Node) {
        let visited = self.read_field(node, "value");
        let declared = self.read_type(node);
        let each = if declared.is_known() {
            declared
        } else {
            self.out.term(Term::Content(visited))
        };
        let scope = self.out.enter(None);
        if let Some(name) = node.field("name") {
            self.out.declare(name.text(), each);
        }
        self.read_field(node, "body");
        self.out.leave(scope);
    }

    fn lambda(&mut self, node: Node) {
        let scope = self.out.enter(None);
        match node.field("parameters") {
            Some(name) if name.kind() == "identifier" => self.out.bind(name.text(), TermId::UNKNOWN),
            list => self.parameters(list, None),
        }
        self.read_field(node, "body");
        self.out.leave(scope);
    }
}
