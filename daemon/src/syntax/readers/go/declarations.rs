//! Imports, functions and types.

use super::reader::Reader;
use crate::syntax::collector::Definition;
use crate::syntax::facts::{Reach, Relation, SymbolId, TermId};
use crate::syntax::readers::walk::Walk;
use crate::syntax::symbol::Kind;
use crate::syntax::tree::Node;

impl Reader<'_, '_> {
    pub fn import(&mut self, spec: Node) {
        let Some(path) = spec.field("path") else { return };
        let path = path.text().trim_matches(['"', '`']);
        self.out.import(path);
        let package = self.out.module(path);
        match spec.field("name").map(Node::text) {
            Some(".") => self.out.alias_every_member(package, Reach::Inside),
            name => self
                .out
                .alias(name.unwrap_or_else(|| usual_name(path)), package, Reach::Inside),
        }
    }

    pub fn function_declaration(&mut self, node: Node) {
        let Some(name) = node.field("name") else { return };
        let receiver_type = node
            .field("receiver")
            .and_then(Node::first)
            .and_then(|it| it.field("type"));
        let owner = receiver_type.and_then(name_of_type);
        let function = self.out.define(Definition {
            owner: owner.map_or("", Node::text),
            ..Definition::new(Kind::Function, name, node)
        });
        if let Some(owner) = owner {
            let owner = self.out.name(owner.text());
            self.out.link(function, Relation::Owner, owner);
        }
        self.function(node, function);
    }

    pub fn function(&mut self, node: Node, symbol: Option<SymbolId>) {
        let scope = self.out.enter(symbol);
        let was_in_a_function = std::mem::replace(&mut self.is_in_a_function, true);
        self.type_parameters(node);
        // A parameter may be called after its own type's package, so every type is read before any name is bound.
        let receivers = self.parameters(node.field("receiver"));
        let parameters = self.parameters(node.field("parameters"));
        let result = node.field("result");
        let results = match result.filter(|result| result.kind() == "parameter_list") {
            Some(list) => self.parameters(Some(list)),
            None => vec![("", self.read_type(node, "result"))],
        };
        for (name, _) in &parameters {
            self.out.list_parameter(symbol, name);
        }
        for (name, value) in receivers.iter().chain(&parameters).chain(&results) {
            self.out.declare(name, *value);
        }
        if let Some((_, first)) = results.first() {
            self.out.link(symbol, Relation::Returns, *first);
        }
        self.read_field(node, "body");
        self.is_in_a_function = was_in_a_function;
        self.out.leave(scope);
    }

    /// Each name, which may be empty, with a value of its type.
    fn parameters<'a>(&mut self, list: Option<Node<'a>>) -> Vec<(&'a str, TermId)> {
        let mut parameters = Vec::new();
        for declaration in list.into_iter().flat_map(Node::children) {
            let written = self.read_field(declaration, "type");
            let value = match declaration.kind() {
                "variadic_parameter_declaration" => self.out.holder_of(written),
                _ => self.out.instance(written),
            };
            parameters.extend(declaration.fields("name").map(|name| (name.text(), value)));
            if declaration.field("name").is_none() {
                parameters.push(("", value));
            }
        }
        parameters
    }

    fn type_parameters(&mut self, declaration: Node) {
        for (name, _) in self.parameters(declaration.field("type_parameters")) {
            self.out.bind(name, TermId::UNKNOWN);
        }
    }

    pub fn type_declaration(&mut self, spec: Node) {
        let (Some(name), Some(written)) = (spec.field("name"), spec.field("type")) else {
            return;
        };
        let kind = match written.kind() {
            "struct_type" => Kind::Struct,
            "interface_type" => Kind::Interface,
            _ => Kind::Type,
        };
        let symbol = self.out.define(Definition::new(kind, name, spec));
        let scope = self.out.enter(symbol);
        self.type_parameters(spec);
        match kind {
            Kind::Struct => self.fields(written),
            Kind::Interface => {
                for element in written.children() {
                    self.interface_element(element, symbol);
                }
            }
            _ => {
                let underlying = self.read(written);
                let is_alias = spec.kind() == "type_alias";
                self.out.link(
                    symbol,
                    if is_alias { Relation::Value } else { Relation::Base },
                    underlying,
                );
            }
        }
        self.out.leave(scope);
    }

    pub fn fields(&mut self, struct_type: Node) {
        for declaration in struct_type.children().flat_map(Node::children) {
            let is_embedded = declaration.field("name").is_none();
            // An embedded type is a field too, under its own name.
            let embedded = declaration.field("type").filter(|_| is_embedded).and_then(name_of_type);
            let mut fields = Vec::new();
            for name in declaration.fields("name").chain(embedded) {
                fields.push(self.out.define(Definition::new(Kind::Field, name, declaration)));
            }
            // A struct that is declared in place gives the field its own fields.
            let scope = self.out.enter(fields.first().copied().flatten());
            let written = self.read_field(declaration, "type");
            self.out.leave(scope);
            let value = self.out.instance(written);
            for field in fields {
                self.out.link(field, Relation::Value, value);
            }
            let holder = self
                .out
                .holder()
                .filter(|holder| !self.out.symbol(*holder).kind.is_callable());
            self.out.link(holder.filter(|_| is_embedded), Relation::Base, written);
        }
    }

    fn interface_element(&mut self, element: Node, interface: Option<SymbolId>) {
        match element.field("name") {
            Some(name) => {
                let method = self.out.define(Definition::new(Kind::Method, name, element));
                self.function(element, method);
            }
            None => {
                let embedded = self.read(element);
                self.out.link(interface, Relation::Base, embedded);
            }
        }
    }
}

/// `Map` in `*pkg.Map[K]`.
fn name_of_type(written: Node) -> Option<Node> {
    match written.kind() {
        "type_identifier" => Some(written),
        "qualified_type" => written.field("name"),
        _ => name_of_type(written.first()?),
    }
}

/// `git` for `host/go-git/v5`, and `yaml` for `host/yaml.v2`.
fn usual_name(path: &str) -> &str {
    let is_version = |part: &str| {
        part.strip_prefix('v')
            .is_some_and(|number| number.parse::<u32>().is_ok())
    };
    let last = path.rsplit('/').find(|part| !is_version(part)).unwrap_or(path);
    let last = last.split_once('.').map_or(last, |(name, _)| name);
    last.trim_start_matches("go-").trim_end_matches("-go")
}
