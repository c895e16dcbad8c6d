//! Python.

mod annotations;
mod bindings;
mod definitions;
mod imports;
mod reader;

use crate::syntax::collector::Collector;
use crate::syntax::languages::Language;
use crate::syntax::readers::walk::Walk;
use crate::syntax::tree::Span;
use reader::Reader;

pub fn read_file(out: &mut Collector, language: &Language) {
    out.parse(language.prepared_grammar(), &Span::whole(out.text()), |out, module| {
        Reader::new(out).read_children(module);
    });
}

#[cfg(test)]
mod tests {
    use crate::syntax::readers::testing::symbols;

    #[test]
    fn a_class_has_its_attributes_and_a_module_its_constants_once() {
        let source = "try:\n    FAST = True\nexcept E:\n    FAST = False\n\nclass A:\n    kind: str\n\n    # Why.\n    \
                      @cached\n    def run(self, times=1, *rest):\n        local = self.done = 0\n        self.done = 1\n";
        assert_eq!(
            symbols("x.py", source),
            "const FAST 2-2, class A 6-13, field A.kind 7-7, method A.run(times rest) 9-13, field A.done 12-12"
        );
    }
}
