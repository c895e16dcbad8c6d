//! Imports, types and their members.

use super::reader::Reader;
use crate::syntax::collector::Definition;
use crate::syntax::facts::{Reach, Relation, SymbolId, Term, TermId};
use crate::syntax::readers::walk::Walk;
use crate::syntax::symbol::Kind;
use crate::syntax::tree::Node;

impl Reader<'_, '_> {
    pub fn import(&mut self, declaration: Node) {
        let Some(path) = declaration.first() else { return };
        self.out.import(path.text());
        let mut target = self.out.term(Term::Root);
        let mut last = "";
        for name in path.text().split('.').map(str::trim) {
            target = self.out.member(target, name);
            // Packages are in lower case, and are nobody's definitions.
            if name.starts_with(char::is_uppercase) || last.starts_with(char::is_uppercase) {
                self.out.record(target, path.line());
            }
            last = name;
        }
        if declaration.child_of_kind("asterisk").is_some() {
            self.out.alias_every_member(target, Reach::Inside);
        } else {
            self.out.alias(last, target, Reach::Inside);
        }
    }

    pub fn modifiers(&mut self, declaration: Node) {
        if let Some(modifiers) = declaration.child_of_kind("modifiers") {
            self.read(modifiers);
        }
    }

    pub fn type_declaration(&mut self, kind: Kind, node: Node) {
        let Some(name) = node.field("name") else { return };
        self.modifiers(node);
        let of_parameters = self.out.enter(None);
        self.type_parameters(node);
        // Bases are named from outside the class, so that looking them up needs none of its members.
        let mut bases = Vec::new();
        for clause in node.children() {
            match clause.kind() {
                "superclass" => bases.push(self.read_children(clause)),
                "super_interfaces" | "extends_interfaces" => {
                    bases.extend(clause.children().flat_map(Node::children).map(|base| self.read(base)));
                }
                "permits" => _ = self.read(clause),
                _ => {}
            }
        }
        let class = self.out.define(Definition::new(kind, name, node));
        for base in bases {
            self.out.link(class, Relation::Base, base);
        }
        let superclass = node.field("superclass").and_then(Node::first).map_or("", bare_name);
        self.class_body(node, class, superclass);
        self.out.leave(of_parameters);
    }

    fn class_body(&mut self, node: Node, class: Option<SymbolId>, superclass: &str) {
        let scope = self.out.enter(class);
        let outer_class = std::mem::replace(&mut self.class, class);
        let outer_superclass = std::mem::replace(&mut self.superclass, superclass.to_owned());
        for component in node.field("parameters").into_iter().flat_map(Node::children) {
            let value = self.read_type(component);
            let field = component
                .field("name")
                .and_then(|name| self.out.define(Definition::new(Kind::Field, name, component)));
            self.out.link(field, Relation::Value, value);
            self.out.link(field, Relation::Returns, value);
        }
        if let Some(body) = node.field("body").or(node.child_of_kind("class_body")) {
            self.read_children(body);
        }
        self.class = outer_class;
        self.superclass = outer_superclass;
        self.out.leave(scope);
    }

    /// The body in `new Task() { … }` implements its base, as an `impl` does, and takes that name.
    pub fn anonymous_class(&mut self, creation: Node, name: Node, base: TermId) {
        if creation.child_of_kind("class_body").is_some() {
            let class = self.out.define(Definition {
                name: bare_name(name),
                ..Definition::new(Kind::Impl, name, creation)
            });
            self.out.link(class, Relation::Base, base);
            self.class_body(creation, class, bare_name(name));
        }
    }

    pub fn enum_constant(&mut self, node: Node) {
        self.modifiers(node);
        let constant = node
            .field("name")
            .and_then(|name| self.out.define(Definition::new(Kind::Const, name, node)));
        self.read_field(node, "arguments");
        let scope = self.out.enter(constant);
        self.read_field(node, "body");
        self.out.leave(scope);
    }

    pub fn method(&mut self, node: Node) {
        let method = node
            .field("name")
            .and_then(|name| self.out.define(Definition::new(Kind::Method, name, node)));
        let scope = self.out.enter(method);
        self.modifiers(node);
        self.type_parameters(node);
        let result = self.read_type(node);
        self.out.link(method, Relation::Returns, result);
        self.parameters(node.field("parameters"), method);
        for child in node.children() {
            if child.kind() == "throws" || matches!(child.role(), "body" | "value") {
                self.read(child);
            }
        }
        self.out.leave(scope);
    }

    pub fn parameters(&mut self, list: Option<Node>, method: Option<SymbolId>) {
        for parameter in list.into_iter().flat_map(Node::children) {
            self.modifiers(parameter);
            let (name, value) = match parameter.kind() {
                "identifier" => (Some(parameter), TermId::UNKNOWN),
                "spread_parameter" => {
                    let written = parameter.children().find(|child| child.kind() != "modifiers");
                    let each = written.map_or(TermId::UNKNOWN, |written| self.read(written));
                    (
                        parameter.children().last().and_then(Node::first),
                        self.out.holder_of(each),
                    )
                }
                _ => (parameter.field("name"), self.read_type(parameter)),
            };
            if let Some(name) = name {
                self.out.list_parameter(method, name.text());
                self.out.declare(name.text(), value);
            }
        }
    }

    /// Each counts as its bound.
    fn type_parameters(&mut self, declaration: Node) {
        for parameter in declaration
            .field("type_parameters")
            .into_iter()
            .flat_map(Node::children)
        {
            let Some(name) = parameter.child_of_kind("type_identifier") else {
                continue;
            };
            self.out.bind(name.text(), TermId::UNKNOWN);
            if let Some(bound) = parameter.child_of_kind("type_bound") {
                let bound = self.read(bound);
                self.out.bind(name.text(), bound);
            }
        }
    }

    pub fn fields(&mut self, kind: Kind, declaration: Node) {
        self.modifiers(declaration);
        let value = self.read_type(declaration);
        for declarator in declaration.fields("declarator") {
            let field = declarator
                .field("name")
                .and_then(|name| self.out.define(Definition::new(kind, name, declaration)));
            self.out.link(field, Relation::Value, value);
            self.read_field(declarator, "value");
        }
    }
}

/// `Entry` for `Map.Entry<K, V>`.
fn bare_name(written: Node<'_>) -> &str {
    let name = written.text().split('<').next().unwrap_or("");
    name.rsplit('.').next().unwrap_or(name).trim()
}
