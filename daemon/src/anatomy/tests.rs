//! The rules that need a whole index: ranking, the map, the tree and the exports.

use std::fs;

use super::scan;
use super::target::Target;
use super::testing::Scanned;
use super::{export, find, map, tree};

const FILES: [(&str, &str); 6] = [
    ("app/money.py", "def round_cents(amount):\n    return amount\n"),
    (
        "app/bills.py",
        "from .money import round_cents\n\nclass Bill:\n    def split(self): pass\n\ndef split_evenly(): pass\n",
    ),
    ("app/text.py", "from . import money\n\ndef split(): pass\n"),
    ("tests/test_money.py", "def round_cents(): pass\n"),
    (
        "docs/refunds.md",
        "# Guide\n\nA negative payment is returned to the customer.\n",
    ),
    (".env", "TOKEN=hunter2\n"),
];

impl Scanned {
    fn new() -> Self {
        Self::of(&FILES)
    }

    fn find(&self, query: &str) -> Vec<String> {
        let hits = find::find(&self.index(), &self.project.root, query).unwrap().hits;
        hits.iter().map(|hit| format!("{} {}", hit.path, hit.name)).collect()
    }
}

#[test]
fn a_name_is_found_in_any_style_and_in_source_before_tests() {
    assert_eq!(
        Scanned::new().find("roundCents()"),
        ["app/money.py round_cents", "tests/test_money.py round_cents"]
    );
}

#[test]
fn a_function_beats_a_method_unless_its_owner_is_named_and_longer_names_follow() {
    let scanned = Scanned::new();
    assert_eq!(
        scanned.find("split"),
        [
            "app/text.py split",
            "app/bills.py Bill.split",
            "app/bills.py split_evenly"
        ]
    );
    assert_eq!(scanned.find("Bill.split")[0], "app/bills.py Bill.split");
}

#[test]
fn a_path_a_sentence_and_the_start_of_a_word_each_find_their_file() {
    let scanned = Scanned::new();
    assert_eq!(
        scanned.find("money.py"),
        ["app/money.py money.py", "tests/test_money.py test_money.py"]
    );
    for query in ["where are payments returned", "cust"] {
        assert!(scanned.find(query)[0].starts_with("docs/refunds.md "), "{query}");
    }
    assert!(scanned.find("hunter2").is_empty());
}

#[test]
fn the_map_starts_with_what_is_imported_most_or_with_its_focus_and_keeps_its_budget() {
    let index = Scanned::new();
    let map = |focus, budget| map::map(&index.index(), &[], focus, budget).unwrap();
    assert_eq!(
        map("", 25).text,
        "app/money.py ~13 Defines round_cents\n  round_cents 1-2\n"
    );
    assert_eq!(map("negative payment", 500).files[0].path, "docs/refunds.md");
}

#[test]
fn the_tree_sums_each_folder_and_lists_the_largest_first() {
    let scanned = Scanned::new();
    let children = |folder| -> Vec<String> {
        let branches = tree::children(&scanned.index(), folder, 2).unwrap();
        branches
            .iter()
            .map(|branch| format!("{} {}", branch.path, branch.files))
            .collect()
    };
    assert_eq!(children(""), ["app/ 3", "docs/ 1"]);
    assert_eq!(children("app/"), ["app/bills.py 1", "app/money.py 1"]);
}

#[test]
fn a_file_that_is_written_again_unchanged_is_not_stale() {
    let scanned = Scanned::new();
    scanned.write(FILES[0].0, FILES[0].1);
    assert!(!scan::check(&scanned.index(), &scanned.project).unwrap().stale);
    assert_eq!(scanned.scan().updated, 0);
}

#[test]
fn a_persons_description_reaches_the_index_and_outlives_its_file_in_either_format() {
    for wants_full in [false, true] {
        let scanned = Scanned::new();
        let listed = scanned.read(export::MARKDOWN_FILE) + "- `docs/refunds.md` — Ask support first\n";
        scanned.write(export::MARKDOWN_FILE, &listed);
        let config = serde_json::json!({ "openwolf": { "anatomy": { "openwolf_format": wants_full } } });
        scanned.write(".wolf/config.json", &config.to_string());
        scanned.scan();
        let entry = scanned.index().entry("docs/refunds.md").unwrap().unwrap();
        assert_eq!(entry.description, "Ask support first");
        assert_eq!(scanned.project.root.join(export::JSON_FILE).exists(), wants_full);

        fs::remove_file(scanned.project.root.join("docs/refunds.md")).unwrap();
        assert_eq!(scanned.scan().removed, 1);
        assert!(scanned.read(export::MARKDOWN_FILE).contains(" Ask support first\n"));
    }
}

#[test]
fn an_export_in_conflict_is_left_for_a_person() {
    let scanned = Scanned::new();
    let conflict = "<<<<<<< ours\n=======\n>>>>>>> theirs\n";
    scanned.write(export::MARKDOWN_FILE, conflict);
    assert_eq!(
        scanned.scan().export_problem.unwrap(),
        ".wolf/anatomy.md has a merge conflict"
    );
    assert_eq!(scanned.read(export::MARKDOWN_FILE), conflict);
}

const JOBS: &str =
    "class Job:\n    # Runs it.\n    @timed\n    def run(self):\n        pass\n\ndef run(): pass\ndef RUN(): pass\n";

impl Scanned {
    /// The ids, or the error.
    fn resolve(&self, typed: &str) -> String {
        let (index, cwd) = (self.index(), self.project.root.join("app"));
        let found = Target::parse(&index, &self.project, &cwd, typed).and_then(|target| {
            let definitions = target.definitions(&index)?;
            anyhow::ensure!(!definitions.is_empty(), target.why_not_found(&index)?);
            Ok(definitions)
        });
        match found {
            Ok(found) => Vec::from_iter(found.into_iter().map(|found| found.symbol.id)).join(" "),
            Err(error) => error.to_string(),
        }
    }
}

#[test]
fn a_target_may_be_written_in_any_notation() {
    let scanned = Scanned::new();
    scanned.write("app/scan/job.py", JOBS);
    scanned.scan();
    let absolute = format!("{}/app/scan/job.py:4", scanned.project.root.display());
    #[rustfmt::skip]
    let forms = [
        "Job.run", "Job::run()", "Job#run", "Job->run", "crate::scan::Job::run", "App\\Job::run", "app.scan.job.Job.run",
        "app/scan/job.py#Job.run", "scan/job.py:Job.run", "job.py::Job::run", "job.py:4", "app/scan/job.py:5:9: error",
        "./scan/job.py:3-5", "job.py:2", &absolute,
    ];
    for typed in forms {
        assert_eq!(scanned.resolve(typed), "app/scan/job.py#Job.run", "{typed}");
    }
    assert_eq!(scanned.resolve("run"), "app/scan/job.py#Job.run app/scan/job.py#run");
    assert_eq!(scanned.resolve("job.run"), "app/scan/job.py#run");
    assert_eq!(scanned.resolve("scan.RUN"), "app/scan/job.py#RUN");
    assert_eq!(scanned.resolve("JOB"), "app/scan/job.py#Job");
}

#[test]
fn a_target_that_means_nothing_says_what_to_try() {
    let scanned = Scanned::new();
    for (typed, expected) in [
        (
            "Invoice.split",
            "These are named split: app/bills.py#Bill.split, app/text.py#split",
        ),
        ("absent", "nothing is named absent"),
        ("app/bills.py", "app/bills.py is a file"),
        ("bills.py:2", "no definition holds line 2 of app/bills.py"),
        ("bills.py:absent", "app/bills.py does not define absent"),
        ("../.env:1", ".env is not in the index"),
        ("gone.py:1", "gone.py is not in the index"),
        (" ", "a name must have"),
    ] {
        let error = scanned.resolve(typed);
        assert!(error.contains(expected), "{typed}: {error}");
    }
}

#[test]
fn an_owner_picks_its_method_among_hundreds_of_namesakes() {
    let scanned = Scanned::new();
    for number in 0..400 {
        let source = format!("struct Thing{number};\nimpl Thing{number} {{\n    fn new() {{}}\n}}\n");
        scanned.write(&format!("things/t{number}.rs"), &source);
    }
    scanned.scan();
    assert_eq!(scanned.resolve("Thing399::new"), "things/t399.rs#Thing399.new");
    assert_eq!(scanned.resolve("Thing399"), "things/t399.rs#Thing399");
    assert_eq!(scanned.resolve("new").split(' ').count(), 400);
    for query in ["Thing399::new", "thing_399.New", "t399::new"] {
        assert_eq!(scanned.find(query)[0], "things/t399.rs Thing399.new", "{query}");
    }
    scanned.write("zoo/last.py", "class New: pass\n");
    scanned.scan();
    assert_eq!(scanned.find("New")[0], "zoo/last.py New");
    let findings = find::find(&scanned.index(), &scanned.project.root, "new").unwrap();
    assert_eq!((findings.hits.len(), findings.namesakes), (20, 401));
}

#[test]
fn a_name_that_nothing_has_is_told_apart_from_a_path_and_from_a_sentence() {
    let scanned = Scanned::new();
    let is_unknown = |query| {
        find::find(&scanned.index(), &scanned.project.root, query)
            .unwrap()
            .is_unknown_name
    };
    for query in ["round", "split_cents", "Invoice.split", "customer"] {
        assert!(is_unknown(query), "{query}");
    }
    for query in [
        "roundCents",
        "Bill.split",
        "bills.split_evenly",
        "amount",
        "money",
        "app/mon",
        "round the cents",
    ] {
        assert!(!is_unknown(query), "{query}");
    }
}

#[test]
fn code_comes_before_a_field_a_parameter_and_a_heading_of_its_name() {
    let scanned = Scanned::new();
    scanned.write("a.md", "# timeout\n");
    scanned.write("b.py", "def wait(timeout): pass\nclass Limits:\n    timeout = 1\n");
    scanned.write("c.py", "def timeout(): pass\n");
    scanned.scan();
    let mut hits = scanned.find("timeout");
    assert_eq!(hits[..2], ["c.py timeout", "b.py Limits.timeout"]);
    hits.sort();
    assert_eq!(
        hits,
        [
            "a.md timeout",
            "b.py Limits.timeout",
            "b.py wait(timeout)",
            "c.py timeout"
        ]
    );
    assert_eq!(scanned.find("wait.timeout")[0], "b.py wait(timeout)");
}

#[test]
fn a_sentence_gives_the_definition_or_the_lines_that_hold_its_words() {
    let scanned = Scanned::new();
    let source = "class Store:\n    def get(self): pass\n\n    # Drops expired sessions.\n    def tidy(self): pass\n\n\
                  register('nightly backup')\n";
    scanned.write("app/store.py", source);
    scanned.scan();
    assert_eq!(scanned.find("when a session expires"), ["app/store.py Store.tidy"]);
    let hits = find::find(&scanned.index(), &scanned.project.root, "nightly backups")
        .unwrap()
        .hits;
    assert_eq!((hits[0].kind, hits[0].start, hits[0].end), ("lines", 7, 7));
}

#[test]
fn of_a_large_class_or_document_a_sentence_gives_only_the_lines_that_hold_its_words() {
    let filler = String::from_iter((0..200).map(|number| format!("    def step{number}(self): pass\n\n")));
    let class = format!("class Site:\n{filler}    # Signs the cookie.\n    salt = 1\n\n{filler}");
    let guide = format!("Cookies\n\n{filler}Each cookie\nis signed.\n\n{filler}");
    let scanned = Scanned::of(&[("web.py", &class), ("guide.rst", &guide)]);
    let hits = find::find(&scanned.index(), &scanned.project.root, "where is the cookie signed")
        .unwrap()
        .hits;
    let mut hits = Vec::from_iter(
        hits.iter()
            .map(|hit| format!("{} {} {}-{}", hit.kind, hit.name, hit.start, hit.end)),
    );
    hits.sort();
    assert_eq!(hits, ["lines Site 402-403", "lines guide.rst 403-404"]);
}

#[test]
fn parameters_are_ranked_and_counted_in_more_files_than_are_opened() {
    let scanned = Scanned::of(&[("zoo.py", "def last(timeout): pass\n")]);
    for number in 0..60 {
        scanned.write(
            &format!("tests/t{number}.py"),
            "def a(timeout): pass\ndef b(timeout): pass\n",
        );
    }
    scanned.scan();
    let findings = find::find(&scanned.index(), &scanned.project.root, "timeout").unwrap();
    assert_eq!((findings.hits[0].path.as_str(), findings.namesakes), ("zoo.py", 121));
}

#[test]
fn a_component_that_is_its_folders_index_follows_the_folders_name() {
    let scanned = Scanned::of(&[("ui/card/index.vue", "<template><p/></template>\n")]);
    let folder = |name| scanned.project.root.join("ui").join(name);
    // The second move finds the first name on the shelf.
    for (from, to, component) in [("card", "widget", "Widget"), ("widget", "tile", "Tile")] {
        fs::rename(folder(from), folder(to)).unwrap();
        scanned.scan();
        assert_eq!(scanned.resolve(component), format!("ui/{to}/index.vue#{component}"));
    }
}
