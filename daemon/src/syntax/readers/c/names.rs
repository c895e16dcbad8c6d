//! Qualified names, templates, and the declarations that bring names in.

use super::reader::Reader;
use crate::syntax::facts::{Reach, Term, TermId};
use crate::syntax::readers::walk::Walk;
use crate::syntax::tree::Node;

/// Well-known templates that hold values of their first argument.
#[rustfmt::skip]
const HOLDERS: &[&str] = &[
    "vector", "list", "deque", "array", "set", "unordered_set", "span", "queue", "stack", "optional", "unique_ptr",
    "shared_ptr", "QList", "QVector", "QSet", "QPointer", "QScopedPointer", "QSharedPointer", "QSharedDataPointer",
    "TArray", "TObjectPtr", "TSharedPtr", "TUniquePtr",
];
/// These hold values of their second.
const MAPS: &[&str] = &["map", "unordered_map", "QMap", "QHash", "TMap"];
const CASTS: &[&str] = &[
    "static_cast",
    "dynamic_cast",
    "reinterpret_cast",
    "const_cast",
    "qobject_cast",
];
const MAKERS: &[&str] = &["make_unique", "make_shared"];

impl Reader<'_, '_> {
    pub fn qualified(&mut self, node: Node) -> TermId {
        let (scope, name) = self.qualifiers(node);
        match scope {
            Some(scope) => self.member(scope, name),
            None => self.read_children(name),
        }
    }

    /// Reads `a::B` of `a::B::run`, and gives that with the node of `run`.
    pub fn qualifiers<'n>(&mut self, written: Node<'n>) -> (Option<TermId>, Node<'n>) {
        let mut scope = None;
        let mut name = written;
        while matches!(name.kind(), "qualified_identifier" | "nested_namespace_specifier") {
            let (Some(first), Some(last)) = (name.first(), name.children().last()) else {
                break;
            };
            scope = Some(match scope {
                _ if first == last => self.out.term(Term::Root),
                Some(outer) => self.member(outer, first),
                None => self.read(first),
            });
            name = last;
        }
        (scope, name)
    }

    pub fn member(&mut self, of: TermId, name: Node) -> TermId {
        match name.kind() {
            "template_type" | "template_function" | "template_method" => self.template(Some(of), name),
            "dependent_name" => name.first().map_or(TermId::UNKNOWN, |inner| self.member(of, inner)),
            "qualified_identifier" | "pointer_type_declarator" => self.read(name),
            _ => self.out.use_member(of, name),
        }
    }

    /// The arguments are read first, so that a call can still mark the name.
    pub fn template(&mut self, scope: Option<TermId>, node: Node) -> TermId {
        let Some(name) = node.field("name") else {
            return TermId::UNKNOWN;
        };
        let held_position = usize::from(MAPS.contains(&name.text()));
        let mut held = TermId::UNKNOWN;
        for (position, argument) in node.field("arguments").into_iter().flat_map(Node::children).enumerate() {
            let term = self.read(argument);
            if position == held_position {
                held = term;
            }
        }
        let template = match scope {
            Some(scope) => self.out.use_member(scope, name),
            None => self.out.use_name(name),
        };
        let is_well_known = node.text_before().ends_with("std::") || name.text().starts_with(['Q', 'T']);
        if is_well_known && (HOLDERS.contains(&name.text()) || MAPS.contains(&name.text())) {
            let element = self.out.instance(held);
            return self.out.term(Term::Holder(element));
        }
        template
    }

    /// The value of `static_cast<A *>(…)` or `make_unique<A>(…)`, which have then been read.
    pub fn cast_or_maker(&mut self, function: Node, arguments: Option<Node>) -> Option<TermId> {
        let template = match function.kind() {
            "template_function" => function,
            "qualified_identifier" => function.field("name")?,
            _ => return None,
        };
        let name = template.field("name")?.text();
        let is_a_maker = MAKERS.contains(&name);
        if !is_a_maker && !CASTS.contains(&name) {
            return None;
        }
        let class = self.read_field(template, "arguments");
        let value = self.out.instance(class);
        if is_a_maker {
            self.call(class, arguments);
            return Some(self.out.term(Term::Holder(value)));
        }
        self.read_children(arguments?);
        Some(value)
    }

    pub fn using(&mut self, node: Node) {
        let Some(written) = node.children().last() else { return };
        let is_for_all =
            node.kind() == "using_declaration" && (node.has_keyword("namespace") || node.has_keyword("enum"));
        let target = self.read(written);
        if is_for_all {
            self.out.alias_every_member(target, Reach::Inside);
        } else {
            let own_name = written.text().rsplit("::").next().unwrap_or("");
            let name = node.field("name").map_or(own_name, Node::text);
            self.out.alias(name, target, Reach::Inside);
        }
    }
}
