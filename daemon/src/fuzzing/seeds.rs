//! Valid input for each target, from which mutation starts.

use std::path::Path;

use wolf_protocol::{Envelope, EventId, Verb, frame};

use crate::text::logfile;

/// A command and its output, which is repeated until it is long.
const RESULTS: [(&str, &str); 10] = [
    (
        "git status -s; grep -rn x .; echo ---; cat a.rs && git show a b",
        " M a\nsrc/long/folder/a.rs:1:x\n---\n\x1b[1m5%\r6%\n",
    ),
    (
        "cd src && grep -rn -C1 'a b' . 2>&1 | head -300",
        "./é/a.rs-1-fn x() {\n./é/a.rs:2:  a b\n--\ngrep: x: Permission denied\n",
    ),
    (
        "rg --heading -n needle",
        "src/a.py\n10:needle(1)\n\nC:\\b.py\n20:a:b:c\n",
    ),
    (
        "git -C x log -p -3",
        "commit 0123456789abcdef0123456789abcdef01234567\nAuthor: A\n\n    Subject\n\ndiff --git a/a.c b/a.c\n--- a/a.c\n+++ b/a.c\n@@ -1,2 +1,2 @@ f\n one\n-two\n+ทดสอบ\n",
    ),
    ("cat a.rs", "pub fn one() {\n    let x = \"🙂\";\n}\n"),
    ("sed -n '1,900p' a.md", "# Title\n\nText\n"),
    ("nl -ba a.json", "     1\t{\"key\": [1, 2]}\n"),
    ("find . -type f | xargs grep -l x", "./a/b/c.txt\n./a/d e.txt\n"),
    ("ls -R", "./a:\nb\nc\n\n"),
    (
        "VAR=1 npx jest --ci > $(mktemp) || (cargo test; exit 1)",
        "ok\nerror: failed\n",
    ),
];

/// A file for each reader.
#[rustfmt::skip]
const SOURCES: [(&str, &str); 17] = [
    ("a.tsx", "import a, { b as c } from './é';\nexport class A<T> extends B { x?: C[] = <D e={f.g()} />; }"),
    ("a.py", "from .é import b\nclass A(B):\n  def f(self, x: 'a.B' = 1): self.y = [z.w() for z in x]"),
    ("a.go", "package a\nimport \"b/é\"\ntype T struct{ *U }\nfunc (t *T) F() { x := []T{{A: 1}}; x[0].G() }"),
    ("a.rs", "use a::{self, é::*};\nm! { static ref A: B = 1; impl C { fn f(&self) { n!(a.b(), \"{É}\") } } }"),
    ("a.java", "package a;\nclass É<T> extends B { É(int... x) { super(new C() { void f() {} }); } }"),
    ("a.rb", "module É\n  class A::B < C\n    attr_reader :x\n    private def f(a) = \"#{g(a)}\"\n  end\nend"),
    ("a.php", "<?php\nnamespace É;\nuse A\\{B, C as D};\nclass E extends B { function f(D $x) { $x->g(); } }"),
    ("a.cpp", "#if A\nclass API(é) L : public M {\n#else\nstruct L {\n#endif\n  Q_OBJECT void f(R\"(x)\");\n};"),
    ("a.cs", "namespace É;\n#if A\nusing B = C.D;\n#endif\nrecord R(int X) : S { int Y => $\"{F(X)}\"; }"),
    ("a.kt", "package é\nclass A(val x: B) : C() { companion object { fun D.f() = \"${g(x)}\" } }"),
    ("a.swift", "#if A\nextension É: P { var x: Int { f(a: \"\\(y)\") } }\n#endif\nenum E { case a(B) }"),
    ("a.dart", "import 'é.dart' as b;\nclass A extends B with C { A.n(this.x); int get y => f('$x'); }"),
    ("a.vue", "<template><é-b v-for=\"a in b\" :c=\"d(a)\">{{ e }}</é-b></template><script setup>let e</script>"),
    ("a.svelte", "<script lang=\"ts\">let é</script>{#each a as b}<C d={e(b)} />{/each}"),
    ("a.sh", ". ./é.sh\nA=1\nf() { local b=$(g \"$A\"); }"),
    ("a.sql", "CREATE TABLE \"é\".t (a int, /* b */ c text);\nCREATE FUNCTION f() AS $x$ SELECT 'a' FROM t $x$;"),
    ("a.md", "---\na: b\n---\n# É `a`\n\nB\n=\n```\n# c\n```"),
];

const LONGEST_LOG_LINE: usize = 2000;
const LOG_LINES_IN_SEED: usize = 4;

/// A target that takes two texts gets them with a NUL between.
pub fn seeds(target: &str) -> Vec<Vec<u8>> {
    match target {
        "frame" | "spill" => vec![
            frame_of("{}"),
            frame_of(r#"{"hook_event_name":"PostToolUse","tool_name":"Bash","cwd":"/app"}"#),
        ],
        "classifier" => RESULTS.map(|(command, _)| command.into()).into(),
        "condensers" => RESULTS
            .map(|(command, output)| format!("{command}\0{output}").into())
            .into(),
        "rules" => memory_files(),
        "sources" => SOURCES.map(|(name, text)| format!("{name}\0{text}").into()).into(),
        _ => pieces_of_logs(),
    }
}

fn frame_of(payload: &str) -> Vec<u8> {
    frame::encode(&Envelope {
        id: EventId(1),
        sent_at: 1,
        vars: vec![("A".into(), "b".into())],
        ..Envelope::new(Verb::ASK, "agent", Path::new("/app"), payload.into())
    })
}

/// Each with some code that may break its rules.
fn memory_files() -> Vec<Vec<u8>> {
    let mut seeds = Vec::new();
    for text in fixtures("openwolf/dot-wolf") {
        if text.contains("parseFloat") || text.contains("## Session") {
            seeds.push(format!("{text}\0const a = parseFloat(`${{x}}`); // moment").into());
        }
    }
    seeds
}

fn pieces_of_logs() -> Vec<Vec<u8>> {
    let mut seeds = Vec::new();
    for text in fixtures("transcripts") {
        let mut lines: Vec<&str> = text.split_inclusive('\n').collect();
        lines.retain(|line| line.len() < LONGEST_LOG_LINE);
        seeds.extend(lines.chunks(LOG_LINES_IN_SEED).map(|piece| piece.concat().into_bytes()));
    }
    seeds
}

/// In an order that does not depend on the file system.
fn fixtures(folder: &str) -> Vec<String> {
    let folder = Path::new(env!("CARGO_MANIFEST_DIR"))
        .join("../tests/fixtures")
        .join(folder);
    let mut texts = Vec::new();
    for file in logfile::files_under(&folder) {
        let bytes = std::fs::read(file).expect("the fixtures are readable");
        texts.push(String::from_utf8_lossy(&bytes).into_owned());
    }
    texts.sort();
    texts
}
