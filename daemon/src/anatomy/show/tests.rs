use super::{Shown, show};
use crate::anatomy::testing::Scanned;

fn shown(scanned: &Scanned, typed: &str) -> Shown {
    let project = &scanned.project;
    show(&scanned.index(), project, &project.root, &[typed.to_owned()], true).unwrap()
}

/// Where the definitions start that are printed.
fn places(scanned: &Scanned, typed: &str) -> String {
    let definitions = shown(scanned, typed).definitions;
    let places = definitions.iter().map(|one| &one.place);
    Vec::from_iter(places.map(|place| format!("{}:{}", place.path, place.start))).join(" ")
}

#[test]
fn a_prototype_and_its_body_come_together_however_the_body_names_its_class() {
    let header = "namespace n {\nclass Q {\n  void full();\n  void opened();\n  void used();\n  Q();\n};\n}\n";
    let bodies = "void n::Q::full() {}\nnamespace n { void Q::opened() {} }\nusing namespace n;\nvoid Q::used() {}\n\
                  n::Q::Q() {}\n";
    let local = "namespace n { class R { void spun(); }; }\nvoid n::R::spun() {}\n";
    let scanned = Scanned::of(&[("z.h", header), ("body.cpp", bodies), ("local.cpp", local)]);
    for (name, expected) in [
        ("Q::full", "z.h:3 body.cpp:1"),
        ("Q::opened", "z.h:4 body.cpp:2"),
        ("Q::used", "z.h:5 body.cpp:4"),
        ("R::spun", "local.cpp:1 local.cpp:2"),
    ] {
        for typed in [name, &name[3..], &format!("n::{name}")] {
            assert_eq!(places(&scanned, typed), expected, "{typed}");
        }
    }
    assert_eq!(places(&scanned, "Q"), "z.h:2");
    assert_eq!(places(&scanned, "other::Q::used"), "");
}

#[test]
fn classes_of_one_name_in_two_namespaces_keep_their_own_bodies() {
    let header = "namespace a { class Q { void go(); }; }\nnamespace b { class Q { void go(); }; }\n";
    let scanned = Scanned::of(&[("z.h", header), ("z.cpp", "void a::Q::go() {}\nvoid b::Q::go() {}\n")]);
    assert_eq!(places(&scanned, "b::Q::go"), "z.h:2 z.cpp:2");
    assert_eq!(shown(&scanned, "Q::go").ambiguous[0].candidates.len(), 2);
}

#[test]
fn the_overloads_of_one_class_are_one_choice() {
    let class = "class Check {\n  void same(int a) {}\n  void same(long a) {}\n}\n";
    let scanned = Scanned::of(&[("a/Check.java", class), ("b/Check.java", class)]);
    let text = shown(&scanned, "Check.same").text();
    assert_eq!(text.lines().count(), 3, "{text}");
    assert!(
        text.contains("a/Check.java:2-2 method Check.same ~6 (first of 2 parts)"),
        "{text}"
    );
    assert_eq!(places(&scanned, "b/Check.java:same"), "b/Check.java:2 b/Check.java:3");
}

#[test]
fn a_script_named_after_secrets_is_printed_only_for_whoever_names_it() {
    let scanned = Scanned::of(&[("ops/Secrets.sh", "set -e\n# Was hunter1\nexport API_KEY=hunter2\n")]);
    let unasked = shown(&scanned, "API_KEY");
    assert!(unasked.definitions.is_empty());
    assert!(unasked.failed[0].error.contains("ops/Secrets.sh:API_KEY"));
    assert_eq!(places(&scanned, "ops/Secrets.sh:API_KEY"), "ops/Secrets.sh:3");
    let entry = scanned.index().entry("ops/Secrets.sh").unwrap().unwrap();
    assert!(!entry.description.contains("API_KEY"), "{}", entry.description);
}
