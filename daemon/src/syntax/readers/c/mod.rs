//! C and C++. Macros are never expanded: those that would hide a definition from the grammar are blanked out.

mod blocks;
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

use std::cell::Cell;

use super::preprocessor::{self, Draft};
use crate::syntax::collector::Collector;
use crate::syntax::languages::Language;
use crate::syntax::readers::walk::Walk;
use crate::syntax::tree::Span;
use reader::{Prepared, Reader};

pub fn read_file(out: &mut Collector, language: &Language) {
    let text = out.text();
    let mut draft = Draft::of(text);
    let (code, directives) = preprocessor::without_directives(text, &mut draft);
    let unwrapped = unwrapping::unwrap(&code, &mut draft);
    for attribute in unwrapped.attributes {
        out.note_attribute(attribute);
    }
    let file = Prepared {
        grammar: language.prepared_grammar(),
        text: draft.text(),
        macro_bodies: &unwrapped.bodies,
        blocks: &unwrapped.blocks,
        were_read: vec![Cell::new(false); unwrapped.blocks.len()],
    };
    let headings = draft.without_insides(&unwrapped.blocks);
    out.parse_as(&headings, file.grammar, &Span::whole(text), |out, unit| {
        let mut reader = Reader::new(out, &file, &directives);
        reader.read_children(unit);
        reader.read_directives_before(usize::MAX);
        reader.read_remaining_blocks();
    });
    preprocessor::use_words(out, &draft.hidden, unwrapping::is_keyword);
}
