"""Bans on commands and paths, edits through the shell, lessons, and `rule test`."""

import json
import re

import pytest

from support.world import context_of, denial_of

DATABASE = "`npm test` hangs without the database. Start it with `docker compose up db` first."
TLS = 'The import stops with "cannot allocate memory in static TLS block" on ARM. Preload libgomp.'
INVOICES = "Invoices are numbered per year, and a cancelled invoice keeps its number."


@pytest.fixture(autouse=True)
def without_suggestions_for_commands(wolf):
    wolf.configure(bash={"filter_mode": "off"})


def before(wolf, command, **fields):
    return wolf.tool("PreToolUse", "Bash", {"command": command}, **fields)


def ids(wolf):
    return [rule["id"] for rule in wolf.json("rule", "list")["rules"]]


def approve(wolf, index, *flags):
    code, shown = wolf.at_terminal("rule", "approve", ids(wolf)[index], *flags)
    assert code == 0, shown


def test_a_lesson_from_any_section_is_recalled_once_with_its_id(wolf):
    wolf.write(
        ".wolf/cerebrum.md", f"## Gotchas\n- {DATABASE}\n## Key Learnings\n- {TLS}\n## Decisions\n- {INVOICES}\n"
    )
    events = [
        lambda **fields: before(wolf, "cd web && npm test", **fields),
        lambda **fields: wolf.fail("make", "ImportError: cannot allocate memory in static TLS block", **fields),
        lambda **fields: wolf.hook("UserPromptSubmit", prompt="Let me cancel an invoice", **fields),
    ]
    for event, text, short_id in zip(events, (DATABASE, TLS, INVOICES), ids(wolf), strict=True):
        [note] = context_of(event()).splitlines()
        assert note.endswith(f'"{text}" (id {short_id})')
        assert event() is None and event(session="other")
    assert [rule["hits"] for rule in wolf.json("rule", "list")["rules"]] == [2, 2, 2]


def test_an_event_draws_one_lesson_and_none_beside_a_ban(wolf):
    wolf.rules(DATABASE, "`npm test` fails on a stale cache.", "Never run `git clean`")
    assert len(context_of(before(wolf, "npm test")).splitlines()) == 1
    [note] = context_of(before(wolf, "git clean -fd && npm test", session="other")).splitlines()
    assert "git clean" in note


def test_a_failure_behind_a_pipe_draws_its_lesson_and_a_search_for_it_does_not(wolf):
    wolf.rules(TLS)
    output = "ImportError: cannot allocate memory in static TLS block"
    assert wolf.bash("grep -r TLS logs | head", output) is None
    assert "libgomp" in context_of(wolf.bash("python main.py 2>&1 | tail", output))


def test_a_notification_is_no_prompt(wolf):
    wolf.rules(INVOICES)
    assert wolf.hook("UserPromptSubmit", prompt="<task-notification>cancel an invoice</task-notification>") is None


def test_under_reviewed_trust_only_an_approved_lesson_is_recalled(wolf):
    wolf.rules(DATABASE, TLS)
    approve(wolf, 1)
    wolf.user_settings(rules={"trust": "reviewed"})
    assert before(wolf, "npm test") is None
    assert "reviewed rule" in context_of(wolf.fail("make", "Error: cannot allocate memory in static TLS block"))


def test_a_long_lesson_is_quoted_in_whole_sentences_with_its_remedy(wolf):
    filler = "That afternoon went into reading the logs of every machine, one after the other. " * 15
    wolf.rules(f"On releases. {filler}`twine upload` hangs on a large wheel. {filler}Fix: split the wheel. {filler}")
    note = context_of(before(wolf, "twine upload dist/*"))
    assert "`twine upload` hangs on a large wheel." in note and "Fix: split the wheel." in note and len(note) < 1200


def test_a_word_that_the_projects_code_is_full_of_recalls_nothing(wolf):
    wolf.rules("`useLedger` loses its value when the row's key changes.")
    assert wolf.edit("new.ts", "const mine = useLedger(0);")
    for number in range(20):
        wolf.write(f"src/row{number}.ts", f"export const row = useLedger({number});\n")
    wolf.ctl("scan")
    ids(wolf)
    assert wolf.edit("new.ts", "const mine = useLedger(0);", session="later") is None


def test_a_ban_on_a_bare_word_spares_lines_that_the_project_holds(wolf):
    wolf.write("old.js", "const day = moment();\neval(day);\n")
    wolf.ctl("scan")
    wolf.rules("Avoid moment", "Never use `eval(`")
    wolf.hook("SessionStart")
    ids(wolf)
    assert wolf.edit("a.js", "const day = moment();") is None
    assert wolf.edit("a.js", "const week = moment();") and wolf.edit("a.js", "eval(day);")


def test_a_start_gets_as_many_rules_as_its_budget_holds(wolf):
    wolf.rules(*(f"Never use `thing{number}`, {'for a good reason ' * 15}" for number in range(40)))
    start = context_of(wolf.hook("SessionStart", source="startup"))
    quoted = re.findall(r'^- ".*', start, re.M)
    assert len(quoted) > 14 and 0 <= 1500 * 3.5 - len(start) < len(quoted[0])


def test_a_banned_command_draws_a_note_and_is_refused_once_approved(wolf):
    wolf.rules("Never run `git push --force`; use `git push --force-with-lease`.")
    for harmless in ("git push --force-with-lease", "echo git push --force", "git push"):
        assert before(wolf, harmless) is None
    assert "this command matches a project note" in context_of(before(wolf, "git push origin main --force"))
    approve(wolf, 0, "--block")
    assert all("blocked by a reviewed rule" in denial_of(before(wolf, "cd a; git push -f")) for _ in range(2))


@pytest.mark.parametrize(
    "command",
    [
        "cat > db/migrations/2.sql <<'END'\nselect 1;\nEND",
        "cd db && sed -i 's/a/b/' migrations/1.sql",
        "rm -rf db/migrations",
        "echo x | tee -a db/migrations/1.sql",
    ],
)
def test_a_protected_path_holds_for_edit_tools_and_the_shell(wolf, command):
    wolf.rules("Do not edit `migrations/`")
    assert before(wolf, "cat db/migrations/1.sql > /tmp/copy; cp db/migrations/1.sql a.sql") is None
    assert "is protected by a project note" in context_of(before(wolf, command))
    approve(wolf, 0, "--block")
    assert denial_of(before(wolf, command)) and denial_of(wolf.edit("db/migrations/1.sql", "x"))


def test_a_ban_on_existing_files_spares_a_new_one(wolf):
    wolf.rules("Never edit existing files in `migrations/`; add a new one.")
    wolf.write("migrations/1.sql", "select 1;")
    assert wolf.edit("migrations/2.sql", "x") is None and wolf.edit("migrations/1.sql", "x")


def test_text_that_the_shell_adds_is_judged_against_what_it_replaces(wolf):
    wolf.rules("Never use `eval(`")
    wolf.write("a.py", "eval(a)\n")
    approve(wolf, 0, "--block")
    adding = ["cat >> a.py <<END\neval(b)\nEND", "sed -i 's/run(/eval(/' a.py", "printf 'eval(a)\\n' > b.py"]
    assert all(denial_of(before(wolf, command)) for command in adding)
    keeping = ["cat > a.py <<END\nx = 1\neval(a)\nEND", "sed -i 's/eval(/run(/' a.py", "echo 'eval(a)' > ../b.py"]
    assert [before(wolf, command) for command in keeping] == [None] * 3
    guessed = before(wolf, "for f in *.py; do sed -i 's/run(/eval(/' $f; done")
    assert "eval(" in context_of(guessed) and not denial_of(guessed)


def test_a_write_or_a_cell_is_judged_place_by_place(wolf):
    wolf.rules("Never use `eval(`")
    file = wolf.write("a.py", "eval(a)\none\ntwo\nrun(b)\n")
    assert wolf.tool("PreToolUse", "Write", {"file_path": str(file), "content": "run(a)\none\ntwo\neval(b)\n"})
    notebook = wolf.write("a.ipynb", {"cells": [{"id": "x", "source": ["eval(a)"]}, {"id": "y", "source": ["run()"]}]})
    changes = [{"notebook_path": str(notebook), "cell_id": cell, "new_source": "eval(b)"} for cell in "xy"]
    assert [bool(wolf.tool("PreToolUse", "NotebookEdit", change)) for change in changes] == [False, True]


def test_an_approval_of_the_first_release_blocks_what_it_did_and_no_more(wolf):
    wolf.rules("Never run `git push --force`", "`toFixed` rounds down.", "Never use `eval(`")
    for index in (0, 2):
        approve(wolf, index, "--block")
    [store] = (wolf.wolf_home / "approvals").glob("*.json")
    as_released = {"blocks": True, "by": "", "at": "2026-12-01T00:00:00Z"}
    rules = wolf.json("rule", "list")["rules"]
    store.write_text(json.dumps({rule["hash"]: {"text": rule["text"], **as_released} for rule in rules}))

    assert denial_of(wolf.edit("a.sh", "git push --force")) and denial_of(wolf.edit("a.js", "x.toFixed(2)"))
    for wider in ("git push --force", "echo 'eval(a)' >> a.py"):
        reply = before(wolf, wider)
        assert "reviewed rule" in context_of(reply) and not denial_of(reply)
    assert "approve it again" in wolf.ctl("rule", "list").stdout
    approve(wolf, 0, "--block")
    assert denial_of(before(wolf, "git push --force"))


@pytest.mark.parametrize(
    "text",
    [
        "## Rules\n### Don'ts\n- Use `innerHTML`\n",
        "## Rules\n- Never use:\n  - `innerHTML`\n- `textContent` is quick\n",
        "## Rules\n| Don't | Do |\n|---|---|\n| `innerHTML` | `textContent` |\n",
    ],
)
def test_what_is_listed_under_a_prohibition_is_banned_and_never_quoted_without_it(wolf, text):
    wolf.write(".wolf/cerebrum.md", text)
    assert re.search(r"(Don't|Never use).*`innerHTML`", context_of(wolf.hook("SessionStart", source="startup")))
    assert re.search(r"(Don't|Never use).*`innerHTML`", context_of(wolf.edit("a.js", "a.innerHTML = b")))
    assert wolf.edit("b.js", "a.textContent = b") is None


def test_a_marked_ban_works_in_any_language(wolf):
    added = wolf.json("rule", "add", "Älä tee näin", "--ban", "eval(", "--ban-command", "seed --all")
    assert (added["patterns"], added["commands"], added["warnings"]) == (["eval("], ["seed --all"], [])
    assert wolf.edit("a.py", "eval(x)") and before(wolf, "./seed --all")


def test_adding_warns_of_a_rule_that_matches_nothing_or_half_the_project(wolf):
    for number in range(6):
        wolf.write(f"src/a{number}.py", "print(1)\n" if number % 2 else "pass\n")
    wolf.ctl("scan")
    assert "3 of 6 files, half the project" in wolf.ctl("rule", "add", "Never use `print(`").stdout
    assert "matches nothing" in wolf.ctl("rule", "add", "Keep the code simple").stdout
    assert "`migration/` matches nothing" in wolf.ctl("rule", "add", "Do not edit `migration/`").stdout
    assert "Warning" not in wolf.ctl("rule", "add", "Never use `eval(`", "--path", "src/**").stdout


def test_a_rule_is_tried_on_the_project_and_on_an_action_without_any_effect(wolf):
    wolf.write("src/a.py", "x = 1\n# eval(a)\ny = eval(b)\n")
    wolf.rules("Never use `eval(`", DATABASE)
    ban, lesson = ids(wolf)
    assert "It matches in 1 of 1 file.\n  src/a.py:3: y = eval(b)\n" in wolf.ctl("rule", "test", ban).stdout

    def draws(*arguments):
        return wolf.json("rule", "test", *arguments)["draws_it"]

    assert draws(ban, "--edit", "b.py", "--text", "eval(c)")
    assert not draws(ban, "--edit", "b.py", "--text", "eval(c)", "--before", "eval(d)")
    assert draws(ban, "--command", "echo 'eval(c)' > b.py") and not (wolf.project / "b.py").exists()
    assert draws(lesson, "--command", "npm test") and not draws(lesson, "--command", "npm ci")
    assert draws("Never run `git push --force`", "--command", "git push -f")
    assert [drawn["id"] for drawn in wolf.json("rule", "test", "--command", "npm test")["drawn"]] == [lesson]
    assert [rule["hits"] for rule in wolf.json("rule", "list")["rules"]] == [0, 0]
    assert "wolfctl rule list" in wolf.ctl("rule", "test", "ffff", check=False).stderr


def test_a_code_block_that_belongs_to_no_entry_is_named(wolf):
    wolf.write(".wolf/cerebrum.md", "## Rules\n\nBuild it so:\n\n```\nmake all\n```\n")
    assert "The code block at line 5 is never quoted" in wolf.ctl("rule", "list").stdout
