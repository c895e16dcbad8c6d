//! Generic types, and type parameters.

use super::paths::last_name;
use super::reader::Reader;
use crate::syntax::facts::{Term, TermId};
use crate::syntax::readers::walk::Walk;
use crate::syntax::tree::Node;

/// Each counts as its argument, whose methods it leads to.
#[rustfmt::skip]
pub const POINTERS: &[&str] = &[
    "Box", "Arc", "Rc", "Pin", "Cow", "Cell", "RefCell", "UnsafeCell", "Mutex", "RwLock", "MutexGuard", "Ref", "RefMut",
    "NonNull", "ManuallyDrop", "LazyLock",
];
/// Each holds values of its first argument.
const HOLDERS: &[&str] = &[
    "Option", "Result", "Poll", "Vec", "VecDeque", "HashSet", "BTreeSet", "Weak",
];
/// Each holds values of its second.
const MAPS: &[&str] = &["HashMap", "BTreeMap", "IndexMap"];

impl Reader<'_, '_> {
    pub fn generic_type(&mut self, node: Node) -> TermId {
        let named = self.read_field(node, "type");
        let mut arguments = Vec::new();
        for argument in node.field("type_arguments").into_iter().flat_map(Node::children) {
            if argument.kind() != "lifetime" {
                arguments.push(self.read(argument));
            }
        }
        let name = node.field("type").map_or("", last_name);
        let built_in = match arguments[..] {
            [first, ..] if POINTERS.contains(&name) => first,
            [first, ..] if HOLDERS.contains(&name) => self.out.holder_of(first),
            [_, second, ..] if MAPS.contains(&name) => self.out.holder_of(second),
            _ => return named,
        };
        self.out.term(Term::OwnOrBuiltIn(named, built_in))
    }

    /// Each counts as its bound, if it has just one.
    pub fn type_parameters(&mut self, item: Node) {
        let parameters = || item.field("type_parameters").into_iter().flat_map(Node::children);
        for name in parameters().filter_map(|parameter| parameter.field("name")) {
            self.out.bind(name.text(), TermId::UNKNOWN);
        }
        let predicates = item.child_of_kind("where_clause").into_iter().flat_map(Node::children);
        for bounded in parameters().chain(predicates) {
            let subject = bounded.field("name").or(bounded.field("left"));
            let is_a_parameter = subject.is_some_and(|subject| self.out.local(subject.text()).is_some());
            for child in bounded
                .children()
                .filter(|child| Some(*child) != subject || !is_a_parameter)
            {
                let term = self.read(child);
                if let Some(subject) = subject.filter(|_| child.role() == "bounds" && has_one_trait(child)) {
                    self.out.bind(subject.text(), term);
                }
            }
        }
    }
}

fn has_one_trait(bounds: Node) -> bool {
    let adds_methods =
        |bound: &Node| !matches!(bound.text(), "Send" | "Sync" | "Unpin" | "Sized" | "?Sized" | "'static");
    bounds.children().filter(adds_methods).count() == 1 && bounds.first().is_some_and(|first| adds_methods(&first))
}
