"""Whole hook processes, interleaved with a static no-op and with OpenWolf's same hooks."""

import argparse
import json
import random
import shutil
import time
import uuid
from pathlib import Path

from measure import percentiles, static_noop, table, throwaway_world

from support.results import Context, figures
from support.spawn import run_once
from support.world import FIXTURES, OPENWOLF, World, shell_result

SOURCE = "export function add(a: number, b: number) {\n  return a + b;\n}\n"
LONG_SOURCE = "".join(f"export const price{n} = scale(basePrice, {n});\n" for n in range(650))
FOLDED = "ask: 30 KB read, folded"
STATUS_LINE = "ask: status line"
WARM_UP = 30


def finished_read(path: Path, content: str) -> dict:
    lines = content.count("\n") + 1
    file = {"filePath": str(path), "content": content, "numLines": lines, "startLine": 1, "totalLines": lines}
    return {
        "tool_name": "Read",
        "tool_input": {"file_path": str(path)},
        "tool_response": {"type": "text", "file": file},
    }


def cases(root):
    """Each hook: whether it waits for a reply, OpenWolf's script, and its payload."""
    file = {"file_path": str(root / "src/add.ts")}
    edit = {**file, "old_string": "a + b", "new_string": "b + a"}
    long_read = finished_read(root / "src/prices.ts", LONG_SOURCE)
    listing = {"command": "git status --short"}
    return {
        "tell: short read": ("post-read", "PostToolUse", finished_read(root / "src/add.ts", SOURCE)),
        "ask: 30 KB read": ("post-read", "PostToolUse", long_read),
        FOLDED: ("post-read", "PostToolUse", long_read),
        "ask: before a write": ("pre-write", "PreToolUse", {"tool_name": "Edit", "tool_input": edit}),
        "ask: shell result": (
            "post-bash",
            "PostToolUse",
            {"tool_name": "Bash", "tool_input": listing, "tool_response": shell_result(" M src/add.ts")},
        ),
    }


def after_a_first_read(world: World, payload: bytes) -> bytes:
    """The payload, moved to a new session that already holds the file."""
    session = uuid.uuid4().hex
    Context(world, session=session).read("src/prices.ts")
    return json.dumps(json.loads(payload) | {"session_id": session}).encode()


def status_line_payload(world: World) -> bytes:
    """As Claude Code sent it after a turn, with a cache that is still warm."""
    payload = json.loads((FIXTURES / "payloads/claude/statusLine.after-turn.json").read_text())
    payload["prompt_cache"]["expires_at"] = int(time.time()) + 3600
    return json.dumps(payload | {"cwd": str(world.project)}).encode()


def main(world, runs):
    theirs = world.make_repository(world.base / "theirs")
    for root in (world.project, theirs):
        world.write("src/add.ts", SOURCE, root=root)
        world.write("src/prices.ts", LONG_SOURCE, root=root)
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

    entrants[STATUS_LINE, "wolfd"] = ([client, "statusline"], status_line_payload(world))

    samples, order = {key: [] for key in entrants}, random.Random(1)
    for _ in range(WARM_UP + runs):
        for name, owner in order.sample(list(entrants), len(entrants)):
            argv, payload = entrants[name, owner]
            if (name, owner) == (FOLDED, "wolfd"):
                payload = after_a_first_read(world, payload)
            env = world.environment({"CLAUDE_PROJECT_DIR": str(theirs if owner == "OpenWolf" else world.project)})
            samples[name, owner].append(run_once(argv, env, payload))
    status = world.json("status")
    assert status["events"] == (len(cases(theirs)) + 4) * (WARM_UP + runs) and not status["problems"], status
    assert figures(world, "read")["unconfirmed"] >= runs, "the reads were not folded"

    times = {key: percentiles(values[WARM_UP:]) for key, values in samples.items()}
    floor = times["no-op", "floor"]
    rows = [["static no-op", *floor, "", "", "", ""]]
    for name in cases(theirs):
        ours, peer = times[name, "wolfd"], times[name, "OpenWolf"]
        rows.append([name, *ours, ours[0] / floor[0], *peer, peer[0] / ours[0]])
    ours = times[STATUS_LINE, "wolfd"]
    rows.append([STATUS_LINE, *ours, ours[0] / floor[0], "", "", ""])
    table(["hook", "p50 ms", "p95 ms", "× no-op", "OpenWolf p50", "OpenWolf p95", "× faster"], rows)

    # Without the peer's runs in between, the processor's caches stay warm.
    pair = [entrants["no-op", "floor"], entrants[STATUS_LINE, "wolfd"]]
    rounds = [[run_once(argv, world.env, payload) for argv, payload in pair] for _ in range(runs)]
    no_op, status_line = (percentiles(column)[0] for column in zip(*rounds))
    print(f"In turn with the no-op alone, the status line takes {status_line / no_op:.2f} times as long.")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=1000)
    with throwaway_world() as world:
        main(world, parser.parse_args().runs)
