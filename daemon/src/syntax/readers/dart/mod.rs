//! Dart.

mod code;
mod definitions;
mod directives;
mod reader;
#[cfg(test)]
mod tests;

use crate::syntax::collector::Collector;
use crate::syntax::facts::TermId;
use crate::syntax::languages::Language;
use crate::syntax::readers::walk::Walk;
use crate::syntax::tree::Span;
use reader::Reader;

pub fn read_file(out: &mut Collector, language: &Language) {
    out.parse(language.prepared_grammar(), &Span::whole(out.text()), |out, library| {
        let this = TermId::UNKNOWN;
        Reader { out, this }.read_children(library);
    });
}
