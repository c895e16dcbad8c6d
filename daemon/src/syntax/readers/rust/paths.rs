//! Paths, `use` trees and modules.

use super::reader::Reader;
use crate::syntax::collector::Definition;
use crate::syntax::facts::{Reach, SymbolId, TermId};
use crate::syntax::readers::walk::Walk;
use crate::syntax::symbol::Kind;
use crate::syntax::tree::Node;

impl Reader<'_, '_> {
    pub fn path(&mut self, node: Node) -> TermId {
        self.path_below(None, node)
    }

    /// `prefix` is what stands before the braces of a `use` tree.
    fn path_below(&mut self, prefix: Option<TermId>, node: Node) -> TermId {
        if matches!(node.kind(), "scoped_identifier" | "scoped_type_identifier") {
            let outer = node.field("path").map(|outer| self.path_below(prefix, outer));
            return node
                .field("name")
                .map_or(TermId::UNKNOWN, |name| self.segment(outer.or(prefix), name));
        }
        self.segment(prefix, node)
    }

    /// One name of a path. No local variable can start one.
    pub fn segment(&mut self, outer: Option<TermId>, name: Node) -> TermId {
        match (outer, name.text()) {
            (Some(outer), "self") => self.out.record(outer, name.line()),
            (Some(outer), _) => self.out.use_member(outer, name),
            (None, "crate" | "$crate") => self.out.module("crate"),
            (None, "self") => self.inline_module(0),
            (None, "super") => self.inline_module(1),
            (None, text) if name.kind() == "identifier" && text.starts_with(char::is_lowercase) => {
                self.out.use_non_local(name)
            }
            (None, _) => self.read(name),
        }
    }

    /// The `mod name { … }` blocks around the walk, the innermost first.
    fn inline_modules(&self) -> Vec<SymbolId> {
        let outwards = std::iter::successors(self.out.holder(), |id| self.out.symbol(*id).parent);
        outwards
            .filter(|id| self.out.symbol(*id).kind == Kind::Module)
            .collect()
    }

    fn inline_module(&mut self, steps_out: usize) -> TermId {
        let modules = self.inline_modules();
        match modules.get(steps_out) {
            Some(module) => self.out.term_of(Some(*module)),
            None if steps_out == modules.len() => self.out.module("self"),
            None => self.out.module("super"),
        }
    }

    pub fn use_declaration(&mut self, declaration: Node) {
        if let Some(tree) = declaration.field("argument") {
            self.out.import(tree.text());
            self.use_tree(None, "", tree);
        }
    }

    /// A module's children see its private imports too, so every alias reaches outside.
    fn use_tree(&mut self, prefix: Option<TermId>, last_of_prefix: &str, tree: Node) {
        match tree.kind() {
            "use_list" => {
                for inner in tree.children() {
                    self.use_tree(prefix, last_of_prefix, inner);
                }
            }
            "scoped_use_list" => {
                let path = tree.field("path");
                let longer = path.map(|path| self.path_below(prefix, path));
                if let Some(list) = tree.field("list") {
                    self.use_tree(longer.or(prefix), path.map_or(last_of_prefix, last_name), list);
                }
            }
            "use_wildcard" => {
                let source = tree.first().map(|path| self.path_below(prefix, path));
                self.out
                    .alias_every_member(source.or(prefix).unwrap_or(TermId::UNKNOWN), Reach::Both);
            }
            _ => {
                let path = if tree.kind() == "use_as_clause" {
                    tree.first()
                } else {
                    Some(tree)
                };
                let Some(path) = path else { return };
                let target = self.path_below(prefix, path);
                let name = match last_name(tree.field("alias").unwrap_or(path)) {
                    "self" => last_of_prefix,
                    name => name,
                };
                self.out.alias(name, target, Reach::Both);
            }
        }
    }

    pub fn extern_crate(&mut self, declaration: Node) {
        if let (Some(name), Some(alias)) = (declaration.field("name"), declaration.field("alias")) {
            let named = self.out.module(name.text());
            self.out.alias(alias.text(), named, Reach::Both);
        }
    }

    pub fn module(&mut self, item: Node) {
        let written_path = self.module_path.take();
        let Some(name) = item.field("name") else { return };
        let Some(body) = item.field("body") else {
            let folders: Vec<&str> = self
                .inline_modules()
                .iter()
                .rev()
                .map(|id| self.out.symbol(*id).name.as_str())
                .collect();
            let usual_path = [&["."], &folders[..], &[name.text()]].concat().join("/");
            let file = self.out.module(&written_path.unwrap_or(usual_path));
            self.out.import(name.text());
            return self.out.alias(name.text(), file, Reach::Both);
        };
        let module = self.out.define(Definition::new(Kind::Module, name, item));
        let scope = self.out.enter(module);
        let outer = std::mem::take(&mut self.place);
        self.read_children(body);
        self.place = outer;
        self.out.leave(scope);
    }
}

pub fn last_name(path: Node<'_>) -> &str {
    path.field("name").unwrap_or(path).text()
}
