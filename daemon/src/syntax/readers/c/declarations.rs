//! Variables, fields and constants, and how any definition gets its name.

use super::declarator::Declarator;
use super::reader::Reader;
use crate::syntax::collector::Definition;
use crate::syntax::facts::{Relation, SymbolId, Term, TermId};
use crate::syntax::heading::LONGEST_SIGNATURE;
use crate::syntax::readers::walk::Walk;
use crate::syntax::symbol::Kind;
use crate::syntax::tree::Node;
use crate::text;

/// A symbol, and the class that its name puts it in.
pub struct Defined {
    pub symbol: Option<SymbolId>,
    pub owner: Option<TermId>,
}

impl Reader<'_, '_> {
    /// `written` may be qualified, as in `A::run`.
    pub fn define(&mut self, kind: Kind, written: Node, whole: Node) -> Defined {
        let (owner, last) = self.qualifiers(written);
        let owner = owner.filter(|owner| self.out.look_at(*owner) != Term::Root);
        let is_specialized = matches!(last.kind(), "template_type" | "template_function" | "template_method");
        let name = last.field("name").filter(|_| is_specialized).unwrap_or(last);
        let qualifiers =
            without_template_arguments(&written.text()[..last.span().bytes.start - written.span().bytes.start]);
        let mut definition = Definition::new(kind, name, whole);
        definition.owner = qualifiers.trim().trim_matches(':');
        if name.kind() == "operator_cast" {
            definition.name = name.text().split('(').next().unwrap_or("");
        }
        if kind.is_callable() && definition.body_start.is_none() {
            definition.body_start = Some(whole.span().bytes.end);
        }
        let symbol = self.define_as(definition);
        self.out.link(symbol, Relation::Owner, owner.unwrap_or(TermId::UNKNOWN));
        Defined { symbol, owner }
    }

    pub fn define_as(&mut self, mut definition: Definition) -> Option<SymbolId> {
        self.read_directives_before(definition.whole.bytes.start);
        let has_a_type_above =
            definition.kind.is_callable() && definition.whole.first_line < definition.name_at.first_line;
        let above = definition.whole.bytes.start..definition.name_at.bytes.start;
        if let Some(line) = self.template_line.take() {
            definition.whole.first_line = line;
        }
        let id = self.out.define(definition)?;
        // Much C has `static int` on a line of its own.
        if let Some((above, _)) = self.out.text().get(above).and_then(|text| text.rsplit_once('\n'))
            && has_a_type_above
            && !above.contains(['/', '#'])
        {
            let symbol = self.out.symbol_mut(id);
            let joined = format!("{} {}", text::one_line(above), symbol.signature);
            symbol.signature = text::clip(&joined, LONGEST_SIGNATURE).into_owned();
        }
        Some(id)
    }

    pub fn declaration(&mut self, node: Node) {
        let class = self.read_field(node, "type");
        let mut latest = TermId::UNKNOWN;
        for part in node.children() {
            match part.role() {
                "type" => {}
                "declarator" => latest = self.declare(node, Declarator::of(Some(part)), class),
                _ => _ = self.read_as(part, latest),
            }
        }
    }

    /// Gives the value of what is declared.
    fn declare(&mut self, node: Node, declarator: Declarator, class: TermId) -> TermId {
        let Some(name) = declarator.name else {
            return TermId::UNKNOWN;
        };
        if declarator.function.is_some() && !self.is_in_a_function {
            self.function(node, &declarator, class);
            return TermId::UNKNOWN;
        }
        let mut value = self.declared_value(&declarator, class);
        let mut variable = None;
        if !self.is_in_a_function {
            let is_in_a_type = self
                .out
                .holder()
                .is_some_and(|holder| self.out.symbol(holder).kind.has_methods());
            let is_a_member = is_in_a_type || name.kind() == "qualified_identifier";
            variable = self
                .define(if is_a_member { Kind::Field } else { Kind::Const }, name, node)
                .symbol;
        }
        // In a function, `A a(size)` has the form of a prototype.
        let list = declarator.function.and_then(|function| function.field("parameters"));
        match (list, declarator.value) {
            (Some(list), _) => self.construct(class, list),
            (_, Some(list)) if list.kind() == "argument_list" => self.construct(class, list),
            (_, Some(initial)) => {
                let initial = self.read_as(initial, value);
                if !class.is_known()
                    && node
                        .field("type")
                        .is_some_and(|written| written.text().contains("auto"))
                {
                    value = initial;
                }
            }
            (None, None) => {}
        }
        self.out.link(variable, Relation::Value, value);
        let is_defined_elsewhere = node.text().starts_with("extern") || (list.is_some() && !class.is_known());
        if self.is_in_a_function && !is_defined_elsewhere {
            self.bind(name, value);
        }
        value
    }

    fn construct(&mut self, class: TermId, arguments: Node) {
        self.out.call(class, arguments.children().count());
        for argument in arguments.children() {
            if argument.kind() == "parameter_declaration" {
                self.read_children(argument);
            } else {
                self.read(argument);
            }
        }
    }

    pub fn bind(&mut self, name: Node, value: TermId) {
        if name.kind() == "structured_binding_declarator" {
            for part in name.children() {
                self.out.declare(part.text(), TermId::UNKNOWN);
            }
        } else {
            self.out.declare(name.text(), value);
        }
    }

    pub fn for_each(&mut self, node: Node) {
        let scope = self.out.enter(None);
        self.read_field(node, "initializer");
        let class = self.read_field(node, "type");
        let list = self.read_field(node, "right");
        let declarator = Declarator::of(node.field("declarator"));
        let value = if class.is_known() {
            self.declared_value(&declarator, class)
        } else {
            self.out.term(Term::Content(list))
        };
        if let Some(name) = declarator.name {
            self.bind(name, value);
        }
        self.read_field(node, "body");
        self.out.leave(scope);
    }

    pub fn enumerator(&mut self, node: Node) {
        if let Some(name) = node.field("name") {
            self.define(Kind::Const, name, node);
        }
        self.read_field(node, "value");
    }
}

/// `A::B::` for `A<T>::B::`.
fn without_template_arguments(qualifiers: &str) -> String {
    let mut depth = 0;
    let mut plain = String::new();
    for letter in qualifiers.chars() {
        match letter {
            '<' => depth += 1,
            '>' => depth -= 1,
            _ if depth == 0 && !letter.is_whitespace() => plain.push(letter),
            _ => {}
        }
    }
    plain
}
