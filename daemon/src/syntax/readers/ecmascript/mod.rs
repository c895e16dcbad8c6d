//! JavaScript, TypeScript and TSX.

mod bindings;
mod classes;
mod expressions;
mod functions;
mod modules;
mod objects;
mod reader;
#[cfg(test)]
mod tests;
mod types;

use crate::syntax::collector::Collector;
use crate::syntax::facts::TermId;
use crate::syntax::languages::Language;
use crate::syntax::readers::walk::Walk;
use crate::syntax::tree::{Node, Span};
use reader::Reader;

pub fn read_file(out: &mut Collector, language: &Language) {
    read_part(out, language, &Span::whole(out.text()), |_, _| {});
}

/// `read_more` is handed the same tree afterwards.
pub fn read_part(out: &mut Collector, language: &Language, part: &Span, read_more: impl FnOnce(&mut Collector, Node)) {
    out.parse(language.prepared_grammar(), part, |out, program| {
        Reader::new(out, language).read_children(program);
        read_more(out, program);
    });
}

/// One of a template's expressions or event handlers. Gives its value.
pub fn read_expression(out: &mut Collector, language: &Language, part: &Span) -> TermId {
    let mut value = TermId::UNKNOWN;
    out.parse(language.prepared_grammar(), part, |out, program| {
        let mut reader = Reader::new(out, language);
        reader.function.is_top_level = false;
        for statement in program.children() {
            value = match statement.kind() {
                "expression_statement" => reader.read_children(statement),
                _ => reader.read(statement),
            };
        }
    });
    value
}
