"""The ledger against real logs, real runs, and the ways in which logs mislead."""

import csv
import io
import json
import random
import shutil

import pytest

from support.agents import Claude, Codex
from support.logs import (
    boundary,
    codex_usage,
    lines,
    reply,
    rollout_row,
    rollout_start,
    write_rollout,
    write_transcript,
)
from support.world import FIXTURES, eventually

COUNTS = ("input", "cache_read", "cache_write", "output")


def total(world, *arguments, **options):
    totals = world.json("usage", *arguments, **options)["totals"]
    return sum(totals[name] for name in COUNTS)


def groups(world, by, field="requests", *arguments, **options):
    return {row["name"]: row[field] for row in world.json("usage", "--by", by, *arguments, **options)["rows"]}


def real_logs(world):
    """Where each fixture belongs, and its bytes."""
    places = {"claude": ".claude/projects", "codex": ".codex/sessions/2026/12/25"}
    return {
        world.home / place / path.relative_to(FIXTURES / "transcripts" / agent): path.read_bytes().replace(
            b"/home/dev/project", bytes(world.project)
        )
        for agent, place in places.items()
        for path in sorted((FIXTURES / "transcripts" / agent).rglob("*.jsonl*"))
    }


def append(path, data):
    path.parent.mkdir(parents=True, exist_ok=True)
    with path.open("ab") as file:
        file.write(data)


def test_real_logs_from_before_init_match_what_was_served(world):
    for path, data in real_logs(world).items():
        append(path, data)
    assert total(world, "--all") == 70_555 + 126_576
    world.ctl("init")
    assert (total(world, "--agent", "claude"), total(world, "--agent", "codex")) == (70_555, 126_576)
    claude, codex = (
        json.loads((FIXTURES / f"transcripts/{name}/expected.json").read_text()) for name in ("claude", "codex")
    )
    by_session = groups(world, "session", "output")
    for session, served in claude["resume-fork"]["served_by_session"].items():
        assert by_session[f"claude {session}"] == served["output_tokens"]
    by_thread = {name.split()[-1]: count for name, count in groups(world, "subagent", "output").items()}
    assert all(by_thread[file["thread_id"]] == file["total"]["output"] for file in codex["files"].values())
    assert groups(world, "model", "requests", "--agent", "claude") == {
        "claude-opus-5-6": 8,
        "claude-haiku-5-5": 2,
        "claude-sonnet-4-5": 1,
    }
    assert b"Inspecting" not in b"".join(path.read_bytes() for path in world.wolf_home.glob("ledger.db*"))


@pytest.mark.parametrize("seed", range(4))
def test_any_split_into_partial_writes_rescans_and_restarts_gives_the_same_totals(wolf, seed):
    chance, pieces = random.Random(seed), []
    for path, data in real_logs(wolf).items():
        cuts = [0, *sorted(chance.sample(range(len(data)), 4)), len(data)]
        times = sorted(chance.random() for _ in cuts[1:])
        pieces += [(time, path, data[start:end]) for time, start, end in zip(times, cuts, cuts[1:])]
    for _, path, data in sorted(pieces):
        append(path, data)
        wolf.ctl(*chance.choice([["usage"]] * 6 + [["cron", "run", "usage-refresh"], ["daemon", "restart"]]))
    usage = wolf.json("usage", "--by", "subagent")
    assert total(wolf) == 70_555 + 126_576 and not any("Skipped" in note for note in usage["notes"])
    wolf.ctl("daemon", "stop")
    for path in wolf.wolf_home.glob("ledger.db*"):
        path.unlink()
    assert groups(wolf, "subagent", "output") == {row["name"]: row["output"] for row in usage["rows"]}


def test_a_real_run_equals_what_the_model_served(agent):
    task = "Count the sheep"
    steps = [
        agent.shell("true"),
        *agent.delegate(task),
        agent.shell("true") | {"usage": agent.overflow},
        agent.shell("true"),
    ]
    runs = [
        agent.run(steps, agents={task: [agent.shell("true")]}),
        agent.run([agent.shell("true")], arguments=agent.resume),
    ]
    # No agent logs its requests for a title, and Grok and Gemini do not log those for a summary.
    unlogged = {"side", "compact"} if agent.name in ("grok", "gemini") else {"side"}
    exchanges = [exchange for run in runs for exchange in run.all]
    assert {exchange["lane"] for exchange in exchanges} >= {"main", "compact", task}
    served = [exchange["usage"] for exchange in exchanges if exchange["lane"] not in unlogged]
    totals = agent.world.json("usage", "--agent", agent.name)["totals"]
    assert [totals[name] for name in ("requests", "input", "cache_read", "output")] == [len(served)] + [
        sum(usage[name] for usage in served) for name in ("input", "read", "output")
    ]
    assert [count for name, count in groups(agent.world, "subagent").items() if len(name.split()) == 3] == [2]


@pytest.mark.parametrize("kind", [Claude, Codex])
def test_notes_are_verified_in_the_log_and_silent_hooks_in_our_own_record(world, kind):
    world.ctl("init", "--agent", kind.name)
    world.rules("Never use `eval(`")
    agent = kind(world)
    agent.run([agent.create("a.js", "eval(x)"), agent.shell("seq 1 1000") | {"usage": {"input": 20_000}}])
    report = world.json("report")
    hooks = report["hooks"][kind.name]
    assert (hooks["verified"]["notes"], hooks["verified"]["failures"]) == (2, 0) and hooks["fired"] > 6
    assert hooks["verified"]["note_tokens"] == hooks["injected_tokens"] == -report["sessions"][0]["net_kept_out"]
    assert report["net_percent"] < 0 and report["commands"][0]["command"] == "seq 1 1000"
    assert all(label in world.ctl("report").stdout for label in ("measured", "estimated", "verified"))


def test_l1_a_reply_counts_once_at_its_final_size(wolf):
    rows = [reply(wolf.project, "m", tokens=(0, 0, 0, 0, output)) for output in (1, 1, 380)]
    write_transcript(wolf, [rows[0] | {"agentId": "side"}], "s1/subagents/agent-side.jsonl")
    assert total(wolf) == 1
    write_transcript(wolf, rows)
    assert groups(wolf, "subagent", "output") == {"claude s1": 380}
    assert wolf.json("report")["totals"]["requests"] == 1


def test_l2_deep_subagents_belong_to_their_parent_and_have_their_own_price(wolf):
    write_transcript(wolf, [reply(wolf.project, "a", tokens=(0, 0, 0, 0, 1000))])
    child = reply("/elsewhere", "b", model="claude-haiku-4-5-20251001", tokens=(0, 0, 0, 0, 1000), agentId="x")
    write_transcript(wolf, [child], "s1/subagents/workflows/w1/agent-x.jsonl")
    assert groups(wolf, "session", "cost_usd") == {"claude s1": pytest.approx(0.025 + 0.005)}


def test_a_subagents_replies_that_are_wrapped_in_its_parents_log_count_once(wolf):
    def child(output):
        return reply(wolf.project, "b", 5, tokens=(0, 0, 0, 0, output))

    wrapped = {"type": "progress", "sessionId": "s1", "data": {"agentId": "x", "message": child(1)}}
    other = {"type": "progress", "data": {"message": "usage", "hookEvent": "Stop"}}
    write_transcript(wolf, [reply(wolf.project, "a"), wrapped, other])
    assert groups(wolf, "subagent", "output") == {"claude s1": 5, "claude s1 x": 1}
    write_transcript(wolf, [child(70) | {"agentId": "x"}], "s1/subagents/agent-x.jsonl")
    assert groups(wolf, "subagent", "output") == {"claude s1": 5, "claude s1 x": 70}
    assert wolf.json("usage")["notes"] == []


def test_l3_l4_running_totals_count_once_also_in_a_compressed_archived_fork(wolf):
    def running(at):
        usages = [codex_usage(900, 400, 100)] * 3 + [codex_usage(3000, 2000, 300)]
        return [
            rollout_row("event_msg", at + n, type="token_count", info={"total_token_usage": usage})
            for n, usage in enumerate(usages)
        ]

    fork = lines(rollout_start(wolf.project, "fork", 50, forked_from_id="parent") + running(60))
    fork = wolf.write(".codex/sessions/rollout-a.jsonl", fork, root=wolf.home)
    wolf.write(
        ".codex/sessions/rollout-b.jsonl", lines(rollout_start(wolf.project, "parent") + running(1)), root=wolf.home
    )
    assert total(wolf) == 3300 and groups(wolf, "session", "cache_read") == {"codex parent": 2000}
    (wolf.home / ".codex/archived_sessions").mkdir()
    wolf.run("zstd", "--rm", fork, "-o", wolf.home / ".codex/archived_sessions/rollout-a.jsonl.zst")
    assert total(wolf) == 3300
    shutil.rmtree(wolf.home / ".codex/sessions")
    for path in wolf.wolf_home.glob("ledger.db*"):
        path.unlink()
    assert total(wolf) == 3300


def test_l5_huge_damaged_and_unfinished_lines_under_a_memory_cap(wolf):
    last = lines([reply(wolf.project, "last")]).encode()
    log = write_transcript(wolf, [reply(wolf.project, "long", content=[{"type": "text", "text": "x" * (3 << 20)}])])
    append(log, b'{"message":{"usage": oops}\n')
    with log.open("r+b") as file:
        file.truncate(1 << 30)
    append(log, b"\n" + last[:100])
    capped = wolf.run("prlimit", f"--data={100 << 20}", wolf.bin / "wolfctl", "usage", "--json")
    usage = json.loads(capped.stdout)
    assert usage["totals"]["requests"] == 1 and "Skipped 2 lines" in usage["notes"][0]
    append(log, last[100:])
    assert total(wolf) == 30


def test_l6_each_kind_of_token_has_its_own_rate_and_an_unknown_model_has_none(wolf):
    def row(name, tokens, **more):
        return reply(wolf.project, name, session=name, tokens=tokens, **more)

    rows = [
        row("writes", (1000, 10_000, 2000, 4000, 100)),
        row("batch", (1000, 0, 0, 0, 100), usage={"service_tier": "batch"}),
        row("long", (300_000, 0, 0, 0, 100), model="gpt-5.5"),
        row("fast", (1000, 0, 0, 0, 0), model="mine", usage={"speed": "fast"}),
        row("unknown", (1000, 0, 0, 0, 0), model="=claude-opus-9"),
    ]
    write_transcript(wolf, rows)
    wolf.write("prices.json", {"models": {"Mine": {"input": 2, "multipliers": {"fast": 6}}}}, root=wolf.wolf_home)
    costs = {"writes": 0.005 + 0.005 + 0.0125 + 0.04 + 0.0025, "batch": 0.0025 + 0.00125, "long": 3.0045, "fast": 0.012}
    assert groups(wolf, "session", "cost_usd") == {
        f"claude {name}": pytest.approx(cost) for name, cost in costs.items()
    } | {"claude unknown": None}
    text = wolf.ctl("usage", "--by", "model").stdout
    assert "unpriced" in text and "$3.09+" in text and f"{wolf.wolf_home}/prices.json" in text
    table = list(csv.DictReader(io.StringIO(wolf.ctl("usage", "--by", "model", "--csv").stdout)))
    assert (table[-1]["model"], table[-1]["cost_usd"]) == ("'=claude-opus-9", "")


def test_l7_the_daemon_imports_by_itself_and_totals_outlive_the_logs(wolf):
    moved = wolf.write("projects/p/s1.jsonl", lines([reply(wolf.project, "m")]), root=wolf.base / "config")
    for _ in range(10):
        wolf.hook("Stop", env={"CLAUDE_CONFIG_DIR": str(wolf.base / "config")})
    eventually((wolf.wolf_home / "ledger.db").exists)
    # The file is there a moment before its tables.
    eventually(lambda: wolf.rows("SELECT 1 FROM sqlite_schema WHERE name = 'totals'", "ledger"))
    eventually(lambda: wolf.rows("SELECT * FROM totals", "ledger"))
    moved.write_text(moved.read_text())
    assert total(wolf) == 15
    moved.unlink()
    assert total(wolf) == 15 == total(wolf, "reconcile")


def test_m3_projects_never_mix_and_days_are_local(wolf):
    other = wolf.make_repository(wolf.base / "other/app")
    wolf.ctl("init", cwd=other)
    write_transcript(wolf, [reply(wolf.project / "gone", "a", at=6.6 * 3600), reply(wolf.project, "b", at=6.4 * 3600)])
    write_transcript(wolf, [reply(other, "c", session="s2")], "s2.jsonl")
    india = {"TZ": "Asia/Kolkata"}
    assert groups(wolf, "day", env=india) == {"2026-12-01": 1, "2026-12-02": 1}
    assert total(wolf, "--since", "20261202", env=india) == total(wolf, "--until", "2026/12/01", env=india) == 15
    assert groups(wolf, "week") == {"2026-11-30": 2} and groups(wolf, "month") == {"2026-12": 2}
    assert groups(wolf, "project", "requests", "--all") == {str(wolf.project): 2, str(other): 1}
    assert "year first" in wolf.ctl("usage", "--since", "01/12/2026", check=False).stderr


def test_rebuilds_are_priced_and_named(wolf):
    short, long, hit = (0, 0, 100_000, 0, 1), (0, 0, 0, 100_000, 1), (0, 100_000, 0, 0, 1)
    sonnet = {"model": "claude-sonnet-4-6"}
    steps = [(0, short, {}), (10, hit, {}), (400, long, {}), (1000, long, {}), (5000, short, {}), (5010, short, sonnet)]
    steps += [(5020, short, sonnet | {"version": "2.2.0"}), (5040, (0, 0, 20_000, 0, 1), sonnet | {"version": "2.2.0"})]
    write_transcript(
        wolf,
        [reply(wolf.project, str(at), at, tokens=tokens, **more) for at, tokens, more in steps]
        + [boundary(wolf.project, 5030)],
    )
    found = {
        cause: (row["count"], round(row["extra_usd"], 3)) for cause, row in wolf.json("report")["rebuilds"].items()
    }
    assert found == {
        "cache_expired": (2, 0.95 + 0.575),
        "unattributed": (1, 0.95),
        "model_switch": (1, 0.345),
        "version_change": (1, 0.345),
        "compaction": (1, 0.069),
    }


def test_usage_outlasts_git_init_and_writes_in_no_other_folder(world):
    shutil.rmtree(world.project / ".git")
    other = world.write("other/.wolf/config.json", {}, root=world.base).parent
    write_transcript(world, [reply(world.project, "m1")])
    write_transcript(world, [reply(other.parent, "m2", session="s2")], "s2.jsonl")
    world.ctl("init")
    assert total(world) == 15 and not (other / "cache").exists()
    world.git("init", "-q")
    assert total(world) == 15


def test_a_damaged_codex_line_counts_as_skipped_only_if_it_may_hold_usage(wolf):
    log = write_rollout(wolf, rollout_start(wolf.project, "t"))
    append(log, b'{"type":"response_item","payload":{"role":"user", oops}\n')
    append(log, b'{"type":"token_usage_record","payload":{"source":"user", oops}\n')
    assert "Skipped 1 line" in wolf.json("usage")["notes"][0]
