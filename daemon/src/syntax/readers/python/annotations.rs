//! Type annotations, which Python writes as expressions or as strings.

use super::reader::Reader;
use crate::syntax::facts::{Term, TermId};
use crate::syntax::readers::walk::Walk;
use crate::syntax::symbol::Kind;
use crate::syntax::tree::Node;
use crate::text::regex;

/// Each has the members of its first argument.
#[rustfmt::skip]
const TRANSPARENT: &[&str] = &["Optional", "type", "Type", "ClassVar", "Final", "Annotated", "Awaitable", "Mapped"];
/// In lower case. Each holds values of its first argument.
#[rustfmt::skip]
const SEQUENCES: &[&str] = &[
    "list", "set", "frozenset", "deque", "sequence", "mutablesequence", "collection", "iterable", "iterator",
    "generator", "asynciterable", "asynciterator", "asyncgenerator",
];
/// In lower case. Each holds values of its last argument.
const MAPPINGS: &[&str] = &["dict", "defaultdict", "ordereddict", "mapping", "mutablemapping"];

impl Reader<'_, '_> {
    /// Gives the type.
    pub fn annotation(&mut self, node: Node) -> TermId {
        match node.kind() {
            "type" | "parenthesized_expression" => node.first().map_or(TermId::UNKNOWN, |inner| self.annotation(inner)),
            "union_type" | "binary_operator" => self.union(node.children()),
            "generic_type" | "subscript" => self.generic(node),
            "string" => self.quoted(node),
            "list" | "tuple" => {
                self.union(node.children());
                TermId::UNKNOWN
            }
            _ => {
                let term = self.read(node);
                match last_name(node.text()) {
                    "Any" | "object" => TermId::UNKNOWN,
                    "Self" => {
                        let class = self.out.enclosing(|symbol| symbol.kind == Kind::Class);
                        self.out.term_of(class)
                    }
                    _ => term,
                }
            }
        }
    }

    /// The one alternative that is not `None`, if there is just one.
    fn union<'a>(&mut self, alternatives: impl Iterator<Item = Node<'a>>) -> TermId {
        let real = alternatives.filter(|alternative| alternative.text() != "None");
        let terms: Vec<TermId> = real.map(|alternative| self.annotation(alternative)).collect();
        match terms[..] {
            [only] => only,
            _ => TermId::UNKNOWN,
        }
    }

    fn generic(&mut self, node: Node) -> TermId {
        let Some(head) = node.first() else {
            return TermId::UNKNOWN;
        };
        let named = self.read(head);
        let name = last_name(head.text());
        let list = node.child_of_kind("type_parameter");
        let arguments = list.unwrap_or(node).children().filter(|child| *child != head);
        if name == "Union" {
            return self.union(arguments);
        }
        let mut terms = Vec::new();
        for argument in arguments {
            let is_a_value = name == "Literal" || (name == "Annotated" && !terms.is_empty());
            terms.push(if is_a_value {
                self.read(argument)
            } else {
                self.annotation(argument)
            });
        }
        let (Some(&first), Some(&last)) = (terms.first(), terms.last()) else {
            return named;
        };
        let lower = name.to_ascii_lowercase();
        let content = if TRANSPARENT.contains(&name) {
            return first;
        } else if SEQUENCES.contains(&lower.as_str()) || node.text().ends_with("...]") {
            first
        } else if MAPPINGS.contains(&lower.as_str()) {
            last
        } else {
            return named;
        };
        let content = self.out.instance(content);
        self.out.term(Term::Holder(content))
    }

    /// A forward reference is code, although it is written as a string.
    fn quoted(&mut self, string: Node) -> TermId {
        let written = string.child_of_kind("string_content").map_or("", Node::text);
        if written.contains("Literal[") {
            return TermId::UNKNOWN;
        }
        let mut types = Vec::new();
        for found in regex!(r"[\pL_][\pL\d_.]*").find_iter(written) {
            let mut parts = found.as_str().split('.');
            let first = parts.next().unwrap_or("");
            let mut term = self.out.name(first);
            self.out.record(term, string.line());
            for name in parts {
                term = self.out.member(term, name);
                self.out.record(term, string.line());
            }
            if first != "None" && !TRANSPARENT.contains(&last_name(found.as_str())) {
                types.push(term);
            }
        }
        match types[..] {
            [only] => only,
            _ => TermId::UNKNOWN,
        }
    }
}

pub fn last_name(dotted: &str) -> &str {
    dotted.rsplit_once('.').map_or(dotted, |(_, last)| last)
}
