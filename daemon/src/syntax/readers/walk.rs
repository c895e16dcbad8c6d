//! The steps that every reader of a tree takes in the same way.

use crate::syntax::facts::TermId;
use crate::syntax::tree::Node;

pub trait Walk {
    /// Gives the term of the expression or type.
    fn read(&mut self, node: Node) -> TermId;

    /// Gives the term of the last.
    fn read_children(&mut self, node: Node) -> TermId {
        let mut last = TermId::UNKNOWN;
        for child in node.children() {
            last = self.read(child);
        }
        last
    }

    /// Reads every child, and gives the term of the first.
    fn read_first_of(&mut self, node: Node) -> TermId {
        let mut first = None;
        for child in node.children() {
            let term = self.read(child);
            first.get_or_insert(term);
        }
        first.unwrap_or(TermId::UNKNOWN)
    }

    fn read_field(&mut self, node: Node, role: &str) -> TermId {
        node.field(role).map_or(TermId::UNKNOWN, |child| self.read(child))
    }
}
