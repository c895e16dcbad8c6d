"""Timing whole processes against each other."""

import contextlib
import os
import shutil
import statistics
import tempfile
import time
from pathlib import Path

from support import namespace
from support.world import PEERS, World

OPENWOLF = PEERS / ".bin/openwolf"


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


def run_once(argv, env, stdin=b""):
    """Milliseconds from spawn to exit, with stdin ready and stdout a pipe, as an agent runs a hook."""
    (in_read, in_write), (out_read, out_write) = os.pipe(), os.pipe()
    os.write(in_write, stdin)
    os.close(in_write)
    actions = [(os.POSIX_SPAWN_DUP2, in_read, 0), (os.POSIX_SPAWN_DUP2, out_write, 1)]
    started = time.perf_counter_ns()
    _, status = os.waitpid(os.posix_spawn(argv[0], argv, env, file_actions=actions), 0)
    elapsed = (time.perf_counter_ns() - started) / 1e6
    for descriptor in (in_read, out_read, out_write):
        os.close(descriptor)
    assert status == 0, argv
    return elapsed


def percentiles(samples):
    cuts = statistics.quantiles(samples, n=20)
    return cuts[9], cuts[18]


def table(header, rows):
    for row in [header, ["---"] * len(header), *rows]:
        print("| " + " | ".join(f"{cell:.2f}" if isinstance(cell, float) else str(cell) for cell in row) + " |")
    print()
