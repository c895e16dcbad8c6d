use crate::syntax::readers::testing::{links, symbols, uses};

#[test]
fn a_type_has_all_its_members() {
    let source = "record A(int Size) {\n  const int Max = 1;\n  event Done Closed;\n  \
                  void Run(int times, params int[] rest) {}\n  static A operator +(A a, A b) => a;\n  \
                  int this[int at] => 0;\n}\nenum E { On }\n";
    assert_eq!(
        symbols("x.cs", source),
        "class A 1-7, field A.Size 1-1, const A.Max 2-2, field A.Closed 3-3, method A.Run(times rest) 4-4, \
         method A.operator +(a b) 5-5, method A.this(at) 6-6, enum E 8-8, const E.On 8-8"
    );
}

#[test]
fn whole_branches_all_count_and_of_a_split_heading_the_first() {
    let source = "#if NEW\nclass A : B {\n#else\nclass A {\n#endif\n#if NEW\n  void Fast() {}\n#else\n  void Slow() {}\n\
                  #endif\n#if false\n  it's off\n#endif\n}\n";
    let expected = "class A 2-14, method A.Fast 7-7, method A.Slow 9-9";
    assert_eq!(symbols("x.cs", source), expected);
    let as_saved_on_windows = format!("\u{feff}{}", source.replace('\n', "\r\n"));
    assert_eq!(symbols("x.cs", &as_saved_on_windows), expected);
}

#[test]
fn a_directive_in_a_string_is_text() {
    let source = "class A {\n  string B = @\"\"\"\n#if false\n\";\n  int C;\n  // endif\n}\n";
    assert_eq!(symbols("x.cs", source), "class A 1-7, field A.B 2-4, field A.C 5-5");
}

#[test]
fn an_extension_belongs_to_the_type_that_it_extends() {
    let source = "using N.M;\nusing C = N.D;\nstatic class More {\n  static List<B> All(this A a, int most) {}\n}\n";
    assert_eq!(symbols("x.cs", source), "class More 3-5, method A.All(most) 4-4");
    assert_eq!(
        links("x.cs", source),
        "* = root.N.M, C = root.N.D, All Returns a([a(B)]), All Owner A"
    );
}

#[test]
fn declared_types_reach_the_calls() {
    let source = "class X {\n  void Go<T>(A a, T t) {\n    a?.Run(times: 1); // Stop()\n    B b = new() { Size = 1 };\n    \
                  if (t is C c) Log($\"Stop() {c.Name}\");\n  }\n}\n";
    assert_eq!(
        uses("x.cs", source),
        "2 A, 3 a(A).Run/1, 4 B, 4 B/0, 4 a(B).Size, 5 C, 5 Log/1, 5 a(C).Name"
    );
}
