//! Calls, among them those that define methods, mix modules in or load files.

use super::reader::Reader;
use crate::syntax::collector::Definition;
use crate::syntax::facts::{Relation, Term, TermId};
use crate::syntax::readers::walk::Walk;
use crate::syntax::tree::Node;

impl Reader<'_, '_> {
    pub fn call(&mut self, node: Node) -> TermId {
        let receiver = node.field("receiver").map(|receiver| self.read(receiver));
        let method = node.field("method");
        let name = method.map_or("", Node::text);
        let count = arguments(node).count();
        let result = match (method, receiver) {
            (Some(method), _) if method.kind() == "super" => self.overridden(method),
            (Some(method), _) => self.call_method(method, receiver, count),
            (None, _) => TermId::UNKNOWN,
        };
        match (name, receiver) {
            ("require" | "require_relative" | "autoload", _) => self.import(node),
            ("include" | "extend" | "prepend", None) if self.returns.is_none() => self.mix_in(node),
            ("send" | "__send__" | "public_send" | "method" | "instance_method" | "respond_to?" | "try", _) => {
                self.call_by_name(node, receiver.unwrap_or(self.receiver));
            }
            ("attr_reader" | "attr_writer" | "attr_accessor" | "attr", None) => self.attributes(node),
            (_, None) if self.returns.is_none() || name == "define_method" => self.declaration(node, name),
            _ => _ = self.read_field(node, "arguments"),
        }
        self.read_field(node, "block");
        result
    }

    fn call_method(&mut self, method: Node, receiver: Option<TermId>, count: usize) -> TermId {
        let callee = match receiver {
            Some(receiver) => self.out.use_member(receiver, method),
            None => self.out.use_non_local(method),
        };
        let result = self.out.call(callee, count);
        let receiver = receiver.unwrap_or(self.receiver);
        match method.text() {
            "new" if receiver.is_known() => {
                let initializer = self.out.member(receiver, "initialize");
                self.out.record(initializer, method.line());
                self.out.call(initializer, count);
                self.out.instance(receiver)
            }
            "freeze" | "dup" | "clone" | "tap" => receiver,
            "class" => match self.out.look_at(receiver) {
                Term::Instance(class) => class,
                _ => TermId::UNKNOWN,
            },
            "to_s" | "to_sym" | "to_i" | "to_a" | "to_h" => TermId::BUILT_IN,
            _ => result,
        }
    }

    fn import(&mut self, call: Node) {
        for argument in arguments(call) {
            if argument.kind() == "string" {
                self.out.import(argument.text().trim_matches(['"', '\'']));
            }
            self.read(argument);
        }
    }

    fn mix_in(&mut self, call: Node) {
        for argument in arguments(call) {
            let module = self.read(argument);
            if argument.kind() != "self" {
                self.out.link(self.class, Relation::Base, module);
            }
        }
    }

    fn call_by_name(&mut self, call: Node, receiver: TermId) {
        if let Some(first) = arguments(call).next() {
            self.use_symbol(receiver, first);
        }
        self.read_field(call, "arguments");
    }

    fn attributes(&mut self, call: Node) {
        for argument in arguments(call) {
            match symbol_name(argument) {
                Some(name) => self.attribute(name, argument),
                None => _ = self.read(argument),
            }
        }
    }

    /// A call outside all methods. Its symbols define methods, or else may name some, as in `before_action :load`.
    fn declaration(&mut self, call: Node, name: &str) {
        let defined = if self.class.is_some() || name.contains("_method") {
            positions_of_new_methods(name, call)
        } else {
            0..0
        };
        let is_about_own_methods = matches!(
            name,
            "private" | "protected" | "public" | "private_class_method" | "module_function" | "alias_method"
        );
        let owner = if is_about_own_methods {
            self.receiver
        } else {
            TermId::UNKNOWN
        };
        for (position, argument) in arguments(call).enumerate() {
            if let Some(name) = symbol_name(argument).filter(|_| defined.contains(&position)) {
                let mut definition = Definition::new(self.kind_of_method(), argument, call);
                definition.name = name;
                self.out.define(definition);
            } else {
                self.use_symbol(owner, argument.field("value").unwrap_or(argument));
                self.read(argument);
            }
        }
    }

    /// `&:size` calls that method of each element.
    pub fn block_argument(&mut self, node: Node) {
        if let Some(value) = node.first() {
            self.use_symbol(TermId::UNKNOWN, value);
            self.read(value);
        }
    }

    fn use_symbol(&mut self, receiver: TermId, node: Node) {
        if node.kind() == "simple_symbol" {
            let method = self.out.member(receiver, node.text().trim_start_matches(':'));
            self.out.record(method, node.line());
        }
    }
}

/// Which arguments name the methods that a call defines, by the habits of Ruby, its standard library and Rails.
fn positions_of_new_methods(name: &str, call: Node) -> std::ops::Range<usize> {
    let count = arguments(call).count();
    match name {
        "delegate" | "class_attribute" | "cattr_accessor" | "cattr_reader" | "mattr_accessor" | "mattr_reader" => {
            0..count
        }
        "def_delegators" | "def_instance_delegators" => 1..count,
        "def_delegator" | "def_instance_delegator" => count.saturating_sub(1)..count,
        "alias_method" | "define_method" | "define_singleton_method" => 0..1,
        "scope" | "has_many" | "has_one" | "belongs_to" | "has_and_belongs_to_many" => 0..1,
        _ if name.starts_with("def_") => 0..1,
        _ => 0..0,
    }
}

pub fn arguments(call: Node) -> impl Iterator<Item = Node> {
    call.field("arguments").into_iter().flat_map(Node::children)
}

/// `size` for `:size`, `:"size"` or `'size'`.
pub fn symbol_name(node: Node<'_>) -> Option<&str> {
    match node.kind() {
        "simple_symbol" => node.text().strip_prefix(':'),
        "string" | "delimited_symbol" => {
            let mut parts = node.children();
            let content = parts.next().filter(|part| part.kind() == "string_content")?;
            parts.next().is_none().then(|| content.text())
        }
        _ => None,
    }
}
