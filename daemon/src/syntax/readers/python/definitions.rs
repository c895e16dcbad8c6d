//! Functions, classes and type aliases.

use super::annotations::last_name;
use super::reader::{Function, Reader};
use crate::syntax::collector::Definition;
use crate::syntax::facts::{Relation, SymbolId, TermId};
use crate::syntax::readers::walk::Walk;
use crate::syntax::symbol::Kind;
use crate::syntax::tree::Node;

impl Reader<'_, '_> {
    pub fn decorated(&mut self, node: Node) {
        for child in node.children() {
            if child.kind() == "function_definition" {
                self.function_definition(child, Some(node));
            } else {
                self.read(child);
            }
        }
    }

    fn define(&mut self, kind: Kind, name: Node, whole: Node) -> Option<SymbolId> {
        let symbol = self.out.define(Definition::new(kind, name, whole));
        if self.function.is_some() {
            self.out.bind_definition(name.text(), symbol);
        } else {
            self.defined.insert((self.out.holder(), name.text().to_owned()), symbol);
        }
        symbol
    }

    pub fn function_definition(&mut self, node: Node, decorated: Option<Node>) {
        let Some(name) = node.field("name") else { return };
        let decorators = || {
            decorated
                .into_iter()
                .flat_map(Node::children)
                .filter(|child| *child != node)
        };
        let has_decorator = |ending: &str| decorators().any(|decorator| decorator.text().trim_end().ends_with(ending));
        let class = self
            .out
            .holder()
            .filter(|holder| self.out.symbol(*holder).kind == Kind::Class);
        let symbol = self.define(Kind::Function, name, node);

        // Annotations and defaults see the names around the function, and not its parameters.
        let mut parameters = self.parameters(node);
        let declared = node.field("return_type").map(|written| self.annotation(written));
        let mut function = Function::default();
        let scope = self.out.enter(symbol);
        if let Some(class) = class.filter(|_| !has_decorator("staticmethod") && !parameters.is_empty()) {
            let (receiver, _) = parameters.remove(0);
            let class_term = self.out.term_of(Some(class));
            let is_the_class = has_decorator("classmethod") || name.text() == "__new__";
            let value = if is_the_class {
                class_term
            } else {
                self.out.instance(class_term)
            };
            self.out.declare(receiver, value);
            function.receiver = Some((receiver.to_owned(), class));
        }
        for (parameter, value) in parameters {
            self.out.list_parameter(symbol, parameter);
            self.out.declare(parameter, value);
        }
        let outer = self.function.replace(function);
        self.read_field(node, "body");
        let function = std::mem::replace(&mut self.function, outer).unwrap_or_default();
        self.out.leave(scope);

        let result = declared.map_or(function.returns.value(), |declared| self.out.instance(declared));
        let is_property = has_decorator("property");
        let relation = if is_property {
            Relation::Value
        } else {
            Relation::Returns
        };
        self.out.link(symbol, relation, result);
    }

    /// Each name, with a value of its type.
    fn parameters<'a>(&mut self, function: Node<'a>) -> Vec<(&'a str, TermId)> {
        let mut parameters = Vec::new();
        for parameter in function.field("parameters").into_iter().flat_map(Node::children) {
            let declared = self.read_field(parameter, "type");
            self.read_field(parameter, "value");
            let name = std::iter::successors(Some(parameter), |node| node.first()).last();
            if let Some(name) = name.filter(|name| name.kind() == "identifier") {
                let gathers_several = parameter.text().starts_with('*');
                let value = if gathers_several {
                    TermId::BUILT_IN
                } else {
                    self.out.instance(declared)
                };
                parameters.push((name.text(), value));
            }
        }
        parameters
    }

    pub fn lambda(&mut self, node: Node) {
        let parameters = self.parameters(node);
        let scope = self.out.enter(None);
        for (name, value) in parameters {
            self.out.bind(name, value);
        }
        self.read_field(node, "body");
        self.out.leave(scope);
    }

    pub fn class_definition(&mut self, node: Node) {
        let Some(name) = node.field("name") else { return };
        let mut bases = Vec::new();
        for base in node.field("superclasses").into_iter().flat_map(Node::children) {
            let term = self.annotation(base);
            let head = base.first().filter(|_| base.kind() == "subscript").unwrap_or(base);
            let adds_nothing = matches!(last_name(head.text()), "object" | "Generic" | "Protocol" | "ABC");
            if base.kind() != "keyword_argument" && !adds_nothing {
                bases.push(term);
            }
        }
        let class = self.define(Kind::Class, name, node);
        for base in bases {
            self.out.link(class, Relation::Base, base);
        }
        let Some(body) = node.field("body") else { return };
        self.note_methods(body, class);
        let outer = self.function.take();
        let scope = self.out.enter(class);
        self.read_children(body);
        self.out.leave(scope);
        self.function = outer;
    }

    /// So that `self.size = 0` defines no field where `size` is a property further down.
    fn note_methods(&mut self, body: Node, class: Option<SymbolId>) {
        for member in body.children() {
            let function = member.field("definition").unwrap_or(member);
            if let Some(name) = function
                .field("name")
                .filter(|_| function.kind() == "function_definition")
            {
                self.defined.insert((class, name.text().to_owned()), None);
            }
        }
    }

    pub fn type_alias(&mut self, node: Node) {
        let left = node.field("left");
        let Some(name) = std::iter::successors(left, |node| node.first()).last() else {
            return;
        };
        let alias = self.define(Kind::Type, name, node);
        let aliased = self.read_field(node, "right");
        self.out.link(alias, Relation::Value, aliased);
    }
}
