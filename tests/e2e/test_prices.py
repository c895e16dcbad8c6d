"""Which price a request gets, and what stands in for one."""

import contextlib
import csv
import io
import json
import sqlite3

import pytest

from support.agents import Claude, Codex, OpenCode
from support.logs import codex_request, reply, rollout_row, rollout_start, write_rollout, write_transcript
from support.world import REPOSITORY

ADVISED = {
    "iterations": [
        {"type": "message", "input_tokens": 1000, "output_tokens": 100},
        {"type": "advisor_message", "model": "claude-fable-5", "input_tokens": 7000, "output_tokens": 300},
    ]
}


def costs(world, by="model"):
    return {row["name"]: row["cost_usd"] for row in world.json("usage", "--by", by)["rows"]}


def fast_rollout(world):
    applied = rollout_row("event_msg", 2, type="thread_settings_applied", thread_settings={"service_tier": "priority"})
    later_turn = rollout_row("turn_context", 3, model="gpt-5.5")
    rows = [codex_request("slow", 1, 100_000), applied, later_turn, codex_request("fast", 4, 100_000)]
    return write_rollout(world, rollout_start(world.project, "t") + rows)


def cost_state(session, dollars, output, is_guessed=False):
    usage = {"new-model[1m]": {"outputTokens": output, "costUSD": dollars}}
    return {"type": "cost-state", "sessionId": session, "modelUsage": usage, "hasUnknownModelCost": is_guessed}


@pytest.mark.parametrize("arguments", [[], ["--model", "sonnet"], ["--model", "haiku"]])
def test_a_real_claude_session_costs_what_claude_says(wolf, arguments):
    usage = {"input": 300, "output": 70, "read": 9000, "write_5m": 500, "write_1h": 2000}
    Claude(wolf).run([Claude(wolf).shell("true") | {"usage": usage}], arguments=arguments)
    [log] = wolf.home.rglob("projects/*/*.jsonl")
    [own_sum] = [row for row in map(json.loads, log.read_text().splitlines()) if row["type"] == "cost-state"]
    totals = wolf.json("usage")["totals"]
    assert (totals["cost_usd"], totals["agent_cost_usd"]) == (pytest.approx(own_sum["totalCostUSD"]), None)


def test_a_model_has_one_price_under_all_its_names(wolf):
    names = [
        "us.anthropic.claude-sonnet-4-5-20250929-v1:0",
        "claude-sonnet-4-5@20250929",
        "anthropic/claude-sonnet-4.5",
        "claude-3-7-sonnet-20250219",
    ]
    write_transcript(wolf, [reply(wolf.project, name, model=name, tokens=(1000, 0, 0, 0, 1000)) for name in names])
    assert costs(wolf) == dict.fromkeys(names, pytest.approx(0.018))


def test_an_advisor_counts_once_at_its_own_price_and_is_no_step_of_the_conversation(wolf):
    rows = [reply(wolf.project, "m", tokens=(1000, 0, 0, 0, 100), usage=ADVISED)] * 2
    write_transcript(wolf, rows)
    report = wolf.json("report")
    assert report["totals"]["input"] + report["totals"]["output"] == 8400 and report["rebuilds"] == {}
    assert costs(wolf) == {"claude-fable-5": pytest.approx(0.085), "claude-opus-4-8": pytest.approx(0.0075)}


def test_a_reply_that_called_the_model_twice_is_not_one_context_of_twice_the_size(wolf):
    calls = [{"type": "message", "cache_read_input_tokens": 150_000}] * 2
    write_transcript(wolf, [reply(wolf.project, "m", tokens=(0, 300_000, 0, 0, 0), usage={"iterations": calls})])
    report = wolf.json("report")
    assert (report["totals"]["requests"], report["totals"]["cache_read"], report["avoidable"]) == (2, 300_000, [])


def test_a_tier_that_only_a_replys_last_row_names_still_counts(wolf):
    first = reply(wolf.project, "m", tokens=(1000, 0, 0, 0, 0))
    write_transcript(wolf, [first])
    assert costs(wolf) == {"claude-opus-4-8": pytest.approx(0.005)}
    write_transcript(wolf, [first, reply(wolf.project, "m", tokens=(1000, 0, 0, 0, 0), usage={"speed": "fast"})])
    assert costs(wolf) == {"claude-opus-4-8": pytest.approx(0.01)}


def test_a_real_codex_is_priced_by_the_tier_that_it_asks_for(world):
    world.ctl("init", "--agent", "codex")
    agent, step = Codex(world), {"text": "Done.", "usage": {"input": 100_000, "output": 0}}
    model, fast = ["-m", "gpt-5.5"], ["-c", 'service_tier="fast"']
    expected = 0
    for arguments in (model, model + fast, model + agent.resume):
        [exchange] = [one for one in agent.run([step], arguments=arguments).all if one["lane"] == "main"]
        expected += 1.25 if exchange["request"].get("service_tier") == "priority" else 0.5
        assert costs(world) == {"gpt-5.5": pytest.approx(expected, abs=0.01)}
    assert expected == 3


def test_a_real_opencodes_other_channel_is_read_with_its_own_cost(world):
    class Priced(OpenCode):
        def configure(self, url):
            settings = super().configure(url)
            config = json.loads(settings["OPENCODE_CONFIG_CONTENT"])
            config["provider"]["mock"]["models"]["mock"]["cost"] = {"input": 3, "output": 0}
            return settings | {"OPENCODE_CONFIG_CONTENT": json.dumps(config)}

    Priced(world).run([{"text": "Done.", "usage": {"input": 100_000}}])
    for file in world.home.rglob("opencode.db*"):
        file.rename(file.with_name(file.name.replace("opencode", "opencode-beta")))
    totals = world.json("usage", "--all")["totals"]
    assert totals["cost_usd"] == totals["agent_cost_usd"] == pytest.approx(0.3)


def test_claudes_own_sum_stands_in_for_a_list_price_and_says_so(wolf):
    def row(name, session, at=0):
        return reply(wolf.project, name, at, model="new-model", session=session, tokens=(0, 0, 0, 0, 100))

    write_transcript(wolf, [row("a", "s1"), cost_state("s1", 1, 100), row("b", "s1", 86400), cost_state("s1", 2, 200)])
    write_transcript(wolf, [row("c", "fork"), cost_state("fork", 3, 300)], "fork.jsonl")
    write_transcript(wolf, [row("d", "guess"), cost_state("guess", 9, 100, is_guessed=True)], "guess.jsonl")
    assert costs(wolf, "session") == {"claude s1": 2, "claude fork": 1, "claude guess": None}
    assert list(costs(wolf, "day").values()) == [2, 1]
    for command in ("usage", "report"):
        text = wolf.ctl(command).stdout
        assert "$3.00+*" in text and "the agent's own figure, $3.00 in all" in text
    [table] = csv.DictReader(io.StringIO(wolf.ctl("usage", "--by", "model", "--csv").stdout))
    assert table["agent_cost_usd"] == "3.000000"


def test_the_cost_that_an_old_claude_logged_on_a_row_stands_in_for_a_list_price(wolf):
    write_transcript(wolf, [reply(wolf.project, "m", model="new-model", costUSD=0.25)] * 2)
    totals = wolf.json("usage")["totals"]
    assert totals["cost_usd"] == totals["agent_cost_usd"] == 0.25


def test_requests_after_claudes_own_sum_are_left_out_of_it(wolf):
    before, after = (reply(wolf.project, str(at), at, model="new-model", tokens=(0, 0, 0, 0, at)) for at in (100, 800))
    write_transcript(wolf, [before, cost_state("s1", 1, 100), after])
    assert "$1.00+*" in wolf.ctl("usage").stdout


def test_a_negative_rate_is_refused_and_a_missing_one_is_named(wolf):
    rows = [reply(wolf.project, name, model=name, tokens=(10, 10, 0, 10, 10)) for name in ("minus", "half")]
    write_transcript(wolf, rows)
    own = {"minus": {"input": -1}, "half": {"input": 1, "output": 1}}
    wolf.write("prices.json", {"models": own}, root=wolf.wolf_home)
    assert costs(wolf) == {"minus": None, "half": None}
    for command in ("usage", "report"):
        text = wolf.ctl(command).stdout
        assert '"input" is negative' in text and 'half (no "cache_read" rate, no "cache_write_1h" rate)' in text


def as_the_first_release_left_it(ledger):
    """Every log is read to its end, but no advisor and no tier was found."""
    current = ledger.rename(ledger.with_name("current.db"))
    for companion in ledger.parent.glob("ledger.db-*"):
        companion.rename(companion.with_name(companion.name.replace("ledger", "current")))
    with contextlib.closing(sqlite3.connect(ledger, isolation_level=None)) as db:
        db.executescript((REPOSITORY / "migrations/ledger/001_usage.sql").read_text() + "PRAGMA user_version = 1;")
        db.execute("ATTACH ? AS current", [str(current)])
        for table in ("logs", "threads", "requests"):
            columns = ", ".join(row[1] for row in db.execute(f"PRAGMA main.table_info({table})"))
            db.execute(f"INSERT INTO main.{table} SELECT {columns} FROM current.{table}")
        db.executescript("DELETE FROM main.requests WHERE kind = 'side'; UPDATE main.requests SET tier = '';")


def test_what_the_first_release_imported_is_corrected_where_the_logs_remain(world):
    fast_rollout(world)
    write_transcript(world, [reply(world.project, "m", tokens=(1000, 0, 0, 0, 100), usage=ADVISED)])
    gone = write_transcript(world, [reply(world.project, "g", session="gone")], "gone.jsonl")
    world.ctl("daemon", "stop")
    expected = world.json("usage", "--all", "--by", "session")
    assert expected["totals"]["cost_usd"] == pytest.approx(0.5 + 1.25 + 0.0925 + 0.000175)
    gone.unlink()
    as_the_first_release_left_it(world.wolf_home / "ledger.db")
    assert world.json("usage", "--all", "--by", "session") == expected
