"""Importing generated Claude and Codex logs, beside ccusage reading the same ones."""

import argparse
import contextlib
import json
import random
import statistics
from concurrent.futures import ThreadPoolExecutor

from measure import ask_while, measured, table, throwaway_world

from support.claude import ARCHITECTURE
from support.logs import codex_exchange, codex_usage, lines, reply, rollout_row, rollout_start, stamp
from support.spawn import run_once
from support.world import PEERS, REPOSITORY

CCUSAGE = PEERS / f"@ccusage/ccusage-linux-{ARCHITECTURE}/bin/ccusage"
SOURCE = "".join(path.read_text() for path in sorted(REPOSITORY.glob("daemon/src/**/*.rs")))


def excerpt(chance, median):
    """Real code, with sizes that have the long tail of tool results."""
    start = chance.randrange(len(SOURCE) // 2)
    return SOURCE[start : start + min(int(chance.lognormvariate(0, 1.2) * median), 60_000)]


def claude_session(chance, cwd, name, start):
    for n in range(chance.randrange(20, 300)):
        tokens, at = (3, 20_000 + 600 * n, 600, 0, chance.randrange(50, 900)), start + 20 * n
        call = f"toolu_{name}_{n}"
        for block in range(chance.randrange(1, 4)):
            content = [{"type": "text", "text": excerpt(chance, 250)}]
            if block == 0:
                content.append({"type": "tool_use", "id": call, "name": "Bash", "input": {"command": f"make {n}"}})
            ids = {"requestId": f"req_{name}_{n}", "uuid": f"{name}-{n}-{block}"}
            yield reply(cwd, f"msg_{name}_{n}", at, session=name, tokens=tokens, content=content, **ids)
        result = excerpt(chance, 1500)
        message = {"role": "user", "content": [{"type": "tool_result", "tool_use_id": call, "content": result}]}
        yield {"type": "user", "message": message, "timestamp": stamp(at + 1), "toolUseResult": {"stdout": result}}


def codex_session(chance, cwd, name, start):
    yield from rollout_start(cwd, name, start)
    total = [0, 0, 0]
    for n in range(chance.randrange(20, 300)):
        counts, at = (20_000 + 600 * n, 19_000 + 600 * n, chance.randrange(50, 900)), start + 20 * n
        total = [before + count for before, count in zip(total, counts)]
        yield rollout_row("token_usage_record", at, response_id=f"{name}-{n}", usage=codex_usage(*counts))
        yield from codex_exchange(f"call_{name}_{n}", f"make {n}", excerpt(chance, 3000), at)
        info = {"total_token_usage": codex_usage(*total), "last_token_usage": codex_usage(*counts)}
        yield rollout_row("event_msg", at, type="token_count", info=info)


def generate(world, megabytes):
    chance, written, number = random.Random(1), 0, 0
    while written < megabytes << 20:
        name, start, number = f"s{number}", -chance.randrange(90 * 86400), number + 1
        session, path = claude_session, f".claude/projects/-app/{name}.jsonl"
        if number % 4 == 0:
            session, path = codex_session, f".codex/sessions/2026/11/01/rollout-{name}.jsonl"
        written += world.write(path, lines(session(chance, world.project, name, start)), root=world.home).stat().st_size


def median_ms(world, *arguments):
    """Without GNU time, whose own start would be a good part of it."""
    argv = [str(world.bin / "wolfctl"), *arguments, "--json"]
    with contextlib.chdir(world.project):
        return statistics.median(run_once(argv, world.env) for _ in range(21))


def rows(megabytes, runs):
    with throwaway_world() as world:
        world.ctl("init")
        generate(world, megabytes)
        ours, theirs = [world.bin / "wolfctl", "usage", "--json"], [CCUSAGE, "daily", "--json", "--offline"]

        def first_import():
            for path in world.wolf_home.glob("ledger.db*"):
                path.unlink()
            return measured(world, ours)

        samples = [(first_import(), measured(world, theirs)) for _ in range(runs)]
        first, peer = ([statistics.median(figures) for figures in zip(*column)] for column in zip(*samples))
        repeats = {command: median_ms(world, command) for command in ("usage", "report")}
        estimate = measured(world, [world.bin / "wolfctl", "estimate"])
        totals = world.json("usage")["totals"]
        counted = sum(totals[name] for name in ("input", "cache_read", "cache_write", "output"))
        assert counted == json.loads(world.run(*theirs).stdout)["totals"]["totalTokens"]
        with ThreadPoolExecutor() as pool:
            importing = pool.submit(first_import)
            slowest_ask, missed = ask_while(world, lambda: not importing.done())

    print(f"{megabytes} MB, {totals['requests']} requests. Slowest ask: {slowest_ask:.0f} ms; missed: {missed}.")
    timings = {"ccusage": peer, "first import": first, "estimate": estimate}
    timings |= {f"repeat {command}": (ms / 1000, "") for command, ms in repeats.items()}
    return [[name, seconds * 1000, peak, peer[0] / seconds] for name, (seconds, peak) in timings.items()]


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--megabytes", type=int, nargs="+", default=[100, 1000])
    parser.add_argument("--runs", type=int, default=5)
    options = parser.parse_args()
    for size in options.megabytes:
        table(["run", "ms", "peak MB", "× as fast as ccusage"], rows(size, options.runs))
