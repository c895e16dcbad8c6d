//! TypeScript's types, and the declarations that only it has.

use super::reader::{Function, Reader, is_nothing, unquoted};
use crate::syntax::collector::Definition;
use crate::syntax::facts::{Relation, SymbolId, TermId};
use crate::syntax::readers::walk::Walk;
use crate::syntax::symbol::Kind;
use crate::syntax::tree::Node;

/// Each has the members of its first argument.
#[rustfmt::skip]
const TRANSPARENT: &[&str] = &[
    "Promise", "PromiseLike", "Awaited", "Readonly", "Partial", "Required", "NonNullable", "Pick", "Omit",
];
/// Each holds values of its last argument.
#[rustfmt::skip]
const HOLDERS: &[&str] = &[
    "Array", "ReadonlyArray", "Set", "ReadonlySet", "Map", "ReadonlyMap", "WeakMap", "Record", "Iterable",
    "IterableIterator", "AsyncIterable",
];

impl Reader<'_, '_> {
    pub fn generic_type(&mut self, node: Node) -> TermId {
        let named = self.read_field(node, "name");
        match (node.field("name"), node.field("type_arguments")) {
            (Some(name), Some(arguments)) => self.built_in_generic(name, arguments).unwrap_or(named),
            _ => named,
        }
    }

    /// Reads the arguments, whether or not the type is a built-in one.
    pub fn built_in_generic(&mut self, name: Node, arguments: Node) -> Option<TermId> {
        let terms: Vec<TermId> = arguments.children().map(|argument| self.read(argument)).collect();
        if TRANSPARENT.contains(&name.text()) {
            return terms.first().copied();
        }
        let content = terms.last().filter(|_| HOLDERS.contains(&name.text()))?;
        Some(self.out.holder_of(*content))
    }

    pub fn nested_name(&mut self, node: Node) -> TermId {
        let mut parts = node.children();
        let outer = parts.next().map_or(TermId::UNKNOWN, |first| self.read(first));
        parts.fold(outer, |outer, name| self.out.use_member(outer, name))
    }

    pub fn plain_type(&mut self, node: Node) -> TermId {
        match node.kind() {
            "array_type" => {
                let content = self.read_children(node);
                self.out.holder_of(content)
            }
            "union_type" => {
                let mut alternatives = Vec::new();
                for alternative in node.children() {
                    let term = self.read(alternative);
                    if !is_nothing(alternative) {
                        alternatives.push(term);
                    }
                }
                alternatives.dedup();
                match alternatives[..] {
                    [only] => only,
                    _ => TermId::UNKNOWN,
                }
            }
            _ if matches!(node.text(), "any" | "unknown" | "object" | "never") => TermId::UNKNOWN,
            _ => TermId::BUILT_IN,
        }
    }

    /// Each counts as its constraint.
    pub fn type_parameters(&mut self, list: Node) {
        for name in list.children().filter_map(|parameter| parameter.field("name")) {
            self.out.bind(name.text(), TermId::UNKNOWN);
        }
        for parameter in list.children() {
            let constraint = parameter.field("constraint");
            let bound = constraint.map_or(TermId::UNKNOWN, |constraint| self.read_children(constraint));
            self.read_field(parameter, "value");
            if let Some(name) = parameter.field("name") {
                self.out.bind(name.text(), bound);
            }
        }
    }

    /// `infer T`, `[K in Keys]` and `[key: string]`.
    pub fn type_with_a_variable(&mut self, node: Node) {
        for (position, child) in node.children().enumerate() {
            if position == 0 && matches!(child.kind(), "identifier" | "type_identifier") {
                self.out.bind(child.text(), TermId::UNKNOWN);
            } else {
                self.read(child);
            }
        }
    }

    pub fn interface(&mut self, node: Node) {
        self.type_declaration(Kind::Interface, node, |reader, interface| {
            if let Some(bases) = node.child_of_kind("extends_type_clause") {
                reader.bases(bases, interface);
            }
            if let Some(body) = node.field("body") {
                reader.class_members(body, interface);
            }
        });
    }

    pub fn type_alias(&mut self, node: Node) {
        self.type_declaration(Kind::Type, node, |reader, alias| {
            if let Some(value) = node.field("value") {
                reader.aliased(value, alias, Relation::Value);
            }
        });
    }

    /// The members of `{…}` are the alias's own, and the other parts of an intersection are its bases.
    fn aliased(&mut self, written: Node, alias: Option<SymbolId>, relation: Relation) {
        match written.kind() {
            "object_type" => self.class_members(written, alias),
            "intersection_type" => {
                for part in written.children() {
                    self.aliased(part, alias, Relation::Base);
                }
            }
            _ => {
                let term = self.read(written);
                self.out.link(alias, relation, term);
            }
        }
    }

    pub fn enumeration(&mut self, node: Node) {
        self.type_declaration(Kind::Enum, node, |reader, _| {
            for member in node.field("body").into_iter().flat_map(Node::children) {
                let name = member.field("name").unwrap_or(member);
                reader.out.define(Definition {
                    name: unquoted(name),
                    ..Definition::new(Kind::Const, name, member)
                });
                reader.read_field(member, "value");
            }
        });
    }

    pub fn namespace(&mut self, node: Node) {
        self.type_declaration(Kind::Module, node, |reader, _| {
            reader.function.is_top_level = true;
            if let Some(body) = node.field("body") {
                reader.read_children(body);
            }
        });
    }

    fn type_declaration(&mut self, kind: Kind, node: Node, read_body: impl FnOnce(&mut Self, Option<SymbolId>)) {
        let symbol = node.field("name").and_then(|name| {
            self.out.define(Definition {
                name: unquoted(name),
                ..Definition::new(kind, name, node)
            })
        });
        let itself = self.out.term_of(symbol);
        let this = self.out.instance(itself);
        let outer = std::mem::replace(&mut self.function, Function::with_this(this));
        let scope = self.out.enter(symbol);
        if let Some(parameters) = node.field("type_parameters") {
            self.type_parameters(parameters);
        }
        read_body(self, symbol);
        self.out.leave(scope);
        self.function = outer;
    }
}
