//! Classes, modules, methods and aliases.

use super::calls::{arguments, symbol_name};
use super::reader::Reader;
use crate::syntax::collector::Definition;
use crate::syntax::facts::{Relation, SymbolId};
use crate::syntax::readers::returns::Returns;
use crate::syntax::readers::walk::Walk;
use crate::syntax::symbol::Kind;
use crate::syntax::tree::Node;

impl Reader<'_, '_> {
    /// `written` is `A` or `M::A`.
    pub fn define_constant(&mut self, kind: Kind, written: Node, whole: Node) -> Option<SymbolId> {
        let mut definition = Definition::new(kind, written.field("name").unwrap_or(written), whole);
        definition.body_start = None;
        definition.owner = written.field("scope").map_or("", Node::text);
        let owner = self.read_field(written, "scope");
        let symbol = self.out.define(definition);
        self.out.link(symbol, Relation::Owner, owner);
        symbol
    }

    pub fn class_or_module(&mut self, node: Node) {
        let Some(name) = node.field("name") else {
            self.read_children(node);
            return;
        };
        let superclass = node.field("superclass").and_then(Node::first);
        let base = superclass.map(|superclass| self.read(superclass));
        let is_class = node.kind() == "class";
        let class = self.define_constant(if is_class { Kind::Class } else { Kind::Module }, name, node);
        match (superclass.filter(|call| Maker::of(*call) == Some(Maker::Struct)), base) {
            (Some(call), _) => self.struct_members(class, call),
            (None, Some(base)) => self.out.link(class, Relation::Base, base),
            (None, None) => {}
        }
        self.class_body(class, node.field("body"));
    }

    /// Whether the value is a class that a call makes, as in `Point = Struct.new(:x, :y)`. If so, it has been read.
    pub fn class_from_call(&mut self, name: Node, call: Node, whole: Node) -> bool {
        let Some(maker) = Maker::of(call) else { return false };
        let first_argument = self.read_field(call, "arguments");
        let kind = if maker == Maker::Module {
            Kind::Module
        } else {
            Kind::Class
        };
        let class = self.define_constant(kind, name, whole);
        if maker == Maker::Struct {
            self.struct_members(class, call);
        } else if arguments(call).next().is_some() {
            self.out.link(class, Relation::Base, first_argument);
        }
        self.class_body(class, call.field("block").and_then(|block| block.field("body")));
        true
    }

    fn struct_members(&mut self, class: Option<SymbolId>, call: Node) {
        for member in arguments(call).filter(|argument| argument.kind() == "simple_symbol") {
            let mut definition = Definition::new(Kind::Field, member, member);
            definition.name = symbol_name(member).unwrap_or("");
            self.out.define_in(class, definition);
        }
    }

    fn class_body(&mut self, class: Option<SymbolId>, body: Option<Node>) {
        let Some(body) = body else { return };
        let outer = (self.class, self.receiver, self.returns.take());
        self.class = class;
        self.receiver = self.out.term_of(class);
        let scope = self.out.enter(class);
        self.read_children(body);
        self.out.leave(scope);
        (self.class, self.receiver, self.returns) = outer;
    }

    /// A class's own methods and those of its instances are kept in one list.
    pub fn singleton_class(&mut self, node: Node) {
        let outer = self.returns.take();
        self.read_children(node);
        self.returns = outer;
    }

    pub fn method(&mut self, node: Node) {
        let Some(name) = node.field("name") else { return };
        let object = node.field("object");
        let mut definition = Definition::new(self.kind_of_method(), name, node);
        definition.body_start = Some(node.field("parameters").unwrap_or(name).span().bytes.end);
        let other_owner = object.filter(|object| object.kind() == "constant");
        definition.owner = other_owner.map_or("", Node::text);
        let receiver = match object {
            Some(object) => self.read(object),
            None => {
                let class = self.out.term_of(self.class);
                self.out.instance(class)
            }
        };
        let method = self.out.define(definition);
        if other_owner.is_some() {
            self.out.link(method, Relation::Owner, receiver);
        }

        let outer_receiver = std::mem::replace(&mut self.receiver, receiver);
        let outer_returns = self.returns.replace(Returns::default());
        let scope = self.out.enter(method);
        self.bind_parameters(node, method);
        let last = self.read_field(node, "body");
        self.out.leave(scope);
        self.receiver = outer_receiver;
        let mut returns = std::mem::replace(&mut self.returns, outer_returns).unwrap_or_default();
        returns.add(last);
        self.out.link(method, Relation::Returns, returns.value());
    }

    pub fn kind_of_method(&self) -> Kind {
        if self.class.is_some() {
            Kind::Method
        } else {
            Kind::Function
        }
    }

    pub fn alias(&mut self, node: Node) {
        let (Some(name), Some(original)) = (node.field("name"), node.field("alias")) else {
            return;
        };
        let mut definition = Definition::new(self.kind_of_method(), name, node);
        definition.name = symbol_name(name).unwrap_or(name.text());
        self.out.define(definition);
        let method = self.out.name(symbol_name(original).unwrap_or(original.text()));
        self.out.record(method, original.line());
    }

    /// `attr_reader :size` gives what `@size` holds.
    pub fn attribute(&mut self, name: &str, written: Node) {
        let mut definition = Definition::new(Kind::Field, written, written);
        definition.name = name;
        let attribute = self.out.define(definition);
        let held = self.out.member(self.receiver, &format!("@{name}"));
        self.out.link(attribute, Relation::Returns, held);
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Maker {
    Class,
    Module,
    Struct,
}

impl Maker {
    fn of(call: Node) -> Option<Self> {
        let receiver = call.field("receiver")?.text().trim_start_matches(':');
        match (receiver, call.field("method")?.text()) {
            ("Class", "new") => Some(Self::Class),
            ("Module", "new") => Some(Self::Module),
            ("Struct", "new") | ("Data", "define") => Some(Self::Struct),
            _ => None,
        }
    }
}
