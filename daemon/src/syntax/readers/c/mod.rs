//! C and C++. Macros are never expanded: those that would hide a definition from the grammar are blanked out.

mod declarations;
mod declarator;
mod directives;
mod functions;
mod names;
mod reader;
#[cfg(test)]
mod tests;
mod types;
mod unwrapping;

use super::preprocessor::{self, Draft};
use crate::syntax::collector::Collector;
use crate::syntax::languages::Language;
use crate::syntax::tree::Span;
use reader::Reader;

pub fn read_file(out: &mut Collector, language: &Language) {
    let text = out.text();
    let mut draft = Draft::of(text);
    let (code, directives) = preprocessor::without_directives(text, &mut draft);
    let unwrapped = unwrapping::unwrap(&code, &mut draft);
    for attribute in unwrapped.attributes {
        out.note_attribute(attribute);
    }
    let grammar = language.prepared_grammar();
    out.parse_as(draft.text(), grammar, &Span::whole(text), |out, unit| {
        let mut reader = Reader::new(out, &directives, &unwrapped.bodies);
        reader.read_children(unit);
        reader.read_directives_before(usize::MAX);
    });
    preprocessor::use_words(out, &draft.hidden, unwrapping::is_keyword);
}
