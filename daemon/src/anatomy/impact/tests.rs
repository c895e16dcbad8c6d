//! Each case is a small project before and after a change. The answer is told a line to a symbol and a line to a test.

use std::time::Duration;

use super::Impact;
use super::survey::survey;
use super::version::{Version, Versions};
use crate::anatomy::index::Symbol;
use crate::anatomy::references::with_resolver;
use crate::anatomy::testing::Scanned;
use crate::syntax::{self, Language, TimeLimit};

type Files<'a> = &'a [(&'a str, &'a str)];

fn earlier_version(path: &str, text: &str) -> Option<Version> {
    let limit = TimeLimit::of(Duration::from_secs(60));
    let outline = syntax::outline(Language::of_file(path, text)?, text, limit).unwrap();
    let symbols = Symbol::decode_all(path, &Symbol::encode(&outline.symbols));
    Version::earlier(path, text.to_owned(), symbols, outline.facts)
}

/// Each change is a path, its text before and its text now. An empty text stands for no file.
fn impact_of(changes: &[(&str, &str, &str)], unchanged: Files) -> Impact {
    let present = changes
        .iter()
        .filter(|(_, _, now)| !now.is_empty())
        .map(|(path, _, now)| (*path, *now));
    let scanned = Scanned::of(&present.chain(unchanged.iter().copied()).collect::<Vec<_>>());
    let (index, root) = (scanned.index(), &scanned.project.root);
    let answer = with_resolver(&index, root, |resolver| {
        let versions = changes.iter().map(|(path, earlier, _)| Versions {
            path: (*path).to_owned(),
            earlier: earlier_version(path, earlier).filter(|_| !earlier.is_empty()),
            now: Version::in_index(&index, root, resolver, path).unwrap(),
        });
        survey(resolver, root, &versions.collect::<Vec<_>>())
    });
    answer.unwrap()
}

#[track_caller]
fn check(changes: &[(&str, &str, &str)], unchanged: Files, expected: &[&str]) {
    let impact = impact_of(changes, unchanged);
    let mut told = Vec::new();
    for symbol in &impact.symbols {
        let uses = symbol.references.iter().map(|it| format!(" {}:{}", it.path, it.line));
        told.push(format!(
            "{:?} {}{}",
            symbol.change,
            symbol.place.name,
            uses.collect::<Vec<_>>().concat()
        ));
    }
    told.extend(
        impact
            .tests
            .iter()
            .map(|test| format!("{} {}", if test.certain { "SURE" } else { "MAYBE" }, test.path)),
    );
    assert_eq!(told, expected);
}

#[test]
fn a_change_belongs_to_the_innermost_definition_that_others_can_use() {
    let earlier =
        "class A:\n  def run(self):\n    def inner(): 1\n  def stop(self): 1\nclass Old:\n  def go(self): 1\n";
    let now =
        "class New:\n  def go(self): 1\n\nclass A:\n  def run(self):\n    def inner(): 2\n\n  def stop(self): 1\n";
    check(
        &[("x.py", earlier, now)],
        &[],
        &["Removed Old", "Added New", "Changed A.run"],
    );
}

#[test]
fn line_endings_comments_and_an_import_that_is_only_added_reach_nothing() {
    let now = "\u{feff}\"\"\"About\r\nit.\"\"\"\r\nimport os  # why\r\n# More.\r\n\r\ndef a():\r\n  1\r\nprint(2)\r\n";
    check(
        &[("x.py", "def a():\n  1\nprint(2)\n", now)],
        &[("test_x.py", "from x import a\na()")],
        &[],
    );
}

#[test]
fn a_move_lists_only_the_uses_that_it_leaves_behind() {
    let text = "def moved():\n  1\ndef followed():\n  2\n";
    check(
        &[("mv.py", text, ""), ("mv2.py", "", text)],
        &[
            ("test_mv.py", "from mv import moved as m\ndef test_it():\n  m()"),
            ("test_effect.py", "import mv"),
            ("test_new.py", "from mv2 import followed\nfollowed()"),
        ],
        &[
            "Moved moved test_mv.py:1 test_mv.py:3",
            "Moved followed",
            "MAYBE test_effect.py",
            "MAYBE test_mv.py",
        ],
    );
}

#[test]
fn unlike_namesakes_in_two_files_are_no_move() {
    check(
        &[("a.py", "def main():\n  1\n", ""), ("b.py", "", "def main():\n  2\n")],
        &[],
        &["Removed main", "Added main"],
    );
}

#[test]
fn a_member_that_went_to_a_base_has_moved_and_its_uses_matter_only_if_it_was_edited() {
    let earlier = "class App:\n  testing = 1\n  def run(self): 1\n";
    let changes = [
        ("app.py", earlier, "from base import Base\nclass App(Base):\n  pass\n"),
        ("base.py", "", "class Base:\n  testing = 1\n  def run(self): 2\n"),
    ];
    let user = [("user.py", "def go(app):\n  app.testing\n  app.run()")];
    check(
        &changes,
        &user,
        &[
            "Changed App",
            "Added Base app.py:1 app.py:2",
            "Moved Base.testing",
            "Changed Base.run user.py:3",
        ],
    );
    let text = impact_of(&changes, &user).text(1000);
    assert!(
        text.contains("changed base.py:3 method Base.run, moved from App.run: 1 possible use\n"),
        "{text}"
    );
    assert!(
        text.contains("moved Base.testing unchanged from app.py to base.py\n"),
        "{text}"
    );
}

#[test]
fn a_removed_symbol_is_followed_under_the_names_that_it_was_exported_by() {
    check(
        &[("lib.js", "function helper() {}\nmodule.exports.renamed = helper;", "")],
        &[("a.test.js", "const lib = require('./lib');\nlib.renamed();")],
        &["Removed helper a.test.js:2", "MAYBE a.test.js"],
    );
    check(
        &[("lib.ts", "export function one() {}", "export function two() {}")],
        &[
            ("index.ts", "export { one as uno } from './lib';"),
            ("a.test.ts", "import { uno as u } from './index';\nu();"),
        ],
        &[
            "Removed one a.test.ts:1 a.test.ts:2 index.ts:1",
            "Added two",
            "MAYBE a.test.ts",
        ],
    );
}

#[test]
fn a_removed_default_export_leaves_its_importers_and_no_others() {
    let users = [
        ("a.test.ts", "import go from './lib';\ngo();"),
        ("b.test.ts", "import * as lib from './lib';\nlib.kept();"),
    ];
    for (export, name) in [("function run() {}", "run"), ("() => 1;", "default")] {
        let earlier = format!("export function kept() {{}}\nexport default {export}");
        let removed = format!("Removed {name} a.test.ts:1 a.test.ts:2");
        check(
            &[("lib.ts", &earlier, "export function kept() {}")],
            &users,
            &[&removed, "MAYBE a.test.ts"],
        );
    }
}

#[test]
fn an_import_from_elsewhere_reaches_the_users_of_that_name_alone() {
    let user = |module| format!("from {module} import f\ndef g(): f()\ndef h(): 1\n");
    check(
        &[("user.py", &user("a"), &user("b"))],
        &[
            ("a.py", "def f(): 1"),
            ("b.py", "def f(): 2"),
            ("test_g.py", "from user import g\ng()"),
            ("test_h.py", "from user import h\nh()"),
        ],
        &["MAYBE test_g.py"],
    );
}

#[test]
fn a_changed_or_lost_re_export_reaches_those_who_take_it() {
    let others = [
        ("a.ts", "export function one() {}\nexport function two() {}"),
        ("b.ts", "export function one() {}"),
        ("all.ts", "export * from './barrel';"),
        ("one.test.ts", "import { one } from './all';\none();"),
        ("two.test.ts", "import { two } from './barrel';\ntwo();"),
    ];
    let earlier = "export {\n  one,\n  two,\n} from './a';";
    let changed = "export { two } from './a';\nexport { one } from './b';";
    check(&[("barrel.ts", earlier, changed)], &others, &["MAYBE one.test.ts"]);
    check(
        &[("barrel.ts", earlier, "\n")],
        &others,
        &["MAYBE two.test.ts", "MAYBE one.test.ts"],
    );
}

#[test]
fn top_level_code_reaches_the_importers_of_its_file_and_a_mere_import_does_not() {
    let registering = "from core import core\nregistry = {}\nregistry['a'] = core()\n";
    let others = [
        (
            "pkg/__init__.py",
            "from core import core\nfrom reg import registry\ndef other(): 1",
        ),
        ("test_reg.py", "import reg"),
        ("test_through.py", "from pkg import registry"),
        ("test_other.py", "from pkg import other\nother()"),
    ];
    let tests = ["MAYBE test_reg.py", "MAYBE test_through.py"];
    check(
        &[
            ("core.py", "def core(): 1", "def core(): 2"),
            ("reg.py", registering, registering),
        ],
        &others,
        &["Changed core pkg/__init__.py:1 reg.py:1 reg.py:3", tests[0], tests[1]],
    );
    check(
        &[("reg.py", registering, &registering.replace("'a'", "'b'"))],
        &others,
        &tests,
    );
}

#[test]
fn a_removed_override_lists_the_calls_that_now_run_the_base() {
    let base = "class Base:\n  def run(self): 1\nclass Slow(Base): pass\nclass Fast(Base):\n  size = 1\n";
    check(
        &[("m.py", &format!("{base}  def run(self): 2\n"), base)],
        &[
            ("test_fast.py", "from m import Fast\nFast().run()"),
            ("test_slow.py", "from m import Slow\nSlow().run()"),
        ],
        &["Removed Fast.run test_fast.py:2", "MAYBE test_fast.py"],
    );
}

#[test]
fn a_removed_overload_or_constructor_lists_the_calls_that_fit_it() {
    let kept = "class Sum {\n  Sum() {}\n  int add(int a) { return a; }\n";
    let earlier = format!("{kept}  int add(int a, int b) {{ return b; }}\n  Sum(int a) {{}}\n}}");
    let test = "class SumTest {\n  void t(Sum sum) {\n sum.add(1);\n sum.add(1, 2);\n new Sum();\n new Sum(1);\n } }";
    check(
        &[("Sum.java", &earlier, &format!("{kept}}}"))],
        &[("SumTest.java", test)],
        &[
            "Removed Sum.add SumTest.java:4",
            "Removed Sum.Sum SumTest.java:6",
            "MAYBE SumTest.java",
        ],
    );
}

#[test]
fn the_signatures_of_one_function_are_listed_once() {
    let earlier = "@overload\ndef f(a: int): ...\n@overload\ndef f(a: str): ...\ndef f(a): 1\n";
    for now in [earlier.replace('a', "b"), "def f(a): 1\n".to_owned()] {
        check(&[("m.py", earlier, &now)], &[], &["Changed f"]);
    }
}

#[test]
fn a_method_of_an_exported_object_reaches_the_tests_that_import_the_object() {
    let rule = "module.exports = {\n  create() { return 1; }\n};";
    check(
        &[("rule.js", rule, &rule.replace('1', "2"))],
        &[("tests/rule.js", "const rule = require('../rule');\ntester.run(rule);")],
        &["Changed create", "MAYBE tests/rule.js"],
    );
}
