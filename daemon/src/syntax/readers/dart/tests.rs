use crate::syntax::readers::testing::{links, symbols, uses};

#[test]
fn types_have_fields_constructors_and_methods() {
    let source = "/// Why.\nclass A extends B with M {\n  static const k = 1;\n  final int x, y;\n  A.named(this.x);\n  \
                  @override\n  int get size => 1;\n  bool operator [](o) => true;\n}\nenum E { one }\nmixin M {}\n\
                  typedef N = A;\nfinal top = 1;\nvoid main({int a = 1}) {}";
    assert_eq!(
        symbols("a.dart", source),
        "class A 1-9, const A.k 3-3, field A.x 4-4, field A.y 4-4, method A.named(x) 5-5, method A.size 6-7, \
         method A.[](o) 8-8, enum E 10-10, const E.one 10-10, trait M 11-11, type N 12-12, const top 13-13, \
         function main(a) 14-14"
    );
}

#[test]
fn directives_are_aliases_and_an_extension_has_an_owner() {
    let source = "import 'a.dart';\nimport 'b.dart' as b;\nexport 'c.dart' show C;\nextension X on b.D {}";
    assert_eq!(
        links("a.dart", source),
        "* = <a.dart>, b = <b.dart>, C = <c.dart>.C, X Value b.D, D Owner b.D"
    );
}

#[test]
fn uses_go_through_locals_cascades_and_interpolations() {
    let source = "void f(A a) {\nfinal b = B(size: 1)..open();\nb?.go('no $k ${a.size}'); // no\n}";
    assert_eq!(
        uses("a.dart", source),
        "1 A, 2 B/1, 2 B().size, 2 B().open/0, 3 B().go/1, 3 k, 3 a(A).size"
    );
}
