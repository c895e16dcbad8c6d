use super::*;
use crate::memory::rules::reading::Ban;

const STORY: &str = "The export failed on the second attempt, and it took an afternoon to find out why, since \
    nothing was logged and the tests passed. The cause was in the way that the rows are streamed to the client. ";

fn bans(entry: &str) -> String {
    let show = |ban| match ban {
        Ban::Text(text) => text,
        Ban::Command(command) => format!("${command}"),
        Ban::Path(glob) => format!("@{glob}"),
    };
    Vec::from_iter(read(entry).bans().into_iter().map(show)).join(" | ")
}

fn assert_bans(cases: &[(&str, &str)]) {
    for (entry, expected) in cases {
        assert_eq!(bans(entry), *expected, "{entry}");
    }
}

#[test]
fn a_prohibition_bans_what_it_governs() {
    assert_bans(&[
        ("Never use `parseFloat` on money; use `toCents`.", "parseFloat"),
        ("Avoid Lodash or moment here.", "lodash | moment"),
        ("Never use these: eval, exec", "eval | exec"),
        ("Do NOT use Linked, Fresh or Error", "Linked | Fresh | Error"),
        ("Never use any as a type.", "any"),
        ("Prefer `const` over `var`.", "var"),
        ("Use `100dvh`, not `100vh`.", "100vh"),
        ("**Do NOT** use `a.b`, `c.d` or the old `e.f`", "a.b | c.d | e.f"),
        ("Don't use `aa`, `bb` is safer.", "aa"),
        ("Never hash passwords with `md5(`.", "md5("),
        ("Avoid `fetch` because it does not support `timeout`.", "fetch"),
        ("`alert(` is forbidden.", "alert("),
        ("Handlers must not call `panic`.", "panic"),
    ]);
}

#[test]
fn what_an_entry_describes_or_recommends_is_not_banned() {
    for entry in [
        "Dates are formatted by `formatDay`",
        "`Sidebar.tsx` owns the menu state",
        "Sempre usar `fetchJson`",
        "Do not hard-code colours at call sites",
        "`toFixed` rounds down. Try `round`.",
        "Don't forget `await`.",
        "Never remove `flush()`.",
        "No `getStaticPaths` is needed.",
        "The worker never calls `flush`.",
        "It compiles, but never fires `onChange`.",
        "Do not confuse `id` with `key`.",
        "Never commit to `main`.",
        "Avoid long functions",
        "Never call `requests.get` without a `timeout`.",
        "Do not write frontend folder tests by hand.",
        "Never edit `src/` without running the tests.",
        "Do not \"upgrade\" it.",
        "Don't spam `notes.json`.",
    ] {
        assert_eq!(bans(entry), "", "{entry}");
    }
}

#[test]
fn commands_and_paths_are_bans_of_their_own_kind() {
    assert_bans(&[
        ("Never run `git push --force`", "git push --force | $git push --force"),
        (
            "Never run git reset --hard on main",
            "git reset --hard | $git reset --hard",
        ),
        ("Don't skip hooks with `--no-verify`.", "--no-verify | $--no-verify"),
        ("Use pnpm, not npm.", "npm | $npm"),
        ("Never run `pytest` directly.", "$pytest"),
        ("Never delete `.env`.", "$rm .env | $git rm .env"),
        ("Never push directly to `main`.", "$git push main"),
        ("Never commit `.env`.", "$git add .env"),
        ("Do not edit `migrations/`", "@migrations/"),
        (
            "Never modify files under vendor/ or `*.lock` by hand.",
            "@vendor/ | @*.lock",
        ),
        ("Don't touch the `legacy` folder.", "@legacy/"),
        ("Never change `ci.yml` without asking.", "@ci.yml"),
        ("`vendor/` is read-only", "@vendor/"),
        ("Never force-push to main", "$git push --force main"),
        ("Never run `git push` to `main`", "$git push main"),
        ("Never write to `dist/`.", "@dist/"),
        ("`api.gen.ts` is generated; do not edit it.", "@api.gen.ts"),
        ("`api.gen.ts` is generated. Never edit by hand.", "@api.gen.ts"),
        ("`schema.sql` must not be edited.", "@schema.sql"),
    ]);
}

#[test]
fn in_a_story_only_an_unconditional_prohibition_bans_text() {
    assert_eq!(bans(&format!("{STORY}Never call `rows.all()`.")), "rows.all()");
    assert_eq!(bans(&format!("{STORY}In exports, never call `rows.all()`.")), "");
    assert_eq!(bans(&format!("{STORY}Never call `rows.all()` while it streams.")), "");
    assert_eq!(
        bans(&format!("{STORY}Avoid buffering, and use `a` instead of `b`.")),
        ""
    );
    assert_eq!(
        bans(&format!("{STORY}Never run `go build` while it streams.")),
        "$go build"
    );
}

#[test]
fn the_plainest_prohibitions_of_other_languages_are_read() {
    assert_bans(&[
        ("Nunca usar `axios` ou `got`; sempre `fetchJson`.", "axios | got"),
        ("Não use `axios`.", "axios"),
        ("No editar `dist/`.", "@dist/"),
        ("样式不要用 `px`，必须用 `rem`。", "px"),
        ("禁止执行 `seed`", "$seed"),
        ("N'utilisez jamais `eval`", "eval"),
        ("Verwende `pathlib` statt `os.path`", "os.path"),
        ("❌ `utcnow()` ✅ `now(UTC)`", "utcnow()"),
        ("Niemals `eval` verwenden.", "eval"),
        ("`eval` を使わない", "eval"),
    ]);
}

#[test]
fn a_marked_ban_is_all_that_an_entry_bans() {
    assert_bans(&[
        ("Älä käytä tätä (ban: `eval(`, `f(a)`)", "eval( | f(a)"),
        ("Never use `aa` (BAN: bb, cc())", "bb | cc()"),
        ("（ban command：`seed`）[ban path: `db/`]", "$seed | @db/"),
    ]);
    for ban in [Ban::Text("a`b)".to_owned()), Ban::Path("[id]/".to_owned())] {
        assert_eq!(read(&format!("Why {}", marked(&ban))).bans(), [ban]);
    }
}

#[test]
fn paths_say_where_a_rule_holds_whether_stated_or_in_prose() {
    for rule in [
        "No `print` (paths: src/**, !src/main.py)",
        "No `print` in src/** except src/main.py.",
        "In `src/**`, never call `print` (except in src/main.py).",
    ] {
        let reading = read(rule);
        assert_eq!([reading.paths, reading.except], [["src/**"], ["src/main.py"]], "{rule}");
    }
}

#[test]
fn a_place_may_be_named_in_words() {
    assert!(
        read("No `.unwrap()` outside tests")
            .except
            .contains(&"tests/".to_owned())
    );
    assert_eq!(read("Never use `print` in Python files").paths, ["*.{py,pyi,ipynb}"]);
    for rule in [
        "Never use `pg` anywhere but `src/db.ts`",
        "Never import `pg`, only via `src/db.ts`",
    ] {
        assert_eq!(read(rule).except, ["src/db.ts"], "{rule}");
    }
}

#[test]
fn a_slash_in_prose_or_a_path_in_a_reason_is_no_scope() {
    for rule in [
        "Do not call `time.sleep(` in async/await code",
        "Never use `sudo` in CI/CD or client/server setups",
        "Never import from `lib/old.ts`. It broke in src/pay.ts.",
        "Never use `fetch`; use the client in src/api.ts.",
    ] {
        let reading = read(rule);
        assert!(reading.has_bans() && reading.paths.is_empty(), "{rule}");
    }
}
