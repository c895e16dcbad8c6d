//! Imports and exports, in ECMAScript's form and in CommonJS's.

use super::functions::{function_in, named_function};
use super::objects::{is_method, key_of};
use super::reader::{Reader, unquoted};
use crate::syntax::collector::Definition;
use crate::syntax::facts::{Reach, Relation, TermId, WHOLE_EXPORT};
use crate::syntax::readers::walk::Walk;
use crate::syntax::symbol::Kind;
use crate::syntax::tree::{Node, Span};

const DEFAULT: &str = "default";

impl Reader<'_, '_> {
    fn source(&mut self, string: Node) -> TermId {
        self.out.import(unquoted(string));
        self.out.module(unquoted(string))
    }

    /// `require("x")` and `import("x")`.
    pub fn required_module(&mut self, callee: Node, arguments: Node) -> Option<TermId> {
        if !matches!(callee.text(), "require" | "import") {
            return None;
        }
        let string = arguments.first().filter(|first| first.kind() == "string")?;
        let module = self.source(string);
        Some(self.out.record(module, string.line()))
    }

    pub fn import(&mut self, statement: Node) {
        let required = statement.child_of_kind("import_require_clause");
        let Some(source) = required.unwrap_or(statement).field("source") else {
            return;
        };
        let module = self.source(source);
        if let Some(name) = required.and_then(Node::first) {
            self.out.record(module, name.line());
            self.out.alias(name.text(), module, Reach::Inside);
        }
        for part in statement
            .child_of_kind("import_clause")
            .into_iter()
            .flat_map(Node::children)
        {
            match (part.kind(), part.first()) {
                ("identifier", _) => {
                    let default = self.out.member(module, DEFAULT);
                    self.out.record(default, part.line());
                    self.out.alias(part.text(), default, Reach::Inside);
                }
                ("namespace_import", Some(name)) => self.out.alias(name.text(), module, Reach::Inside),
                _ => self.specifiers(part, Some(module), Reach::Inside),
            }
        }
    }

    /// `{ a, b as c }`, of a module or else of this file.
    fn specifiers(&mut self, list: Node, module: Option<TermId>, reach: Reach) {
        for specifier in list.children() {
            // In some grammars `default` is a keyword here, and fills no field.
            let words: Vec<Node> = specifier.children_and_keywords().collect();
            let name = specifier.field("name").or(words.first().copied());
            let (Some(name), Some(new_name)) = (name, words.last()) else {
                continue;
            };
            let target = match module {
                Some(module) => self.out.use_member(module, name),
                None => self.out.use_name(name),
            };
            self.out.alias(unquoted(*new_name), target, reach);
        }
    }

    pub fn export(&mut self, statement: Node) {
        let module = statement.field("source").map(|source| self.source(source));
        let is_default = statement.has_keyword(DEFAULT);
        let mut names_anything = false;
        for child in statement.children().filter(|child| child.role() != "source") {
            names_anything = true;
            match child.kind() {
                "export_clause" => self.specifiers(child, module, Reach::Outside),
                "namespace_export" => {
                    if let (Some(module), Some(name)) = (module, child.first()) {
                        self.out.alias(unquoted(name), module, Reach::Outside);
                    }
                }
                "decorator" => _ = self.read(child),
                _ if is_default => _ = self.export_value(DEFAULT, child),
                _ if child.role() == "declaration" => _ = self.read(child),
                _ => _ = self.export_value(WHOLE_EXPORT, child),
            }
        }
        if let Some(module) = module.filter(|_| !names_anything) {
            self.out.alias_every_member(module, Reach::Outside);
        }
    }

    /// The one thing that a file exports. A function or class without a name is called `default`.
    fn export_value(&mut self, exported_as: &str, value: Node) -> TermId {
        let unnamed = |kind| Definition {
            name: DEFAULT,
            name_at: Span {
                last_line: value.line(),
                ..value.span().clone()
            },
            ..Definition::new(kind, value, value)
        };
        let exported = if let Some(function) = function_in(value) {
            let named = function.field("name");
            let definition = named.map(|name| named_function(Kind::Function, name, value, function));
            let symbol = self.out.define(definition.unwrap_or_else(|| unnamed(Kind::Function)));
            self.function_of(value, symbol, TermId::UNKNOWN);
            self.out.term_of(symbol)
        } else if value.kind() == "class" && value.field("name").is_none() {
            let class = self.out.define(unnamed(Kind::Class));
            self.class_body(value, class);
            self.out.term_of(class)
        } else if value.kind() == "object" {
            self.export_members(value);
            return TermId::UNKNOWN;
        } else {
            let term = self.read(value);
            let declared = value.field("name").filter(|_| value.role() == "declaration");
            declared.map_or(term, |name| self.out.name(name.text()))
        };
        self.out.alias(exported_as, exported, Reach::Outside);
        exported
    }

    /// `module.exports = { a, b() {} }`.
    fn export_members(&mut self, object: Node) {
        for member in object.children() {
            let value = self.object_member(member, TermId::UNKNOWN);
            let Some(key) = key_of(member) else { continue };
            self.use_key(TermId::UNKNOWN, key);
            let names_something = member.field("value").is_none_or(is_a_name) || is_method(member);
            if names_something {
                self.out.alias(key.text(), value, Reach::Outside);
            }
        }
    }

    /// `module.exports = …` and `exports.name = …`. `None` for any other assignment.
    pub fn exporting_assignment(&mut self, whole: Node, left: Node, right: Node) -> Option<TermId> {
        if left.text() == "module.exports" {
            return Some(self.export_value(WHOLE_EXPORT, right));
        }
        if !matches!(left.field("object")?.text(), "exports" | "module.exports") {
            return None;
        }
        let name = left.field("property")?;
        let exported = if let Some(function) = function_in(right) {
            let symbol = self.out.define(named_function(Kind::Function, name, whole, function));
            self.function_of(right, symbol, TermId::UNKNOWN);
            self.out.term_of(symbol)
        } else if is_a_name(right) || right.kind() == "class" {
            self.read(right)
        } else {
            let symbol = self.out.define(Definition::new(Kind::Const, name, whole));
            let value = self.read(right);
            self.out.link(symbol, Relation::Value, value);
            self.out.term_of(symbol)
        };
        self.out.alias(name.text(), exported, Reach::Outside);
        Some(exported)
    }
}

/// It stands for a definition elsewhere, and makes no new value.
fn is_a_name(value: Node) -> bool {
    let is_required = || value.first().is_some_and(|callee| callee.text() == "require");
    matches!(value.kind(), "identifier" | "member_expression") || (value.kind() == "call_expression" && is_required())
}
