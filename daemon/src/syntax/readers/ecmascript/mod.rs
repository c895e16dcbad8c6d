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
use crate::syntax::languages::Language;
use crate::syntax::tree::Span;
use reader::Reader;

pub fn read_file(out: &mut Collector, language: &Language) {
    read_part(out, language, &Span::whole(out.text()));
}

pub fn read_part(out: &mut Collector, language: &Language, part: &Span) {
    out.parse(language.prepared_grammar(), part, |out, program| {
        Reader::new(out, language).read_children(program);
    });
}
