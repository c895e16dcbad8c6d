"""Timing whole processes against each other."""

import contextlib
import json
import shutil
import statistics
import tempfile
import time
from pathlib import Path

from support import namespace
from support.spawn import run_once
from support.world import World


@contextlib.contextmanager
def throwaway_world():
    namespace.isolate()
    world = World(Path(tempfile.mkdtemp(prefix="wolfd-bench-")))
    world.env["PATH"] += f":{Path(shutil.which('node')).parent}"
    world.env["OPENWOLF_NO_UPDATE"] = "1"
    del world.env["WOLF_DEADLINE_MS"]
    try:
        yield world
    finally:
        world.close()
        shutil.rmtree(world.base)


def static_noop(world):
    world.run("cc", "-O2", "-static", "-xc", "-", "-o", world.base / "noop", input="int main(void) { return 0; }")
    return str(world.base / "noop")


def median_ms(world, argv, runs=200):
    with contextlib.chdir(world.project):
        return statistics.median(run_once([str(word) for word in argv], world.env) for _ in range(runs))


def measured(world, argv, **options):
    """Seconds, and the peak megabytes of the largest process. GNU time keeps this process's own size out of that."""
    started = time.perf_counter()
    kilobytes = world.run("time", "-f", "%M", *argv, timeout=3600, **options).stderr.split()[-1]
    return time.perf_counter() - started, int(kilobytes) / 1024


def ask_while(world, is_busy):
    """The slowest of a stream of asks, in milliseconds, and how many missed their deadline."""
    read = {"tool_name": "Read", "tool_input": {"file_path": str(world.project / "README.md")}}
    payload, slowest = json.dumps(world.payload("PreToolUse", **read)).encode(), 0.0
    while is_busy():
        slowest = max(slowest, run_once([str(world.bin / "wolf-hook")], world.env, payload))
        time.sleep(0.02)
    return slowest, sum(hook["missed_deadlines"] for hook in world.json("status")["hooks"])


def percentiles(samples):
    cuts = statistics.quantiles(samples, n=20)
    return cuts[9], cuts[18]


def table(header, rows):
    for row in [header, ["---"] * len(header), *rows]:
        print("| " + " | ".join(f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in row) + " |")
    print()
