use std::sync::Arc;

use super::*;
use crate::memory::cerebrum;
use crate::memory::rules::Rules;
use crate::syntax::shell_steps::steps;

const ENTRIES: &str = "## Notes
- Dates are formatted by `formatDay`
- `Sidebar.tsx` owns the menu state
- Sempre usar `fetchJson`
- Do not hard-code colours at call sites
- `toFixed` rounds 1.005 down; format from whole cents with `showCents`.
- `npm test` needs the database; start it with `docker compose up db` first.
- Run the suite with `pytest -p no:cacheprovider`, as the cache folder is read-only.
- The build stops with \"cannot allocate memory in static TLS block\" on ARM. Preload libgomp.
- Invoices are numbered per year, and a cancelled invoice keeps its number.
- 数据库连接池满了以后请求会一直等待，必须设置超时。
- After changing `api/models.py`, run `make migrations`.
- Don't forget to call `pool.drain()` in scripts.
- We chose polling over WebSockets.
- `useState` loses its value when the row's key changes.
";

/// The start of the entry that is recalled, in a project whose files all hold `code`.
fn recalled(code: &str, occasion: impl FnOnce(&Census) -> Occasion) -> String {
    let library = Library::of(Arc::new(Rules::of(cerebrum::parse(ENTRIES).entries)));
    let census = library.take_census((0..30).map(|number| (format!("{number}.ts"), code.to_owned())));
    let lesson = library.recall(&occasion(&census), &census, &Task::default(), |_| true);
    lesson.map_or(String::new(), |lesson| lesson.quotation().chars().take(8).collect())
}

fn for_edit(path: &str, after: &str) -> String {
    recalled("", |census| Occasion::edit(path, "", after, census))
}

#[test]
fn code_that_an_entry_recommends_or_describes_draws_nothing() {
    for (path, code) in [
        ("a.ts", "const label = formatDay(date);"),
        ("App.tsx", "import Sidebar from './Sidebar.tsx';"),
        ("Sidebar.tsx", "const [menu, setMenu] = state(false);"),
        ("a.ts", "const users = await fetchJson('/users');"),
        ("a.ts", "for (const site of sites) call(site);"),
        ("a.ts", "await pool.drain();"),
        ("a.ts", "return showCents(cents);"),
    ] {
        assert_eq!(for_edit(path, code), "", "{code}");
    }
}

#[test]
fn warned_code_is_recalled_within_a_long_edit_but_not_from_a_comment_or_a_document() {
    let filler = String::from_iter((0..40).map(|number| format!("const thing{number} = other{number}();\n")));
    assert_eq!(
        for_edit("a.ts", &format!("{filler}show(total.toFixed(2));")),
        "`toFixed"
    );
    assert_eq!(for_edit("a.ts", "// total.toFixed(2)"), "");
    assert_eq!(for_edit("a.md", "total.toFixed(2)"), "");
}

#[test]
fn an_entry_on_what_to_do_after_a_change_is_recalled_by_that_change() {
    assert_eq!(for_edit("api/models.py", "age = IntegerField()"), "After ch");
}

#[test]
fn what_the_project_is_full_of_or_already_holds_is_not_rare() {
    let edit = |code, added| recalled(code, |census| Occasion::edit("a.ts", "", added, census));
    assert_eq!(edit("", "const [a, b] = useState(1);"), "`useStat");
    assert_eq!(edit("useState(0)", "const [a, b] = useState(1);"), "");
    assert_eq!(edit("  x.toFixed(2)", "x.toFixed(2)"), "");
}

#[test]
fn a_command_recalls_its_lesson_unless_it_follows_it_or_only_looks() {
    let cases = [
        ("cd web && npm test 2>&1 | tail -20", "`npm tes"),
        ("pytest tests/", "Run the "),
        ("pytest -p no:cacheprovider tests/", ""),
        ("grep -rn 'npm test' docs", ""),
        ("git commit -m 'Make npm test start the database'", ""),
        ("npm install", ""),
        ("npm run test", "`npm tes"),
        ("docker compose ps", ""),
        ("make migrations", ""),
    ];
    for (line, expected) in cases {
        assert_eq!(recalled("", |_| Occasion::command(&steps(line))), expected, "{line}");
    }
}

#[test]
fn a_failure_recalls_the_entry_that_quotes_its_message() {
    let progress = String::from_iter((0..200).map(|number| format!("Compiling part{number}\n")));
    let output = format!("{progress}ImportError: /lib/a.so: cannot allocate memory in static TLS block\n{progress}");
    assert_eq!(recalled("", |_| Occasion::failure(&steps("make"), &output)), "The buil");
    assert_eq!(
        recalled("", |_| Occasion::failure(&steps("make"), "Error: the build stops")),
        ""
    );
}

#[test]
fn a_prompt_recalls_an_entry_on_its_subject_in_any_language() {
    let cases = [
        ("let me cancel an invoice", "Invoices"),
        ("数据库连接池为什么卡住", "数据库连接池满了"),
        ("switch the updates to websockets", "We chose"),
        ("please fix the tests and commit", ""),
    ];
    for (prompt, expected) in cases {
        assert_eq!(recalled("", |_| Occasion::prompt(prompt)), expected, "{prompt}");
    }
}

#[test]
fn an_action_that_is_too_vague_alone_recalls_what_its_prompt_came_close_to() {
    let library = Library::of(Arc::new(Rules::of(cerebrum::parse(ENTRIES).entries)));
    let census = Census::default();
    let task = library.task(&Occasion::prompt("drop the bad invoice"), &census);
    let edit = Occasion::edit("a.ts", "", "invoices.splice(at, 1);", &census);
    let is_recalled = |task: &Task| library.recall(&edit, &census, task, |_| true).is_some();
    assert_eq!([is_recalled(&Task::default()), is_recalled(&task)], [false, true]);
}
