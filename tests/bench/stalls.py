"""One project's asks, at the real deadline, while another project is slow in one way or another."""

import json
import subprocess
import threading
import time
import uuid
from collections.abc import Callable
from pathlib import Path

from measure import percentiles, table, throwaway_world

from support import stalls
from support.spawn import run_once
from support.world import World

SECONDS = 12
SOURCE = "".join(f"def function_{n}(value):\n    return value + {n}\n\n" for n in range(200))


def wait_for_git(world: World, slow: Path) -> None:
    (slow / ".git/be-slow").touch()
    stalls.ask_git(world, slow)
    time.sleep(0.5)


def use_large_files(world: World, slow: Path) -> None:
    """A write over a 30 MB file, checked against a 30 MB rulebook that has just changed."""
    world.write("a.js", "const value = 1;\n" * 1_800_000, root=slow)
    rules = "".join(f"- Never use `{uuid.uuid4().hex}` {'because it is slow ' * 50}\n" for _ in range(30_000))
    world.write(".wolf/cerebrum.md", f"## Do-Not-Repeat\n\n- Never use `eval`\n{rules}", root=slow)
    stalls.is_answered(world, slow, uuid.uuid4().hex, stalls.REAL_DEADLINE)
    time.sleep(1)


def scan_everything(world: World, slow: Path) -> None:
    for number in range(1500):
        world.write(f"src/{number % 30}/m{number}.py", f"{SOURCE}# {uuid.uuid4()}\n", root=slow)
    subprocess.run([world.bin / "wolfctl", "cron", "run", "rescan"], cwd=slow, env=world.env, capture_output=True)


def row(name: str, stall: Callable[[World, Path], None]) -> list:
    with throwaway_world() as world:
        stalls.install_slow_git(world, "sleep 4")
        slow = stalls.enrol_pair(world)
        until = time.monotonic() + SECONDS

        def keep_stalling() -> None:
            while time.monotonic() < until:
                stall(world, slow)

        (staller := threading.Thread(target=keep_stalling)).start()
        write = {"file_path": f"{world.project}/a.js", "content": "eval(x)"}
        times, env = [], world.environment(stalls.REAL_DEADLINE)
        while staller.is_alive():
            payload = world.payload("PreToolUse", uuid.uuid4().hex, tool_name="Write", tool_input=write)
            times.append(run_once([str(world.bin / "wolf-hook")], env, json.dumps(payload).encode()))
            time.sleep(0.02)
        (slow / ".git/be-slow").unlink(missing_ok=True)
        [hook] = world.json("status")["hooks"]
        assert hook["count"] == len(times)
        return [name, len(times), hook["missed_deadlines"], *percentiles(times), max(times)]


if __name__ == "__main__":
    kinds = {
        "Nothing": lambda _world, _slow: time.sleep(1),
        "A git that takes 4 s": wait_for_git,
        "Two files of 30 MB": use_large_files,
        "A full scan": scan_everything,
    }
    header = ["the other project has", "asks", "missed", "p50 ms", "p95 ms", "longest ms"]
    table(header, [row(name, stall) for name, stall in kinds.items()])
