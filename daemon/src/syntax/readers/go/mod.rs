//! Go.

mod declarations;
mod reader;
mod statements;

use crate::syntax::collector::Collector;
use crate::syntax::languages::Language;
use crate::syntax::readers::walk::Walk;
use crate::syntax::tree::Span;
use reader::Reader;

pub fn read_file(out: &mut Collector, language: &Language) {
    out.parse(language.prepared_grammar(), &Span::whole(out.text()), |out, file| {
        Reader::new(out).read_children(file);
    });
}

#[cfg(test)]
mod tests {
    use crate::syntax::readers::testing::symbols;

    #[test]
    fn a_struct_has_its_fields_and_a_method_its_receiver() {
        let source = "package a\n// Doc.\ntype T[K any] struct {\n\tA, B int\n\t*io.File\n}\nconst (\n\tX = iota\n\tY\n)\n\
                      func (t *T[K]) Run(a, b int) {\n\tvar local int\n}\n";
        assert_eq!(
            symbols("x.go", source),
            "struct T 2-6, field T.A 4-4, field T.B 4-4, field T.File 5-5, const X 8-8, const Y 9-9, method T.Run(a b) 11-13"
        );
    }
}
