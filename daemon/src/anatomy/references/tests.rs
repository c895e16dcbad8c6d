//! Each case is a small project. `// DEF` marks the definition, and `// SURE` and `// MAYBE` the lines that use it.
//! No other line may be listed.

use super::uses;
use crate::anatomy::target::Target;
use crate::anatomy::testing::Scanned;

#[track_caller]
fn check(files: &[(&str, &str)]) {
    let mut target = String::new();
    let mut expected = Vec::new();
    for (path, text) in files {
        for (line, number) in text.lines().zip(1..) {
            match line.rsplit(' ').next() {
                Some("DEF") => target = format!("{path}:{number}"),
                Some(mark @ ("SURE" | "MAYBE")) => expected.push(format!("{path}:{number} {mark}")),
                _ => {}
            }
        }
    }
    let mut found = listed(&Scanned::of(files), &target);
    found.sort();
    expected.sort();
    assert_eq!(found, expected);
}

fn answer(scanned: &Scanned, typed: &str) -> super::Uses {
    let (index, root) = (scanned.index(), &scanned.project.root);
    let target = Target::parse(&index, &scanned.project, root, typed).unwrap();
    uses(&index, root, &target).unwrap()
}

fn listed(scanned: &Scanned, typed: &str) -> Vec<String> {
    let describe =
        |it: &super::Reference| format!("{}:{} {}", it.path, it.line, if it.certain { "SURE" } else { "MAYBE" });
    answer(scanned, typed).references.iter().map(describe).collect()
}

#[test]
fn a_function_is_followed_through_aliases_and_re_exports_and_not_into_namesakes() {
    check(&[
        (
            "lib/parse.ts",
            "export function parse(a: string): void; // DEF\nexport function parse(a: any) {}",
        ),
        ("lib/index.ts", "export { parse as read } from './parse'; // SURE"),
        ("all.ts", "export * from './lib';"),
        (
            "a.ts",
            "import { read as load } from './all'; // SURE
            import * as lib from './lib/parse';
            import { parse } from 'yaml';
            load('x'); // SURE
            lib.parse('x'); // SURE
            `${load('x')}`; // SURE
            parse('load(x)'); // load()
            JSON.parse('x');
            function shadowed(load) { load(); }",
        ),
        ("b.ts", "function parse() {}\nparse();"),
        (
            "c.ts",
            "import { parse } from '@/unmapped'; // MAYBE\nparse(); // MAYBE",
        ),
    ]);
}

#[test]
fn a_default_export_is_found_under_any_name() {
    check(&[
        ("ui/button/index.tsx", "export default function Button() {} // DEF"),
        ("ui/button/story.tsx", "import It from '.'; // SURE\n<It />; // SURE"),
        (
            "page.tsx",
            "import Big from './ui/button'; // SURE\n<Big a={1} />; // SURE\n<button />;",
        ),
    ]);
    check(&[
        ("store.js", "class Store {} // DEF\nmodule.exports = Store; // SURE"),
        ("a.js", "const Db = require('./store'); // SURE\nnew Db(); // SURE"),
    ]);
    check(&[
        (
            "util.js",
            "function trim() {} // DEF\nmodule.exports = { cut: trim }; // SURE",
        ),
        (
            "a.js",
            "const { cut } = require('./util'); // SURE\nconst util = require('./util');\ncut(); // SURE\nutil.cut(); // SURE",
        ),
    ]);
}

#[test]
fn a_method_is_certain_where_its_receivers_type_is_evident() {
    check(&[
        (
            "job.ts",
            "export interface Task { run(): void }
            export class Job implements Task {
                run() {} // DEF
                again() { this.run(); } // SURE
            }
            export class Nightly extends Job { run() { super.run(); } } // SURE
            export class Other implements Task { run() {} }
            export async function next(): Promise<Job | null> {}",
        ),
        (
            "a.ts",
            "import { Job, Nightly, Other, Task, next } from './job';
            class Queue {
                constructor(private jobs: Job[]) {}
                async go(task: Task, other: Other, nightly: Nightly, anything, text: string) {
                    new Job().run(); // SURE
                    (await next()).run(); // SURE
                    this.jobs.forEach((job) => job.run()); // SURE
                    task.run(); // MAYBE
                    anything.run(); // MAYBE
                    other.run();
                    nightly.run(); // MAYBE
                    text.run();
                }
            }",
        ),
    ]);
}

#[test]
fn python_follows_packages_fields_and_annotations() {
    check(&[
        ("src/shop/__init__.py", "from .cart import Cart as Basket"),
        (
            "src/shop/cart.py",
            "class Cart:\n  def total(self): pass # DEF\nclass Bill:\n  def total(self): pass\n  def go(self): self.total()",
        ),
        (
            "tests/test_a.py",
            "import os, shop
from typing import Optional
class Till:
  def __init__(self): self.cart = shop.Basket()
  def go(self, later: Optional['shop.cart.Cart'], many: list[shop.Basket], fixture):
    '''self.cart.total()'''
    self.cart.total() # SURE
    later.total() # SURE
    [each.total() for each in many] # SURE
    fixture.total() # MAYBE
    os.path.total()",
        ),
    ]);
}

#[test]
fn go_follows_packages_embedding_and_interfaces() {
    check(&[
        ("go.mod", "module x.io/m"),
        (
            "go-db/db.go",
            "package store\ntype Db struct{}\nfunc Open() (*Db, error) {}",
        ),
        ("go-db/close.go", "package store\nfunc (d *Db) Close() {} // DEF"),
        (
            "main.go",
            "package main
            import (\"os\"; \"x.io/m/go-db\")
            type App struct { *store.Db }
            type Closer interface { Close() }
            type Flusher interface { Close(); Flush() }
            func run(app App, closer Closer, flusher Flusher, file *os.File) {
                db, _ := store.Open()
                db.Close() // SURE
                app.Close() // SURE
                closer.Close() // MAYBE
                flusher.Close()
                file.Close()
            }",
        ),
    ]);
}

#[test]
fn rust_follows_modules_impls_options_and_macros() {
    check(&[
        ("src/lib.rs", "mod job;\nmod more;\nmod user;\npub use job::Job;"),
        (
            "src/job.rs",
            "pub struct Job { pub len: u8 }\nimpl Job { pub fn new() -> Self {} }",
        ),
        ("src/more.rs", "impl crate::Job {\n    pub fn len(&self) {} // DEF\n}"),
        (
            "src/user.rs",
            "use super::Job as Work;
            fn go(maybe: Option<Arc<Work>>, list: Vec<Work>) {
                let job = Work::new();
                job.len(); // SURE
                job.len;
                assert_eq!(job.len(), 1); // SURE
                if let Some(inner) = maybe { inner.len(); } // SURE
                list.len();
                unknown().len(); // MAYBE
                unknown().len(1, 2);
            }",
        ),
    ]);
    check(&[
        (
            "src/lib.rs",
            "mod spawn;\npub use spawn::spawn; // SURE\nfn go() { spawn(); } // SURE",
        ),
        (
            "src/spawn.rs",
            "pub fn spawn() {} // DEF\nmod tests {\n    use super::*;\n    fn t() { spawn() } // SURE\n}",
        ),
    ]);
}

#[test]
fn java_follows_packages_inheritance_and_the_number_of_arguments() {
    check(&[
        (
            "a/Log.java",
            "package a;\nclass Log {\n  static void put(String a) {} // DEF\n  static void put(String a, int b) {}\n}",
        ),
        (
            "a/Sub.java",
            "package a;\nclass Sub extends Log { void go() {\n  put(\"x\"); // SURE\n  put(\"x\", 1);\n} }",
        ),
        ("b/Log.java", "package b;\nclass Log { static void put(String a) {} }"),
        (
            "b/Use.java",
            "package b;\nimport static a.Log.*;\nclass Use { void go() {\n  put(\"x\"); // SURE\n  a.Log.put(\"x\"); // SURE\n  Log.put(\"x\");\n} }",
        ),
    ]);
}

#[test]
fn a_constructor_is_used_where_its_class_is_called() {
    check(&[
        ("a.py", "class A:\n  def __init__(self): pass # DEF"),
        ("b.py", "from a import A as B\nx: B\nB() # SURE"),
    ]);
}

#[test]
fn definitions_that_lead_in_a_circle_end() {
    check(&[
        (
            "a.ts",
            "export * from './b';\nexport class A extends B { go() {} } // DEF\nclass B extends A {} // SURE",
        ),
        (
            "b.ts",
            "export * from './a';\nconst x = y, y = x;\nx.z.A; type T = T; import { none } from './b'; none.go();",
        ),
    ]);
}

#[test]
fn modules_that_import_each_other_end() {
    let names = ["a", "b", "c", "d"];
    let imports: String = names.map(|name| format!("use super::{name}::*; ")).concat();
    let modules: String = names
        .map(|name| format!("mod {name} {{ {imports} fn f() {{ X::new().go(); }} }}\n"))
        .concat();
    let source = format!(
        "struct S;\nimpl S {{\n    fn go(&self) {{}} // DEF\n}}\n{}",
        modules.replace('\n', " // MAYBE\n")
    );
    check(&[("src/lib.rs", &source)]);
}

#[test]
fn a_value_that_may_be_of_two_types_is_certainly_neither() {
    check(&[(
        "a.ts",
        "class A {\n  go() {} // DEF\n}\nclass B { go() {} }
        function run(flag) {
            (flag ? new A() : new B()).go(); // MAYBE
            (flag ? new A() : null).go(); // SURE
            let changing = new B();
            if (flag) changing = new A();
            changing.go(); // MAYBE
            const later = () => declaredBelow.go(); // MAYBE
            const declaredBelow = new A();
        }",
    )]);
}

#[test]
fn a_value_that_may_be_anything_is_not_certain() {
    check(&[(
        "a.py",
        "class A:
  def run(self): pass # DEF
class B:
  def run(self): pass
class Holder:
  def __init__(self, given):
    self.mixed = A()
    self.mixed = given
    self.late = None
    self.late = A()
  def go(self, given, b: B):
    self.mixed.run() # MAYBE
    self.late.run() # SURE
    (given or A()).run() # MAYBE
    (A() if given else None).run() # SURE
    looped = B()
    while given:
      looped.run() # MAYBE
      looped = A()
    b.run()
    if isinstance(b, A): b.run() # MAYBE",
    )]);
    check(&[
        ("a.py", "def helper(): pass"),
        ("b.py", "def helper(): pass # DEF"),
        (
            "c.py",
            "try:\n  from a import helper\nexcept E:\n  from b import helper # SURE\nhelper() # MAYBE",
        ),
    ]);
}

#[test]
fn a_name_leads_through_inheritance_and_aliases_or_else_to_a_librarys_uses() {
    let scanned = Scanned::of(&[
        (
            "a.ts",
            "export class Base { run() {} }\nexport class Kid extends Base {}\nnew Kid().run();",
        ),
        ("b.ts", "export { Base as Task } from './a';"),
        ("c.py", "import os\nfrom os import getcwd\nos.getcwd()\nother.getcwd()"),
    ]);
    for (typed, id) in [
        ("Kid.run", "a.ts#Base.run"),
        ("Task::run", "a.ts#Base.run"),
        ("Task", "a.ts#Base"),
    ] {
        assert_eq!(answer(&scanned, typed).definitions[0].id, id, "{typed}");
    }
    assert_eq!(listed(&scanned, "os.getcwd"), ["c.py:2 MAYBE", "c.py:3 MAYBE"]);
}

#[test]
fn a_namespace_that_many_files_open_still_has_its_members_and_its_uses() {
    let paths: Vec<String> = (0..30).map(|number| format!("part{number}.rb")).collect();
    let texts: Vec<String> = (0..30)
        .map(|number| format!("module Shop\n  class Part{number}; end\nend"))
        .collect();
    let mut files: Vec<(&str, &str)> = paths
        .iter()
        .zip(&texts)
        .map(|(path, text)| (&**path, &**text))
        .collect();
    files.push((
        "use.rb",
        "module Shop\n  Part7.new\nend\nShop::Part7.new\nOther::Part7.new",
    ));
    let scanned = Scanned::of(&files);
    assert_eq!(listed(&scanned, "Part7")[..2], ["use.rb:2 SURE", "use.rb:4 SURE"]);
    for typed in ["Shop", "part29.rb:1"] {
        assert_eq!(listed(&scanned, typed), ["use.rb:4 SURE"], "{typed}");
    }
}

#[test]
fn an_ambiguous_name_gives_its_definitions_and_one_that_is_not_ours_its_uses() {
    let scanned = Scanned::of(&[
        ("a.py", "class A:\n  def run(self): print(1)"),
        ("b.py", "from a import A\nclass B:\n  def run(self): A().run()"),
    ]);
    let run = answer(&scanned, "run");
    let ids: Vec<&str> = run.definitions.iter().map(|place| place.id.as_str()).collect();
    assert_eq!((run.ambiguous, ids), (true, vec!["a.py#A.run", "b.py#B.run"]));
    for typed in ["A.run", "A::run", "a.py#A.run"] {
        assert_eq!(listed(&scanned, typed), ["b.py:3 SURE"], "{typed}");
    }
    assert_eq!(listed(&scanned, "print"), ["a.py:2 MAYBE"]);
}
