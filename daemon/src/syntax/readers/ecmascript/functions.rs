//! Functions of every form, and their parameters.

use super::reader::{Function, Reader, is_function, is_nothing};
use crate::syntax::collector::Definition;
use crate::syntax::facts::{Relation, SymbolId, TermId};
use crate::syntax::readers::walk::Walk;
use crate::syntax::symbol::Kind;
use crate::syntax::tree::Node;

/// Each takes a function and gives one that is called in its place.
const WRAPPERS: &[&str] = &["useCallback", "memo", "forwardRef", "observer", "debounce", "throttle"];

impl Reader<'_, '_> {
    pub fn function_declaration(&mut self, node: Node) -> Option<SymbolId> {
        let symbol = self.define_here(Definition::new(Kind::Function, node.field("name")?, node));
        self.callable(node, symbol, Function::with_this(TermId::UNKNOWN), TermId::UNKNOWN);
        symbol
    }

    /// A function that is not assigned to a name. It may still have one of its own.
    pub fn function_value(&mut self, node: Node) -> TermId {
        let scope = self.out.enter(None);
        let symbol = node
            .field("name")
            .and_then(|name| self.define_here(Definition::new(Kind::Function, name, node)));
        self.function_of(node, symbol, TermId::UNKNOWN);
        self.out.leave(scope);
        self.out.term_of(symbol)
    }

    /// Inside a function or a block, the name means this definition until the scope ends.
    pub fn define_here(&mut self, definition: Definition) -> Option<SymbolId> {
        let name = definition.name;
        let symbol = self.out.define(definition);
        if !self.function.is_top_level {
            self.out.bind_definition(name, symbol);
        }
        symbol
    }

    /// Reads a value that [`function_in`] accepts, as the function `symbol`. An arrow keeps the `this` around it.
    pub fn function_of(&mut self, value: Node, symbol: Option<SymbolId>, this: TermId) {
        if value.kind() != "call_expression" {
            let this = if value.kind() == "arrow_function" {
                self.function.this
            } else {
                this
            };
            return self.callable(value, symbol, Function::with_this(this), TermId::UNKNOWN);
        }
        let wrapper = self.read_field(value, "function");
        let arguments = || value.field("arguments").into_iter().flat_map(Node::children);
        self.out.call(wrapper, arguments().count());
        self.read_field(value, "type_arguments");
        for (position, argument) in arguments().enumerate() {
            if position == 0 {
                self.function_of(argument, symbol, this);
            } else {
                self.read(argument);
            }
        }
    }

    /// Reads the parameters, result and body of any function, method or signature.
    pub fn callable(&mut self, node: Node, symbol: Option<SymbolId>, function: Function, first_argument: TermId) {
        let outer = std::mem::replace(&mut self.function, function);
        let scope = self.out.enter(symbol);
        let mut has_declared_result = false;
        for child in node.children() {
            match child.role() {
                "name" => {}
                "type_parameters" => self.type_parameters(child),
                "parameter" => self.parameter(child, symbol, first_argument),
                "parameters" => {
                    for (position, parameter) in child.children().enumerate() {
                        let argument = if position == 0 { first_argument } else { TermId::UNKNOWN };
                        self.parameter(parameter, symbol, argument);
                    }
                }
                "return_type" => {
                    has_declared_result = true;
                    self.function.declared_result = self.read_type(node, "return_type");
                }
                "body" if child.kind() == "statement_block" => _ = self.read_children(child),
                "body" => self.returned(child),
                _ => _ = self.read(child),
            }
        }
        self.out.leave(scope);
        let function = std::mem::replace(&mut self.function, outer);
        let result = if has_declared_result {
            function.declared_result
        } else {
            function.returns.value()
        };
        let is_getter = node.has_keyword("get");
        let relation = if is_getter { Relation::Value } else { Relation::Returns };
        self.out.link(symbol, relation, result);
    }

    fn parameter(&mut self, node: Node, function: Option<SymbolId>, argument: TermId) {
        let is_typescript = matches!(node.kind(), "required_parameter" | "optional_parameter");
        let Some(pattern) = (if is_typescript {
            node.field("pattern")
        } else {
            Some(node)
        }) else {
            return;
        };
        let mut value = argument;
        if is_typescript {
            for decorator in node.children().filter(|child| child.kind() == "decorator") {
                self.read(decorator);
            }
            let default = self.read_field(node, "value");
            if node.field("type").is_some() {
                value = self.read_type(node, "type");
            } else if default.is_known() {
                value = default;
            }
            self.parameter_property(node, pattern, value);
        }
        if pattern.kind() == "this" {
            self.function.this = value;
            return;
        }
        self.bind_parameter(pattern, value, function);
    }

    /// `constructor(private store: Store)` defines a field too.
    fn parameter_property(&mut self, node: Node, name: Node, value: TermId) {
        let is_property = node.child_of_kind("accessibility_modifier").is_some() || node.has_keyword("readonly");
        if let Some(class) = self.function.constructs.filter(|_| is_property) {
            let field = self
                .out
                .define_in(Some(class), Definition::new(Kind::Field, name, node));
            self.out.link(field, Relation::Value, value);
        }
    }

    pub fn return_statement(&mut self, node: Node) {
        if let Some(value) = node.first() {
            self.returned(value);
        }
    }

    fn returned(&mut self, value: Node) {
        let term = self.read_as(value, self.function.declared_result);
        if !is_nothing(value) {
            self.function.returns.add(term);
        }
    }
}

/// The function that a value is, bare or behind a wrapper such as `memo(…)`.
pub fn function_in(value: Node) -> Option<Node> {
    if is_function(value) {
        return Some(value);
    }
    if value.kind() != "call_expression" {
        return None;
    }
    let callee = value.field("function")?;
    let wrapper = callee.field("property").unwrap_or(callee);
    if !WRAPPERS.contains(&wrapper.text()) {
        return None;
    }
    function_in(value.field("arguments")?.first()?)
}

/// A name that is given a function. Its signature runs up to that function's body.
pub fn named_function<'a>(kind: Kind, name: Node<'a>, whole: Node, function: Node) -> Definition<'a> {
    Definition {
        body_start: function.field("body").map(|body| body.span().bytes.start),
        ..Definition::new(kind, name, whole)
    }
}
