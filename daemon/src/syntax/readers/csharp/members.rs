//! Methods, properties and fields.

use super::reader::Reader;
use crate::syntax::collector::Definition;
use crate::syntax::facts::{Relation, SymbolId, Term, TermId};
use crate::syntax::readers::walk::Walk;
use crate::syntax::symbol::Kind;
use crate::syntax::tree::{Node, Span};

impl Reader<'_, '_> {
    pub fn function(&mut self, node: Node) {
        let Some(list) = node.field("parameters") else { return };
        let Some((name, name_at)) = name_of_function(node, list) else {
            return;
        };
        let extended = list
            .first()
            .filter(|first| is_extended(*first))
            .and_then(|first| first.field("type"));
        let body = node.field("body").or_else(|| node.field("accessors"));
        let function = self.out.define(Definition {
            kind: match node.kind() {
                "delegate_declaration" => Kind::Type,
                "local_function_statement" => Kind::Function,
                _ => Kind::Method,
            },
            name: &name,
            name_at,
            whole: node.span().clone(),
            body_start: Some(body.map_or(node.span().bytes.end, |body| body.span().bytes.start)),
            owner: extended.map_or("", bare_name),
        });
        let scope = self.out.enter(function);
        self.bind_type_parameters(node);
        for part in node.children() {
            match part.role() {
                "name" => {}
                "parameters" => self.parameters(part, function),
                "returns" | "type" => {
                    let result = self.read_type(part);
                    let result = self.out.instance(result);
                    self.out.link(function, Relation::Returns, result);
                }
                _ => _ = self.read(part),
            }
        }
        self.out.leave(scope);
    }

    pub fn parameters(&mut self, list: Node, function: Option<SymbolId>) {
        let mut class = TermId::UNKNOWN;
        // The parts of a `params` parameter stand directly in the list.
        for parameter in list.children() {
            let name = match (parameter.kind(), parameter.role()) {
                ("parameter", _) => {
                    class = self.declared_type(parameter);
                    parameter.field("name")
                }
                (_, "name") => Some(parameter),
                _ => {
                    class = self.read(parameter);
                    None
                }
            };
            let Some(name) = name else { continue };
            if is_extended(parameter) {
                self.out.link(function, Relation::Owner, class);
            } else {
                self.out.list_parameter(function, name.text());
            }
            let value = self.out.instance(class);
            self.out.declare(name.text(), value);
        }
    }

    /// Reads all of a declaration, and gives the type that it has written.
    fn declared_type(&mut self, node: Node) -> TermId {
        let mut class = TermId::UNKNOWN;
        for part in node.children() {
            match part.role() {
                "name" => {}
                "type" => class = self.read_type(part),
                _ => _ = self.value_of_type(part, class),
            }
        }
        class
    }

    pub fn property(&mut self, node: Node) {
        let Some(name) = node.field("name") else { return };
        let is_a_constant = node.kind() == "enum_member_declaration";
        let kind = if is_a_constant { Kind::Const } else { Kind::Field };
        let property = self.out.define(Definition::new(kind, name, node));
        let scope = self.out.enter(None);
        if node.field("accessors").is_some() {
            self.out.bind("value", TermId::UNKNOWN);
        }
        let class = self.declared_type(node);
        self.out.leave(scope);
        let value = self.out.instance(class);
        self.out.link(property, Relation::Value, value);
    }

    pub fn fields(&mut self, node: Node) {
        let is_a_constant = node.children().any(|part| part.text() == "const");
        let kind = if is_a_constant { Kind::Const } else { Kind::Field };
        for part in node.children() {
            if part.kind() != "variable_declaration" {
                self.read(part);
                continue;
            }
            let class = self.read_field(part, "type");
            let value = self.out.instance(class);
            for declarator in part.children().filter(|child| child.kind() == "variable_declarator") {
                let name = declarator.field("name");
                let field = name.and_then(|name| self.out.define(Definition::new(kind, name, node)));
                self.out.link(field, Relation::Value, value);
                self.initial_value(declarator, class);
            }
        }
    }

    /// `: base(…)` or `: this(…)`.
    pub fn other_constructor(&mut self, node: Node) {
        let mut class = self.out.term_of(self.class);
        if node.has_keyword("base") {
            class = self.out.term(Term::Super(class));
        } else {
            self.out.record(class, node.line());
        }
        self.call(class, node.child_of_kind("argument_list"));
    }
}

fn is_extended(parameter: Node) -> bool {
    let mut modifiers = parameter.children().filter(|part| part.kind() == "modifier");
    modifiers.any(|modifier| modifier.text() == "this")
}

/// `List` for `Generic.List<int>?`.
fn bare_name(written: Node<'_>) -> &str {
    let head = written.text().split(['<', '?', '[']).next().unwrap_or("");
    head.rsplit('.').next().unwrap_or("")
}

/// Operators and indexers have no name of their own, so they go by `operator +` and `this`.
fn name_of_function(node: Node, parameters: Node) -> Option<(String, Span)> {
    if let Some(name) = node.field("name") {
        let is_destructor = node.kind() == "destructor_declaration";
        let prefix = if is_destructor { "~" } else { "" };
        return Some((format!("{prefix}{}", name.text()), name.span().clone()));
    }
    let mut parts = node.children_and_keywords();
    let keyword = parts.find(|part| matches!(part.kind(), "operator" | "this"))?;
    let up_to_parameters = parameters.text_before().get(keyword.span().bytes.start..)?;
    Some((up_to_parameters.to_owned(), keyword.span().clone()))
}
