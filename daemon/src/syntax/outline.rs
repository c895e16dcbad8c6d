//! The definitions, imports and uses of one source file.

use super::collector::{Collector, Outline};
use super::languages::Language;
use super::limit::TimeLimit;
use super::readers;

/// `None` if the work was not done by `deadline`.
pub fn outline(language: &Language, text: &str, deadline: TimeLimit) -> Option<Outline> {
    let mut collector = Collector::new(text, deadline);
    readers::of(language)(&mut collector, language);
    collector.finish()
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use super::*;
    use crate::syntax::Symbol;

    fn listed(path: &str, source: &str) -> String {
        let outline = outline(
            Language::of(path).unwrap(),
            source,
            TimeLimit::of(Duration::from_secs(60)),
        )
        .unwrap();
        let symbols = outline
            .symbols
            .iter()
            .map(|s| format!("{:?} {}.{} {}-{}", s.kind, s.owner, s.name, s.start, s.end));
        symbols
            .chain(outline.imports.iter().map(|import| format!("<{import}>")))
            .collect::<Vec<_>>()
            .join(", ")
    }

    #[test]
    fn every_language_gives_nested_symbols_and_imports() {
        let script =
            "import a from './a';\nexport const go = () => {\n  function inner() {}\n};\nclass A {\n  run() {}\n}";
        for path in ["x.ts", "x.tsx", "x.js"] {
            assert_eq!(
                listed(path, script),
                "Function .go 2-4, Function go.inner 3-3, Class .A 5-7, Method A.run 6-6, <./a>"
            );
        }
        let cases = [
            (
                "x.py",
                "from .a import b\nN = 1\nclass A:\n    def run(self):\n        pass\n",
                "Const .N 2-2, Class .A 3-5, Method A.run 4-5, <from .a import b>",
            ),
            (
                "x.go",
                "package x\nimport \"a/b\"\ntype A struct{}\nfunc (a *A) Run() {\n}\n",
                "Struct .A 3-3, Method A.Run 4-5, <a/b>",
            ),
            (
                "x.rs",
                "use a::b;\ncfg! {\n    impl<T> A<T> {\n        fn run() {}\n    }\n}\n",
                "Impl .A 3-5, Method A.run 4-4, <a::b>",
            ),
            (
                "x.java",
                "import a.B;\nclass A {\n  void run() {\n  }\n}\n",
                "Class .A 2-5, Method A.run 3-4, <a.B>",
            ),
            (
                "x.rb",
                "require 'a'\nclass M::A\n  def self.run?\n  end\nend\n",
                "Class M.A 2-5, Method A.run? 3-4, <a>",
            ),
            (
                "x.php",
                "<?php\nuse A\\B;\nclass A {\n  function run() {}\n}\n",
                "Class .A 3-5, Method A.run 4-4, <A\\B>",
            ),
            (
                "x.c",
                "#include \"a.h\"\n#define N 1\nstatic char *run(void) {\n}\n",
                "Macro .N 2-2, Function .run 3-4, <a.h>",
            ),
            (
                "x.cpp",
                "class A {\n  void stop();\n};\nvoid A::run() {\n}\n",
                "Class .A 1-3, Method A.stop 2-2, Method A.run 4-5",
            ),
            (
                "x.cs",
                "using A.B;\nclass A {\n  void Run() {\n  }\n}\n",
                "Class .A 2-5, Method A.Run 3-4, <A.B>",
            ),
        ];
        for (path, source, expected) in cases {
            assert_eq!(listed(path, source), expected);
        }
    }

    #[test]
    fn a_reader_without_a_grammar_keeps_the_deadline_too() {
        for path in ["x.kt", "x.swift", "x.sql", "x.svelte", "x.md"] {
            let language = Language::of(path).unwrap();
            assert!(
                outline(language, "f({a});", TimeLimit::of(Duration::ZERO)).is_none(),
                "{path}"
            );
        }
    }

    #[test]
    fn a_parse_past_its_deadline_gives_nothing() {
        assert!(
            outline(
                Language::of("x.js").unwrap(),
                &"f(a);\n".repeat(10_000),
                TimeLimit::of(Duration::ZERO)
            )
            .is_none()
        );
    }

    fn symbols(path: &str, source: &str) -> Vec<Symbol> {
        let limit = TimeLimit::of(Duration::from_secs(60));
        outline(Language::of(path).unwrap(), source, limit).unwrap().symbols
    }

    #[test]
    fn a_signature_joins_its_lines_unless_they_hold_a_comment() {
        let signature = |source| symbols("x.rs", source).remove(0).signature;
        assert_eq!(
            signature("pub fn run(\n    a: u8,\n) -> u8 {\n}"),
            "pub fn run( a: u8, ) -> u8"
        );
        assert_eq!(signature("pub fn run(\n    a: u8, // why\n) {\n}"), "pub fn run(");
    }

    #[test]
    fn whatever_a_function_holds_is_local_at_any_depth() {
        let symbols = symbols("x.py", "def f():\n  class A:\n    def m(): pass\ndef g(): pass\n");
        let local: Vec<(&str, bool)> = symbols.iter().map(|symbol| (&*symbol.name, symbol.is_local)).collect();
        assert_eq!(local, [("f", false), ("A", true), ("m", true), ("g", false)]);
    }
}
