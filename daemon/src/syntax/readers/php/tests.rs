use crate::syntax::readers::testing::{links, read, symbols, uses};

#[test]
fn a_class_has_its_constants_properties_and_methods() {
    let source = "<?php\nclass A {\n  const MAX = 1;\n  private $size, $step;\n  \
                  function __construct(private B $b, ...$rest) {}\n}\nenum E { case On; }\n";
    assert_eq!(
        symbols("x.php", source),
        "class A 2-6, const A.MAX 3-3, field A.size 4-4, field A.step 4-4, method A.__construct(b rest) 5-5, \
         field A.b 5-5, enum E 7-7, const E.On 7-7"
    );
}

#[test]
fn a_definition_stays_visible_behind_a_call_or_a_condition() {
    let source =
        "<?php\ndefined('A') or define('A', 1);\ndefine($b, 1);\nif (!function_exists('f')) {\n  function f() {}\n}\n";
    assert_eq!(symbols("x.php", source), "const A 2-2, function f 5-5");
}

#[test]
fn imports_are_aliases_and_traits_are_bases() {
    let source = "<?php\nnamespace N\\M;\nuse X\\{Y, Z as W};\nrequire __DIR__ . '/a.php';\n\
                  class A extends Y\\B implements Sub\\I { use \\T; }\n";
    assert_eq!(
        links("x.php", source),
        "Y = root.X.Y, W = root.X.Z, A Base Y.B, A Base root.N.M.Sub.I, A Base root.T"
    );
    let outline = read("x.php", source);
    assert_eq!(outline.facts.package, "N.M");
    assert_eq!(outline.imports, ["X\\Y", "X\\Z", "/a.php"]);
}

#[test]
fn declared_and_documented_types_reach_the_calls() {
    let source = "<?php\n/** @param array<int, B> $all */\nfunction f(?A $a, array $all) {\n  $a->run(n: 1); // stop()\n  \
                  foreach ($all as $b) echo \"stop() {$b->size}\";\n  (new C(1))::$last;\n}\n";
    assert_eq!(
        uses("x.php", source),
        "3 A, 4 a(A).run/1, 5 [a(B)][].size, 6 C/1, 6 a(C).last"
    );
}
