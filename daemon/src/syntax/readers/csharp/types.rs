//! The names of types, and the directives that bring them in.

use super::reader::Reader;
use crate::syntax::facts::{Reach, Term, TermId};
use crate::syntax::readers::walk::Walk;
use crate::syntax::tree::Node;

/// The framework's types that hold values of their last type argument.
#[rustfmt::skip]
const HOLDERS: &[&str] = &[
    "List", "IList", "IReadOnlyList", "IEnumerable", "IAsyncEnumerable", "ICollection", "IReadOnlyCollection",
    "HashSet", "ISet", "Queue", "Stack", "Span", "ReadOnlySpan", "ImmutableArray", "ImmutableList", "Dictionary",
    "IDictionary", "IReadOnlyDictionary", "ConcurrentDictionary", "Task", "ValueTask",
];

impl Reader<'_, '_> {
    pub fn read_type(&mut self, node: Node) -> TermId {
        match node.kind() {
            "identifier" => self.use_type_name(node.text(), node.line()),
            "generic_name" => {
                let last_argument = self.type_arguments(node);
                let name = node.first().map_or("", Node::text);
                let generic = self.use_type_name(name, node.line());
                if HOLDERS.contains(&name) {
                    self.out.holder_of(last_argument)
                } else {
                    generic
                }
            }
            "qualified_name" => {
                let qualifier = node.field("qualifier");
                let outer = qualifier.map_or(TermId::UNKNOWN, |qualifier| self.read_type(qualifier));
                self.member(outer, node)
            }
            "alias_qualified_name" => {
                let root = self.out.term(Term::Root);
                self.member(root, node)
            }
            "array_type" => {
                let element = self.read_field(node, "type");
                self.read_field(node, "rank");
                self.out.holder_of(element)
            }
            "nullable_type" | "ref_type" | "scoped_type" | "pointer_type" => self.read_field(node, "type"),
            "predefined_type" if !matches!(node.text(), "object" | "void") => TermId::BUILT_IN,
            _ => {
                self.read_children(node);
                TermId::UNKNOWN
            }
        }
    }

    /// A property is often named like its type, so members are passed over unless a nested type has the name.
    pub fn use_type_name(&mut self, name: &str, line: usize) -> TermId {
        if name == "dynamic" || self.out.local(&type_parameter_key(name)).is_some() {
            return TermId::UNKNOWN;
        }
        let is_nested = self.nested_types.iter().any(|nested| nested == name);
        let within = if is_nested { self.class } else { self.namespace };
        let term = self.out.name_seen_from(within, name);
        self.out.record(term, line)
    }

    pub fn bind_type_parameters(&mut self, node: Node) {
        for parameter in node
            .child_of_kind("type_parameter_list")
            .into_iter()
            .flat_map(Node::children)
        {
            let name = parameter.field("name").map_or("", Node::text);
            self.out.bind(&type_parameter_key(name), TermId::UNKNOWN);
            self.out.bind(name, TermId::UNKNOWN);
        }
    }

    /// Gives the last.
    pub fn type_arguments(&mut self, name: Node) -> TermId {
        let mut last = TermId::UNKNOWN;
        for argument in name
            .child_of_kind("type_argument_list")
            .into_iter()
            .flat_map(Node::children)
        {
            last = self.read_type(argument);
        }
        last
    }

    pub fn using(&mut self, node: Node) {
        let Some(written) = node.children().find(|part| part.role() != "name") else {
            return;
        };
        if written.kind() == "qualified_name" {
            self.out.import(written.text());
        }
        let path = written.text().trim_start_matches("global::");
        let mut target = self.out.term(Term::Root);
        for name in path.split('<').next().unwrap_or("").split('.') {
            target = self.out.member(target, name.trim());
        }
        self.out.record(target, written.line());
        match node.field("name") {
            Some(alias) => self.out.alias(alias.text(), target, Reach::Inside),
            None => self.out.alias_every_member(target, Reach::Inside),
        }
    }

    /// `[Fast]` names the class `FastAttribute`, or else `Fast`.
    pub fn attribute(&mut self, node: Node) {
        let Some(name) = node.field("name") else { return };
        let arguments = node.child_of_kind("attribute_argument_list");
        let mut class = self.read_type(name);
        if !name.text().ends_with("Attribute") {
            let last = name.text().rsplit('.').next().unwrap_or("");
            class = self.use_type_name(&format!("{last}Attribute"), name.line());
        }
        let named = || {
            arguments
                .into_iter()
                .flat_map(Node::children)
                .filter_map(|it| it.field("name"))
        };
        let count = arguments.map_or(0, |list| list.children().count()) - named().count();
        let object = self.out.call(class, count);
        for property in named() {
            self.out.use_member(object, property);
        }
        if let Some(list) = arguments {
            self.read_children(list);
        }
    }
}

/// Type parameters are kept among the local variables, under names that no variable can have.
fn type_parameter_key(name: &str) -> String {
    format!("<{name}")
}
