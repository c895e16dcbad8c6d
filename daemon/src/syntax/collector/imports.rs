//! What a file imports and exports.

use super::Collector;
use crate::syntax::facts::{Alias, NameId, Reach, Term, TermId};
use crate::text;

impl Collector<'_> {
    pub fn import(&mut self, written: &str) {
        self.outline.imports.push(text::one_line(written));
    }

    pub fn set_package(&mut self, dotted: &str) {
        dotted.clone_into(&mut self.outline.facts.package);
    }

    pub fn module(&mut self, written: &str) -> TermId {
        let name = self.name_id(written);
        self.term(Term::Module(name))
    }

    pub fn alias(&mut self, name: &str, target: TermId, reach: Reach) {
        if reach != Reach::Outside {
            self.locals.hide(name);
        }
        let name = Some(self.name_id(name));
        self.push_alias(name, target, reach);
    }

    pub fn alias_every_member(&mut self, target: TermId, reach: Reach) {
        self.push_alias(None, target, reach);
    }

    fn push_alias(&mut self, name: Option<NameId>, target: TermId, reach: Reach) {
        self.outline.facts.aliases.push(Alias {
            name,
            target,
            holder: self.holder.filter(|_| reach != Reach::Outside),
            reach,
        });
    }
}
