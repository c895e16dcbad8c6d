"""What the daemon costs while idle with ten projects, and after a year's volume of work without a restart."""

import argparse
import json
import re
import statistics
import subprocess
import time
from pathlib import Path

from measure import static_noop, table, throwaway_world

from support import load
from support.dashboard import Site
from support.spawn import run_once
from support.world import eventually


def counters(pid):
    """Seconds of processor time, and bytes written."""
    process_clock = (~pid << 3) | 2
    return time.clock_gettime(process_clock), int(re.search(r"wchar: (\d+)", Path(f"/proc/{pid}/io").read_text())[1])


def has_actors(pid):
    time.sleep(1)
    return "worktree" in subprocess.run(["ps", "-To", "comm=", "-p", str(pid)], capture_output=True, text=True).stdout


def idle(world, seconds):
    """Once every worktree's actor has left, which takes up to ten minutes."""
    pid = world.daemon_pid()
    eventually(lambda: not has_actors(pid), patience=700)
    time.sleep(10)
    before = counters(pid)
    time.sleep(seconds)
    busy, written = (now - then for now, then in zip(counters(pid), before))
    memory = [load.resident_megabytes(pid), load.resident_megabytes(pid, "RssAnon")]
    return [*memory, f"{100 * busy / seconds:.3f}", written]


def hook_ratio(world, noop):
    edit = {"file_path": str(world.project / "src/lib.rs"), "old_string": "a", "new_string": "b"}
    payload = json.dumps(world.payload("PreToolUse", tool_name="Edit", tool_input=edit)).encode()
    pairs = [
        [run_once([program], world.env, payload) for program in (str(world.bin / "wolf-hook"), noop)]
        for _ in range(1000)
    ]
    hook, floor = map(statistics.median, zip(*pairs))
    return hook / floor


def main(world, weeks, seconds):
    roots, noop, rows = load.enrol_projects(world, 10), static_noop(world), []
    load.work_a_week(world, roots, weeks, sessions=len(roots), events=20)
    table(["ten projects, after a short session in each: resident MB", "of it data"], [idle(world, 1)[:2]])
    Site(world).get("projects")
    pid, state = world.daemon_pid(), world.wolf_home
    for week in range(weeks):
        load.work_a_week(world, roots, week)
        for root in roots:
            world.ctl("memory", "archive", "--days", "0", cwd=root)
        world.ctl("maintenance")
        if week in (0, weeks - 1):
            files = [
                state.glob("wolf.db"),
                state.glob("ledger.db"),
                state.glob("*.db-wal"),
                state.glob("logs/*"),
                world.project.glob(".wolf/cache/**/*"),
            ]
            [(events,)] = world.rows("SELECT sum(events) FROM hook_health")
            rows.append([week + 1, events, *idle(world, seconds), *map(load.megabytes, files), hook_ratio(world, noop)])
    assert world.daemon_pid() == pid and world.daemon_log().count(" started ") == 1
    header = [
        "week",
        "events",
        "resident MB",
        "of it data",
        "idle % of a core",
        "idle bytes written",
        "wolf.db MB",
        "ledger.db MB",
        "WAL MB",
        "logs MB",
    ]
    table([*header, "one cache MB", "pre-write × no-op"], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--weeks", type=int, default=52)
    parser.add_argument("--idle-seconds", type=int, default=60)
    options = parser.parse_args()
    with throwaway_world() as world:
        main(world, options.weeks, options.idle_seconds)
