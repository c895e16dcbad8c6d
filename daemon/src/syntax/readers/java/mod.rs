//! Java.

mod declarations;
mod reader;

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

#[cfg(test)]
mod tests {
    use crate::syntax::readers::testing::symbols;

    #[test]
    fn a_class_has_its_fields_and_a_record_its_components() {
        let source = "/** Doc. */\n@Entity\nclass A {\n  int a = 1, b;\n  A(int x, String... rest) {\n    \
                      new Task() { void run() {} };\n  }\n  record R(int x) {}\n}\n";
        assert_eq!(
            symbols("x.java", source),
            "class A 1-9, field A.a 4-4, field A.b 4-4, method A.A(x rest) 5-7, impl A.Task 6-6, method Task.run 6-6, \
             class A.R 8-8, field R.x 8-8"
        );
    }
}
