//! Functions, their prototypes and their parameters.

use super::declarations::Defined;
use super::declarator::Declarator;
use super::reader::Reader;
use crate::syntax::collector::Definition;
use crate::syntax::facts::{Relation, SymbolId, TermId};
use crate::syntax::readers::walk::Walk;
use crate::syntax::symbol::Kind;
use crate::syntax::tree::Node;

impl Reader<'_, '_> {
    pub fn function_definition(&mut self, node: Node) {
        let declarator = Declarator::of(node.field("declarator"));
        // Otherwise the grammar has taken a macro with a block for a function.
        let is_one = declarator.function.is_some() && (!self.is_in_a_function || node.field("type").is_some());
        if !is_one {
            self.read_children(node);
        } else if let Some(defined) = self.define_macro_body(node) {
            self.function_body(node, &declarator, defined);
        } else {
            let class = self.read_field(node, "type");
            self.function(node, &declarator, class);
        }
    }

    fn define_macro_body(&mut self, node: Node) -> Option<Defined> {
        let heading = node.field("type")?;
        let start = heading.span().bytes.start;
        let position = self
            .file
            .macro_bodies
            .binary_search_by_key(&start, |body| body.start)
            .ok()?;
        let body = &self.file.macro_bodies[position];
        let mut definition = Definition::new(Kind::Function, heading, node);
        (definition.name, definition.owner) = (body.name, body.owner);
        let symbol = self.define_as(definition)?;
        // The owner keeps it apart from a function of the same name, and may be a test's fixture.
        let owner = self.out.name(body.owner);
        self.out.link(Some(symbol), Relation::Owner, owner);
        self.out.symbol_mut(symbol).kind = Kind::Function;
        Some(Defined {
            symbol: Some(symbol),
            owner: Some(owner),
        })
    }

    /// `class` is the type before the declarator.
    pub fn function(&mut self, node: Node, declarator: &Declarator, class: TermId) {
        let Some(name) = declarator.name else { return };
        let defined = self.define(Kind::Function, name, node);
        let result = self.declared_value(declarator, class);
        self.out.link(defined.symbol, Relation::Returns, result);
        self.function_body(node, declarator, defined);
    }

    fn function_body(&mut self, node: Node, declarator: &Declarator, defined: Defined) {
        let outer = (self.class, self.is_in_a_function);
        (self.class, self.is_in_a_function) = (defined.owner.unwrap_or(self.class), true);
        let scope = self.out.enter(defined.symbol);
        for part in declarator.function.into_iter().flat_map(Node::children) {
            match part.kind() {
                "parameter_list" => self.parameters(part, defined.symbol),
                "trailing_return_type" => {
                    let class = self.read(part);
                    let result = self.out.instance(class);
                    self.out.link(defined.symbol, Relation::Returns, result);
                }
                _ => {}
            }
        }
        if node.kind() == "function_definition" {
            for part in node
                .children()
                .filter(|part| !matches!(part.role(), "type" | "declarator"))
            {
                self.read(part);
            }
        }
        self.out.leave(scope);
        (self.class, self.is_in_a_function) = outer;
    }

    pub fn parameters(&mut self, list: Node, function: Option<SymbolId>) {
        // A parameter may be named like the type of the next.
        let mut named = Vec::new();
        for parameter in list.children() {
            if parameter.kind() == "variadic_parameter" || parameter.text() == "void" {
                continue;
            }
            let class = self.read_field(parameter, "type");
            // Old C lists only the names.
            let is_only_a_name = parameter.kind() == "identifier";
            let declarator = Declarator::of(parameter.field("declarator").or(is_only_a_name.then_some(parameter)));
            let value = self.declared_value(&declarator, class);
            self.read_field(parameter, "default_value");
            self.out
                .list_parameter(function, declarator.name.map_or("", Node::text));
            named.extend(declarator.name.map(|name| (name, value)));
        }
        for (name, value) in named {
            self.bind(name, value);
        }
    }

    /// A friend is no member. Only one with a body is defined here.
    pub fn friend(&mut self, node: Node) {
        let has_a_body = node.child_of_kind("function_definition").is_some();
        for part in node.children() {
            if has_a_body || part.kind() != "declaration" {
                self.read(part);
                continue;
            }
            self.read_field(part, "type");
            let declarator = Declarator::of(part.field("declarator"));
            if let Some(name) = declarator.name {
                self.read(name);
            }
            if let Some(function) = declarator.function {
                let scope = self.out.enter(None);
                self.read_field(function, "parameters");
                self.out.leave(scope);
            }
        }
    }
}
