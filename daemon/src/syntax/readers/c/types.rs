//! Namespaces, templates, classes, structs, enums and their aliases.

use super::declarator::Declarator;
use super::reader::Reader;
use crate::syntax::collector::Definition;
use crate::syntax::facts::{Relation, SymbolId, Term, TermId};
use crate::syntax::readers::walk::Walk;
use crate::syntax::symbol::Kind;
use crate::syntax::tree::Node;

/// `typedef struct {…} Name;`
#[derive(Clone, Copy)]
pub struct Typedef<'a> {
    name: Node<'a>,
    whole: Node<'a>,
}

impl Reader<'_, '_> {
    pub fn namespace(&mut self, node: Node) {
        let name = node.field("name");
        let namespace = name.and_then(|name| self.define_as(Definition::new(Kind::Module, name, node)));
        // What an inline namespace holds is also in the one around it.
        let scope = self.out.enter(namespace.filter(|_| !node.has_keyword("inline")));
        self.read_field(node, "body");
        self.out.leave(scope);
    }

    pub fn template_declaration(&mut self, node: Node) {
        let scope = self.out.enter(None);
        for parameter in node.field("parameters").into_iter().flat_map(Node::children) {
            self.read_field(parameter, "type");
            let declared = Declarator::of(parameter.field("declarator")).name;
            if let Some(name) = declared.or_else(|| parameter.first().filter(|first| first.role() != "type")) {
                self.out.bind(name.text(), TermId::UNKNOWN);
            }
            self.read_field(parameter, "default_type");
        }
        self.template_line.get_or_insert(node.line());
        for part in node.children().filter(|part| part.role() != "parameters") {
            self.read(part);
        }
        self.template_line = None;
        self.out.leave(scope);
    }

    pub fn tagged_type(&mut self, node: Node, typedef: Option<Typedef>) -> TermId {
        let Some(body) = node.field("body") else {
            return self.use_tag(node);
        };
        let kind = match node.kind() {
            "class_specifier" => Kind::Class,
            "enum_specifier" => Kind::Enum,
            _ => Kind::Struct,
        };
        let mut bases = Vec::new();
        for base in node
            .child_of_kind("base_class_clause")
            .into_iter()
            .flat_map(Node::children)
        {
            if base.kind() != "access_specifier" {
                bases.push(self.read(base));
            }
        }
        self.read_field(node, "base");
        let class = match (node.field("name"), typedef) {
            (Some(name), _) => self.define(kind, name, node).symbol,
            (None, Some(typedef)) => self.define_by_typedef(kind, node, typedef),
            (None, None) => return self.anonymous_type(body),
        };
        for base in bases {
            self.out.link(class, Relation::Base, base);
        }
        let term = self.out.term_of(class);
        let outer = (self.class, self.is_in_a_function);
        (self.class, self.is_in_a_function) = (term, false);
        let scope = self.out.enter(class);
        self.read_children(body);
        self.out.leave(scope);
        (self.class, self.is_in_a_function) = outer;
        term
    }

    fn define_by_typedef(&mut self, kind: Kind, node: Node, typedef: Typedef) -> Option<SymbolId> {
        let symbol = self.define(kind, typedef.name, typedef.whole).symbol?;
        let keyword = node.kind().trim_end_matches("_specifier");
        let defined = self.out.symbol_mut(symbol);
        defined.signature = format!("typedef {keyword} {}", defined.name);
        Some(symbol)
    }

    /// Its members count as those of the type around it, if there is one.
    fn anonymous_type(&mut self, body: Node) -> TermId {
        let holder = self
            .out
            .holder()
            .filter(|holder| self.out.symbol(*holder).kind.has_methods());
        let outer = std::mem::replace(&mut self.is_in_a_function, false);
        self.read_children(body);
        self.is_in_a_function = outer;
        self.out.term_of(holder)
    }

    /// In `struct node *node`, neither a variable nor a field hides the tag.
    fn use_tag(&mut self, node: Node) -> TermId {
        let Some(name) = node.field("name") else {
            return TermId::UNKNOWN;
        };
        if name.kind() != "type_identifier" {
            return self.read(name);
        }
        let is_a_field = node
            .text_after()
            .trim_start_matches(['*', ' ', '\t'])
            .starts_with(name.text());
        let within = if is_a_field {
            self.out.enclosing(|symbol| symbol.kind == Kind::Module)
        } else {
            self.out.holder()
        };
        let tag = self.out.name_seen_from(within, name.text());
        self.out.record(tag, name.line())
    }

    pub fn type_definition(&mut self, node: Node) {
        let mut declarators: Vec<Declarator> = node
            .fields("declarator")
            .map(|part| Declarator::of(Some(part)))
            .collect();
        let Some(written) = node.field("type") else { return };
        let is_anonymous = written.field("body").is_some() && written.field("name").is_none();
        let first_name = declarators.first().and_then(|first| first.name);
        let class = match first_name.filter(|_| is_anonymous) {
            Some(name) => {
                declarators.remove(0);
                self.tagged_type(written, Some(Typedef { name, whole: node }))
            }
            None => self.read(written),
        };
        for declarator in declarators {
            let Some(name) = declarator.name else { continue };
            let has_a_body = written.field("body").is_some();
            let alias = self
                .define(Kind::Type, name, if has_a_body { name } else { node })
                .symbol;
            let value = self.declared_value(&declarator, class);
            match declarator.function {
                Some(function) => _ = self.read_field(function, "parameters"),
                None if matches!(self.out.look_at(value), Term::Holder(_)) => {
                    self.out.link(alias, Relation::Value, value)
                }
                None => self.out.link(alias, Relation::Value, class),
            }
        }
    }

    pub fn alias(&mut self, node: Node) {
        let Some(name) = node.field("name") else { return };
        let alias = self.define(Kind::Type, name, node).symbol;
        for part in node.children().filter(|part| *part != name) {
            let aliased = self.read(part);
            self.out.link(alias, Relation::Value, aliased);
        }
    }
}
