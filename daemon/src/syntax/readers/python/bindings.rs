//! Every way of giving a name a value. Outside a function, that defines a constant or a field.

use super::reader::Reader;
use crate::syntax::collector::Definition;
use crate::syntax::facts::{Relation, SymbolId, Term, TermId};
use crate::syntax::readers::walk::Walk;
use crate::syntax::symbol::Kind;
use crate::syntax::tree::Node;

/// A value, and whether it comes from a declared type or from an assignment.
#[derive(Clone, Copy)]
struct Given {
    value: TermId,
    relation: Relation,
}

impl Given {
    fn assigned(value: TermId) -> Self {
        Self {
            value,
            relation: Relation::Assigned,
        }
    }
}

impl Reader<'_, '_> {
    pub fn assignment(&mut self, node: Node) -> TermId {
        let right = node.field("right");
        let assigned = right.map_or(TermId::UNKNOWN, |right| self.read(right));
        let declared = self.read_field(node, "type");
        let declared = self.out.instance(declared);
        let Some(left) = node.field("left") else {
            return assigned;
        };
        let is_alias = node
            .field("type")
            .is_some_and(|written| written.text().ends_with("TypeAlias"));
        if !declared.is_known() || is_alias {
            self.assign_to(left, Given::assigned(assigned), node);
        } else if left.kind() == "identifier" && self.function.is_some() {
            self.out.declare(left.text(), declared);
        } else {
            let given = Given {
                value: declared,
                relation: Relation::Value,
            };
            self.assign_to(left, given, node);
        }
        assigned
    }

    fn assign_to(&mut self, target: Node, given: Given, whole: Node) {
        match target.kind() {
            "identifier" if self.function.is_some() => self.assign_local(target, given.value),
            "identifier" => {
                let holder = self.out.holder();
                let kind = if holder.is_some() { Kind::Field } else { Kind::Const };
                if self.define_once(holder, Definition::new(kind, target, whole), given) {
                    return;
                }
                if holder.is_some() {
                    let class = self.out.term_of(holder);
                    self.out.use_member(class, target);
                } else {
                    self.out.use_non_local(target);
                }
            }
            "attribute" => {
                let is_new = match (self.class_of_receiver(target), target.field("attribute")) {
                    (Some(class), Some(name)) => {
                        self.define_once(Some(class), Definition::new(Kind::Field, name, whole), given)
                    }
                    _ => false,
                };
                if !is_new {
                    self.read(target);
                }
            }
            "pattern_list" | "tuple_pattern" | "list_pattern" | "list_splat_pattern" => {
                for inner in target.children() {
                    self.assign_to(inner, Given::assigned(TermId::UNKNOWN), whole);
                }
            }
            _ => _ = self.read(target),
        }
    }

    /// Whether the name was new. Later assignments may still say what it holds.
    fn define_once(&mut self, holder: Option<SymbolId>, definition: Definition, given: Given) -> bool {
        let key = (holder, definition.name.to_owned());
        let earlier = self.defined.get(&key).copied();
        let symbol = earlier.unwrap_or_else(|| self.out.define_in(holder, definition));
        self.defined.insert(key, symbol);
        if symbol.is_some_and(|symbol| self.out.symbol(symbol).kind.is_value()) {
            self.out.link(symbol, given.relation, given.value);
        }
        earlier.is_none()
    }

    /// For `self.name` in a method.
    fn class_of_receiver(&self, attribute: Node) -> Option<SymbolId> {
        let (receiver, class) = self.function.as_ref()?.receiver.as_ref()?;
        (attribute.field("object")?.text() == receiver).then_some(*class)
    }

    fn assign_local(&mut self, name: Node, value: TermId) {
        let globals = self.function.as_ref().map(|function| &function.globals);
        if globals.is_some_and(|globals| globals.iter().any(|global| global == name.text())) {
            self.out.use_non_local(name);
        } else if !self.out.assign(name.text(), value) {
            self.out.variable(name.text(), value);
        }
    }

    pub fn globals(&mut self, statement: Node) {
        for name in statement.children() {
            self.out.use_non_local(name);
            if let Some(function) = &mut self.function {
                function.globals.push(name.text().to_owned());
            }
        }
    }

    pub fn named_expression(&mut self, node: Node) -> TermId {
        let value = self.read_field(node, "value");
        if let Some(name) = node.field("name") {
            self.out.bind(name.text(), value);
        }
        value
    }

    /// The variable of a loop, a `with` or an `except` is never a definition.
    fn bind_pattern(&mut self, pattern: Node, value: TermId) {
        match pattern.kind() {
            "identifier" => self.out.bind(pattern.text(), value),
            "as_pattern_target" => match pattern.first() {
                Some(inner) => self.bind_pattern(inner, value),
                None => self.out.bind(pattern.text(), value),
            },
            "attribute" | "subscript" => _ = self.read(pattern),
            _ => {
                for inner in pattern.children() {
                    self.bind_pattern(inner, TermId::UNKNOWN);
                }
            }
        }
    }

    pub fn for_each(&mut self, node: Node) {
        let visited = self.read_field(node, "right");
        let each = self.out.term(Term::Content(visited));
        // Outside a function, the variable must not hide a later definition.
        let scope = (self.function.is_none() && node.kind() == "for_statement").then(|| self.out.enter(None));
        if let Some(pattern) = node.field("left") {
            let pairs = node
                .field("right")
                .is_some_and(|right| right.text().ends_with(".items()"));
            self.bind_pattern(pattern, each);
            if let Some(value) = pattern.children().nth(1).filter(|_| pairs) {
                self.bind_pattern(value, each);
            }
        }
        self.read_field(node, "body");
        self.read_field(node, "alternative");
        if let Some(scope) = scope {
            self.out.leave(scope);
        }
    }

    /// Its clauses follow the expression that uses their variables.
    pub fn comprehension(&mut self, node: Node) -> TermId {
        let scope = self.out.enter(None);
        for clause in node.children().filter(|child| child.role() != "body") {
            self.read(clause);
        }
        let each = self.read_field(node, "body");
        self.out.leave(scope);
        self.out.term(Term::Holder(each))
    }

    /// `with open() as name` and `except Error as name`.
    pub fn with_a_name(&mut self, node: Node) {
        for child in node.children() {
            let (Some(source), Some(target)) = (child.first(), child.field("alias")) else {
                self.read(child);
                continue;
            };
            let source = self.read(source);
            let value = if node.kind() == "except_clause" {
                self.out.instance(source)
            } else {
                let is_async = node.text_before().ends_with("async with");
                let entering = self
                    .out
                    .member(source, if is_async { "__aenter__" } else { "__enter__" });
                self.out.term(Term::Call(entering))
            };
            self.bind_pattern(target, value);
        }
    }

    /// In a `case`, a bare name captures, and a dotted one is a use.
    pub fn case_pattern(&mut self, pattern: Node) {
        for (position, child) in pattern.children().enumerate() {
            let is_bare = matches!(child.kind(), "identifier" | "dotted_name") && !child.text().contains('.');
            if pattern.kind() == "keyword_pattern" && position == 0 {
                self.out.use_member(TermId::UNKNOWN, child);
            } else if is_bare {
                self.out.bind(child.text(), TermId::UNKNOWN);
            } else {
                self.read(child);
            }
        }
    }
}
