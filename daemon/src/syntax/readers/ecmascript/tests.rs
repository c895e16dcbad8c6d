use crate::syntax::readers::testing::{read, symbols};

#[test]
fn a_class_has_its_fields_methods_and_parameters() {
    let source = "/** Doc. */\n@Service()\nexport class A {\n  size = 0;\n  constructor(private store: Store) {}\n  \
                  // Why.\n  run = (times, { quiet }) => {};\n}\n";
    assert_eq!(
        symbols("x.ts", source),
        "class A 1-8, field A.size 4-4, method A.constructor(store) 5-5, field A.store 5-5, method A.run(times quiet) 6-7"
    );
}

#[test]
fn a_javascript_constructor_defines_the_fields_that_it_assigns_once() {
    let source = "class A {\n  constructor() {\n    this.a = 1;\n    this.a = 2;\n    this.go = this.go.bind(this);\n  }\n  go() {}\n}";
    assert_eq!(
        symbols("x.js", source),
        "class A 1-8, method A.constructor 2-6, field A.a 3-3, method A.go 7-7"
    );
}

#[test]
fn a_definition_stays_visible_behind_a_wrapper() {
    let source = "(function () {\n  var LIMIT = 1;\n  Shape.prototype.area = function () {};\n})();\n\
                  const Row = memo(forwardRef((props) => {\n  const save = useCallback(() => {}, []);\n}));\n\
                  const Mode = Object.freeze({ FAST: 1 });";
    assert_eq!(
        symbols("x.jsx", source),
        "const LIMIT 2-2, method Shape.area 3-3, function Row(props) 5-7, function Row.save 6-6, const Mode 8-8, \
         field Mode.FAST 8-8"
    );
}

#[test]
fn what_is_required_is_an_import_and_no_constant() {
    let outline = read(
        "x.js",
        "const a = require('./a');\nconst { b } = require('./b');\nimport('./c');",
    );
    assert_eq!(outline.imports, ["./a", "./b", "./c"]);
    assert!(outline.symbols.is_empty());
}

#[test]
fn code_that_nests_without_end_keeps_its_uses() {
    let source = format!("x = {}deepest{};", "[".repeat(20_000), "]".repeat(20_000));
    assert!(
        read("x.js", &source)
            .facts
            .names
            .iter()
            .any(|(_, name)| name == "deepest")
    );
}
