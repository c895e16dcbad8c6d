//! Borrowing parses and putting off the linking. Either must end in the index that a scan from nothing makes.

use std::fs;
use std::path::PathBuf;

use rusqlite::Connection;
use rusqlite::types::Value;
use tempfile::TempDir;
use wolf_protocol::Home;

use super::update::{MOST_FILES_ALWAYS_LINKED, update};
use super::{Job, Outcome, exact_state, is_linked, shelf};
use crate::anatomy::export;
use crate::anatomy::index::{self, Index};
use crate::project::Project;

const FILES: [(&str, &str); 5] = [
    ("app/money.py", "def round_cents(amount):\n    return amount\n"),
    ("app/bills.py", "from .money import round_cents\nclass Bill: pass\n"),
    ("app/text.py", "from . import money\ndef split(): pass\n"),
    ("notes.txt", "Refunds take a week\n"),
    ("blob.dat", "\0"),
];

/// All that an index holds, without ids and change times.
const CONTENTS: [&str; 8] = [
    "SELECT path, size, hash, hidden, tokens, lines, description, by_hand, unparsed, imports FROM files",
    "SELECT path, checksum, outlines.description, symbols, facts FROM outlines LEFT JOIN files ON file = id",
    "SELECT path, mentions FROM mentions LEFT JOIN files ON file = id",
    "SELECT path, term FROM postings LEFT JOIN files ON doc = id",
    "SELECT path, importance, (SELECT group_concat(files.path) FROM json_each(targets) JOIN files ON files.id = value)
     FROM graph LEFT JOIN files ON file = id",
    "SELECT * FROM tree",
    "SELECT * FROM folders",
    "SELECT * FROM left_out",
];

struct Worktree {
    home: Home,
    project: Project,
}

/// A main checkout and a linked one, as git lays them out. Both hold [`FILES`], and the first has been scanned.
fn two_worktrees() -> (TempDir, Worktree, Worktree) {
    let dir = tempfile::Builder::new().prefix("odd %41 #").tempdir().unwrap();
    let write = |path: &str, text: &str| write(dir.path().join(path), text);
    write("first/.git/worktrees/second/commondir", "../..");
    write("first/.git/worktrees/second/gitdir", "../../../../second/.git");
    write("second/.git", "gitdir: ../first/.git/worktrees/second");
    let [first, second] = ["first", "second"].map(|name| {
        for (path, text) in FILES {
            write(&format!("{name}/{path}"), text);
        }
        Worktree {
            home: Home::at(dir.path().join("home")),
            project: Project::open(&dir.path().join(name)).unwrap(),
        }
    });
    assert_eq!(first.scan().index.parsed, 3);
    (dir, first, second)
}

fn write(path: PathBuf, text: &str) {
    fs::create_dir_all(path.parent().unwrap()).unwrap();
    fs::write(path, text).unwrap();
}

impl Worktree {
    fn write(&self, path: &str, text: &str) {
        write(self.project.root.join(path), text);
    }

    fn run(&self, job: &Job) -> Outcome {
        fs::create_dir_all(self.index_file().parent().unwrap()).unwrap();
        update(&self.home, &self.project, job).unwrap()
    }

    fn scan(&self) -> Outcome {
        self.run(&Job::default())
    }

    fn index_file(&self) -> PathBuf {
        index::path(&self.home, &self.project)
    }

    fn index(&self) -> Index {
        Index::open(&self.home, &self.project).unwrap().unwrap()
    }

    fn contents(&self) -> Vec<String> {
        let index = self.index();
        let state = index.state().unwrap();
        let mut lines = vec![format!("{} {} {:?}", state.files, state.root_hash, state.partial)];
        for sql in CONTENTS {
            let mut select = index.db.prepare(sql).unwrap();
            let columns = select.column_count();
            let rows = select.query_map([], |row| (0..columns).map(|at| row.get(at)).collect());
            let text = |row: rusqlite::Result<Vec<Value>>| format!("{:?}", row.unwrap());
            lines.extend(rows.unwrap().map(text));
        }
        lines.sort();
        lines
    }

    #[track_caller]
    fn assert_as_from_nothing(&self) {
        let home = tempfile::tempdir().unwrap();
        let alone = Self {
            home: Home::at(home.path()),
            project: Project::open(&self.project.root).unwrap(),
        };
        alone.scan();
        assert_eq!(self.contents(), alone.contents());
    }
}

#[test]
fn a_second_worktree_parses_only_what_differs_and_takes_over_nothing_of_the_firsts_own() {
    let (_dir, first, second) = two_worktrees();
    first.write("only/first.py", "def one(): pass\n");
    first.write("first.pem", "");
    first.write(
        export::MARKDOWN_FILE,
        "<!-- wolfd:listing -->\n- `app/money.py` — Mine\n",
    );
    first.scan();
    second.write("app/text.py", "from . import bills\ndef other(): pass\n");
    second.write(".ignore", "notes.txt\n");
    second.write(
        export::MARKDOWN_FILE,
        "<!-- wolfd:listing -->\n- `app/bills.py` — Yours\n",
    );
    let outcome = second.scan();
    assert_eq!((outcome.index.parsed, outcome.updated, outcome.removed), (1, 5, 0));
    second.assert_as_from_nothing();
}

#[test]
fn a_listing_in_conflict_does_not_let_another_worktrees_descriptions_in() {
    let (_dir, first, second) = two_worktrees();
    first.write(
        export::MARKDOWN_FILE,
        "<!-- wolfd:listing -->\n- `app/money.py` — Mine\n",
    );
    first.scan();
    second.write(export::MARKDOWN_FILE, "<<<<<<< ours\n=======\n>>>>>>> theirs\n");
    assert_eq!(second.scan().index.parsed, 0);
    second.assert_as_from_nothing();
}

#[test]
fn content_that_comes_back_moves_or_arrives_from_another_worktree_is_not_parsed_again() {
    let (_dir, first, second) = two_worktrees();
    second.scan();
    let root = &first.project.root;
    first.write("app/money.py", "def on_a_branch(): pass\n");
    fs::remove_file(root.join("app/text.py")).unwrap();
    assert_eq!(first.scan().index.parsed, 4);

    second.write("app/money.py", "def on_a_branch(): pass\n");
    assert_eq!(second.scan().index.parsed, 0);
    second.assert_as_from_nothing();

    fs::remove_file(second.index_file()).unwrap();
    for (path, text) in FILES {
        first.write(path, text);
    }
    assert_eq!(first.scan().index.parsed, 4);
    first.assert_as_from_nothing();

    fs::rename(root.join("app"), root.join("tests")).unwrap();
    assert_eq!(first.scan().index.parsed, 4);
    first.assert_as_from_nothing();
}

#[test]
fn the_same_content_under_another_name_is_parsed_as_what_it_now_is() {
    let (_dir, first, _) = two_worktrees();
    let root = &first.project.root;
    fs::rename(root.join("app/money.py"), root.join("app/money.rb")).unwrap();
    assert_eq!(first.scan().index.parsed, 4);
    first.assert_as_from_nothing();
}

#[test]
fn an_index_that_is_being_written_lends_what_it_has_committed() {
    let (_dir, first, second) = two_worktrees();
    let db = Connection::open(first.index_file()).unwrap();
    db.execute_batch("BEGIN IMMEDIATE; DELETE FROM outlines;").unwrap();
    assert_eq!(second.scan().index.parsed, 0);
    second.assert_as_from_nothing();
}

#[test]
fn damage_to_any_page_of_another_index_stays_there() {
    let (_dir, first, second) = two_worktrees();
    let long: String = (0..200).map(|n| format!("def name_{n}(): pass\n")).collect();
    first.write("long.py", &long);
    second.write("long.py", &long);
    first.scan();
    second.scan();
    second.assert_as_from_nothing();
    let (expected, sound) = (second.contents(), fs::read(first.index_file()).unwrap());
    for page in (0..sound.len()).step_by(4096) {
        let mut damaged = sound.clone();
        damaged[page..page + 4096].fill(b'x');
        fs::write(first.index_file(), damaged).unwrap();
        fs::remove_file(second.index_file()).unwrap();
        second.scan();
        assert_eq!(second.contents(), expected, "the page at {page}");
    }
}

#[test]
fn the_shelf_drops_its_oldest_parses_to_keep_its_bound() {
    let (_dir, first, _) = two_worktrees();
    let index = first.index();
    let db = Connection::open(first.index_file()).unwrap();
    let entries = [0, 1, 2].map(|file| index.entry(FILES[file].0).unwrap().unwrap());
    for entry in &entries {
        shelf::put(&db, entry.id, 1).unwrap();
    }
    let is_shelved = entries.map(|entry| shelf::find(&db, &entry.path, &entry.hash).unwrap().is_some());
    assert_eq!(is_shelved, [false, false, true]);
}

#[test]
fn a_large_index_stays_true_to_its_files_while_its_linking_is_put_off() {
    let (_dir, first, _) = two_worktrees();
    for number in 0..MOST_FILES_ALWAYS_LINKED {
        first.write(&format!("data/{number}.txt"), "");
    }
    first.scan();
    let scan_only = |path: &str| {
        first.run(&Job {
            only: Some(vec![path.to_owned()]),
            may_defer_linking: true,
            ..Job::default()
        })
    };
    first.write("app/new/tax.py", "from ..bills import Bill\n");
    assert!(scan_only("app/new").deferred_linking);
    fs::remove_file(first.project.root.join("app/text.py")).unwrap();
    first.write("app/bills.py", "\0");
    assert!(scan_only("app").deferred_linking && !is_linked(&first.index()).unwrap());
    let before_linking = exact_state(&first.index()).unwrap();

    let linked = first.scan();
    assert!(!linked.deferred_linking);
    assert_eq!((linked.updated, linked.index), (0, before_linking));
    first.assert_as_from_nothing();
}
