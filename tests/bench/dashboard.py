"""Each page's API calls on a small project, and on one with 100,000 files and a million requests in a year."""

import argparse
import datetime
import statistics
import time

from measure import table, throwaway_world

from support.dashboard import Site, furnish
from support.logs import START, lines, reply

SINCE = str(datetime.date.today() - datetime.timedelta(days=29))
CALLS = {
    "Projects": [("projects", {})],
    "Overview": [("activity", {}), ("status", {}), ("next-step", {})],
    "Usage": [
        ("usage", {"since": SINCE, "by": "model", "then_by": "day"}),
        ("usage/worktree", {"since": SINCE}),
        ("usage/advice", {"since": SINCE}),
        ("usage/sessions", {"since": SINCE, "sort": "cost", "order": "descending"}),
    ],
    "Usage: one session": [
        (name, {"agent": "claude", "session": "refunds"}) for name in ("usage/session", "usage/timeline")
    ],
    "Governor": [("governor", {}), ("governor/results", {}), ("governor/decisions", {}), ("reception", {})],
    "Code": [("code", {}), ("code/folder", {})],
    "Code: a search and a file": [("code/find", {"query": "useLive"}), ("code/file", {"path": "web/src/api.ts"})],
    "Memory": [("rules", {}), ("fixes", {}), ("journal", {})],
    "Handover": [("handover/sessions", {}), ("handover/packets", {}), ("reception", {})],
    "Jobs": [("jobs", {})],
}


def enlarge(world, files, requests):
    for n in range(files):
        text = f'"""Step {n} of the pipeline."""\nfrom .part{n // 2 % 50} import base\n\ndef run_step_{n}(order):\n    return base(order)\n'
        world.write(f"service{n // 2500}/area{n // 50}/part{n % 50}.py", text)
    now, sessions = time.time() - START.timestamp(), requests // 200
    for session in range(sessions):
        start = now - (session + 1) * 365 * 86400 / sessions
        rows = [
            reply(
                world.project, f"{session}-{n}", start + 20 * n, session=f"s{session}", tokens=(3, 600 * n, 600, 0, 90)
            )
            for n in range(200)
        ]
        world.write(f".claude/projects/app/s{session}.jsonl", lines(rows), root=world.home)


def serve(world, files=0, requests=0):
    furnish(world)
    world.ctl("daemon", "stop")
    enlarge(world, files, requests)
    world.ctl("scan", timeout=3600)
    world.ctl("daemon", "start")
    assert world.json("usage")["totals"]["requests"] > requests
    while world.json("find", "warm")["stale"]:
        time.sleep(1)
    return Site(world)


def milliseconds(site, calls):
    started = time.perf_counter()
    for name, query in calls:
        site.get(name, **query)
    return 1000 * (time.perf_counter() - started)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--files", type=int, default=100_000)
    parser.add_argument("--requests", type=int, default=1_000_000)
    options = parser.parse_args()
    with throwaway_world() as small, throwaway_world() as large:
        sites, rows = [serve(small), serve(large, options.files, options.requests)], []
        for page, calls in CALLS.items():
            times = [
                statistics.median(column)
                for column in zip(*([milliseconds(site, calls) for site in sites] for _ in range(60)))
            ]
            rows.append([page, *times, times[1] / times[0]])
        table(["page", "small ms", "large ms", "×"], rows)
