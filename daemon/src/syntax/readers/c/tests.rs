use crate::syntax::readers::testing::{links, read, symbols, uses};

/// Only the kinds and names.
fn names(path: &str, source: &str) -> String {
    let listed = symbols(path, source);
    let without_lines = listed.split(", ").filter_map(|symbol| Some(symbol.rsplit_once(' ')?.0));
    without_lines.collect::<Vec<_>>().join(", ")
}

#[test]
fn c_has_macros_types_fields_constants_and_functions() {
    let source = "#define MAX(a, b) \\\n  (a)\ntypedef struct {\n  int (*run)(int);\n  union { char on; } as;\n} job;\n\
                  enum mode { FAST };\nstatic int count, *all[2];\nint size(void);\nstatic char *\nname(job *of, int)\n{\n  \
                  int local;\n}\n";
    assert_eq!(
        symbols("x.c", source),
        "macro MAX(a b) 1-2, struct job 3-6, field job.run 4-4, field job.on 5-5, field job.as 5-5, enum mode 7-7, \
         const mode.FAST 7-7, const count 8-8, const all 8-8, function size 9-9, function name(of ) 10-14"
    );
    let signature = read("x.c", source).symbols.pop().unwrap().signature;
    assert_eq!(signature, "static char * name(job *of, int)");
}

#[test]
fn a_class_stays_visible_behind_its_macros() {
    for heading in [
        "class GLOW_API Lantern : public Light",
        "class glow_api Lantern final",
        "class GLOW_API GLOW_DEPRECATED(\"old\") Lantern Q_DECL_FINAL : Light",
        "class __declspec(dllexport) [[nodiscard]] Lantern",
        "UCLASS(Blueprintable, meta = (A = 1))\nclass GLOW_API Lantern",
        "GLOW_BEGIN_NAMESPACE\ntemplate <class T = int> class GLOW_API Lantern",
        "#ifdef OLD\nclass Lantern {\n#else\nclass GLOW_API Lantern : Light {\n#endif\n//",
    ] {
        let source = format!("{heading} {{\n  void dim();\n}};\n");
        for saved in [source.clone(), format!("\u{feff}{}", source.replace('\n', "\r\n"))] {
            assert_eq!(names("x.h", &saved), "class Lantern, method Lantern.dim", "{heading}");
        }
    }
}

#[test]
fn a_function_stays_visible_behind_its_macros() {
    for heading in [
        "GLOW_API int dim(int by)",
        "GLOW_API BOOL WINAPI dim(_In_ DWORD by)",
        "GLOW_API(const char *) dim(int by)",
        "GLOW_EXTERN struct lamp FAR *GLOW_CALL dim(int by GLOW_UNUSED)",
        "static av_cold int dim(int by)",
        "REGISTER(lamp)\nregister_too(lamp)\nlamp_t dim(int by)",
        "int dim(int by) GLOW_NONNULL(1) __THROW",
        "int GLOW_NAME(dim)(int by)",
        "GLOW_EXPORT(12, int, dim, (int by))",
        "int GLOW_RENAMED(dim, (int by), dim64)",
        "static checks_format(1, 2) lamp_t dim(int by) never_throws is_pure",
        "GLOW_UNUSED(static int dim(int by))",
        "ZEXTERN int ZEXPORT dim OF((int by))",
    ] {
        for (path, ending) in [("x.c", ";"), ("x.c", " {}"), ("x.cpp", ";"), ("x.cpp", " {}")] {
            let source = format!("{heading}{ending}\nint last;\n");
            assert_eq!(names(path, &source), "function dim(by), const last", "{path}: {source}");
        }
    }
}

#[test]
fn members_stay_visible_among_the_macros_of_qt_and_unreal() {
    let source = "class DB {\n  Q_OBJECT\n  Q_PROPERTY(int size READ size)\n  GENERATED_BODY()\npublic:\n  DB();\n  \
                  NO_COPIES(DB);\n  UPROPERTY(EditAnywhere)\n  int size GUARDED_BY(lock) = 0;\npublic slots:\n  \
                  Q_INVOKABLE void open() const Q_DECL_OVERRIDE;\nsignals:\n  void closed();\n  MORE_FIELDS\n};\n";
    assert_eq!(
        names("x.h", source),
        "class DB, method DB.DB, field DB.size, method DB.open, method DB.closed"
    );
}

#[test]
fn a_macro_may_stand_for_the_whole_heading_of_a_function() {
    let source = "TEST_F(Lamp, Dims) {}\nTEST_IMPL(ping) {}\nTEST_CASE(\"it dims\") {}\nstatic int LOUD(int by) {}\n";
    for path in ["x.c", "x.cpp"] {
        assert_eq!(
            names(path, source),
            "function Lamp.Dims, function TEST_IMPL.ping, function TEST_CASE.it dims, function LOUD(by)"
        );
    }
}

#[test]
fn a_body_that_the_grammar_cannot_follow_spoils_nothing_after_it() {
    let source = "void first() {\n  WHEN x IS 1 THEN { go(); } else LOOP (;;\n  int local;\n}\nchar rows[2] ALIGNED(8) = {0};\nvoid last() {}\n";
    assert_eq!(
        symbols("x.c", source),
        "function first 1-4, const rows 5-5, function last 6-6"
    );
}

#[test]
fn capitals_alone_make_no_macro() {
    let source = "extern \"C\" {\nconst Size MAX = 1;\nDWORD FLAGS;\nstruct API_PACKED RGB { BYTE R : 5; } PACKED;\n\
                  typedef BOOL (WINAPI *PROC)(int);\nenum { ON OLD(\"x\") = 1, MORE(X) OFF };\n}\n";
    assert_eq!(
        names("x.h", source),
        "const MAX, const FLAGS, struct RGB, field RGB.R, type PROC, const ON, const OFF"
    );
}

#[test]
fn a_doc_comment_reaches_over_a_macro_and_a_template() {
    let source = "// Why.\nGLOW_DEPRECATED(\"old\")\nvoid dim();\n// Why.\ntemplate <class T>\nvoid light(T);\n";
    assert_eq!(symbols("x.h", source), "function dim 1-3, function light() 4-6");
}

#[test]
fn a_member_written_apart_names_its_class() {
    let source = "template <class T> B n::A<T>::run() {}\nA::operator bool() const {}\nA::~A() {}\n";
    assert_eq!(
        names("x.cpp", source),
        "method n::A.run, method A.operator bool, method A.~A"
    );
    assert_eq!(
        links("x.cpp", source),
        "run Owner n.A, run Returns a(B), operator bool Owner A, ~A Owner A"
    );
}

#[test]
fn declared_types_reach_the_calls() {
    let source = "void go(A *a, int n) {\n  a->run(n); // stop()\n  B b(n);\n  std::vector<C> all;\n  \
                  for (auto &c : all) c.size;\n  EACH(n) { emit done(\"stop()\"); }\n}\n";
    assert_eq!(
        uses("x.cpp", source),
        "1 A, 2 a(A)[].run/1, 3 B/1, 4 std, 4 C, 4 std.vector, 5 [a(C)][].size, 6 EACH/1, 6 done/1, 6 emit"
    );
}

#[test]
fn macros_and_what_they_mention_are_uses() {
    let source = "#define GO(job) run((job)->size)\n#if 0\nstop();\n#endif\nAPI int n;\n";
    assert_eq!(uses("x.c", source), "1 run, 1 ?.size, 5 API");
}

#[test]
fn no_cut_of_a_file_makes_the_reader_panic() {
    let source = "#if A /* é\n*/\n#define B(x) \"\\é\" R\"a(\ntemplate <class T> class API C<T>::D : E {\npublic slots: \
                  operator()(int (W *f)(é)) X(1) { 'é; F(1) { } }\n#else\n} G; enum { H(1), };\n#endif\nTEST(a, \"é\") {}";
    for (cut, _) in source.char_indices() {
        for part in [&source[..cut], &source[cut..]] {
            let outline = read("x.cpp", part);
            assert!(
                outline.symbols.iter().all(|symbol| symbol.start <= symbol.end),
                "{part}"
            );
        }
    }
}
