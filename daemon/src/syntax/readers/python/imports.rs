//! `import a.b` and `from .a import b`. Whatever a module imports, others can import from it.

use super::reader::Reader;
use crate::syntax::facts::{Reach, TermId};
use crate::syntax::tree::Node;

impl Reader<'_, '_> {
    pub fn import(&mut self, statement: Node) {
        self.out.import(statement.text());
        let from = statement.field("module_name").map(|name| self.out.module(name.text()));
        for imported in statement.fields("name") {
            let name = imported.field("name").unwrap_or(imported);
            let alias = imported.field("alias");
            let (bound, target) = match (from, alias) {
                (Some(module), _) => (alias.unwrap_or(name), self.out.use_member(module, name)),
                (None, Some(alias)) => (alias, self.out.module(name.text())),
                (None, None) => self.top_package(name),
            };
            self.out.alias(bound.text(), target, Reach::Both);
        }
        if let Some(module) = from.filter(|_| statement.child_of_kind("wildcard_import").is_some()) {
            self.out.alias_every_member(module, Reach::Both);
        }
    }

    /// `import a.b` binds only `a`.
    fn top_package<'a>(&mut self, dotted: Node<'a>) -> (Node<'a>, TermId) {
        let top = dotted.first().unwrap_or(dotted);
        (top, self.out.module(top.text()))
    }
}
