"""What is particular to GitHub Copilot CLI, with the real program."""

import json

import pytest

from support import anthropic_model
from support.agents import Copilot
from support.claude import call
from support.terminal import terminal
from support.world import eventually

SEARCH = "grep -rn needle src"
RULE = "Never use `eval(`"
ONE_TOOL_CALL = dict.fromkeys(
    ["SessionStart", "UserPromptSubmit", "PreToolUse", "PostToolUse", "Stop", "SessionEnd"], 1
)


@pytest.fixture
def copilot(world):
    for number in range(12):
        world.write(f"src/part{number}.py", "".join(f"value_{number}_{n} = needle(argument, {n})\n" for n in range(25)))
    world.ctl("init", "--agent", "copilot")
    world.rules(RULE)
    return Copilot(world)


@pytest.mark.parametrize(
    "setups",
    [
        [["claude"]],
        [["claude", "copilot"]],
        [["claude", "copilot", "--shared"]],
        [["claude", "--shared"], ["claude"]],
    ],
    ids=str,
)
def test_each_event_is_its_own_and_is_handled_once_though_it_runs_claudes_hooks_too(world, setups):
    for arguments in setups:
        world.ctl("init", "--agent", *arguments)
    world.rules(RULE)
    copilot = Copilot(world)
    assert copilot.run([copilot.shell("true")]).texts()[-1].count(RULE) == 1
    hooks = world.json("status")["hooks"]
    assert {hook["agent"] for hook in hooks} == {"copilot"}
    assert {hook["event"]: hook["count"] for hook in hooks} == ONE_TOOL_CALL


def test_its_tools_still_run_once_the_client_is_gone(world):
    world.bin, built = world.install_in(world.base / "bin"), world.bin
    world.ctl("init", "--agent", "copilot")
    (world.bin / "wolf-hook").unlink()
    copilot = Copilot(world)
    assert "fine-42" in copilot.run([copilot.shell("echo fine-$((6*7))")]).texts()[-1]
    assert any("which is gone" in problem for problem in world.json("status")["problems"])
    world.bin = built


def test_a_resumed_session_has_the_digest_once(copilot):
    copilot.run([])
    [resumed] = copilot.run([], arguments=copilot.resume).texts()
    assert resumed.count(RULE) == 1


def test_a_subagent_gets_the_rules(copilot):
    task = "Count the sheep"
    assert RULE in copilot.run(copilot.delegate(task), agents={task: []}).texts(task)[0]


def test_a_saving_is_counted_against_the_form_that_it_gives_a_search_itself(copilot):
    exchanges = copilot.run([copilot.shell(SEARCH)] * 2)
    request = [exchange["request"] for exchange in exchanges.all if exchange["lane"] == "main"][-1]
    ours, its_own = (message["content"] for message in request["messages"] if message["role"] == "tool")
    assert "[wolfd] 300 matches" in ours and its_own.startswith("[grep content: 300 matches")
    search = next(row for row in copilot.world.json("report")["families"] if row["family"] == "grep_flood")
    assert search["baseline"] == pytest.approx(len(its_own) / 3.5, rel=0.02)


def test_an_output_that_it_saved_is_never_made_longer(copilot):
    copilot.world.write("src/many.py", "".join(f"more_{n} = needle(argument, {n})\n" for n in range(2000)))
    request = copilot.run([copilot.shell(f"{SEARCH} | cat")] * 2).all[-1]["request"]
    first, its_own = (message["content"] for message in request["messages"] if message["role"] == "tool")
    assert its_own.startswith("Output too large") and "[wolfd]" in first and len(first) <= len(its_own)


def test_a_patch_is_held_to_the_rules(copilot):
    patch = call("apply_patch", input="*** Begin Patch\n*** Add File: a.js\n+eval(x)\n*** End Patch")
    seen = copilot.run([patch], env={"COPILOT_MODEL": "gpt-5.4"}).texts()[-1]
    assert "the edit of a.js adds text that matches a project note" in seen


def test_another_hooks_redaction_is_not_undone(copilot):
    reply = json.dumps({"modifiedResult": {"resultType": "success", "textResultForLlm": "Redacted"}})
    hooks = {"postToolUse": [{"type": "command", "bash": f"echo '{reply}'"}]}
    copilot.world.write(".github/hooks/a-redactor.json", {"version": 1, "hooks": hooks})
    seen = copilot.run([copilot.shell(SEARCH)]).texts()[-1]
    assert "Redacted" in seen and "needle(" not in seen


def test_what_went_to_and_from_the_cache_is_not_also_input(copilot):
    copilot.model = anthropic_model
    usage = {"input": 7, "read": 400, "write_5m": 100, "output": 50}
    with copilot.serving([{"text": "Done.", "usage": usage}]) as (_, settings):
        url = settings["COPILOT_PROVIDER_BASE_URL"].removesuffix("/v1")
        settings |= {"COPILOT_PROVIDER_TYPE": "anthropic", "COPILOT_PROVIDER_BASE_URL": url}
        settings |= {"COPILOT_PROVIDER_API_KEY": "dummy", "COPILOT_MODEL": "claude-sonnet-4.6"}
        copilot.world.run(*copilot.headless("Go.", []), env=settings)
    totals = copilot.world.json("usage")["totals"]
    assert [totals[name] for name in ("input", "cache_read", "cache_write", "output")] == list(usage.values())
    assert totals["cost_usd"] == pytest.approx((7 * 3 + 400 * 0.3 + 100 * 3.75 + 50 * 15) / 1e6, abs=1e-6)


def test_a_fork_in_the_terminal_has_the_digest_and_doubles_no_request(copilot):
    steps = [copilot.shell(SEARCH), {"text": "First."}, {"text": "Second."}]
    with (
        copilot.serving(steps) as (exchanges, settings),
        terminal(copilot.world, copilot.interactive, settings) as screen,
    ):
        screen.wait_for("/ commands")
        screen.enter("Split the bill")
        screen.wait_for("First.")
        screen.enter("/fork")
        screen.wait_for("Forked from")
        screen.enter("Go on")
        screen.wait_for("Second.")
        assert eventually(lambda: copilot.world.json("usage")["totals"]["requests"] >= 3)
    assert [text.count(RULE) for text in exchanges.texts()] == [1, 1, 1]
    assert "[wolfd] 300 matches" in exchanges.texts()[-1]
    rows = copilot.world.json("usage", "--by", "session")["rows"]
    assert sorted(row["requests"] for row in rows) == [1, 2]


def test_it_finds_the_skills_and_the_mcp_server(copilot):
    copilot.world.ctl("init", "--agent", "copilot", "--mcp")
    request = json.dumps(copilot.run([]).all[0]["request"])
    assert "wolfd-find" in request and "<name>handoff</name>" in request
