//! Functions, types, `impl` blocks and constants.

use super::paths::last_name;
use super::reader::{Place, Reader};
use crate::syntax::collector::Definition;
use crate::syntax::facts::{Relation, SymbolId};
use crate::syntax::readers::walk::Walk;
use crate::syntax::symbol::Kind;
use crate::syntax::tree::Node;

impl Reader<'_, '_> {
    fn define(&mut self, kind: Kind, item: Node) -> Option<SymbolId> {
        let name = item.field("name").filter(|name| name.text() != "_")?;
        self.out.define(Definition::new(kind, name, item))
    }

    pub fn function(&mut self, item: Node) {
        let function = self.define(Kind::Function, item);
        let scope = self.out.enter(function);
        let was_in_a_function = std::mem::replace(&mut self.place.is_in_a_function, true);
        self.type_parameters(item);
        for parameter in item.field("parameters").into_iter().flat_map(Node::children) {
            let value = self.read_type(parameter, "type");
            if let Some(pattern) = parameter.field("pattern").filter(|pattern| pattern.kind() != "self") {
                let name = if pattern.kind() == "identifier" {
                    pattern.text()
                } else {
                    ""
                };
                self.out.list_parameter(function, name);
                self.bind_pattern(pattern, value);
            } else if parameter.kind() == "parameter" && parameter.text().starts_with('_') {
                self.out.list_parameter(function, "");
            }
        }
        let result = self.read_type(item, "return_type");
        self.out.link(function, Relation::Returns, result);
        self.read_field(item, "body");
        self.place.is_in_a_function = was_in_a_function;
        self.out.leave(scope);
    }

    /// A struct, an enum or a trait.
    pub fn type_item(&mut self, kind: Kind, item: Node) {
        let symbol = self.define(kind, item);
        let scope = self.out.enter(symbol);
        self.type_parameters(item);
        for bound in item.field("bounds").into_iter().flat_map(Node::children) {
            let supertrait = self.read(bound);
            self.out.link(symbol, Relation::Base, supertrait);
        }
        self.body_of_type(item, symbol);
        self.out.leave(scope);
    }

    fn body_of_type(&mut self, item: Node, self_type: Option<SymbolId>) {
        let inner = Place {
            self_type,
            is_in_a_function: false,
        };
        let outer = std::mem::replace(&mut self.place, inner);
        self.read_field(item, "body");
        self.place = outer;
    }

    pub fn impl_block(&mut self, item: Node) {
        let Some(written) = item.field("type") else { return };
        let of_parameters = self.out.enter(None);
        self.type_parameters(item);
        let implemented = item.field("trait").map(|implemented| self.read(implemented));
        let owner = self.read(written);
        let block = self.out.define(Definition {
            name: bare_type(written),
            ..Definition::new(Kind::Impl, written, item)
        });
        // A block for every `T` adds to no one type.
        if self.out.local(bare_type(written)).is_none() {
            self.out.link(block, Relation::Owner, owner);
        }
        if let Some(implemented) = implemented {
            self.out.link(block, Relation::Base, implemented);
        }
        let scope = self.out.enter(block);
        self.body_of_type(item, block);
        self.out.leave(scope);
        self.out.leave(of_parameters);
    }

    pub fn type_alias(&mut self, item: Node) {
        let alias = self.define(Kind::Type, item);
        let scope = self.out.enter(None);
        self.type_parameters(item);
        self.read_field(item, "bounds");
        let aliased = self.read_field(item, "type");
        self.out.leave(scope);
        self.out.link(alias, Relation::Value, aliased);
        // With `Deref`, a type has the members of its target.
        if item.field("name").is_some_and(|name| name.text() == "Target") {
            self.out.link(self.place.self_type, Relation::Base, aliased);
        }
    }

    /// A constant, a field or a variant.
    pub fn value_item(&mut self, kind: Kind, item: Node) {
        let symbol = self.define(kind, item);
        let value = self.read_type(item, "type");
        self.out.link(symbol, Relation::Value, value);
        let scope = self.out.enter(symbol);
        self.read_field(item, "body");
        self.read_field(item, "value");
        self.out.leave(scope);
    }
}

/// `Map` for `&mut a::Map<K, V>`.
fn bare_type(written: Node<'_>) -> &str {
    match written.field("type").or(written.field("trait")) {
        Some(inner) => bare_type(inner),
        None => last_name(written),
    }
}
