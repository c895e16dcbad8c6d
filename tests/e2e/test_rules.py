"""Rules: reading them, checking edits, review, and Claude's auto-memory."""

import os
import re

import pytest

from support.world import context_of, denial_of


def listed(wolf):
    return wolf.json("rule", "list")["rules"]


def approve(wolf, index=0, *flags):
    code, shown = wolf.at_terminal("rule", "approve", listed(wolf)[index]["id"], *flags)
    assert code == 0, shown


def test_the_openwolf_sample_reads_whole(world):
    world.copy_openwolf_sample()
    before = {name: world.read(f".wolf/{name}") for name in ("cerebrum.md", "STATUS.md", "buglog.json", "memory.md")}
    world.ctl("init")
    rules = listed(world)
    assert len(rules) == 11 and "byte-order mark, so open them" in rules[4]["text"]
    banned = [(rule["patterns"], rule["except"]) for rule in rules if rule["section"] == "do-not-repeat"]
    assert banned == [
        (["parseFloat"], []),
        (["console.log("], ["src/main.ts"]),
        (["moment"], []),
        ([], []),
        ([], []),
    ]
    assert [bug["is_guess"] for bug in world.json("bug", "list")["bugs"]] == [True, False, False, True]
    start = context_of(world.hook("SessionStart", source="startup"))
    assert "Import bills from a bank export" in start and "placeholder" not in start and "Even splits" not in start
    assert "rounds 1.005 down" in context_of(world.edit("src/new.ts", "const shown = share.toFixed(2);"))
    assert "utf-8-sig" in context_of(world.fail("python x.py", "KeyError: 'payer'"))
    assert world.fail("tsc", "Wrong reference: share should be base") is None
    assert before == {name: world.read(f".wolf/{name}") for name in before}


@pytest.mark.parametrize(
    "text",
    [
        "\ufeff# Notes\r\n\r\n## DO NOT REPEAT\r\n* Never use `aa`,\r\n  ever.\r\n* Avoid bb\r\n",
        "Do-not-repeat\n---\n\n1. **2026-01-02**: Never use `aa`,\never.\n\n\n2. 2 Jan 2026 - Avoid bb",
        "### 🚫 Don't repeat\n• Never use `aa`, ever.\n• Avoid bb\n",
        "# Our rules\n\n## Rules\n\n- Never use `aa`, ever.\n\n## 约定\n\n> Avoid bb\n",
        "- Never use `aa`, ever.\n- Avoid bb\n",
        "**Do-Not-Repeat:**\nNever use `aa`, ever.\nAvoid bb\n",
        "## Do-Not-Repeat\n- Frontend:\n  - [2026/01/02] Never use `aa`, ever.\n  - Avoid bb\n<!-- Never use `cc` -->\n",
    ],
)
def test_rules_are_read_however_they_are_written(wolf, text):
    wolf.write(".wolf/cerebrum.md", text)
    assert [(rule["text"], rule["patterns"]) for rule in listed(wolf)] == [
        ("Never use `aa`, ever.", ["aa"]),
        ("Avoid bb", ["bb"]),
    ]


def test_only_added_text_fires_once_per_rule_and_file(wolf):
    wolf.rules("Never call `console.log(`; use `logger.info(`.", "avoid moment")
    note = context_of(wolf.edit("a.ts", 'console.log("x")'))
    assert '.wolf/cerebrum.md:3: "Never call `console.log(`; use `logger.info(`."' in note
    assert wolf.edit("a.ts", "console.log(1)") is None and wolf.edit("b.ts", "console.log(1)")
    assert wolf.edit("c.ts", "logger.info(1) // wait a moment", before="console.log(1)") is None
    assert wolf.edit("c.ts", "console.log(1); more()", before="console.log(1)") is None
    kept = wolf.write("d.ts", "console.log(1)\n")
    assert wolf.tool("PreToolUse", "Write", {"file_path": str(kept), "content": "x\nconsole.log(1)\n"}) is None
    for tool, change in {
        "Write": {"file_path": "e.ts", "content": "import m from 'moment'"},
        "MultiEdit": {"file_path": "f.ts", "edits": [{"old_string": "a", "new_string": "moment()"}]},
        "NotebookEdit": {"notebook_path": "g.ipynb", "new_source": "import moment"},
    }.items():
        assert "avoid moment" in context_of(wolf.tool("PreToolUse", tool, change))
    assert [rule["hits"] for rule in listed(wolf)] == [2, 3]


def test_m1_adding_and_removing_keeps_what_a_person_wrote(wolf):
    original = "My introduction.\r\n\r\n## do-not-repeat\r\n\r\n?? odd line\r\n\r\n## Mine\r\nNo final newline"
    wolf.write(".wolf/cerebrum.md", original)
    added = wolf.json("rule", "add", "Never use `eval(`", "--path", "src/**/*.py")
    assert wolf.json("rule", "add", "Never use `eval(`", "--path", "src/**/*.py") == added
    assert re.search(
        r"odd line\r\n- \[\d{4}-\d\d-\d\d\] Never use `eval\(`.*\r\n\r\n## Mine", wolf.read(".wolf/cerebrum.md")
    )
    assert "matches `eval(`; in `src/**/*.py`" in wolf.ctl("rule", "list").stdout
    assert wolf.edit("tools/a.py", "eval(x)") is None and wolf.edit("src/deep/a.py", "eval(x)")
    wolf.ctl("rule", "remove", added["id"])
    assert wolf.read(".wolf/cerebrum.md") == original and wolf.edit("src/b.py", "eval(x)") is None
    assert sorted(os.listdir(wolf.project)) == [".claude", ".git", ".wolf"]


def test_a_file_in_conflict_is_never_written_and_its_last_good_copy_serves(wolf):
    wolf.rules("Never use `eval(`")
    wolf.hook("SessionStart")
    conflict = wolf.write(".wolf/cerebrum.md", "<<<<<<< HEAD\n=======\n>>>>>>> other\n").read_text()
    assert "merge conflict" in wolf.ctl("rule", "add", "x", check=False).stderr
    assert wolf.read(".wolf/cerebrum.md") == conflict and wolf.edit("a.py", "eval(x)")
    assert "merge conflict" in wolf.json("status")["problems"][0]


def test_the_cadence_note_ranks_by_files_in_flight_and_hits(wolf):
    wolf.rules("Never use `hit`", "Never use `scoped` (paths: api/**)", *(f"Never use `other{n}`" for n in range(20)))
    wolf.configure(context={"reinjection_interval": 3})
    wolf.edit("x.py", "hit()")
    wolf.edit("api/a.py", "", event="PostToolUse")
    assert listed(wolf)[0]["hits"] == 1
    notes = [context_of(wolf.hook("PostToolBatch")) for _ in range(6)]
    assert [bool(note) for note in notes] == [False, False, True] * 2
    assert re.findall(r"`(\w+)`", notes[2])[:3] == ["scoped", "hit", "other19"]


def test_m3_projects_with_similar_paths_share_nothing(world):
    roots = [world.make_repository(world.base / name) for name in ("work/app", "home/app", "a-b", "a/b")]
    for number, root in enumerate(roots):
        world.ctl("init", cwd=root)
        world.ctl("bug", "add", "--error", f"Widget{number} exploded", "--fix", f"mend {number}", cwd=root)
    for number, root in enumerate(roots):
        assert [bug["fix"] for bug in world.json("bug", "search", "exploded", cwd=root)["bugs"]] == [f"mend {number}"]
        assert bool(world.fail("make", "Widget0 exploded", cwd=root)) == (number == 0)


def test_m4_only_an_approved_exact_text_can_block(wolf):
    wolf.rules("Never use `eval(` (reviewed, block)")
    wolf.configure(rules={"trust": "notes", "block": True})
    reply = wolf.edit("a.py", "eval(x)")
    assert "project note" in context_of(reply) and not denial_of(reply)
    rule = listed(wolf)[0]["id"]
    assert "terminal" in wolf.ctl("rule", "approve", rule, input="y\n", check=False).stderr
    assert "agent's shell" in wolf.at_terminal("rule", "approve", rule, env={"CLAUDECODE": "1"})[1]
    assert wolf.at_terminal("rule", "approve", rule, typed="n\n")[0] == 1 and not listed(wolf)[0]["reviewed"]
    tracked = wolf.git("status", "--porcelain", "-uall")
    approve(wolf, 0, "--block")
    assert all("eval(" in denial_of(wolf.edit("a.py", "eval(x)")) for _ in range(2))
    assert wolf.git("status", "--porcelain", "-uall") == tracked
    wolf.rules("Never use `eval(` (reviewed, block) or `if`")
    assert not denial_of(wolf.edit("a.py", "eval(x)"))
    wolf.rules("Never use `eval(` (reviewed, block)")
    assert wolf.at_terminal("rule", "revoke", rule)[0] == 0 and not denial_of(wolf.edit("a.py", "eval(x)"))


def test_reviewed_trust_injects_nothing_else_from_the_project(wolf):
    wolf.rules("Never use `approved`", "Never use `planted`")
    wolf.write(".wolf/STATUS.md", "## Next\nplanted step\n")
    wolf.ctl("bug", "add", "--error", "Widget exploded", "--fix", "planted")
    approve(wolf)
    wolf.user_settings(rules={"trust": "reviewed"})
    replies = [wolf.hook("SessionStart"), wolf.edit("a.py", "approved(planted)"), wolf.fail("make", "Widget exploded")]
    assert ["approved" in context_of(reply) for reply in replies] == [True, True, False]
    assert "planted" not in str(replies)


def test_a_protected_store_fails_closed(wolf):
    wolf.rules("Never use `eval(`")
    approve(wolf)
    store = wolf.base / "trust"
    store.mkdir(mode=0o755)
    wolf.user_settings(rules={"store": str(store)})
    assert wolf.edit("a.py", "eval(x)") is None
    # Without real root, the folders above are not root's, and that too must fail closed.
    is_protectable = all(folder.stat().st_uid == 0 for folder in store.parents)
    wolf.at_terminal("rule", "approve", listed(wolf)[0]["id"], "--block")
    assert bool(denial_of(wolf.edit("a.py", "eval(x)"))) == is_protectable
    store.chmod(0o777)
    assert wolf.edit("a.py", "eval(x)") is None and "cannot be trusted" in wolf.json("status")["problems"][0]


def test_m5_injection_stays_in_budget_with_whole_rules_and_no_placeholders(wolf):
    rules = [f"Never use `thing{n}` {'because of reasons ' * 20}end." for n in range(500)]
    wolf.rules(*rules, "Never use `huge` " + "x" * 50_000)
    for budget in (1500, 300, 100_000):
        wolf.configure(context={"budgets": {"claude": budget}})
        start = context_of(wolf.hook("SessionStart", session=f"s{budget}"))
        quoted = re.findall(r'^- "(.*)" \(line', start, re.M)
        assert len(start) <= min(budget * 3.5, 10_000) and quoted and set(quoted) <= set(rules) and "_<" not in start
    assert len(context_of(wolf.edit("a.py", " ".join(f"thing{n}" for n in range(500)) + " huge"))) < 3000


def test_auto_memory_goes_both_ways_without_an_echo(wolf):
    folder = wolf.home / ".claude/projects" / re.sub("[^A-Za-z0-9]", "-", str(wolf.project)) / "memory"
    index = wolf.write("MEMORY.md", "- [Tabs](tabs.md) — theirs\n", root=folder)
    topic = "---\nname: tabs\ndescription: Tabs\nmetadata:\n  type: feedback\n---\nIndent with tabs.\n\nWhy: asked.\n"
    wolf.write("tabs.md", topic, root=folder)
    wolf.rules("Never use `reviewed`", "Never use `planted`")
    wolf.hook("SessionStart")
    assert len(listed(wolf)) == 2 and sorted(os.listdir(folder)) == ["MEMORY.md", "tabs.md"]
    approve(wolf)
    [candidate] = wolf.json("rule", "review")["candidates"]
    wolf.ctl("rule", "accept", candidate["hash"][:8])
    approve(wolf, 2)
    assert (folder / "wolfd-do-not-repeat.md").read_text().endswith("\n\n- Never use `reviewed`\n")
    assert wolf.json("memory", "sync") == {"exported": 1, "accepted": 0, "candidates": 0}
    assert "wolfd-do-not-repeat.md" in index.read_text() and listed(wolf)[2]["text"] == "Indent with tabs."

    wolf.rules()
    wolf.user_settings(rules={"accept_native": True})
    wolf.write("new.md", "The API is versioned.\n", root=folder)
    wolf.hook("SessionEnd")
    assert [rule["text"] for rule in listed(wolf)] == ["The API is versioned."]
    assert (index.read_text(), (folder / "tabs.md").read_text()) == ("- [Tabs](tabs.md) — theirs\n", topic)


@pytest.mark.parametrize("newline", ["\n", "\r"])
def test_words_after_a_banned_name_are_not_banned(wolf, newline):
    rules = ["Never use print() in library code", "Never use the requests library", "Avoid moment, lodash or jquery"]
    wolf.write(".wolf/cerebrum.md", newline.join(["## Do-Not-Repeat", *(f"- {rule}" for rule in rules), ""]))
    assert [rule["patterns"] for rule in wolf.json("rule", "list")["rules"]] == [
        ["print()"],
        ["requests"],
        ["moment", "lodash", "jquery"],
    ]


def test_a_setting_with_a_flat_key_fails_closed_and_says_how_to_write_it(wolf):
    wolf.user_settings(**{"rules.trust": "reviewed"})
    wolf.rules("Never use `eval`")
    assert wolf.edit("a.js", "eval(x)") is None and '{"rules": {"trust"' in wolf.ctl("status", check=False).stdout


def test_a_note_cites_the_copy_of_a_repeated_entry_that_it_quotes(wolf):
    wolf.write(".wolf/cerebrum.md", "## Preferences\n\n### Prefer\n\n- `moment`\n\n### Never use\n\n- `moment`\n")
    harmless, ban = wolf.json("rule", "list")["rules"]
    assert harmless["id"] != ban["id"]
    assert f"(id {ban['id']})" in context_of(wolf.edit("a.ts", "moment()"))
