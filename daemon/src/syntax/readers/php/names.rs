//! Namespaces, imports, and the names of classes, functions and constants.

use super::reader::Reader;
use crate::syntax::collector::Definition;
use crate::syntax::facts::{Reach, Term, TermId};
use crate::syntax::readers::walk::Walk;
use crate::syntax::symbol::Kind;
use crate::syntax::tree::Node;

impl Reader<'_, '_> {
    pub fn namespace(&mut self, node: Node) {
        let name = node.field("name");
        let is_first = self.namespace.is_empty();
        name.map_or("", Node::text).clone_into(&mut self.namespace);
        self.imported.clear();
        let Some(body) = node.field("body") else {
            if is_first {
                self.out.set_package(&self.namespace.replace('\\', "."));
            }
            return;
        };
        self.namespace_symbol = name.and_then(|name| self.out.define(Definition::new(Kind::Module, name, node)));
        let scope = self.out.enter(self.namespace_symbol);
        self.read_children(body);
        self.out.leave(scope);
    }

    pub fn imports(&mut self, node: Node) {
        let prefix = node.child_of_kind("namespace_name").map(Node::text);
        for clause in node.field("body").unwrap_or(node).children() {
            let Some(written) = clause.first().filter(|_| clause.kind() == "namespace_use_clause") else {
                continue;
            };
            let path = match prefix {
                Some(prefix) => format!("{prefix}\\{}", written.text()),
                None => written.text().to_owned(),
            };
            if path.contains('\\') {
                self.out.import(&path);
            }
            let target = self.starting_at_the_root(&path);
            self.out.record(target, written.line());
            let own_name = path.rsplit('\\').next().unwrap_or("");
            let name = clause.field("alias").map_or(own_name, Node::text);
            self.out.alias(name, target, Reach::Inside);
            self.imported.insert(name.to_owned());
        }
    }

    /// Also `__DIR__ . '/a.php'`, and either in parentheses.
    pub fn included_file(&mut self, node: Node) {
        self.read_children(node);
        let mut inwards = std::iter::successors(Some(node), |node| node.children().last());
        if let Some(path) = inwards.find(|part| matches!(part.kind(), "string" | "encapsed_string")) {
            self.out.import(path.text().trim_matches(['"', '\'']));
        }
    }

    pub fn use_path(&mut self, node: Node) -> TermId {
        let term = self.path(node.text());
        match self.out.look_at(term) {
            Term::Name(..) | Term::Member(..) => self.out.record(term, node.line()),
            _ => term,
        }
    }

    /// What a name such as `A`, `A\B` or `\A\B` stands for. A class's members never hide it.
    pub fn path(&mut self, written: &str) -> TermId {
        let Some((first, rest)) = written.split_once('\\') else {
            return match written {
                "self" | "static" => self.out.term_of(self.class),
                "parent" => {
                    let class = self.out.term_of(self.class);
                    self.out.term(Term::Super(class))
                }
                _ => self.out.name_seen_from(self.namespace_symbol, written),
            };
        };
        if self.imported.contains(first) {
            let imported = self.out.name_seen_from(self.namespace_symbol, first);
            return self.members(imported, rest);
        }
        let absolute = match first {
            "" => rest.to_owned(),
            "namespace" => format!("{}\\{rest}", self.namespace),
            _ => format!("{}\\{written}", self.namespace),
        };
        self.starting_at_the_root(&absolute)
    }

    fn starting_at_the_root(&mut self, path: &str) -> TermId {
        let root = self.out.term(Term::Root);
        self.members(root, path)
    }

    fn members(&mut self, start: TermId, path: &str) -> TermId {
        let names = path.split('\\').filter(|name| !name.is_empty());
        names.fold(start, |outer, name| self.out.member(outer, name))
    }
}
