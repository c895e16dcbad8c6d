"""The governor under the real Claude Code, judged by what reaches the model."""

import contextlib
import re

import pytest

from support.claude import call, run_claude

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
