//! The state of the walk, which rule reads which node, and the simple expressions.

use foldhash::HashSet;

use crate::syntax::collector::Collector;
use crate::syntax::facts::{SymbolId, Term, TermId};
use crate::syntax::readers::returns::Returns;
use crate::syntax::readers::walk::Walk;
use crate::syntax::tree::Node;

pub struct Reader<'c, 't> {
    pub out: &'c mut Collector<'t>,
    /// The innermost class or module.
    pub class: Option<SymbolId>,
    /// The value of `self`.
    pub receiver: TermId,
    /// What the method around the walk returns. `None` outside methods.
    pub returns: Option<Returns>,
    /// The instance and class variables that have a symbol, by class.
    pub fields: HashSet<TermId>,
}

impl Walk for Reader<'_, '_> {
    fn read(&mut self, node: Node) -> TermId {
        match node.kind() {
            "nil" => TermId::NOTHING,
            "identifier" => self.variable_or_call(node),
            "call" => self.call(node),
            "constant" => self.out.use_non_local(node),
            "scope_resolution" => self.scoped_constant(node),
            "self" => self.receiver,
            "super" => self.overridden(node),
            "instance_variable" | "class_variable" => self.out.use_member(self.receiver, node),
            "assignment" | "operator_assignment" => self.assignment(node),
            "string" | "simple_symbol" | "integer" | "float" | "regex" | "array" | "hash" | "string_array"
            | "symbol_array" | "range" | "true" | "false" | "heredoc_beginning" | "chained_string" => {
                self.read_children(node);
                TermId::BUILT_IN
            }
            "body_statement" | "parenthesized_statements" | "begin" | "argument_list" | "superclass" => {
                self.read_children(node)
            }
            _ => {
                self.read_for_effect(node);
                TermId::UNKNOWN
            }
        }
    }
}

impl<'c, 't> Reader<'c, 't> {
    pub fn new(out: &'c mut Collector<'t>) -> Self {
        Self {
            out,
            class: None,
            receiver: TermId::UNKNOWN,
            returns: None,
            fields: HashSet::default(),
        }
    }

    fn read_for_effect(&mut self, node: Node) {
        match node.kind() {
            "method" | "singleton_method" => self.method(node),
            "class" | "module" => self.class_or_module(node),
            "singleton_class" => self.singleton_class(node),
            "alias" => self.alias(node),
            "block" | "do_block" | "lambda" => self.block(node),
            "return" => self.return_statement(node),
            "rescue" => self.rescue(node),
            "for" | "in_clause" | "match_pattern" | "test_pattern" => self.with_a_pattern(node),
            "pair" => self.pair(node),
            "block_argument" => self.block_argument(node),
            _ => _ = self.read_children(node),
        }
    }

    fn variable_or_call(&mut self, name: Node) -> TermId {
        if let Some(value) = self.out.local(name.text()) {
            return value;
        }
        let method = self.out.use_non_local(name);
        self.out.call(method, 0)
    }

    fn scoped_constant(&mut self, node: Node) -> TermId {
        let scope = match node.field("scope") {
            Some(scope) => self.read(scope),
            None => self.out.term(Term::Root),
        };
        let name = node.field("name");
        name.map_or(TermId::UNKNOWN, |name| self.out.use_member(scope, name))
    }

    /// `super` calls the method that the one around it overrides.
    pub fn overridden(&mut self, node: Node) -> TermId {
        let Some(method) = self.out.enclosing(|symbol| symbol.kind.is_callable()) else {
            return TermId::UNKNOWN;
        };
        let name = self.out.symbol(method).name.clone();
        let class = self.out.term_of(self.class);
        let bases = self.out.term(Term::Super(class));
        let overridden = self.out.member(bases, &name);
        self.out.record(overridden, node.line());
        self.out.term(Term::Call(overridden))
    }

    fn return_statement(&mut self, node: Node) {
        if node.first().is_none_or(|value| value.text() == "nil") {
            return;
        }
        let value = self.read_children(node);
        if let Some(returns) = &mut self.returns {
            returns.add(value);
        }
    }

    /// `size:` is short for `size: size`.
    fn pair(&mut self, node: Node) {
        match (node.field("key"), node.field("value")) {
            (Some(key), None) => _ = self.variable_or_call(key),
            _ => _ = self.read_children(node),
        }
    }
}
