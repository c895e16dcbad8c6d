"""What the person sees of a context's cost while the session runs."""

import json
import time

import pytest

from support.agents import Claude
from support.logs import ago, codex_request, reply, rollout_start, write_rollout, write_transcript
from support.terminal import terminal
from support.world import FIXTURES

CAPTURED = json.loads((FIXTURES / "payloads/claude/statusLine.after-turn.json").read_text())
WOULD_PAY = "would pay for itself in"


def figures(world, context, seconds_left=3000, session="s1", **fields):
    usage = {"input_tokens": 0, "cache_creation_input_tokens": 0, "cache_read_input_tokens": context}
    cache = CAPTURED["prompt_cache"] | {"expires_at": int(time.time()) + seconds_left + 30}
    given = {"context_window": {"current_usage": usage}, "prompt_cache": cache, **fields}
    return json.dumps(CAPTURED | {"session_id": session, "cwd": str(world.project)} | given)


def status_line(world, *arguments, env=None, **fields):
    return world.run(world.bin / "wolf-hook", "statusline", input=figures(world, *arguments, **fields), env=env).stdout


def test_it_counts_down_and_then_sets_going_on_beside_a_fresh_start(wolf):
    assert status_line(wolf, 30_000) == "Context 30k · next request ≥ $0.0060 · cache expires in 50 min"
    assert status_line(wolf, 150_000, -60) == "Context 150k · cache expired · going on ≥ $1.20, a fresh start ~$0.24"
    assert status_line(wolf, 0, context_window={"current_usage": None}) == ""
    assert status_line(wolf, 30_000, env={"OPENWOLF_VISIBILITY": "off"}) == ""


def test_after_a_change_of_model_the_cache_is_cold_until_the_next_request(wolf):
    status_line(wolf, 150_000)
    assert "cache expires" in status_line(wolf, 150_000, model={"id": "claude-opus-5-6[1m]"})
    other = {"id": "claude-opus-4-8"}
    cold = "Context 150k · not cached for this model · going on ≥ $1.50, a fresh start ~$0.40"
    assert status_line(wolf, 150_000, model=other) == cold
    assert "cache expires" in status_line(wolf, 151_000, model=other)


def test_init_gives_the_slot_back_to_a_status_line_that_was_set_later(wolf):
    wolf.write(".claude/settings.json", {"statusLine": {"type": "command", "command": "mine"}}, root=wolf.home)
    wolf.ctl("init")
    assert list(json.loads(wolf.read(".claude/settings.local.json"))) == ["hooks"]


def test_it_follows_the_users_own_prices(wolf):
    assert status_line(wolf, 100_000, model={"id": "mine"}) == "Context 100k · cache expires in 50 min"
    wolf.write("prices.json", {"models": {"mine": {"cache_read": 7}}}, root=wolf.wolf_home)
    assert "next request ≥ $0.70" in status_line(wolf, 100_000, model={"id": "mine"})


def test_what_an_older_claude_leaves_out_comes_from_its_log(wolf):
    model = CAPTURED["model"]["id"]
    first = reply(wolf.project, "a", ago(900), model, tokens=(0, 0, 20_000, 0, 1))
    write_transcript(wolf, [first, reply(wolf.project, "b", ago(800), model, tokens=(0, 120_000, 0, 0, 1))])
    wolf.ctl("usage")
    expired = "Context 120k · cache expired · going on ≥ $0.60, a fresh start ~$0.10"
    assert status_line(wolf, 120_000, prompt_cache=None) == expired
    assert status_line(wolf, 0, prompt_cache=None, context_window=None) == expired
    # The log has not caught up with this request, so its time says nothing.
    assert status_line(wolf, 125_000, prompt_cache=None) == "Context 125k · next request ≥ $0.025"


def test_a_grown_context_gets_one_receipt_until_it_is_compacted(wolf):
    assert [WOULD_PAY in status_line(wolf, context) for context in (30_000, 190_000)] == [False, False]
    figures_line, receipt = status_line(wolf, 400_000).split("\n")
    assert figures_line.startswith("Context 400k")
    assert receipt == (
        "wolfd · /compact or a handoff (~$0.35) would pay for itself in 5 requests: at 400k tokens, each costs ≥ $0.08"
    )
    wolf.ctl("daemon", "restart")
    status_line(wolf, 500_000)
    assert wolf.json("activity")["counts"] == {"context-grown": 1} and wolf.hook("Stop") is None

    wolf.hook("PreCompact")
    # Until the compaction has ended, Claude Code goes on giving the old size.
    assert [WOULD_PAY in status_line(wolf, context) for context in (500_000, 40_000)] == [False, False]
    assert wolf.json("activity")["counts"] == {"context-grown": 1}
    assert "costly_context" not in str(wolf.rows("SELECT * FROM sessions"))


def test_the_receipt_goes_once_the_cache_has_expired_and_another_session_waits_for_the_noise_budget(wolf):
    assert [WOULD_PAY in status_line(wolf, 400_000, left) for left in (60, 60, -60)] == [True, True, False]
    assert WOULD_PAY not in status_line(wolf, 400_000, session="other")
    assert wolf.json("activity")["counts"] == {"context-grown": 1}


def test_an_agent_without_a_status_line_gets_the_receipt_as_a_message_for_the_person(world):
    world.ctl("init", "--agent", "codex")
    requests = [codex_request("a", ago(60), 20_000), codex_request("b", ago(30), 250_000, cached=240_000)]
    write_rollout(world, rollout_start(world.project, "s1") + requests)
    world.ctl("usage")
    first, second = (world.send(world.payload("UserPromptSubmit", prompt="Go on"), "codex") for _ in range(2))
    assert list(first) == ["systemMessage"] and WOULD_PAY in first["systemMessage"] and second is None


def test_the_line_that_init_gives_works_in_a_status_script_which_is_never_run_or_changed(world):
    script = world.write("status.sh", "#!/bin/sh\ninput=$(cat)\ntouch ran\nprintf 'mine '\n", root=world.home)
    settings = {"statusLine": {"type": "command", "command": f"sh {script}"}}
    file = world.write(".claude/settings.json", settings, root=world.home)
    [line] = [line for line in world.ctl("init").stdout.splitlines() if "wolf-hook statusline" in line]
    assert json.loads(file.read_text()) == settings and not (world.project / "ran").exists()
    script.write_text(script.read_text() + line)
    assert world.run("sh", script, input=figures(world, 30_000)).stdout.startswith("mine Context 30k")


@pytest.mark.parametrize("lifetime", ["write_1h", "write_5m"])
def test_the_real_terminal_shows_it_and_the_model_gets_none_of_it(wolf, lifetime):
    agent = Claude(wolf)
    grown = {"read": 30_000, lifetime: 370_000}
    steps = [{"text": "Small.", "usage": {lifetime: 30_000}}, {"text": "Large.", "usage": grown}, {"text": "Last."}]
    with agent.serving(steps) as (exchanges, settings), terminal(wolf, agent.interactive, settings) as screen:
        screen.wait_for("❯")
        screen.enter("Start")
        screen.wait_for("Context 30k · next request ≥ $0.0060 · cache expires in " + ("59" if "h" in lifetime else "4"))
        screen.enter("Grow")
        screen.wait_for("Context 400k · next request ≥ $0.08")
        screen.wait_for(WOULD_PAY)
        assert "OpenWolf" not in screen.screen()
        screen.enter("Finish")
        screen.wait_for("Last.")
    assert not any(word in exchanges.texts()[-1] for word in (WOULD_PAY, "next request ≥"))
