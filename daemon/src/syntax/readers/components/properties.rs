//! What a Vue component declares in objects: its props, and the data of the options API. Its template uses them by name.

use crate::syntax::collector::{Collector, Definition};
use crate::syntax::facts::Reach;
use crate::syntax::symbol::Kind;
use crate::syntax::tree::Node;

pub fn define_all(out: &mut Collector, node: Node) {
    let name = || ["key", "name", "function"].iter().find_map(|role| node.field(role));
    match (node.kind(), name().map_or("", Node::text)) {
        ("call_expression", "defineProps") => {
            let declared = node.field("type_arguments").or(node.field("arguments"));
            define_keys(out, declared.and_then(Node::first));
        }
        ("pair", "props" | "inject") => define_keys(out, node.field("value")),
        ("pair" | "method_definition", "data") => define_keys(out, returned_object(node)),
        // Other options hold the component's own code.
        ("pair" | "method_definition" | "statement_block", _) => {}
        ("lexical_declaration", _) if !node.text().contains("defineProps") => {}
        _ => node.children().for_each(|child| define_all(out, child)),
    }
}

/// The script says `this.name`, and the template only `name`. A prop comes before the watcher that has its name.
pub fn alias_for_template(out: &mut Collector) {
    for kind in [Kind::Field, Kind::Method] {
        for id in out.symbol_ids() {
            let symbol = out.symbol(id);
            if symbol.kind == kind && symbol.parent.is_none() {
                let name = symbol.name.clone();
                let member = out.term_of(Some(id));
                out.alias(&name, member, Reach::Inside);
            }
        }
    }
}

fn returned_object(option: Node) -> Option<Node> {
    let body = option.field("value").unwrap_or(option).field("body")?;
    body.child_of_kind("return_statement").unwrap_or(body).first()
}

/// The keys of an object or an object's type, or the strings of an array.
fn define_keys(out: &mut Collector, holder: Option<Node>) {
    for member in holder.into_iter().flat_map(Node::children) {
        let name = match member.kind() {
            "pair" => member.field("key"),
            "property_signature" => member.field("name"),
            "string" | "shorthand_property_identifier" => Some(member),
            _ => None,
        };
        if let Some(name) = name {
            out.define(Definition {
                name: name.text().trim_matches(['"', '\'']),
                ..Definition::new(Kind::Field, name, member)
            });
        }
    }
}
