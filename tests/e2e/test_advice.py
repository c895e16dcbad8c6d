"""What `wolfctl report` concludes. The model costs $5 for input, $0.50 for a cache read and $6.25 for a write."""

import re

import pytest

from support.logs import (
    boundary,
    codex_exchange,
    codex_request,
    exchange,
    reply,
    rollout_row,
    rollout_start,
    stamp,
    write_rollout,
    write_transcript,
)
from support.results import Context, flood

DAY = 86400


def avoidable(world, *arguments):
    return {one["cause"]: one["usd"] for one in world.json("report", *arguments)["avoidable"]}


def growing(world, contexts, session="s1", start=0):
    """Requests ten seconds apart, each of which reads the one before it from the cache."""
    rows = []
    for n, (before, context) in enumerate(zip([0, *contexts], contexts)):
        tokens = (0, min(before, context), max(context - before, 0), 0, 0)
        rows.append(reply(world.project, f"{session}-{start}-{n}", start + 10 * n, session=session, tokens=tokens))
    return rows


def test_the_report_opens_with_each_cause_ranked_and_never_adds_them_up(wolf):
    rows = growing(wolf, [35_000, 300_000, 300_000])
    rows.append(reply(wolf.project, "late", 1000, tokens=(0, 0, 300_000, 0, 0)))
    rows.append(reply(wolf.project, "other", 1010, model="claude-sonnet-4-6", tokens=(0, 0, 150_000, 0, 0)))
    write_transcript(wolf, rows)
    assert list(avoidable(wolf).items()) == [
        ("cache_expired", pytest.approx(0.3 * 5.75)),
        ("long_context", pytest.approx(0.2 * 0.5 + 0.1 * 6.25)),
        ("model_switch", pytest.approx(0.15 * 3.45)),
        ("opening_context", pytest.approx(0.02 * (6.25 + 0.5 + 0.5 + 6.25 + 3.75))),
    ]
    text = wolf.ctl("report").stdout
    assert text.startswith("Avoidable costs, out of $4.48 at list prices. They overlap")
    assert re.search(r"1\. Caches that expired in a pause: \$1.7[23], or 39% \(measured\)\n.*session s1", text)
    assert text.count("Do this:") == 4 and "3 requests had over 200,000 tokens" in text


def test_a_long_contexts_surcharge_is_avoidable_too(wolf):
    write_rollout(wolf, [*rollout_start(wolf.project, "t"), codex_request("r", 1, 300_000, cached=300_000)])
    assert avoidable(wolf)["long_context"] == pytest.approx(0.3 * 1 - 0.2 * 0.5)


def test_a_session_that_opens_with_history_carries_only_the_usual_opening(wolf):
    for session, opening in (("a", 25_000), ("b", 25_000), ("resumed", 150_000)):
        write_transcript(wolf, growing(wolf, [opening], session), f"{session}.jsonl")
    assert avoidable(wolf) == {"opening_context": pytest.approx(3 * 0.01 * 6.25)}


def test_a_long_first_prompt_is_no_part_of_the_opening(wolf):
    pasted = "x" * 245_000
    prompt = {"type": "user", "uuid": "p", "timestamp": stamp(-1), "cwd": str(wolf.project), "sessionId": "s1"}
    write_transcript(wolf, [prompt | {"message": {"content": pasted}}, *growing(wolf, [95_000])])
    said = rollout_row("response_item", 1, type="message", role="user", content=[{"text": pasted}])
    write_rollout(wolf, [*rollout_start(wolf.project, "t"), said, codex_request("r", 2, 95_000)])
    assert avoidable(wolf) == {"opening_context": pytest.approx(0.01 * (6.25 + 5))}
    assert wolf.json("report")["hooks"] == {}


def test_a_rebuild_without_a_known_cause_is_mentioned_and_not_ranked(wolf):
    write_transcript(wolf, [reply(wolf.project, str(at), at, tokens=(0, 0, 10_000, 0, 0)) for at in (0, 10)])
    assert avoidable(wolf) == {} and "1 request lost the cache for a reason" in wolf.ctl("report").stdout


def test_a_lone_session_that_opens_very_large_is_not_blamed_on_the_system_prompt(wolf):
    write_transcript(wolf, growing(wolf, [150_000, 151_000]))
    assert avoidable(wolf) == {}


def test_a_result_is_priced_by_its_resends_until_a_compaction_and_its_text_stays_in_the_log(wolf):
    secret = "ghp_" + "a1B2c3D4e5" * 4
    cached = (0, 90_000, 0, 0, 0)
    rows = exchange(wolf.project, "a", "Bash", {"command": f"dump --token {secret}"}, "x" * 35_000)
    rows += [reply(wolf.project, f"m{n}", 10 + n, tokens=cached) for n in range(10)]
    rows += exchange(wolf.project, "b", "Read", {"file_path": "/big.txt"}, "y" * 70_000, 30, tokens=cached)
    rows += [reply(wolf.project, f"n{n}", 40 + n, tokens=cached) for n in range(2)]
    rows += [boundary(wolf.project, 50), reply(wolf.project, "after", 60, tokens=cached)]
    log = write_transcript(wolf, rows)
    first, second = wolf.json("report")["largest_results"]
    assert (first["tokens"], first["times_sent_again"], first["usd"]) == (10_000, 12, pytest.approx(0.06))
    assert (second["call"], second["times_sent_again"]) == ("Read /big.txt", 1)
    assert first["call"].startswith("Bash dump --token") and secret not in first["call"]
    assert avoidable(wolf)["long_results"] == pytest.approx(0.07)
    assert b"big.txt" not in b"".join(path.read_bytes() for path in wolf.wolf_home.glob("ledger.db*"))
    log.unlink()
    assert "A result in claude session s1" in wolf.ctl("report").stdout


def test_codexs_results_are_followed_too(wolf):
    requests = [codex_request(f"r{n}", 10 * n, 50_000, cached=50_000) for n in range(5)]
    rows = [*rollout_start(wolf.project, "t"), requests[0], *codex_exchange("c", "cat log", "z" * 35_000, 1)]
    write_rollout(wolf, rows + requests[1:])
    [result] = wolf.json("report")["largest_results"]
    assert (result["call"], result["times_sent_again"]) == ("exec_command cat log", 3)


def test_dates_and_folders_narrow_every_figure_that_comes_from_the_logs(wolf):
    cold = (0, 0, 10_000, 0, 0)
    write_transcript(wolf, [reply(wolf.project, f"d{day}", day * DAY, tokens=cold) for day in range(3)])
    elsewhere = [reply("/elsewhere", f"e{n}", 1000 * n, session="s2", tokens=cold) for n in range(2)]
    write_transcript(wolf, elsewhere, "s2.jsonl")
    each = 0.01 * 5.75
    assert avoidable(wolf) == {"cache_expired": pytest.approx(2 * each)}
    assert avoidable(wolf, "--all") == {"cache_expired": pytest.approx(3 * each)}
    second_day = ["--since", "2026-12-02", "--until", "2026-12-02"]
    report = wolf.json("report", *second_day)
    assert report["totals"] == wolf.json("usage", *second_day)["totals"] == report["sessions"][0]["totals"]
    assert report["rebuilds"]["cache_expired"]["count"] == 1
    assert "no usage for those days" in wolf.ctl("report", "--until", "2020-01-01").stdout
    assert wolf.ctl("report", "--all", cwd=wolf.home).stdout.startswith("Avoidable costs")


def test_an_unpriced_model_gets_advice_in_tokens_and_no_dollars(wolf):
    cold = (0, 0, 10_000, 0, 0)
    write_transcript(wolf, [reply(wolf.project, f"m{n}", 1000 * n, model="mine", tokens=cold) for n in range(2)])
    text = wolf.ctl("report").stdout
    assert "expired in a pause: unpriced" in text and "10,000 tokens" in text and "$" not in text


def test_no_share_is_of_a_total_that_it_is_no_part_of(wolf):
    write_transcript(wolf, [reply(wolf.project, "m")])
    Context(wolf).shell("grep -rn needle src", flood())
    Context(wolf, session="unlogged").shell("grep -rn needle src", flood())
    report = wolf.json("report")
    kept_out = report["sessions"][0]["net_kept_out"]
    assert report["net_percent"] == pytest.approx(100 * kept_out / (kept_out + 10)) and report["net"] == 2 * kept_out
    [share] = re.findall(r"([\d.]+)% of (.*)", wolf.ctl("report").stdout)
    assert float(share[0]) < 100 and share[1] == "what the model would have seen of these results"
