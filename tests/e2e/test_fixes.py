"""Past fixes: recording, searching and recall."""

import json
import re
import sys

import pytest

from support.dashboard import Site
from support.world import REPOSITORY, context_of

ERROR = "/home/dev/a/src/db.py:12: OperationalError: database is locked at 0x7f01 (10:00:01)"
AGAIN = "running\n/srv/b/lib/store.py:407: OperationalError: database is locked at 0xbeef (23:11:09)\n1 failed in 2s"


def add(wolf, error=ERROR, fix="Set a busy timeout", *more, **options):
    return wolf.json("bug", "add", "--error", error, "--fix", fix, *more, **options)["id"]


def test_a_failure_recalls_at_most_two_fixes_once_per_context(wolf):
    for number in range(4):
        add(wolf, fix=f"fix {number}")
    assert context_of(wolf.fail("pytest", AGAIN)).count("a past fix for this error") == 2
    assert wolf.fail("pytest", AGAIN) is None
    assert wolf.fail("pytest", AGAIN.replace("locked", "full"), session="other") is None
    assert wolf.bash("grep locked app.log | head", AGAIN, session="other") is None
    assert "past fix" in context_of(wolf.bash("pytest | tail", AGAIN, session="other"))


def test_an_edit_recalls_fixes_of_the_same_file_or_matter(wolf):
    add(wolf, "Totals drift", "Call round_half_even in splitTotal", "--file", "src/split.ts")
    assert wolf.edit("lib/split.ts", "const total = drift()") is None
    assert "round_half_even" in context_of(wolf.edit("src/split.ts", "x"))
    assert "round_half_even" in context_of(wolf.edit("b.ts", "splitTotal(round_half_even)", session="other"))


def test_a_vague_error_is_never_recalled(wolf):
    add(wolf, "Error: command failed with exit code 1")
    assert wolf.fail("make", "Error: command failed with exit code 1") is None


def test_m2_an_odd_log_is_searched_and_kept_and_no_id_returns(wolf):
    entries = [{"id": "bug-007", "error_message": "foo-bar broke", "mine": [1]}, 5, {"id": "bug-008", "fix": "x"}]
    wolf.write(".wolf/buglog.json", "\ufeff" + json.dumps(entries, indent=4).replace("\n", "\r\n"))
    found = wolf.json("bug", "search", 'foo-bar: "x')
    assert found["bugs"][0]["id"] == "bug-007" and "Entry 2" in found["problems"][0]
    before = wolf.read(".wolf/buglog.json")
    first = add(wolf)
    assert add(wolf) == first and wolf.json("bug", "list")["bugs"][-1]["occurrences"] == 2
    wolf.ctl("bug", "remove", first)
    assert wolf.read(".wolf/buglog.json") == before and wolf.fail("pytest", AGAIN) is None
    assert add(wolf) != first

    wolf.write(".wolf/buglog.json", "[{,")
    wolf.rules("Never use `eval(`")
    assert "line 1 column" in wolf.ctl("bug", "add", "--error", "a", "--fix", "b", check=False).stderr
    assert wolf.read(".wolf/buglog.json") == "[{," and wolf.edit("a.py", "eval(x)") and wolf.fail("pytest", AGAIN)


def test_a_recorded_fix_holds_no_path_of_this_machine(wolf):
    said = wolf.ctl("bug", "add", "--error", f"{wolf.project}/a.py failed", "--fix", f"see {wolf.home}/notes").stdout
    [bug] = json.loads(wolf.read(".wolf/buglog.json"))["bugs"]
    assert (bug["error_message"], bug["fix"]) == ("a.py failed", "see ~/notes") and "written relative" in said


@pytest.mark.parametrize(
    ("command", "file"),
    [
        (["rule", "add"], "cerebrum.md"),
        (["bug", "add", "--fix", "Wait", "--error"], "buglog.json"),
        (["bug", "add", "--error", "Refused", "--fix", "Wait", "--cause"], "buglog.json"),
        (["memory", "log", "--summary"], "memory.md"),
        (["memory", "log", "--summary", "Tried", "--outcome"], "memory.md"),
    ],
)
def test_typed_text_is_kept_as_typed_or_refused_with_the_reason(wolf, command, file):
    typed = "Never use `secret: process.env.SECRET` or `password=admin`"
    wolf.ctl(*command, typed)
    before = wolf.read(f".wolf/{file}")
    assert typed in before
    refused = wolf.ctl(*command, "Never use `DB_PASS=hunter2hunter2`", check=False)
    assert refused.returncode != 0 and "`DB_PASS=[masked]" in refused.stderr and "placeholder" in refused.stderr
    assert wolf.read(f".wolf/{file}") == before


def test_x6_fixes_are_shared_and_outlive_a_worktree_or_a_checkout(wolf):
    wolf.commit()
    other = wolf.base / "other"
    wolf.git("worktree", "add", "-q", other)
    theirs = add(wolf, cwd=other)
    wolf.git("worktree", "remove", "--force", other)
    wolf.git("checkout", "-qb", "side")
    assert add(wolf, "Widget exploded") != theirs
    wolf.commit()
    wolf.git("checkout", "-q", "main")
    wolf.ctl("daemon", "restart")
    assert wolf.fail("pytest", AGAIN) and wolf.fail("make", "Widget exploded")
    assert wolf.json("bug", "search", "locked")["bugs"][0]["elsewhere"] and wolf.git("status", "--porcelain") == ""


def found(wolf, query):
    return [bug["id"] for bug in wolf.json("bug", "search", query)["bugs"]]


def test_search_finds_text_inside_words_and_sentences(wolf):
    pool, key = add(wolf, "高峰期数据库连接池被耗尽", "加大"), add(wolf, "KeyError: 'payer'")
    assert (found(wolf, "数据库连接池"), found(wolf, "Error")) == ([pool], [key])


@pytest.mark.parametrize("by_hand", [False, True])
def test_a_removal_holds_across_a_visit_to_an_older_branch(wolf, by_hand):
    name = add(wolf)
    wolf.commit()
    wolf.git("branch", "older")
    if by_hand:
        wolf.write(".wolf/buglog.json", {"bugs": []})
    else:
        wolf.ctl("bug", "remove", name)
    wolf.commit()
    wolf.git("checkout", "-q", "older")
    assert name in context_of(wolf.fail("pytest", AGAIN, session="there"))
    wolf.git("checkout", "-q", "main")
    assert wolf.fail("pytest", AGAIN, session="back") is None and found(wolf, "locked") == []
    wolf.ctl("daemon", "restart")
    assert wolf.fail("pytest", AGAIN, session="later") is None and found(wolf, "locked") == []


def test_a_removal_holds_on_a_branch_made_while_the_daemon_was_stopped(wolf):
    name = add(wolf)
    wolf.commit()
    wolf.ctl("daemon", "stop")
    wolf.git("checkout", "-qb", "feat")
    wolf.ctl("bug", "remove", name)
    wolf.ctl("daemon", "start")
    assert wolf.fail("pytest", AGAIN) is None and found(wolf, "locked") == []


def test_a_deletion_by_hand_holds_on_a_branch_that_the_agent_made(wolf):
    add(wolf)
    wolf.commit()
    wolf.git("checkout", "-qb", "feat")
    wolf.bash("git checkout -b feat", "Switched")
    # From outside the project, it waits for the daemon's chores and has it read nothing.
    wolf.ctl("daemon", "start", cwd=wolf.base)
    wolf.write(".wolf/buglog.json", {"bugs": []})
    assert wolf.fail("pytest", AGAIN) is None and found(wolf, "locked") == []


def test_a_fix_from_another_branch_is_removed_by_the_name_that_its_note_gives(wolf):
    wolf.commit()
    wolf.git("checkout", "-qb", "side")
    wolf.write(".wolf/buglog.json", {"bugs": [{"id": "bug-001", "error_message": ERROR, "fix": "Theirs"}]})
    wolf.commit()
    assert found(wolf, "locked") == ["bug-001"]
    wolf.git("checkout", "-q", "main")
    wolf.write(".wolf/buglog.json", {"bugs": [{"id": "bug-001", "error_message": "Widget exploded", "fix": "Ours"}]})
    [name] = re.findall(r"buglog.json (\S+)\)", context_of(wolf.fail("pytest", AGAIN)))
    assert wolf.ctl("bug", "search", "locked").stdout.startswith(name)
    assert "stays in the file" in wolf.ctl("bug", "remove", name).stdout
    wolf.ctl("daemon", "restart")
    assert wolf.fail("pytest", AGAIN, session="later") is None and found(wolf, "locked") == []
    assert found(wolf, "widget") == ["bug-001"]


def test_the_dashboard_searches_refuses_and_removes_as_the_command_line_does(wolf):
    wolf.commit()
    wolf.git("checkout", "-qb", "side")
    name = add(wolf, "高峰期数据库连接池被耗尽")
    site = Site(wolf)
    edit = {"id": name, "error": "Refused", "cause": "", "fix": "Run mysql -phunter22"}
    assert b"a password on a command line" in site.call("fixes/edit", "POST", edit).body
    wolf.commit()
    wolf.git("checkout", "-q", "main")
    [bug] = site.get("fixes", query="连接池")["items"]
    assert bug["elsewhere"] and site.call("fixes/remove", "POST", {"id": bug["key"]}).status == 200
    assert found(wolf, "连接池") == []


def test_the_first_failure_after_a_change_on_disk_gets_its_fix(wolf):
    bugs = [{"id": f"b{n}", "error_message": f"Widget{n} exploded", "fix": "mend " * 40} for n in range(1000)]
    for turn in range(3):
        bugs.append({"id": f"new{turn}", "error_message": f"Gadget{turn} imploded", "fix": "Brace it"})
        wolf.write(".wolf/buglog.json", {"bugs": bugs})
        assert f"new{turn}" in context_of(wolf.fail("make", f"Gadget{turn} imploded"))


def test_a_large_log_is_recalled(wolf):
    bugs = [{"id": f"b{n}", "error_message": f"Widget{n} exploded", "fix": f"mend {n}"} for n in range(10_000)]
    wolf.write(".wolf/buglog.json", {"bugs": bugs})
    assert wolf.json("bug", "search", "widget9876")["bugs"][0]["id"] == "b9876"
    assert "mend 9876" in context_of(wolf.fail("make", "Widget9876 exploded"))


def test_a_sandbox_can_add_fixes_rules_log_lines_and_checkpoints(wolf):
    wolf.hook("SessionStart")
    wolf.ctl("status")
    sandbox = ["unshare", "-rm", sys.executable, REPOSITORY / "tests/support/sandbox.py", wolf.wolf_home]
    for command in (
        ["bug", "add", "--error", ERROR, "--fix", "wait"],
        ["rule", "add", "Never use `eval(`"],
        ["memory", "log", "--summary", "Logged inside"],
        ["handoff", "checkpoint", "--next", "Stated inside"],
    ):
        wolf.run(*sandbox, wolf.bin / "wolfctl", *command)
    assert (
        wolf.fail("pytest", AGAIN) and wolf.edit("a.py", "eval(x)") and "Logged inside" in wolf.read(".wolf/memory.md")
    )
    assert "Next action: Stated inside" in context_of(wolf.hook("SessionStart", source="compact"))
