use crate::syntax::readers::testing::{links, read, symbols, uses};

#[test]
fn kotlin_gives_types_with_their_members() {
    let source = "/** Why. */\n@Marker(1)\ndata class A<T>\n@Inject constructor(val x: Int, y: Int) : B(y) {\n  \
                  companion object { const val K = 1 }\n  var p = 1\n    private set\n  fun run(a: Int) =\n    a + 1\n}\n\
                  enum class E { ONE(1), TWO; fun f() {} }\nfun interface I { fun `does it`() }\ntypealias N = A<Int>";
    assert_eq!(
        symbols("a.kt", source),
        "class A(x y) 1-10, field A.x 4-4, const A.Companion 5-5, const A.K 5-5, field A.p 6-7, method A.run(a) 8-9, enum E 11-11, \
         const E.ONE 11-11, const E.TWO 11-11, method E.f 11-11, interface I 12-12, method I.does it 12-12, type N 13-13"
    );
}

#[test]
fn kotlin_has_a_package_imports_and_extensions() {
    let source =
        "package a.b\nimport c.D as E\nimport f.*\nfun <T> List<T>?.g() {}\nfun E.h(): I {}\nval E.j get() = 1";
    assert_eq!(read("a.kt", source).facts.package, "a.b");
    assert_eq!(
        symbols("a.kt", source),
        "method List.g 4-4, method E.h 5-5, field E.j 6-6"
    );
    assert_eq!(
        links("a.kt", source),
        "E = root.c.D, * = root.f, g Owner List, h Owner E, h Returns a(I), j Owner E"
    );
}

#[test]
fn kotlin_uses_go_through_locals_closures_and_interpolations() {
    let source = "fun f(a: A, all: List<B>) {\nval c = make<C>(1) { x -> x }\nc?.go(\"no $K ${a.size}\") // no\n\
                  for (b in all) b.stop()\nwhen (a) { D -> a.let { it.end } }\n}";
    assert_eq!(
        uses("a.kt", source),
        "1 A, 1 List, 1 B, 2 make/2, 2 C, 3 make().go/1, 3 K, 3 a(A).size, 4 a([a(B)])[].stop/0, 5 D, 5 a(A).let/1, \
         5 a(A).end"
    );
}

#[test]
fn a_property_takes_its_name_over_from_the_constructors_parameter() {
    let source = "class A(size: B) {\nval size = size\ninit { size.grow() }\n}";
    assert_eq!(uses("a.kt", source), "1 B, 3 #size, 3 #size.grow/0");
}

#[test]
fn swift_gives_types_extensions_and_their_members() {
    let source = "@MainActor\npublic final class A<T>: B {\n  private(set) var x = 1, y: Int\n  init?(with a: Int) {}\n\
                  #if DEBUG\n  class func == (a: A, b: A) -> Bool { true }\n#endif\n}\n\
                  indirect enum E { case one = 1, two(A) }\nprotocol P { var v: Int { get } }\n\
                  extension A: P where T: Q {\n  func run(_ b: Int) async throws -> E {}\n}";
    assert_eq!(
        symbols("a.swift", source),
        "class A 1-8, field A.x 3-3, field A.y 3-3, method A.init(a) 4-4, method A.==(a b) 6-6, enum E 9-9, \
         const E.one 9-9, const E.two 9-9, interface P 10-10, field P.v 10-10, impl A 11-13, method A.run(b) 12-12"
    );
    assert!(links("a.swift", source).ends_with("A Owner A, A Base P, run Returns a(E)"));
}

#[test]
fn swift_uses_go_through_optional_bindings_and_leave_out_labels() {
    let source = "func f(a: A?) {\nguard let b = try? a?.load(id: 1) else { return }\n\
                  if let c = b as? C, c.isOpen { c.go(.fast, #\"\\(no) \\#(K)\"#) }\n\
                  switch b { case let .some(d): d.stop { e in e } }\n}";
    assert_eq!(
        uses("a.swift", source),
        "1 A, 2 a(A).load/1, 3 C, 3 a(C).isOpen, 3 a(C).go/2, 3 ?.fast, 3 K, 4 ?.some, 4 ?.stop/1"
    );
}

#[test]
fn broken_code_costs_only_its_own_statement() {
    let source = "class A {\n  fun a() { call(\"open\n  }\n  fun b() { ) }\n}\nclass C";
    assert_eq!(
        symbols("a.kt", source),
        "class A 1-5, method A.a 2-3, method A.b 4-4, class C 6-6"
    );
}

#[test]
fn deep_nesting_does_not_exhaust_the_stack() {
    for opening in [
        "(",
        "{",
        "\"${",
        "\"\\(",
        "class A { ",
        "val a: () -> ",
        "object : A by ",
        "val a = ",
        "@A(",
    ] {
        for path in ["a.kt", "a.swift"] {
            let source = format!("class First {{}}\n{}", opening.repeat(5_000));
            assert_eq!(read(path, &source).symbols[0].name, "First");
        }
    }
}
