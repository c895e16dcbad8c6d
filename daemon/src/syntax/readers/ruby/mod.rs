//! Ruby.

mod bindings;
mod calls;
mod definitions;
mod reader;
#[cfg(test)]
mod tests;

use crate::syntax::collector::Collector;
use crate::syntax::languages::Language;
use crate::syntax::readers::walk::Walk;
use crate::syntax::tree::Span;
use reader::Reader;

pub fn read_file(out: &mut Collector, language: &Language) {
    out.parse(language.prepared_grammar(), &Span::whole(out.text()), |out, program| {
        Reader::new(out).read_children(program);
    });
}
