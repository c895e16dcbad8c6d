//! Rust.

mod expressions;
mod items;
mod macros;
mod paths;
mod patterns;
mod reader;
mod types;

use crate::syntax::collector::Collector;
use crate::syntax::languages::Language;
use crate::syntax::readers::walk::Walk;
use crate::syntax::tree::Span;
use reader::{Place, Reader};

pub fn read_file(out: &mut Collector, language: &Language) {
    let grammar = language.prepared_grammar();
    out.parse(grammar, &Span::whole(out.text()), |out, file| {
        Reader::new(out, grammar, Place::default()).read_children(file);
    });
}

#[cfg(test)]
mod tests {
    use crate::syntax::readers::testing::symbols;

    #[test]
    fn a_type_has_its_fields_and_variants() {
        let source = "/// Doc.\n#[derive(Debug)]\nenum E {\n    A(u8),\n    B { x: u8 },\n}\nimpl<T> Tr for &mut S<T> {\n    \
                      fn run(&self, (a, b): P, mut c: u8) {}\n}\n";
        assert_eq!(
            symbols("x.rs", source),
            "enum E 1-6, const E.A 4-4, const E.B 5-5, field B.x 5-5, impl S 7-9, method S.run( c) 8-8"
        );
    }

    #[test]
    fn an_item_stays_visible_inside_a_macro() {
        let source = "thread_local!(static A: u8 = 0);\nlazy_static! {\n    static ref B: u8 = 0;\n}\n\
                      cfg_if! {\n    if #[cfg(unix)] {\n        fn c() {}\n    }\n}\n";
        assert_eq!(symbols("x.rs", source), "const A 1-1, const B 3-3, function c 7-7");
    }
}
