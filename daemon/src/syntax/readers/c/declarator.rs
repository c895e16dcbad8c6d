//! What a declarator such as `*(*rows)[3]` declares.

use super::reader::Reader;
use crate::syntax::facts::{Term, TermId};
use crate::syntax::readers::walk::Walk;
use crate::syntax::tree::Node;

#[derive(Default)]
pub struct Declarator<'a> {
    pub name: Option<Node<'a>>,
    /// The node that has the parameters, if it declares a function and no pointer to one.
    pub function: Option<Node<'a>>,
    pub value: Option<Node<'a>>,
    pub is_pointer: bool,
    pub is_array: bool,
    /// Sizes and other parameter lists, which may hold uses.
    others: Vec<Node<'a>>,
}

impl<'a> Declarator<'a> {
    pub fn of(outermost: Option<Node<'a>>) -> Self {
        let mut found = Self::default();
        let mut next = outermost;
        while let Some(node) = next {
            next = node.field("declarator");
            match node.kind().trim_start_matches("abstract_") {
                "init_declarator" => found.value = node.field("value"),
                "function_declarator" => {
                    found.becomes_a_variable();
                    found.function = Some(node);
                }
                "pointer_declarator" | "pointer_type_declarator" => {
                    found.becomes_a_variable();
                    found.is_pointer = true;
                }
                "array_declarator" => {
                    found.becomes_a_variable();
                    found.is_array = true;
                    found.others.extend(node.field("size"));
                }
                "reference_declarator" | "parenthesized_declarator" | "variadic_declarator" => {
                    next = node.children().last();
                }
                "attributed_declarator" => next = node.first(),
                _ => {
                    found.name = Some(node);
                    break;
                }
            }
        }
        // A conversion has its parameters inside its name.
        let innermost = std::iter::successors(found.name, |name| name.field("name")).last();
        if let Some(conversion) = innermost.filter(|name| name.kind() == "operator_cast") {
            found.function = Self::of(conversion.field("declarator")).function;
        }
        found
    }

    fn becomes_a_variable(&mut self) {
        self.others
            .extend(self.function.take().and_then(|function| function.field("parameters")));
    }
}

impl Reader<'_, '_> {
    /// A value of the type that the declarator makes of `class`.
    pub fn declared_value(&mut self, declarator: &Declarator, class: TermId) -> TermId {
        for other in &declarator.others {
            let scope = self.out.enter(None);
            self.read(*other);
            self.out.leave(scope);
        }
        let is_a_holder = matches!(self.out.look_at(class), Term::Holder(_));
        let value = if is_a_holder { class } else { self.out.instance(class) };
        if declarator.is_array || (declarator.is_pointer && is_a_holder) {
            return self.out.term(Term::Holder(value));
        }
        value
    }

    pub fn type_descriptor(&mut self, node: Node) -> TermId {
        let class = self.read_field(node, "type");
        let declarator = Declarator::of(node.field("declarator"));
        if let Some(function) = declarator.function {
            self.read_field(function, "parameters");
        }
        let value = self.declared_value(&declarator, class);
        if matches!(self.out.look_at(value), Term::Holder(_)) {
            value
        } else {
            class
        }
    }
}
