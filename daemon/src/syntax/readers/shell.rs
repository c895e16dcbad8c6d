//! Shell scripts: functions, aliases, and the variables that a script sets outside its functions.

use foldhash::HashSet;

use crate::syntax::collector::{Collector, Definition};
use crate::syntax::facts::{Reach, SymbolId, TermId};
use crate::syntax::languages::Language;
use crate::syntax::symbol::Kind;
use crate::syntax::tree::{Node, Span};

/// Commands that may be handed a function's name.
#[rustfmt::skip]
const RUNNERS: &[&str] = &["trap", "time", "exec", "eval", "run", "complete", "compdef", "add-zsh-hook"];

pub fn read_file(out: &mut Collector, language: &Language) {
    out.parse(language.prepared_grammar(), &Span::whole(out.text()), |out, program| {
        let variables = HashSet::default();
        Reader { out, variables }.read_children(program);
    });
}

struct Reader<'c, 't> {
    out: &'c mut Collector<'t>,
    /// The first assignment defines a variable, and the later ones use it.
    variables: HashSet<String>,
}

impl Reader<'_, '_> {
    fn read(&mut self, node: Node) {
        match node.kind() {
            "function_definition" => self.function(node),
            "variable_assignment" => self.assignment(node),
            "declaration_command" => self.declaration(node),
            "command" => self.command(node),
            "for_statement" => self.for_loop(node),
            "variable_name" if !node.text().starts_with(|first: char| first.is_ascii_digit()) => {
                self.out.use_name(node);
            }
            _ => self.read_children(node),
        }
    }

    fn read_children(&mut self, node: Node) {
        for child in node.children() {
            self.read(child);
        }
    }

    /// No value stays in a signature, because it may be a password. That goes for others on the same line too.
    fn define(&mut self, definition: Definition) -> Option<SymbolId> {
        let id = self.out.define(definition)?;
        let symbol = self.out.symbol_mut(id);
        if symbol.kind == Kind::Macro {
            symbol.signature = format!("alias {}", symbol.name);
        } else if symbol.signature.contains(['=', ';', '#', '/']) {
            symbol.signature.clone_from(&symbol.name);
        }
        Some(id)
    }

    fn function(&mut self, node: Node) {
        let name = node.field("name");
        let function = name.and_then(|name| self.define(Definition::new(Kind::Function, name, node)));
        let scope = self.out.enter(function);
        self.read_children(node);
        self.out.leave(scope);
    }

    fn assignment(&mut self, node: Node) {
        match node.field("name").filter(|name| name.kind() == "variable_name") {
            Some(name) if self.define_variable(name, node) => self.read_value(node),
            _ => self.read_children(node),
        }
    }

    fn read_value(&mut self, assignment: Node) {
        if let Some(value) = assignment.field("value") {
            self.read(value);
        }
    }

    /// Whether this is the variable's definition.
    fn define_variable(&mut self, name: Node, whole: Node) -> bool {
        let is_global = self.out.holder().is_none() && self.out.local(name.text()).is_none();
        if !is_global || !self.variables.insert(name.text().to_owned()) {
            return false;
        }
        self.define(Definition {
            body_start: Some(name.span().bytes.end),
            ..Definition::new(Kind::Const, name, whole)
        });
        true
    }

    /// `local`, `declare`, `typeset`, `export` and `readonly`.
    fn declaration(&mut self, node: Node) {
        let is_global = node.has_keyword("export") || node.has_keyword("readonly");
        let is_local = self.out.holder().is_some() && !is_global;
        for child in node.children() {
            let name = child.field("name").unwrap_or(child);
            if name.kind() != "variable_name" {
                self.read(child);
            } else if is_local {
                self.read_value(child);
                self.out.bind(name.text(), TermId::UNKNOWN);
            } else if child == name && is_global {
                self.read(name);
            } else if self.define_variable(name, child) {
                self.read_value(child);
            } else {
                self.read(child);
            }
        }
    }

    fn for_loop(&mut self, node: Node) {
        let scope = self.out.enter(None);
        if let Some(variable) = node.field("variable") {
            self.out.bind(variable.text(), TermId::UNKNOWN);
        }
        self.read_children(node);
        self.out.leave(scope);
    }

    fn command(&mut self, node: Node) {
        let name = node.field("name");
        let command = name.map_or("", Node::text);
        if let Some(word) = name.and_then(Node::first).filter(|word| is_a_name(*word)) {
            let called = self.out.use_non_local(word);
            self.out.call(called, node.fields("argument").count());
        }
        let mut arguments = node.fields("argument");
        match command {
            "source" | "." => arguments.next().into_iter().for_each(|path| self.source(path)),
            "alias" => arguments.for_each(|argument| self.alias(argument, node)),
            _ if RUNNERS.contains(&command) => {
                for word in arguments.filter(|word| is_a_name(*word)) {
                    self.out.use_non_local(word);
                }
            }
            _ => {}
        }
        for child in node.children() {
            // `NAME=value command` sets the variable for that command alone.
            if child.kind() == "variable_assignment" {
                self.read_children(child);
            } else {
                self.read(child);
            }
        }
    }

    /// In `"$(dirname "$0")/lib.sh"`, only what follows the last expansion is known.
    fn source(&mut self, path: Node) {
        let written = path.text().replace(['"', '\''], "");
        let known = match written.rfind(['$', ')', '}', '`', '~']) {
            Some(expansion) => written[expansion..].split_once('/').map_or("", |(_, rest)| rest),
            None => &written,
        };
        if !known.is_empty() {
            self.out.import(known);
            let module = self.out.module(known);
            self.out.alias_every_member(module, Reach::Both);
        }
    }

    fn alias(&mut self, argument: Node, whole: Node) {
        if let Some((name, _)) = argument.text().split_once('=')
            && !name.contains(['$', '"', '\''])
        {
            self.define(Definition {
                name,
                ..Definition::new(Kind::Macro, argument, whole)
            });
        }
    }
}

fn is_a_name(word: Node) -> bool {
    word.kind() == "word"
        && word
            .text()
            .starts_with(|first: char| first.is_alphabetic() || first == '_')
}

#[cfg(test)]
mod tests {
    use crate::syntax::readers::testing::{read, symbols, uses};

    #[test]
    fn functions_aliases_and_global_variables_are_symbols() {
        let script = "#!/bin/sh\nA=1\nA=2\nexport B=3\nC=1 run\n# Why.\nlog::info() {\n  local d=1\n  E=1\n}\n\
                      function stop { :; }\nalias ll='ls -l'\n";
        assert_eq!(
            symbols("a.sh", script),
            "const A 2-2, const B 4-4, function log::info 6-10, function stop 11-11, macro ll 12-12"
        );
    }

    #[test]
    fn no_signature_holds_a_value() {
        let script = "alias db='mysql -phunter2' l=ls\nexport A=hunter2 B=2\nC=hunter2; f() { :; }\ng() { :; }\n";
        let symbols = read("a.sh", script).symbols;
        let signatures = Vec::from_iter(symbols.iter().map(|symbol| symbol.signature.as_str()));
        assert_eq!(signatures, ["alias db", "alias l", "export A", "B", "C", "f", "g()"]);
    }

    #[test]
    fn commands_and_expansions_are_uses_but_text_and_locals_are_not() {
        let script = "f() {\n  local a=$B # g\n  g \"h $a ${C:-x} $(i)\" '$D'\n}\ntrap f EXIT\n";
        assert_eq!(uses("a.sh", script), "2 B, 3 g/2, 3 C, 3 i/0, 5 trap/2, 5 f, 5 EXIT");
    }

    #[test]
    fn a_sourced_path_counts_from_its_last_expansion() {
        let script = ". \"$(dirname \"$0\")/lib/a.sh\"\nsource ./b.sh\n. $HERE/../c.sh\n. \"$1\"\n";
        assert_eq!(read("a.sh", script).imports, ["lib/a.sh", "./b.sh", "../c.sh"]);
    }
}
