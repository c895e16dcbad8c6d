//! Variables: declaring, destructuring and assigning them.

use super::functions::{function_in, named_function};
use super::reader::Reader;
use crate::syntax::collector::Definition;
use crate::syntax::facts::{Reach, Relation, SymbolId, Term, TermId};
use crate::syntax::readers::walk::Walk;
use crate::syntax::symbol::Kind;
use crate::syntax::tree::Node;

/// What the names in a pattern become.
#[derive(Clone, Copy)]
enum Becomes<'a> {
    Local,
    Parameter(Option<SymbolId>),
    Import,
    /// Each is defined by this whole declarator.
    Constant(Node<'a>),
}

impl Reader<'_, '_> {
    pub fn variables(&mut self, declaration: Node) {
        for declarator in declaration.children() {
            match declarator.field("name") {
                Some(name) => self.variable(declarator, name),
                None => _ = self.read(declarator),
            }
        }
    }

    fn variable(&mut self, declarator: Node, name: Node) {
        let value = declarator.field("value");
        let is_plain = name.kind() == "identifier";
        if let Some(required) = value.filter(|value| is_required(*value)) {
            let module = self.read(required);
            self.read_field(declarator, "type");
            return self.bind_pattern(name, module, Becomes::Import);
        }
        if let Some(value) = value.filter(|_| is_plain) {
            if let Some(function) = function_in(value) {
                let symbol = self.define_here(named_function(Kind::Function, name, declarator, function));
                self.read_field(declarator, "type");
                return self.function_of(value, symbol, TermId::UNKNOWN);
            }
            if value.kind() == "class" {
                self.class(value, Some(name));
                return;
            }
        }
        if is_plain && self.function.is_top_level {
            return self.constant(Definition::new(Kind::Const, name, declarator), declarator);
        }
        let held = self.declared_value(declarator);
        if self.function.is_top_level {
            self.bind_pattern(name, held, Becomes::Constant(declarator));
        } else if is_plain && declarator.field("type").is_some() {
            self.out.declare(name.text(), held);
        } else if is_plain && !declarator.text_before().ends_with("const") {
            self.out.variable(name.text(), held);
        } else {
            self.bind_pattern(name, held, Becomes::Local);
        }
    }

    /// A constant or a field. It holds whatever its value defines.
    pub fn constant(&mut self, definition: Definition, declarator: Node) {
        let symbol = self.out.define(definition);
        let scope = self.out.enter(symbol);
        let object = declarator.field("value").and_then(object_in);
        let held = match object.filter(|_| self.function.is_top_level && declarator.field("type").is_none()) {
            Some(object) => self.object_with_fields(object, symbol),
            None => self.declared_value(declarator),
        };
        self.out.leave(scope);
        self.out.link(symbol, Relation::Value, held);
    }

    /// By its type if that is written, and else by its value.
    fn declared_value(&mut self, declarator: Node) -> TermId {
        let declared = self.read_type(declarator, "type");
        let value = declarator.field("value");
        let assigned = value.map_or(TermId::NOTHING, |value| self.read_as(value, declared));
        if declarator.field("type").is_some() {
            declared
        } else {
            assigned
        }
    }

    pub fn bind_parameter(&mut self, pattern: Node, value: TermId, function: Option<SymbolId>) {
        self.bind_pattern(pattern, value, Becomes::Parameter(function));
    }

    fn bind_pattern(&mut self, pattern: Node, value: TermId, becomes: Becomes) {
        match pattern.kind() {
            "identifier" => self.bind_name(pattern, value, becomes),
            "shorthand_property_identifier_pattern" => {
                let member = self.out.use_member(value, pattern);
                self.bind_name(pattern, member, becomes);
            }
            "pair_pattern" => {
                let member = match pattern.field("key") {
                    Some(key) if key.kind() == "property_identifier" => self.out.use_member(value, key),
                    _ => self.read_field(pattern, "key"),
                };
                if let Some(inner) = pattern.field("value") {
                    self.bind_pattern(inner, member, becomes);
                }
            }
            "assignment_pattern" | "object_assignment_pattern" => {
                self.read_field(pattern, "right");
                if let Some(inner) = pattern.field("left") {
                    self.bind_pattern(inner, value, becomes);
                }
            }
            "object_pattern" | "array_pattern" | "rest_pattern" => {
                let of_each = match pattern.kind() {
                    "array_pattern" => self.out.term(Term::Content(value)),
                    _ => value,
                };
                for inner in pattern.children() {
                    let is_rest = inner.kind() == "rest_pattern";
                    self.bind_pattern(inner, if is_rest { value } else { of_each }, becomes);
                }
            }
            _ => _ = self.read(pattern),
        }
    }

    fn bind_name(&mut self, name: Node, value: TermId, becomes: Becomes) {
        match becomes {
            Becomes::Local => self.out.bind(name.text(), value),
            Becomes::Parameter(function) => {
                self.out.list_parameter(function, name.text());
                self.out.declare(name.text(), value);
            }
            Becomes::Import => self.out.alias(name.text(), value, Reach::Inside),
            Becomes::Constant(declarator) => {
                let symbol = self.out.define(Definition::new(Kind::Const, name, declarator));
                self.out.link(symbol, Relation::Value, value);
            }
        }
    }

    pub fn for_each(&mut self, node: Node) {
        let scope = self.out.enter(None);
        let visited = self.read_field(node, "right");
        let each = if node.has_keyword("of") {
            self.out.term(Term::Content(visited))
        } else {
            TermId::BUILT_IN
        };
        if let Some(pattern) = node.field("left") {
            self.bind_pattern(pattern, each, Becomes::Local);
        }
        self.read_field(node, "body");
        self.out.leave(scope);
    }

    pub fn catch_clause(&mut self, node: Node) {
        let scope = self.out.enter(None);
        if let Some(pattern) = node.field("parameter") {
            self.bind_pattern(pattern, TermId::UNKNOWN, Becomes::Local);
        }
        self.read_field(node, "body");
        self.out.leave(scope);
    }

    pub fn assignment(&mut self, node: Node) -> TermId {
        let (Some(left), Some(right)) = (node.field("left"), node.field("right")) else {
            return self.read_children(node);
        };
        if let Some(exported) = self.exporting_assignment(node, left, right) {
            return exported;
        }
        if let (Some(object), Some(property)) = (left.field("object"), left.field("property"))
            && let Some(defined) = self.defining_assignment(node, object, property, right)
        {
            return defined;
        }
        let value = self.read(right);
        self.read(left);
        if left.kind() == "identifier" {
            self.out.assign(left.text(), value);
        }
        value
    }

    /// `this.size = 0` in a constructor, and `Shape.prototype.area = function () {…}`.
    fn defining_assignment(&mut self, whole: Node, object: Node, property: Node, right: Node) -> Option<TermId> {
        let function = function_in(right);
        if object.kind() == "this" {
            let class = self.function.constructs.filter(|_| !self.declares_fields)?;
            if !self.members.insert((class, property.text().to_owned())) {
                return None;
            }
            let kind = if function.is_some() { Kind::Method } else { Kind::Field };
            let member = self.out.define_in(Some(class), Definition::new(kind, property, whole));
            if function.is_some() {
                self.function_of(right, member, self.function.this);
            } else {
                let value = self.read(right);
                self.out.link(member, Relation::Value, value);
            }
            return Some(self.out.term_of(member));
        }
        let function = function?;
        let is_prototype = object.field("property").is_some_and(|last| last.text() == "prototype");
        let owner = if is_prototype { object.field("object")? } else { object };
        // A function that is put on a variable, as in `request.onload = …`, fills a field that exists.
        if !self.function.is_top_level && !is_prototype {
            return None;
        }
        let owner_term = self.read(owner);
        let definition = Definition {
            owner: owner.field("property").unwrap_or(owner).text(),
            ..named_function(Kind::Method, property, whole, function)
        };
        let method = self.out.define(definition);
        self.out.link(method, Relation::Owner, owner_term);
        let this = self.out.instance(owner_term);
        self.function_of(right, method, this);
        Some(self.out.term_of(method))
    }
}

/// `require("x")`, a member of that, or `await import("x")`.
fn is_required(value: Node) -> bool {
    match value.kind() {
        "await_expression" | "member_expression" | "parenthesized_expression" => value.first().is_some_and(is_required),
        "call_expression" => value
            .first()
            .is_some_and(|callee| matches!(callee.text(), "require" | "import")),
        _ => false,
    }
}

/// The object in `{…}`, `{…} as const` or `Object.freeze({…})`.
fn object_in(value: Node) -> Option<Node> {
    match value.kind() {
        "object" => Some(value),
        "as_expression" if value.has_keyword("const") => object_in(value.first()?),
        "call_expression" if value.first()?.text() == "Object.freeze" => object_in(value.field("arguments")?.first()?),
        _ => None,
    }
}
