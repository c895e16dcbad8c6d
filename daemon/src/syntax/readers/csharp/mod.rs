//! C#.

mod bindings;
mod definitions;
mod members;
mod reader;
#[cfg(test)]
mod tests;
mod types;

use super::preprocessor::{self, Draft};
use crate::syntax::collector::Collector;
use crate::syntax::languages::Language;
use crate::syntax::readers::walk::Walk;
use crate::syntax::tree::Span;
use reader::Reader;

pub fn read_file(out: &mut Collector, language: &Language) {
    let text = out.text();
    let mut draft = Draft::of(text);
    // The grammar skips whatever stands after an `#else`.
    if text.contains("endif") {
        preprocessor::without_directives(text, &mut draft);
    }
    let grammar = language.prepared_grammar();
    out.parse_as(draft.text(), grammar, &Span::whole(text), |out, unit| {
        Reader::new(out).read_children(unit);
    });
    preprocessor::use_words(out, &draft.hidden, |_| false);
}
