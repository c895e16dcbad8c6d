"""Five-hour blocks, plan limits, budgets, and the import that keeps them up to date."""

import datetime
import fcntl
import json
import time
import zoneinfo

import pytest

from support.dashboard import Site
from support.logs import ago, codex_request, reply, rollout_row, rollout_start, write_rollout, write_transcript
from support.world import eventually

HOUR = 3600
ONE_DOLLAR = (200_000, 0, 0, 0, 0)


def test_a_block_is_an_agents_five_hours_across_every_folder(wolf):
    # The first row is at 12:30, and not in this project.
    write_transcript(wolf, [reply("/elsewhere", "first", 0.5 * HOUR, session="other")], "other.jsonl")
    write_transcript(wolf, [reply(wolf.project, str(hours), hours * HOUR) for hours in (2, 4.99, 5, 30)])
    write_rollout(wolf, [*rollout_start(wolf.project, "t"), codex_request("r", 3.2 * HOUR, 10)])
    usage = wolf.json("usage", "--by", "block")
    assert [(row["name"], row["requests"]) for row in usage["rows"]] == [
        ("2026-12-01 12:00 claude", 2),
        ("2026-12-01 15:00 codex", 1),
        ("2026-12-01 17:00 claude", 1),
        ("2026-12-02 18:00 claude", 1),
    ]
    assert usage["current_blocks"] == []
    assert wolf.json("usage", "--by", "block", "--all")["rows"][0]["requests"] == 3


def test_the_current_block_has_a_burn_rate(wolf):
    write_transcript(wolf, [reply(wolf.project, str(n), ago(n * HOUR), tokens=ONE_DOLLAR) for n in (2, 1, 0.1)])
    [block] = wolf.json("usage", "--by", "block")["current_blocks"]
    assert block["usd_per_hour"] == pytest.approx(1.5, rel=0.05) and 5.9 < block["projected_usd"] < 7.6
    assert block["tokens_per_minute"] == pytest.approx(5000, rel=0.05)
    assert "Its burn rate is" in wolf.ctl("usage", "--by", "block").stdout


def test_the_latest_limits_that_each_agent_reports_are_shown_until_they_reset(wolf):
    def codex_limits(seconds_ago, percent):
        past = {"used_percent": 99.0, "window_minutes": 300, "resets_at": now - 5}
        week = {"used_percent": percent, "window_minutes": 10080, "resets_at": now + HOUR}
        limits = {"limit_id": "codex", "primary": past, "secondary": week}
        return rollout_row("event_msg", ago(seconds_ago), type="token_count", info=None, rate_limits=limits)

    now = int(time.time())
    write_rollout(wolf, [*rollout_start(wolf.project, "a"), codex_limits(90, 10), codex_limits(10, 12.0)], "a")
    write_rollout(wolf, [*rollout_start(wolf.project, "b"), codex_limits(50, 11.0)], "b")
    # The last two sessions are idle, and repeat what they heard earlier.
    for session, percent, hours in (("a", 30, 1), ("a", 41.5, 1), ("b", 3, 1), ("c", 90, -4)):
        limits = {"five_hour": {"used_percentage": percent, "resets_at": now + hours * HOUR}}
        payload = {"session_id": session, "cwd": str(wolf.project), "rate_limits": limits}
        wolf.run(wolf.bin / "wolf-hook", "statusline", input=json.dumps(payload))
    reported = wolf.json("usage", "--by", "block")["limits"]
    assert [(one["agent"], one["window_minutes"], one["used_percent"]) for one in reported] == [
        ("claude", 300, 41.5),
        ("codex", 10080, 12),
    ]
    assert len(Site(wolf).get("usage", by="block")["limits"]) == 2
    assert Site(wolf, "--project").get("usage", by="block")["limits"] == []
    text = wolf.ctl("usage", "--by", "block", "--agent", "codex").stdout
    assert "codex reports 12% of its 7-day limit used" in text and "claude" not in text


@pytest.mark.parametrize("period", ["daily", "weekly"])
def test_a_budget_gives_one_receipt_at_each_mark_in_whichever_project_and_never_blocks(wolf, period):
    def spend(dollars):
        rows = [reply("/elsewhere", str(n), ago(0), session="other", tokens=ONE_DOLLAR) for n in range(dollars)]
        write_transcript(wolf, [*rows, reply(wolf.project, "old", ago(8 * 86400), tokens=ONE_DOLLAR)])
        wolf.ctl("usage")

    def told(cwd):
        return (wolf.hook("Stop", cwd=cwd) or {}).get("systemMessage")

    # Each project has a noise budget of its own.
    first, second = wolf.project, wolf.make_repository(wolf.base / "second")
    wolf.ctl("init", cwd=second)
    wolf.user_settings(budget={f"{period}_usd": 10})
    spend(7)
    assert told(first) is None and f"{period} budget of $10.00, $7.00 is spent" in wolf.ctl("usage").stdout
    spend(8)
    assert told(first) == f"wolfd · Reached 80% of your {period} budget: $8.00 of $10.00"
    spend(9)
    wolf.ctl("daemon", "restart")
    assert told(second) is None
    spend(11)
    # The first project's noise budget is spent, so the news waits for one that can show it.
    assert told(first) is None
    assert told(second).startswith(f"wolfd · Reached 100% of your {period} budget: $11.00")
    spend(30)
    assert [told(first), told(second), wolf.edit("a.js", "more")] == [None] * 3
    assert [wolf.json("activity", cwd=cwd)["counts"] for cwd in (first, second)] == [
        {f"{period}-budget-reached": 1}
    ] * 2


def test_a_budget_that_cannot_be_read_is_named(wolf):
    wolf.user_settings(budget={"daily_usd": "20", "weekly_usd": 100})
    text = wolf.ctl("usage").stdout
    assert "budget.daily_usd cannot be" in text and "weekly budget of $100.00, $0.00 is spent" in text


def imported_requests(world):
    has_tables = (world.wolf_home / "ledger.db").exists() and world.rows("PRAGMA user_version", "ledger") != [(0,)]
    return has_tables and world.rows("SELECT sum(calls) FROM totals", "ledger")[0][0]


def test_logs_are_read_unasked_after_init_and_after_the_daemons_start(world):
    write_transcript(world, [reply(world.project, "a")])
    world.ctl("init")
    eventually(lambda: imported_requests(world) == 1)
    write_transcript(world, [reply(world.project, "b", session="s2")], "s2.jsonl")
    world.ctl("daemon", "restart")
    eventually(lambda: imported_requests(world) == 2)


def test_seven_days_are_the_same_in_every_view(wolf):
    zone = "Pacific/Kiritimati"
    now = datetime.datetime.now(zoneinfo.ZoneInfo(zone))
    into_today = (now - now.replace(hour=0, minute=0, second=0, microsecond=0)).total_seconds()
    rows = [reply(wolf.project, str(offset), ago(into_today + 6 * 86400 + offset)) for offset in (-60, 60)]
    write_transcript(wolf, rows)
    site = Site(wolf)
    # The import that init began may still be under way.
    eventually(lambda: site.get("usage")["rows"])
    [project] = site.get("projects", zone=zone)["items"]
    assert project["recent"]["requests"] == 1
    assert project["recent"] == site.get("usage", since="7d", zone=zone)["totals"]
    for command in ("usage", "report"):
        assert project["recent"] == wolf.json(command, "--since", "7d", env={"TZ": zone})["totals"]
    assert project["recent"] == wolf.json("status", "--all", env={"TZ": zone})["projects"][0]["recent"]


def test_a_view_says_that_logs_are_being_read_and_not_that_there_are_none(wolf):
    site = Site(wolf)
    with (wolf.wolf_home / "ledger.lock").open("a") as lock:
        fcntl.flock(lock, fcntl.LOCK_EX)
        write_transcript(wolf, [reply(wolf.project, "a", ago(0))])
        assert site.get("usage")["is_importing"] and site.get("projects")["items"][0]["recent"] is None
    eventually(lambda: site.get("usage")["totals"]["requests"] == 1)
