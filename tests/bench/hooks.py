"""Whole hook processes, interleaved with a static no-op and with OpenWolf's same hooks."""

import argparse
import json
import random
import shutil

from measure import percentiles, static_noop, table, throwaway_world

from support.spawn import run_once
from support.world import OPENWOLF, shell_result

SOURCE = "export function add(a: number, b: number) {\n  return a + b;\n}\n"
WARM_UP = 30


def cases(root):
    """Each hook: whether it waits for a reply, OpenWolf's script, and its payload."""
    file = {"file_path": str(root / "src/add.ts")}
    edit = {**file, "old_string": "a + b", "new_string": "b + a"}
    read = {
        "type": "text",
        "file": {"filePath": file["file_path"], "content": SOURCE, "numLines": 4, "startLine": 1, "totalLines": 4},
    }
    listing = {"command": "git status --short"}
    return {
        "tell: finished read": (
            "post-read",
            "PostToolUse",
            {"tool_name": "Read", "tool_input": file, "tool_response": read},
        ),
        "ask: before a write": ("pre-write", "PreToolUse", {"tool_name": "Edit", "tool_input": edit}),
        "ask: shell result": (
            "post-bash",
            "PostToolUse",
            {"tool_name": "Bash", "tool_input": listing, "tool_response": shell_result(" M src/add.ts")},
        ),
    }


def main(world, runs):
    world.write("src/add.ts", SOURCE)
    theirs = world.make_repository(world.base / "theirs")
    world.write("src/add.ts", SOURCE, root=theirs)
    world.run(OPENWOLF, "init", "--agent", "claude", cwd=theirs)
    client = str(world.install_in(world.home / ".local/bin") / "wolf-hook")
    world.run(world.home / ".local/bin/wolfctl", "init")

    entrants = {("no-op", "floor"): ([static_noop(world)], b"{}")}
    for owner, root in (("wolfd", world.project), ("OpenWolf", theirs)):
        for name, (script, event, fields) in cases(root).items():
            argv = [client] if owner == "wolfd" else [shutil.which("node"), str(root / f".wolf/hooks/{script}.js")]
            entrants[name, owner] = (
                argv,
                json.dumps(world.payload(event, cwd=root, tool_use_id="t", **fields)).encode(),
            )

    samples, order = {key: [] for key in entrants}, random.Random(1)
    env = world.environment({"CLAUDE_PROJECT_DIR": str(theirs)})
    for _ in range(WARM_UP + runs):
        for key in order.sample(list(entrants), len(entrants)):
            argv, payload = entrants[key]
            samples[key].append(run_once(argv, env, payload))
    status = world.json("status")
    assert status["events"] == len(cases(theirs)) * (WARM_UP + runs) and not status["problems"], status

    times = {key: percentiles(values[WARM_UP:]) for key, values in samples.items()}
    floor = times["no-op", "floor"]
    rows = [["static no-op", *floor, "", "", "", ""]]
    for name in cases(theirs):
        ours, peer = times[name, "wolfd"], times[name, "OpenWolf"]
        rows.append([name, *ours, ours[0] / floor[0], *peer, peer[0] / ours[0]])
    table(["hook", "p50 ms", "p95 ms", "× no-op", "OpenWolf p50", "OpenWolf p95", "× faster"], rows)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000)
    with throwaway_world() as world:
        main(world, parser.parse_args().runs)
