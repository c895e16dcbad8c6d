"""The governor under the real Claude Code, judged by what reaches the model."""

import contextlib
import re
import time

import pytest

from support.agents import Claude
from support.claude import Session, call, run_claude
from support.results import figures, module
from support.terminal import terminal
from support.world import eventually

SEARCH = "grep -rn needle src"


@pytest.fixture
def haystack(wolf):
    for number in range(25):
        wolf.write(f"src/part{number}.py", "".join(f"value_{number}_{n} = needle(argument, {n})\n" for n in range(20)))
    return wolf


def test_a_flood_is_condensed_its_pointer_opens_and_a_failure_is_untouched(haystack):
    failing = "".join(
        f"test_{n} ... {'FAILED: expected 1' if n == 150 else 'ok, as it should be'}\n" for n in range(300)
    )
    haystack.write("pytest", f"#!/bin/sh\ncat <<'END'\n{failing}END\nexit 1\n").chmod(0o755)
    steps = [
        call("Bash", command=SEARCH),
        call("Bash", command="cat .wolf/cache/bash/*.log"),
        call("Bash", command="./pytest"),
    ]
    shown, reopened, failure = run_claude(haystack, steps).results()
    original = haystack.run("sh", "-c", SEARCH).stdout.strip()
    assert shown.startswith("[wolfd] 500 matches in 25 files") and len(shown) < 0.6 * len(original)
    with open(re.search(r"Full output: (\S+)", shown)[1]) as log:
        saved = log.read()
    assert sorted(saved.splitlines()) == sorted(original.splitlines())
    assert saved in reopened and failing.strip() in failure
    search = next(row for row in haystack.json("report")["families"] if row["family"] == "grep_flood")
    assert (search["condensed"], search["unconfirmed"]) == (1, 0) and search["entered"] < search["baseline"]
    status = haystack.json("status")
    assert status["problems"] == []
    assert {hook["event"] for hook in status["hooks"]} >= {
        "SessionStart",
        "PostToolUseFailure",
        "PostToolBatch",
        "Stop",
        "SessionEnd",
    }


def test_a_search_of_the_current_folder_is_condensed(haystack):
    steps = [call("Bash", command=command) for command in ("grep -rn needle .", "cd src && grep -rn needle .")]
    for shown in run_claude(haystack, steps).results():
        assert shown.startswith("[wolfd] 500 matches in 25 files") and shown.count("needle(") < 300


def test_the_search_tools_get_headings(haystack):
    (haystack.project / "src").rename(haystack.project / "a-rather-long-folder-name")
    steps = [call("Grep", pattern="needle", output_mode="content", head_limit=100), call("Glob", pattern="**/*.py")]
    matches, paths = run_claude(haystack, steps, arguments=["--tools", "Grep,Glob"]).results()
    assert matches.count("needle(") == 100 and matches.count("a-rather-long-folder-name/") == 5
    assert paths.count(".py") == 25 and paths.count("a-rather-long-folder-name/") == 1
    assert figures(haystack, "grep_flood")["net"] > 0 and figures(haystack, "listing")["net"] > 0


@pytest.fixture
def read(wolf):
    return call("Read", file_path=str(wolf.write("a.py", module())))


def is_whole(result):
    return result.count("def step_") == 30


def test_a_second_read_is_folded_can_be_edited_and_comes_whole_when_repeated(wolf, read):
    edit = call("Edit", **read["tools"][0]["input"], old_string="def step_20(value)", new_string="def step_20(amount)")
    session = run_claude(wolf, [read, read, edit, read, read])
    first, second, edited, third, fourth = session.results()
    assert is_whole(first) and second.count("def step_") == 1 and "a.py leaves out lines 2-" in session.text(2)
    assert "updated" in edited and wolf.read("a.py") == module().replace("step_20(value)", "step_20(amount)")
    assert is_whole(third) and "161\tdef step_20(amount)" in third and not is_whole(fourth)


def test_a_read_is_whole_after_an_edit_that_claude_refused(wolf, read):
    edit = call("Edit", **read["tools"][0]["input"], old_string="no such text", new_string="other")
    _, refused, again = run_claude(wolf, [read, edit, read]).results()
    assert "not found" in refused and is_whole(again)


def reads_after_a_loss(read, prompt):
    """Claude logs in batches. A row that comes after the first read makes wolfd forget that read too."""
    is_logged = f'grep -qs "{prompt}" "$CLAUDE_CONFIG_DIR"/projects/*/*.jsonl'
    return [read, call("Bash", command=f"until {is_logged}; do sleep 0.05; done"), read, read]


def assert_first_whole_and_then_folded(results):
    *_, first, waited, second, third = results
    assert "no output" in waited
    assert is_whole(first) and [is_whole(second), is_whole(third)].count(False) == 1


def test_a_read_is_whole_after_compaction(wolf, read):
    steps = [read, {"text": "Done."}, *reads_after_a_loss(read, "Once more.")]
    session = run_claude(wolf, steps, prompts=["Go.", "/compact", "Once more."])
    assert session.lane("compact")
    assert_first_whole_and_then_folded(session.results())


def test_a_read_is_whole_after_a_rewind(wolf, read):
    agent = Claude(wolf)
    steps = [{"text": "Finished 0."}, read, {"text": "Finished 1."}]
    steps += [*reads_after_a_loss(read, "Second again"), {"text": "Finished 2."}]
    with agent.serving(steps) as (exchanges, settings), terminal(wolf, agent.interactive, settings) as screen:
        screen.wait_for("❯")
        for number, prompt in enumerate(["First", "Second"]):
            screen.enter(prompt)
            screen.wait_for(f"Finished {number}")
        screen.enter("/rewind")
        screen.wait_for("(current)")
        screen.tmux("send-keys", "Up")
        time.sleep(0.7)
        screen.tmux("send-keys", "Enter")
        screen.wait_for("Restore conversation")
        screen.tmux("send-keys", "Enter")
        eventually(lambda: "Finished 1" not in screen.screen() and "Restore conversation" not in screen.screen())
        screen.wait_for("Second")
        screen.enter(" again")
        screen.wait_for("Finished 2")
    assert_first_whole_and_then_folded(Session(exchanges.log).results())


def test_a_persisted_flood_is_summarised_within_the_size_of_the_preview(haystack):
    [shown] = run_claude(haystack, [call("Bash", command=f"{SEARCH} src src src")]).results()
    assert (
        shown.startswith("[wolfd] 2000 matches in 25 files")
        and len(shown.split("<system-reminder>")[0].encode()) <= 2002
    )


@pytest.mark.parametrize("state", ["stopped", "frozen"])
def test_a_session_completes_without_the_daemon(haystack, state):
    if state == "stopped":
        haystack.ctl("daemon", "stop")
    with haystack.frozen_daemon() if state == "frozen" else contextlib.nullcontext():
        session = run_claude(haystack, [call("Bash", command=SEARCH)], env={"WOLF_DEADLINE_MS": None})
    assert session.results()[0].count("needle(") == 500 and "hook additional" not in session.text()
    haystack.ctl("daemon", "start")
    assert haystack.json("status")["events"] == 7
    assert haystack.json("report")["net"] == 0


def test_g1_a_deny_rule_still_applies(haystack):
    haystack.write(".claude/settings.json", {"permissions": {"deny": ["Bash(grep:*)"]}})
    [result] = run_claude(haystack, [call("Bash", command=SEARCH)]).results()
    assert "denied" in result and "needle(" not in result
